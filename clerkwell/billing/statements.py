"""What a customer owes, as the rows of a statement or a reminder."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal

from clerkwell.billing.document import Entry
from clerkwell.billing.fields import Model, Number
from clerkwell.billing.money import rounded, total
from clerkwell.billing.totals import Totals


class Movement(Model):
    kind: Literal["invoice", "credit_note", "payment"]
    day: date
    number: str
    due_date: date | None = None
    currency: str
    amount: Number

    @property
    def owed(self) -> Decimal:
        return rounded(self.amount if self.kind == "invoice" else -self.amount, self.currency)


class OpenInvoice(Model):
    number: str
    issue_date: date
    due_date: date
    currency: str
    total: Number
    open: Number


def statement_entries(movements: Sequence[Movement], since: date | None, currency: str) -> list[Entry]:
    """With a first day, all that came before it is one opening balance."""
    balance = total((each.owed for each in movements if since and each.day < since), currency)
    entries = [Entry(kind="opening", day=since, amount=balance, balance=balance)] if since else []
    for each in sorted((each for each in movements if not since or each.day >= since), key=lambda each: each.day):
        balance += each.owed
        shown = each.model_dump(include={"kind", "day", "number", "due_date"})
        entries.append(Entry(**shown, amount=each.owed, balance=balance))
    return entries


def reminder_entries(invoices: Iterable[OpenInvoice]) -> list[Entry]:
    return [
        Entry(
            kind="invoice",
            day=each.issue_date,
            number=each.number,
            due_date=each.due_date,
            amount=each.total,
            balance=rounded(each.open, each.currency),
        )
        for each in invoices
    ]


def owing(amounts: Iterable[Decimal], currency: str) -> Totals:
    """The totals of a document that sells nothing."""
    zero, balance = total([], currency), total(amounts, currency)
    return Totals(
        line_total=zero, tax_exclusive=zero, vat_breakdown=[], tax_total=zero, tax_inclusive=balance, payable=balance
    )
