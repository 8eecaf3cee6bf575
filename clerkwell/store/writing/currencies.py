"""Amounts are stored without a currency, so one that was written in another must not get in."""

from decimal import Decimal

from clerkwell.billing.money import MINOR_UNITS, rounded

_SIGNS = {
    "€": "EUR",
    "EURO": "EUR",
    "£": "GBP",
    "$": "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD",
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "R$": "BRL",
    "¥": "JPY CNY",
    "₹": "INR",
    "₩": "KRW",
    "₪": "ILS",
    "₺": "TRY",
    "FR": "CHF",
    "SFR": "CHF",
    "KR": "DKK ISK NOK SEK",
    "ZŁ": "PLN",
    "KČ": "CZK",
    "FT": "HUF",
    "LEI": "RON",
}


def currencies_meant(written: str) -> set[str]:
    """The codes that a code or sign may stand for."""
    written = written.upper().removesuffix(".")
    return {written} if written in MINOR_UNITS else set(_SIGNS.get(written, "").split())


def other_currency(written: str | None, currency: str) -> str | None:
    """The cause of a problem, if there is one."""
    if written is None or currency in currencies_meant(written):
        return None
    return f"is in {written}, but would be stored as {currency}. Convert it, or correct the currency."


def too_fine(amount: Decimal, currency: str) -> str | None:
    """The cause of a problem, if there is one."""
    if rounded(amount, currency) == amount:
        return None
    return f"has more than the {MINOR_UNITS[currency]} decimal places of {currency}."
