"""Amounts off a whole document."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal

from clerkwell.billing.document import Allowance, Line
from clerkwell.billing.money import allocate
from clerkwell.billing.totals import Group, by_group


def bases(lines: Sequence[Line], allowances: Sequence[Allowance] = ()) -> dict[Group, Decimal]:
    return by_group([*((line.group, line.net) for line in lines), *((each.group, -each.amount) for each in allowances)])


def spread(amount: Decimal, over: Mapping[Group, Decimal], currency: str) -> dict[Group, Decimal]:
    """Share an amount among VAT groups in proportion to their bases, so that it lowers each rate's VAT fairly."""
    positive = {group: base for group, base in over.items() if base > 0}
    shares = allocate(amount, list(positive.values()), currency)
    return {group: share for group, share in zip(positive, shares, strict=True) if share}


def allowances_for(
    amount: Decimal, reason: str, source: Literal["discount", "credit"], over: Mapping[Group, Decimal], currency: str
) -> list[Allowance]:
    return [
        Allowance(vat_category=category, vat_rate=rate, amount=share, reason=reason, source=source)
        for (category, rate), share in spread(amount, over, currency).items()
    ]
