"""The rules that each kind of record must meet before it is stored."""

from collections.abc import Iterator
from typing import Any, ClassVar

from sqlalchemy import Column, ColumnElement, Integer, Text, exists, func, literal, or_, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from clerkwell.billing.parties import Account
from clerkwell.billing.records import AccountPrice, Charge, Credit, ExchangeRate, Payment, Product
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.errors import InvalidInput
from clerkwell.store.names import NameKind, index_names
from clerkwell.store.tables import accounts, charges, credits, documents, exchange_rates, payments, prices, products
from clerkwell.store.writing.merge import Merge, lock_accounts
from clerkwell.store.writing.patches import Problem

_BATCH = 5000


class _Rules(Merge):
    def unknown(self, field: str, target: Column[Any], *where: ColumnElement[bool]) -> Iterator[Problem]:
        named = self.merged.c[field]
        known = exists().where(self.mine(target.table), target == named, *where)
        kind = "product" if field == "sku" else field
        yield from self.faults(field, f"there is no such {kind}. Import {kind}s first.", named.is_not(None), ~known)

    def out_of_order(self, start: str, end: str) -> Iterator[Problem]:
        first, last = self.merged.c[start], self.merged.c[end]
        yield from self.faults(end, f"lies before {start}, {{first}}.", last < first, first=first)

    def lock_owners(self) -> None:
        """From here on, no invoice can take the stored rows that are about to change."""
        owners = select(self.table.c.account).where(~self.merged.c.is_new, self.stored_as(self.merged))
        lock_accounts(self.connection, self.seller.id, owners)


class _Named(_Rules):
    name_kind: ClassVar[NameKind]

    def finish(self) -> None:
        written = select(self.merged.c[self.key[0]], self.merged.c.name, self.merged.c.aliases)
        for batch in self.connection.execute(written.execution_options(yield_per=_BATCH)).partitions():
            called: dict[str, Any] = {id: [name, *aliases] for id, name, aliases in batch}
            index_names(self.connection, self.seller.id, self.name_kind, called)


class Accounts(_Named):
    model, table, name_kind = Account, accounts, "account"

    def prepare(self) -> Iterator[Problem]:
        # A task may be saving an answer to one of these accounts, which the merged row must not undo.
        lock_accounts(self.connection, self.seller.id, select(self.incoming.c.id))
        incoming = self.incoming
        vat_id, country = (func.coalesce(incoming.c[field], accounts.c[field]) for field in ("vat_id", "country"))
        holders = (
            select(incoming.c.row, vat_id, country)
            .outerjoin_from(incoming, accounts, self.stored_as(incoming))
            .where(
                vat_id.is_not(None),
                or_(vat_id.is_distinct_from(accounts.c.vat_id), country.is_distinct_from(accounts.c.country)),
            )
            .order_by(incoming.c.row)
        )
        compact = {}
        for row, typed, code in self.connection.execute(holders):
            try:
                compact[row] = checked_vat_id(typed, code)
            except InvalidInput as error:
                yield Problem(row, "vat_id", typed, str(error).removeprefix(f"{typed!r} "))
        pairs = func.unnest(literal(list(compact), ARRAY(Integer)), literal(list(compact.values()), ARRAY(Text)))
        checked = pairs.table_valued("row", "vat_id").render_derived()
        self.connection.execute(update(incoming).where(incoming.c.row == checked.c.row).values(vat_id=checked.c.vat_id))

    def check(self) -> Iterator[Problem]:
        old, new = (func.coalesce(table.c.currency, self.seller.currency) for table in (accounts, self.merged))
        amounts = (
            (
                "unbilled charges with prices",
                charges,
                charges.c.billed_in.is_(None) & charges.c.unit_price.is_not(None),
            ),
            ("prices of its own", prices, prices.c.price.is_not(None)),
            ("open credits", credits, credits.c.used < credits.c.amount),
        )
        for what, table, is_open in amounts:
            held = exists().where(self.mine(table), table.c.account == accounts.c.id, is_open)
            cause = f"the account has {what} in {{old}}, which would turn into {{new}}. Add a new account for {{new}}."
            yield from self.faults("currency", cause, self.stored_as(self.merged), old != new, held, old=old, new=new)


class Products(_Named):
    model, table, key, name_kind = Product, products, ("sku",), "product"


class Prices(_Rules):
    model, table, key = AccountPrice, prices, ("account", "sku", "valid_from")

    def check(self) -> Iterator[Problem]:
        yield from self.unknown("account", accounts.c.id)
        yield from self.unknown("sku", products.c.sku)
        yield from self.out_of_order("valid_from", "valid_to")


class Charges(_Rules):
    model, table = Charge, charges

    def check(self) -> Iterator[Problem]:
        yield from self.unknown("account", accounts.c.id)
        yield from self.unknown("sku", products.c.sku)
        yield from self.out_of_order("service_start", "service_end")
        self.lock_owners()
        billed = (self.stored_as(self.merged), self.mine(documents), documents.c.id == charges.c.billed_in)
        cause = "was billed in {number} and cannot be changed. Add a new charge, or replace that invoice."
        yield from self.faults("id", cause, *billed, number=documents.c.number)


class Credits(_Rules):
    model, table = Credit, credits

    def check(self) -> Iterator[Problem]:
        merged = self.merged
        yield from self.unknown("account", accounts.c.id)
        yield from self.unknown("invoice", documents.c.number, documents.c.kind == "invoice")
        foreign = (
            self.mine(documents),
            documents.c.number == merged.c.invoice,
            documents.c.account != merged.c.account,
        )
        cause = "is an invoice of {owner}, not of {named}."
        yield from self.faults("invoice", cause, *foreign, owner=documents.c.account, named=merged.c.account)
        self.lock_owners()
        users = select(func.string_agg(documents.c.number, ", ")).where(
            self.mine(documents),
            documents.c.account == credits.c.account,
            documents.c.credits_used.has_key(credits.c.id),
        )
        cause = "was used in {numbers} and cannot be changed. Add a new credit."
        numbers = func.coalesce(users.scalar_subquery(), "an invoice")
        yield from self.faults("id", cause, self.stored_as(merged), credits.c.used > 0, numbers=numbers)


class Payments(_Rules):
    model, table = Payment, payments

    def check(self) -> Iterator[Problem]:
        yield from self.unknown("invoice", documents.c.number, documents.c.kind == "invoice")


class Rates(_Rules):
    model, table, key = ExchangeRate, exchange_rates, ("currency", "local_currency", "date")

    def check(self) -> Iterator[Problem]:
        same = self.merged.c.currency == self.merged.c.local_currency
        yield from self.faults("local_currency", "is the same as currency.", same)
