"""The rules that each kind of record must meet before it is stored."""

from collections.abc import Iterator
from typing import Any, ClassVar

from sqlalchemy import Integer, Text, case, exists, func, literal, select, true, tuple_, update
from sqlalchemy.dialects.postgresql import ARRAY

from clerkwell.billing.parties import Account
from clerkwell.billing.records import AccountPrice, Charge, Credit, ExchangeRate, Payment, Product
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.errors import InvalidInput
from clerkwell.store.names import NameKind, index_names
from clerkwell.store.tables import accounts, charges, credits, documents, exchange_rates, payments, prices, products
from clerkwell.store.writing.merge import lock_accounts
from clerkwell.store.writing.patches import Problem
from clerkwell.store.writing.rules import Rules

# Countries whose postal codes are all digits and may begin with the zeros that a spreadsheet drops.
_POSTAL_DIGITS = dict.fromkeys(("DE", "ES", "FI", "FR", "IT", "MX", "US"), 5) | dict.fromkeys(("AU", "NO"), 4)


class _Named(Rules):
    name_kind: ClassVar[NameKind]

    def finish(self) -> None:
        written = select(self.merged.c[self.key[0]], self.merged.c.name, self.merged.c.aliases)
        for batch in self.stream(written).partitions():
            called: dict[str, Any] = {id: [name, *aliases] for id, name, aliases in batch}
            index_names(self.connection, self.seller.id, self.name_kind, called)


class Accounts(_Named):
    model, table, name_kind = Account, accounts, "account"

    def prepare(self) -> list[Problem]:
        # A task may be saving an answer to one of these accounts, which the merged row must not undo.
        lock_accounts(self.connection, self.seller.id, select(self.incoming.c.id))
        self._pad_postal_codes()
        return list(self._compact_vat_ids())

    def check(self) -> Iterator[Problem]:
        yield from self.lost_zeros()
        old, new = (func.coalesce(table.c.currency, self.seller.currency) for table in (accounts, self.merged))
        amounts = (
            ("unbilled charges with prices", charges, charges.c.billed_in.is_(None) & (charges.c.unit_price >= 0)),
            ("prices of its own", prices, true()),
            ("open credits", credits, credits.c.used < credits.c.amount),
        )
        for what, table, is_open in amounts:
            held = exists().where(self.mine(table), table.c.account == accounts.c.id, is_open)
            cause = f"the account has {what} in {{old}}, which would turn into {{new}}. Add a new account for {{new}}."
            yield from self.faults("currency", cause, self.stored_as(self.merged), old != new, held, old=old, new=new)

    def _pad_postal_codes(self) -> None:
        incoming, code = self.incoming, self.incoming.c.postal_code
        stored = select(accounts.c.country).where(self.stored_as(incoming)).scalar_subquery()
        digits = case(_POSTAL_DIGITS, value=func.coalesce(incoming.c.country, stored))
        short = (code.regexp_match("^[1-9][0-9]{2,3}$"), func.length(code) < digits)
        self.connection.execute(update(incoming).where(*short).values(postal_code=func.lpad(code, digits, "0")))

    def _compact_vat_ids(self) -> Iterator[Problem]:
        incoming = self.incoming
        vat_id, country = self.merged_value("vat_id"), self.merged_value("country")
        differs = tuple_(vat_id, country).is_distinct_from(tuple_(accounts.c.vat_id, accounts.c.country))
        holders = select(incoming.c.row, vat_id, country).outerjoin_from(incoming, accounts, self.stored_as(incoming))
        compact = {}
        for row, typed, code in self.stream(holders.where(vat_id.is_not(None), differs)):
            try:
                compact[row] = checked_vat_id(typed, code)
            except InvalidInput as error:
                yield Problem(row, "vat_id", typed, str(error).removeprefix(f"{typed!r} "))
        pairs = func.unnest(literal(list(compact), ARRAY(Integer)), literal(list(compact.values()), ARRAY(Text)))
        checked = pairs.table_valued("row", "vat_id").render_derived()
        self.connection.execute(update(incoming).where(incoming.c.row == checked.c.row).values(vat_id=checked.c.vat_id))


class Products(_Named):
    model, table, key, name_kind = Product, products, ("sku",), "product"

    def check(self) -> Iterator[Problem]:
        yield from self.lost_zeros()
        yield from self.in_other_currency("price", self.merged.c.currency)


class Prices(Rules):
    model, table, key = AccountPrice, prices, ("account", "sku", "valid_from")

    def check(self) -> Iterator[Problem]:
        yield from self.unknown("account", accounts.c.id)
        yield from self.unknown("sku", products.c.sku)
        yield from self.out_of_order("valid_from", "valid_to")
        yield from self.in_other_currency("price", accounts.c.currency, self.with_account())


class Charges(Rules):
    model, table = Charge, charges

    def check(self) -> Iterator[Problem]:
        yield from self.lost_zeros()
        yield from self.unknown("account", accounts.c.id)
        yield from self.unknown("sku", products.c.sku)
        yield from self.out_of_order("service_start", "service_end")
        yield from self.in_other_currency("unit_price", accounts.c.currency, self.with_account())
        self.lock_owners()
        billed = (self.stored_as(self.merged), self.mine(documents), documents.c.id == charges.c.billed_in)
        cause = "was billed in {number} and cannot be changed. Add a new charge, or replace that invoice."
        yield from self.faults("id", cause, *billed, number=documents.c.number)


class Credits(Rules):
    model, table = Credit, credits

    def check(self) -> Iterator[Problem]:
        yield from self.lost_zeros()
        yield from self.unknown("account", accounts.c.id)
        yield from self.unknown_invoice()
        yield from self.in_other_currency("amount", accounts.c.currency, self.with_account())
        yield from self.finer_than_cents(accounts.c.currency, self.with_account())
        owner, named = documents.c.account, self.merged.c.account
        cause = "is an invoice of {owner}, not of {named}."
        yield from self.faults("invoice", cause, self.with_invoice(), owner != named, owner=owner, named=named)
        self.lock_owners()
        users = select(func.string_agg(documents.c.number, ", ")).where(
            self.mine(documents), owner == credits.c.account, documents.c.credits_used.has_key(credits.c.id)
        )
        numbers = func.coalesce(users.scalar_subquery(), "an invoice")
        cause = "was used in {numbers} and cannot be changed. Add a new credit."
        yield from self.faults("id", cause, self.stored_as(self.merged), credits.c.used > 0, numbers=numbers)


class Payments(Rules):
    model, table = Payment, payments

    def check(self) -> Iterator[Problem]:
        yield from self.lost_zeros()
        yield from self.unknown_invoice()
        yield from self.in_other_currency("amount", documents.c.currency, self.with_invoice())
        yield from self.finer_than_cents(documents.c.currency, self.with_invoice())


class Rates(Rules):
    model, table, key = ExchangeRate, exchange_rates, ("currency", "local_currency", "date")

    def check(self) -> Iterator[Problem]:
        same = self.merged.c.currency == self.merged.c.local_currency
        return self.faults("local_currency", "is the same as currency.", same)
