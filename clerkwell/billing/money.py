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


def minor_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-MINOR_UNITS[currency])


def total(amounts: Iterable[Decimal], currency: str) -> Decimal:
    return rounded(sum(amounts, Decimal(0)), currency)


def percent_of(base: Decimal, percent: Decimal, currency: str) -> Decimal:
    return rounded(Fraction(base) * Fraction(percent) / 100, currency)


def allocate(amount: Decimal, weights: Sequence[Decimal], currency: str) -> list[Decimal]:
    """Split an amount in proportion to the weights."""
    whole = Fraction(sum(weights))
    return rounded_together([Fraction(amount) * Fraction(weight) / whole for weight in weights], currency)


def rounded_together(parts: Sequence[Fraction], currency: str) -> list[Decimal]:
    """Round parts so that they add up to their rounded sum. Leftover cents go to the largest remainders."""
    digits = MINOR_UNITS[currency]
    exact = [part * 10**digits for part in parts]
    shares = [floor(share) for share in exact]
    leftover = int(to_places(sum(exact, Fraction(0)), 0)) - sum(shares)
    for index in sorted(range(len(shares)), key=lambda index: shares[index] - exact[index])[:leftover]:
        shares[index] += 1
    return [Decimal(share).scaleb(-digits) for share in shares]
