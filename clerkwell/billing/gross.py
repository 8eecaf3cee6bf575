"""Prices that include VAT. Documents are always net, yet the customer must pay exactly the gross that was agreed."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from clerkwell.billing.document import Allowance, Line
from clerkwell.billing.money import percent_of, rounded, rounded_together, total
from clerkwell.billing.pricing import coming_to, line_net
from clerkwell.billing.totals import Totals, by_group, with_taxes


def to_net(lines: Sequence[Line], allowances: Sequence[Allowance], currency: str) -> tuple[list[Line], list[Allowance]]:
    """Take the VAT out of gross lines and allowances, once for each rate. Each remembers its gross figure."""
    items: list[Line | Allowance] = [*lines, *allowances]
    amounts = [line.net for line in lines] + [-each.amount for each in allowances]
    for group in {item.group for item in items}:
        members = [index for index, item in enumerate(items) if item.group == group]
        shares = rounded_together([without_vat(amounts[index], group[1]) for index in members], currency)
        for index, share in zip(members, shares, strict=True):
            amounts[index] = share
    return (
        [_net_line(line, net, currency) for line, net in zip(lines, amounts, strict=False)],
        [
            each.but(amount=-net, gross_amount=each.amount)
            for each, net in zip(allowances, amounts[len(lines) :], strict=True)
        ],
    )


def keeping_gross(totals: Totals, lines: Sequence[Line], allowances: Sequence[Allowance], currency: str) -> Totals:
    """Keep the VAT that gross prices included. About one gross amount in six is not a net plus its rounded VAT."""
    agreed = [
        (line.group, line.net, line_net(line.quantity, line.gross_price, line.discount_percent, currency))
        for line in lines
        if line.gross_price
    ]
    agreed += [(each.group, -each.amount, -each.gross_amount) for each in allowances if each.gross_amount]
    nets = by_group((group, net) for group, net, _ in agreed)
    included = by_group((group, gross - net) for group, net, gross in agreed)
    taxes = {}
    for each in totals.vat_breakdown:
        if each.rate and each.group in nets:
            tax = included[each.group] + percent_of(each.base - nets[each.group], each.rate, currency)
            # Where a credit takes all of the base, no odd cent of VAT may stay behind.
            taxes[each.group] = tax if tax * each.base > 0 else total([], currency)
    return with_taxes(totals, taxes, currency)


def without_vat(gross: Decimal, rate: Decimal) -> Fraction:
    return Fraction(gross) * 100 / (100 + Fraction(rate))


def _net_line(line: Line, net: Decimal, currency: str) -> Line:
    if not line.vat_rate:
        return line
    discount = rounded(without_vat(line.discount, line.vat_rate), currency)
    return coming_to(line.but(discount=discount, gross_price=line.unit_price), net, currency)
