"""The sums of EN 16931."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from clerkwell.billing.fields import Amount, Currency, Model, Number, Percent, Quantity, VatCategory
from clerkwell.billing.money import percent_of, rounded, total

MAX_LINES = 10_000

Group = tuple[VatCategory, Decimal]


class Taxed(Model):
    vat_category: VatCategory
    vat_rate: Percent = Decimal(0)

    @property
    def group(self) -> Group:
        return self.vat_category, self.vat_rate


class FigureLine(Taxed):
    quantity: Quantity
    unit_price: Annotated[Number, Field(ge=0, lt=10**12, decimal_places=16)]
    base_quantity: Annotated[Quantity, Field(gt=0)] = Decimal(1)
    allowances: list[Amount] = []
    charges: list[Amount] = []


class Adjustment(Taxed):
    """An allowance or a charge on the whole document."""

    amount: Amount


class Figures(Model):
    """All that the totals depend on."""

    currency: Currency
    lines: Annotated[list[FigureLine], Field(max_length=MAX_LINES)]
    allowances: list[Adjustment] = []
    charges: list[Adjustment] = []
    prepaid: Amount = Decimal(0)
    rounding: Amount = Decimal(0)


class VatGroup(Model):
    category: VatCategory
    rate: Number
    base: Number
    tax: Number

    @property
    def group(self) -> Group:
        return self.category, self.rate


class Totals(Model):
    line_total: Number
    tax_exclusive: Number
    vat_breakdown: list[VatGroup]
    tax_total: Number
    tax_inclusive: Number
    payable: Number


def extended(quantity: Decimal, unit_price: Decimal, currency: str, per: Decimal = Decimal(1)) -> Decimal:
    """Quantity times price, before any discount."""
    return rounded(Fraction(quantity) * Fraction(unit_price) / Fraction(per), currency)


def by_group(amounts: Iterable[tuple[Group, Decimal]]) -> dict[Group, Decimal]:
    sums: dict[Group, Decimal] = defaultdict(Decimal)
    for group, amount in amounts:
        sums[group] += amount
    return dict(sums)


def totals_for(figures: Figures) -> Totals:
    currency = figures.currency
    nets = [(line.group, _line_net(line, currency)) for line in figures.lines]
    bases = by_group(
        nets
        + [(each.group, -rounded(each.amount, currency)) for each in figures.allowances]
        + [(each.group, rounded(each.amount, currency)) for each in figures.charges]
    )
    # BR-CO-17: round once for each group. Rounding each line's VAT drifts from the printed base.
    breakdown = [
        VatGroup(category=category, rate=rate, base=base, tax=percent_of(base, rate, currency))
        for (category, rate), base in bases.items()
    ]
    line_total = total((net for _, net in nets), currency)
    return _summed(line_total, breakdown, figures.rounding - figures.prepaid, currency)


def with_taxes(totals: Totals, taxes: dict[Group, Decimal], currency: str) -> Totals:
    """Fix some groups' VAT a cent or so off the formula: to meet a gross price, or to credit exactly what is left."""
    breakdown = [each.model_copy(update={"tax": taxes.get(each.group, each.tax)}) for each in totals.vat_breakdown]
    return _summed(totals.line_total, breakdown, totals.payable - totals.tax_inclusive, currency)


def _line_net(line: FigureLine, currency: str) -> Decimal:
    changes = [rounded(amount, currency) for amount in line.charges]
    changes += [-rounded(amount, currency) for amount in line.allowances]
    return sum(changes, extended(line.quantity, line.unit_price, currency, line.base_quantity))


def _summed(line_total: Decimal, breakdown: list[VatGroup], settled: Decimal, currency: str) -> Totals:
    net = total((each.base for each in breakdown), currency)
    tax = total((each.tax for each in breakdown), currency)
    return Totals(
        line_total=line_total,
        tax_exclusive=net,
        vat_breakdown=breakdown,
        tax_total=tax,
        tax_inclusive=net + tax,
        payable=rounded(net + tax + settled, currency),
    )
