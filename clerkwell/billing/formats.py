"""Numbers, dates and addresses as the reader of a document writes them."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

from babel import Locale, localedata
from babel.dates import format_date, format_interval
from babel.numbers import format_decimal, format_percent, get_decimal_symbol, parse_pattern

from clerkwell.billing.money import MINOR_UNITS, to_places
from clerkwell.billing.parties import Address
from clerkwell.billing.periods import Period

# Other signs, such as "$" for a peso or "kr", leave a foreign reader guessing; those currencies go by their code.
_KNOWN_BY_SIGN = {"EUR", "GBP", "USD"}
_POSTCODE_AFTER_REGION = {"US", "CA", "AU"}
_POSTCODE_ON_LAST_LINE = {"GB", "IE", "IM", "JE", "GG"}
_PRICE_PLACES = 6
_FRACTION_OF_A_CENT_PLACES = 8


def locale_for(language: str, country: str | None) -> Locale:
    if localedata.exists(f"{language}_{country}"):
        local = Locale(language, country)
        # CLDR's English for the continent has a decimal comma, which a reader of English takes for thousands.
        if language != "en" or get_decimal_symbol(local) == ".":
            return local
    # Plain "en" is American, with the month before the day.
    return Locale("en", "GB") if language == "en" else Locale(language)


def formats_for(language: str, buyer: Address, seller: Address, currency: str) -> "Formats":
    """Sentences and tables both take theirs from here, so that one page never writes an amount in two ways."""
    return Formats(locale_for(language, buyer.country or seller.country), currency)


class Formats:
    def __init__(self, locale: Locale, currency: str) -> None:
        self.locale = locale
        self.currency = currency

    def money(self, amount: Decimal, currency: str | None = None) -> str:
        currency = currency or self.currency
        return self._in_currency(amount, currency, MINOR_UNITS[currency])

    def price(self, price: Decimal) -> str:
        places = _FRACTION_OF_A_CENT_PLACES if price < Decimal("0.01") else _PRICE_PLACES
        return self._in_currency(price, self.currency, places)

    def number(self, number: Decimal) -> str:
        return _with_true_minus(format_decimal(number, locale=self.locale, decimal_quantization=False))

    def percent(self, percent: Decimal) -> str:
        return format_percent(percent / 100, locale=self.locale, decimal_quantization=False)

    def day(self, day: date) -> str:
        return format_date(day, "long", self.locale)

    def short_day(self, day: date) -> str:
        return self.period(Period.model_construct(start=day, end=day))

    def period(self, period: Period) -> str:
        return _interval(period.start, period.end, self.locale)

    def address(self, address: Address) -> list[str]:
        if address.country in _POSTCODE_AFTER_REGION:
            place = [_joined(", ", address.city, _joined(" ", address.region, address.postal_code))]
        elif address.country in _POSTCODE_ON_LAST_LINE:
            place = [address.city or "", address.region or "", address.postal_code or ""]
        else:
            place = [_joined(" ", address.postal_code, address.city), address.region or ""]
        country = address.country and self.locale.territories.get(address.country, address.country)
        return [line for line in (address.street, *place, country) if line]

    def _in_currency(self, amount: Decimal, currency: str, most_places: int) -> str:
        pattern = parse_pattern(_money_pattern(self.locale, currency, most_places))
        # Rounded first, because Babel rounds halves to even.
        text = pattern.apply(to_places(amount, most_places), self.locale, currency=currency, currency_digits=False)
        return _with_true_minus(text)


@lru_cache(1024)
def _money_pattern(locale: Locale, currency: str, most_places: int) -> str:
    places = "0" * MINOR_UNITS[currency] + "#" * (most_places - MINOR_UNITS[currency])
    pattern: str = locale.currency_formats["standard"].pattern.replace(".00", f".{places}" if places else "")
    sign = locale.currency_symbols.get(currency, currency) if currency in _KNOWN_BY_SIGN else currency
    if sign.isalpha():
        return re.sub("¤(?=[-#0])", "¤\u00a0", pattern).replace("¤", "¤¤")
    return pattern


@lru_cache(4096)
def _interval(start: date, end: date, locale: Locale) -> str:
    return format_interval(start, end, "yMMMd", locale=locale)


def _with_true_minus(figure: str) -> str:
    """A hyphen is easily overlooked, and a line may break after it."""
    return figure.replace("-", "\u2212")


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))
