"""Stores an earlier tool's invoices as documents, so that they can be paid, credited and reminded."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select, update

from clerkwell.billing.document import Document
from clerkwell.billing.parties import Account
from clerkwell.billing.records import EarlierInvoice
from clerkwell.billing.seller import Seller
from clerkwell.store.documents import document_columns
from clerkwell.store.tables import accounts, credits, documents, payments
from clerkwell.store.writing.earlier import Earlier
from clerkwell.store.writing.merge import lock_accounts, take_turn
from clerkwell.store.writing.patches import (
    MOST_CHANGES,
    MOST_PROBLEMS,
    BadRecords,
    Change,
    Outcome,
    Patch,
    Problem,
    refuse,
    unknown,
    validated,
)

MOST_ROWS = 100_000
_BATCH = 500
_OPENING = "opening:"


class _Invoice(NamedTuple):
    document: Document
    paid: Decimal | None

    @property
    def facts(self) -> Earlier:
        return Earlier.stored_as(self.document, self.paid)

    @property
    def shown(self) -> dict[str, Any]:
        facts, total = self.facts, self.document.totals.tax_inclusive
        nets = {f"net at {rate.normalize():f} %": net for rate, net in facts.nets.items()}
        heading = facts.model_dump(exclude={"nets", "open_amount"})
        return heading | nets | {"total": total, "open_amount": total - (self.paid or 0)}


class Invoices:
    model = EarlierInvoice
    key = ("number",)

    def __init__(self, connection: Connection, seller: Seller) -> None:
        self.connection = connection
        self.seller = seller

    def run(self, patches: Iterable[Patch | Problem], *, dry_run: bool) -> Outcome:
        groups = self._grouped(patches)
        take_turn(self.connection, self.seller.id)
        numbers, problems = list(groups), []
        counts: Counter[str] = Counter(added=0, changed=0, unchanged=0)
        changes: list[Change] = []
        for start in range(0, len(numbers), _BATCH):
            batch = _Batch(
                self.connection, self.seller, {each: groups[each] for each in numbers[start : start + _BATCH]}
            )
            problems += batch.problems
            if len(problems) >= MOST_PROBLEMS:
                break
            counts.update(added=len(batch.added), changed=len(batch.changed), unchanged=batch.unchanged)
            if dry_run:
                changes = sorted([*changes, *batch.changes()], key=lambda each: each.action == "add")[:MOST_CHANGES]
            else:
                batch.write()
        refuse(problems)
        return Outcome(added=counts["added"], changed=counts["changed"], unchanged=counts["unchanged"], changes=changes)

    def _grouped(self, patches: Iterable[Patch | Problem]) -> dict[str, list[Patch]]:
        problems: list[Problem] = []
        groups = defaultdict(list)
        for count, patch in enumerate(validated(patches, self.model, self.key, problems), 1):
            if count > MOST_ROWS:
                raise BadRecords([Problem(patch.row, None, None, f"is past the limit of {MOST_ROWS:,} rows.")])
            groups[patch.values["number"]].append(patch)
        refuse(problems)  # An invoice that lacks a row would only show faults that are not its own.
        return groups


class _Batch:
    """Some invoices' rows, compared with what is stored."""

    def __init__(self, connection: Connection, seller: Seller, groups: dict[str, list[Patch]]) -> None:
        self.connection, self.seller = connection, seller
        self.problems: list[Problem] = []
        self.added: dict[str, _Invoice] = {}
        self.changed: dict[str, _Invoice] = {}
        self._load(groups)
        for number, rows in groups.items():
            try:
                self._compare(number, rows)
            except BadRecords as error:
                self.problems += error.problems
        self.unchanged = len(groups) - len(self.added) - len(self.changed)

    def changes(self) -> Iterable[Change]:
        for number, invoice in (self.changed | self.added).items():
            old = self.stored.get(number)
            yield Change.between(Invoices.key, old.shown if old else None, invoice.shown)

    def write(self) -> None:
        seller, execute = self.seller.id, self.connection.execute
        if new := [document_columns(each.document) | {"id": uuid4()} for each in self.added.values()]:
            execute(insert(documents).values(seller=seller), new)
        for number, invoice in self.changed.items():
            stored = update(documents).where(documents.c.seller == seller, documents.c.number == number)
            execute(stored.values(document_columns(invoice.document)))
        written = self.added | self.changed
        execute(delete(payments).where(payments.c.seller == seller, payments.c.id.in_([_OPENING + n for n in written])))
        openings = [
            {"id": _OPENING + number, "invoice": number, "date": invoice.document.issue_date, "amount": invoice.paid}
            for number, invoice in written.items()
            if invoice.paid
        ]
        if openings:
            execute(insert(payments).values(seller=seller), openings)

    def _load(self, groups: dict[str, list[Patch]]) -> None:
        seller, numbers, connection = self.seller.id, list(groups), self.connection
        mine = documents.c.seller == seller
        known = select(documents.c.number).where(mine, documents.c.number.in_(numbers))
        opening = (payments.c.seller == seller) & (payments.c.id == _OPENING + documents.c.number)
        earlier = known.add_columns(documents.c.snapshot, payments.c.amount).outerjoin(payments, opening)
        self.stored = {
            number: _Invoice(Document.model_validate(snapshot), paid)
            for number, snapshot, paid in connection.execute(earlier.where(documents.c.task_id.is_(None)))
        }
        self.issued = set(connection.scalars(known)) - self.stored.keys()
        # Locked first, so that no credit note is issued between this look and the write.
        lock_accounts(connection, seller, [each.document.buyer.id for each in self.stored.values()])
        notes = select(documents.c.corrects, documents.c.number).where(mine, documents.c.corrects.in_(numbers))
        self.credited_by = dict(connection.execute(notes).all())
        named = select(credits.c.invoice, credits.c.id).where(
            credits.c.seller == seller, credits.c.invoice.in_(numbers)
        )
        self.named_by = dict(connection.execute(named).all())
        ids = {row.values.get("account") for rows in groups.values() for row in rows}
        buyers = select(*accounts.c[*Account.model_fields]).where(accounts.c.seller == seller, accounts.c.id.in_(ids))
        self.buyers = {row.id: Account(**row._mapping) for row in connection.execute(buyers)}

    def _compare(self, number: str, rows: list[Patch]) -> None:
        def fault(field: str, value: str, cause: str) -> BadRecords:
            return BadRecords([Problem(rows[0].row, field, value, cause)])

        if number in self.issued:
            raise fault("number", number, "was issued by Clerkwell, so it cannot be imported.")
        old = self.stored.get(number)
        facts = Earlier.merged(rows, old.facts if old else None)
        moved = old is None or old.document.buyer.id != facts.account
        buyer = self.buyers.get(facts.account)
        if old and not moved:  # The invoice keeps the address and currency that it came with.
            buyer = old.document.buyer.model_copy(update={"currency": old.document.currency})
        if buyer is None:
            raise fault("account", facts.account, unknown("account"))
        if facts.issue_date > datetime.now(self.seller.timezone).date():  # It would hold up its number series.
            raise fault("issue_date", str(facts.issue_date), "lies in the future.")
        document = facts.document(self.seller, buyer)
        refuse(facts.faults(rows, document))
        new = _Invoice(document, facts.paid(document))
        if old is None:
            self.added[number] = new
        elif new.facts != old.facts:
            if number in self.credited_by and (moved or facts.nets != old.facts.nets):
                cause = f"was credited in {self.credited_by[number]}, so its amounts and account cannot be changed."
                raise fault("number", number, cause)
            if number in self.named_by and moved:
                raise fault("account", facts.account, f"is not the account of credit {self.named_by[number]}.")
            self.changed[number] = new
