"""Checks that several kinds of record share. Each looks at all the merged rows in one statement."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, ColumnElement, exists, func, select

from clerkwell.store.tables import accounts, documents
from clerkwell.store.writing.currencies import other_currency, too_fine
from clerkwell.store.writing.merge import Merge, lock_accounts
from clerkwell.store.writing.patches import Problem, unknown


class Rules(Merge):
    def faults(self, field: str, cause: str, *where: ColumnElement[bool], **details: Any) -> Iterator[Problem]:
        """The rows that meet the conditions. `details` are expressions that fill in the cause."""
        found = select(self.merged.c.row, self.merged.c[field], *(each.label(name) for name, each in details.items()))
        for row in self.first(found.where(*where)):
            yield Problem(row[0], field, row[1], cause.format_map(row._mapping))

    def unknown(self, field: str, target: Column[Any], *where: ColumnElement[bool]) -> Iterator[Problem]:
        named = self.merged.c[field]
        known = exists().where(self.mine(target.table), target == named, *where)
        for problem in self.faults(field, unknown(field), named.is_not(None), ~known):
            alike = func.lower(func.ltrim(target, "0")) == func.lower(func.ltrim(problem.value, "0"))
            meant = self.connection.scalar(select(target).where(self.mine(target.table), alike, *where).limit(1))
            yield problem._replace(cause=f"is not on file, but {meant!r} is. Write it so.") if meant else problem

    def unknown_invoice(self) -> Iterator[Problem]:
        return self.unknown("invoice", documents.c.number, documents.c.kind == "invoice")

    def out_of_order(self, start: str, end: str) -> Iterator[Problem]:
        first, last = self.merged.c[start], self.merged.c[end]
        return self.faults(end, f"lies before {start}, {{first}}.", last < first, first=first)

    def lost_zeros(self) -> Iterator[Problem]:
        """A spreadsheet makes 123 of 00123. Stored as a second record, a charge would be billed twice."""
        field = self.key[0]
        stored = self.table.c[field]
        padded = (
            self.mine(self.table),
            stored.regexp_match("^0[0-9]+$"),
            func.ltrim(stored, "0") == self.merged.c[field],
        )
        cause = "is {stored} without its leading zeros. Format the column as text, and put them back."
        return self.faults(field, cause, self.merged.c.is_new, *padded, stored=stored)

    def in_other_currency(self, field: str, currency: Any, *where: ColumnElement[bool]) -> Iterator[Problem]:
        merged = self.merged
        pairs = select(merged.c.written_in, currency).where(merged.c.written_in.is_not(None), *where).distinct()
        for written, code in self.connection.execute(pairs).all():
            if cause := other_currency(written, code or self.seller.currency):
                alike = (merged.c.written_in == written, currency == code, *where)
                found = self.first(select(merged.c.row, merged.c[field]).where(*alike))
                yield from (Problem(row, field, value, cause) for row, value in found)

    def finer_than_cents(self, currency: Any, *where: ColumnElement[bool]) -> Iterator[Problem]:
        amount = self.merged.c.amount
        fractional = select(self.merged.c.row, amount, currency).where(amount != func.trunc(amount), *where)
        for row, value, code in self.stream(fractional):
            if cause := too_fine(value, code or self.seller.currency):
                yield Problem(row, "amount", value, cause)

    def with_account(self) -> ColumnElement[bool]:
        return self.mine(accounts) & (accounts.c.id == self.merged.c.account)

    def with_invoice(self) -> ColumnElement[bool]:
        return self.mine(documents) & (documents.c.number == self.merged.c.invoice)

    def lock_owners(self) -> None:
        """From here on, no invoice can take the stored rows that are about to change."""
        owners = select(self.table.c.account).where(~self.merged.c.is_new, self.stored_as(self.merged))
        lock_accounts(self.connection, self.seller.id, owners)
