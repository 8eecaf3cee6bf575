"""What is left to credit of an invoice. A credit note uses its invoice's prices and rates, and never exceeds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from clerkwell.billing.allowances import bases, spread
from clerkwell.billing.document import Allowance, Document, Line
from clerkwell.billing.money import rounded, total
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import priced_line
from clerkwell.billing.totals import Group, Totals, by_group, with_taxes
from clerkwell.errors import Refusal


@dataclass(frozen=True)
class Creditable:
    invoice: Document
    credit_notes: Sequence[Document]

    @cached_property
    def bases(self) -> dict[Group, Decimal]:
        return self._left("base")

    @cached_property
    def lines(self) -> list[Line]:
        """The invoice's lines, dated, since "on the issue date" would mean another day on a credit note."""
        return [line.but(supplied=line.supplied or Period.day(self.invoice.issue_date)) for line in self.invoice.lines]

    @property
    def net(self) -> Decimal:
        return total(self.bases.values(), self.invoice.currency)

    @property
    def standing(self) -> tuple[int, str, Decimal, Decimal]:
        """What must not change before a credit note is issued: the count of others, the account, net and VAT."""
        totals = self.invoice.totals
        return len(self.credit_notes), self.invoice.buyer.id, totals.tax_exclusive, totals.tax_total

    def lump_sum(self, amount: Decimal, description: str) -> list[Line]:
        """An amount that belongs to no one line is shared among the invoice's VAT rates."""
        return self._flat_lines(spread(amount, self.bases, self.invoice.currency), description)

    def everything(self, description: str) -> tuple[list[Line], list[Allowance]]:
        """The invoice's own lines if it is untouched, and else what is left at each rate."""
        if not self.credit_notes:
            return self.lines, list(self.invoice.allowances)
        return self._flat_lines({group: base for group, base in self.bases.items() if base}, description), []

    def discounts_on(self, lines: Sequence[Line]) -> list[Allowance]:
        """These lines' share of the invoice's discounts: the customer never paid that part."""
        billed, credited = bases(self.invoice.lines), bases(lines)
        shares = []
        for each in self.invoice.allowances:
            if each.source == "discount" and each.group in credited:
                part = Fraction(credited[each.group]) / Fraction(billed[each.group])
                shares.append(each.but(amount=rounded(Fraction(each.amount) * part, self.invoice.currency)))
        return [each for each in shares if each.amount]

    def check_lines(self, lines: Sequence[Line]) -> None:
        left: dict[str | None, Decimal] = {}
        for sign, each in ((1, self.invoice.lines), *((-1, note.lines) for note in self.credit_notes)):
            for line in each:
                left[line.sku] = left.get(line.sku, Decimal(0)) + sign * line.net
        for line in lines:
            if line.sku and line.net > left[line.sku]:
                raise self._too_much(f"{left[line.sku]} {self.invoice.currency} of {line.description}", line.net)
            left[line.sku] = left.get(line.sku, Decimal(0)) - line.net

    def capped(self, totals: Totals) -> Totals:
        """The parts' rounded VAT can exceed the whole's, so the last credit at a rate takes just what is left."""
        left, taxes = self._left("tax"), {}
        for each in totals.vat_breakdown:
            if each.base > self.bases[each.group]:
                raise self._too_much(f"{self.bases[each.group]} {self.invoice.currency} at {each.rate} %", each.base)
            exhausted = each.base == self.bases[each.group]
            taxes[each.group] = left[each.group] if exhausted else min(each.tax, left[each.group])
        return with_taxes(totals, taxes, self.invoice.currency)

    def _left(self, figure: str) -> dict[Group, Decimal]:
        documents = ((1, self.invoice), *((-1, note) for note in self.credit_notes))
        return by_group(
            (each.group, sign * getattr(each, figure))
            for sign, document in documents
            for each in document.totals.vat_breakdown
        )

    def _flat_lines(self, amounts: Mapping[Group, Decimal], description: str) -> list[Line]:
        supplies = {line.group: line.supply for line in self.invoice.lines}
        return [
            priced_line(
                Decimal(1).copy_sign(amount),
                abs(amount),
                None,
                self.invoice.currency,
                description=description,
                vat_category=group[0],
                vat_rate=group[1],
                supply=supplies[group],
                supplied=self.invoice.supplied,
            )
            for group, amount in amounts.items()
        ]

    def _too_much(self, left: str, asked: Decimal) -> Refusal:
        return Refusal(
            f"Only {left} is left to credit on {self.invoice.number}, less than the {asked} asked for. "
            "Ask for less, or with no lines for all that is left.",
            code="exceeds_invoice",
        )
