"""Rounding, in one place."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from math import floor

import iso4217

# From ISO 4217 itself: Babel's differ for some fifteen currencies.
MINOR_UNITS = {each.code: each.exponent for each in iso4217.Currency if each.exponent is not None}


def to_places(amount: Decimal | Fraction, digits: int) -> Decimal:
    """Round halves away from zero. Fractions keep a product or quotient exact up to this one rounding."""
    numerator, denominator = amount.as_integer_ratio()
    units = (2 * abs(numerator) * 10**digits + denominator) // (2 * denominator)
    return Decimal(units if numerator >= 0 else -units).scaleb(-digits)


def rounded(amount: Decimal | Fraction, currency: str) -> Decimal:
    return to_places(amount, MINOR_UNITS[currency])


def total(amounts: Iterable[Decimal], currency: str) -> Decimal:
    return rounded(sum(amounts, Decimal(0)), currency)


def percent_of(base: Decimal, percent: Decimal, currency: str) -> Decimal:
    return rounded(Fraction(base) * Fraction(percent) / 100, currency)


def allocate(amount: Decimal, weights: Sequence[Decimal], currency: str) -> list[Decimal]:
    """Split an amount in proportion to the weights; leftover cents go to the largest remainders."""
    units = int(rounded(amount, currency).scaleb(MINOR_UNITS[currency]))
    whole = Fraction(sum(weights))
    exact = [units * Fraction(weight) / whole for weight in weights]
    shares = [floor(share) for share in exact]
    by_remainder = sorted(range(len(shares)), key=lambda index: shares[index] - exact[index])
    for index in by_remainder[: units - sum(shares)]:
        shares[index] += 1
    return [Decimal(share).scaleb(-MINOR_UNITS[currency]) for share in shares]
