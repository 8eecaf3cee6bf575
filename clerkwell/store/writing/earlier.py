"""An invoice that an earlier tool issued: its rows, laid over what is stored, and the document that they make."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any, Self

from clerkwell.billing.document import Document, Line
from clerkwell.billing.fields import Day, Model
from clerkwell.billing.money import rounded
from clerkwell.billing.parties import Account
from clerkwell.billing.seller import Seller
from clerkwell.billing.totals import FigureLine, Figures, totals_for
from clerkwell.store.writing.currencies import other_currency, too_fine
from clerkwell.store.writing.patches import REQUIRED, BadRecords, Patch, Problem, refuse

Nets = dict[Decimal, Decimal]


class Earlier(Model):
    """What the rows of one number say together. `nets` is by VAT rate. With no `open_amount`, nothing was paid."""

    number: str
    account: str
    issue_date: Day
    due_date: Day | None = None
    nets: Nets
    open_amount: Decimal | None = None

    @classmethod
    def stored_as(cls, document: Document, paid: Decimal | None) -> Self:
        return cls(
            **document.model_dump(include={"number", "issue_date", "due_date"}),
            account=document.buyer.id,
            nets={line.vat_rate: line.net for line in document.lines},
            open_amount=None if paid is None else document.totals.tax_inclusive - paid,
        )

    @classmethod
    def merged(cls, rows: list[Patch], stored: "Earlier | None") -> Self:
        refuse(_disagreements(rows))
        given = {field: value for row in rows for field, value in row.values.items() if field in cls.model_fields}
        fields = (dict(stored) if stored else {}) | given
        refuse(Problem(rows[0].row, name, None, REQUIRED) for name in ("account", "issue_date") if name not in fields)
        return cls(**fields | {"nets": _nets(rows, stored.nets if stored else {})})

    def document(self, seller: Seller, buyer: Account) -> Document:
        currency = buyer.currency or seller.currency
        days = seller.payment_days if buyer.payment_days is None else buyer.payment_days
        lines = [
            Line(
                description=self.number,
                quantity=Decimal(-1 if net < 0 else 1),  # EN 16931 has no negative prices.
                unit_price=rounded(abs(net), currency),
                net=rounded(net, currency),
                vat_category="S" if rate else "Z",
                vat_rate=rate,
            )
            for rate, net in sorted(self.nets.items(), reverse=True)
        ]
        figures = [FigureLine(**line.model_dump(include=set(FigureLine.model_fields))) for line in lines]
        return Document(
            kind="invoice",
            number=self.number,
            language=buyer.language or seller.language,
            currency=currency,
            seller=seller.issuer,
            buyer=buyer,
            issue_date=self.issue_date,
            due_date=self.due_date or self.issue_date + timedelta(days),
            lines=lines,
            totals=totals_for(Figures(currency=currency, lines=figures)),
        )

    def paid(self, document: Document) -> Decimal | None:
        """What had been paid when the seller moved in."""
        if self.open_amount is None:
            return None
        return rounded(document.totals.tax_inclusive - self.open_amount, document.currency) or None

    def faults(self, rows: list[Patch], document: Document) -> Iterator[Problem]:
        currency, total, first = document.currency, document.totals.tax_inclusive, rows[0].row
        for row in rows:
            for field in ("net", "open_amount"):
                amount = row.values.get(field)
                if amount is not None and (
                    cause := other_currency(row.currency, currency) or too_fine(amount, currency)
                ):
                    yield Problem(row.row, field, amount, cause)
        if total < 0:
            yield Problem(first, "net", total, "makes a negative invoice. Take a credit note off open_amount instead.")
        elif self.open_amount is not None and not 0 <= self.open_amount <= total:
            yield Problem(first, "open_amount", self.open_amount, f"should lie between 0 and the total, {total}.")
        if self.due_date and self.due_date < self.issue_date:
            yield Problem(first, "due_date", self.due_date, f"lies before issue_date, {self.issue_date}.")


def _disagreements(rows: list[Patch]) -> Iterator[Problem]:
    said: dict[tuple[str, Decimal | None], tuple[int, Any]] = {}
    for row, values, _ in rows:
        for field, value in values.items():
            if field == "vat_rate":
                continue
            earlier, other = said.setdefault((field, values.get("vat_rate") if field == "net" else None), (row, value))
            if other != value:
                fix = "Give one row for each VAT rate." if field == "net" else "It holds for the whole invoice."
                yield Problem(row, field, value, f"row {earlier} has {str(other)!r} for the same number. {fix}")


def _nets(rows: list[Patch], stored: Nets) -> Nets:
    """Rows of stored rates update those. A row of another rate starts the invoice's rates afresh."""
    only = next(iter(stored)) if len(stored) == 1 else None
    nets = {}
    for row, values, _ in rows:
        if stored and not values.keys() & {"net", "vat_rate"}:
            continue
        rate = values.get("vat_rate", only)
        net = values.get("net", stored.get(rate, stored[only] if only is not None and len(rows) == 1 else None))
        if rate is None or net is None:
            raise BadRecords([Problem(row, "vat_rate" if rate is None else "net", None, REQUIRED)])
        if abs(net) >= 10**12:
            raise BadRecords([Problem(row, "net", net, "is too large.")])
        nets[rate] = net
    return stored | nets if nets.keys() <= stored.keys() else nets
