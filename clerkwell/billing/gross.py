"""Prices that include VAT. Documents are always net, yet the customer must pay exactly the gross that was agreed."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from clerkwell.billing.document import Allowance, Line
from clerkwell.billing.money import percent_of, rounded, rounded_together
from clerkwell.billing.pricing import unit_price_for
from clerkwell.billing.totals import Totals, VatGroup, with_taxes


def to_net(
    lines: Sequence[Line], allowances: Sequence[Allowance], currency: str
) -> tuple[list[Line], list[Allowance], list[VatGroup]]:
    """Take the VAT out of gross lines and allowances, once for each rate. Also returns what was taken out."""
    items: list[Line | Allowance] = [*lines, *allowances]
    gross = [line.net for line in lines] + [-each.amount for each in allowances]
    nets, included = list(gross), []
    for category, rate in dict.fromkeys(item.group for item in items):
        members = [index for index, item in enumerate(items) if item.group == (category, rate)]
        shares = rounded_together([_without_vat(gross[index], rate) for index in members], currency)
        for index, share in zip(members, shares, strict=True):
            nets[index] = share
        base = sum(shares, Decimal(0))
        included.append(VatGroup(category=category, rate=rate, base=base, tax=sum(gross[i] for i in members) - base))
    return (
        [_net_line(line, net, currency) for line, net in zip(lines, nets, strict=False)],
        [each.but(amount=-net) for each, net in zip(allowances, nets[len(lines) :], strict=True)],
        included,
    )


def keeping(included: Sequence[VatGroup], totals: Totals, currency: str) -> Totals:
    """Keep the VAT that gross prices included. About one gross amount in six is not a net plus its rounded VAT."""
    bases = {each.group: each.base for each in totals.vat_breakdown}
    taxes = {each.group: each.tax + percent_of(bases[each.group] - each.base, each.rate, currency) for each in included}
    return with_taxes(totals, taxes, currency)


def _without_vat(gross: Decimal, rate: Decimal) -> Fraction:
    return Fraction(gross) * 100 / (100 + Fraction(rate))


def _net_line(line: Line, net: Decimal, currency: str) -> Line:
    discount = rounded(_without_vat(line.discount, line.vat_rate), currency)
    return line.but(net=net, discount=discount, unit_price=unit_price_for(net + discount, line.quantity, currency))
