"""The sentences that billing puts on a document, one file a language."""

import tomllib
from collections.abc import Mapping
from copy import copy
from decimal import Decimal
from functools import cache
from importlib.resources import files

from babel import Locale
from babel.numbers import format_percent

from clerkwell.billing.fields import Language
from clerkwell.billing.money import MINOR_UNITS, rounded


@cache
def phrases(language: Language) -> Mapping[str, str]:
    return tomllib.loads((files(__name__) / f"{language}.toml").read_text("utf-8"))


def say(language: Language, key: str, **values: object) -> str:
    return phrases(language)[key].format_map(values)


def money(amount: Decimal, currency: str, language: Language) -> str:
    """Babel would round halves to even, and to CLDR's places, which are not always those of ISO 4217."""
    pattern = copy(Locale(language).currency_formats["standard"])
    pattern.frac_prec = (MINOR_UNITS[currency],) * 2
    return str(pattern.apply(rounded(amount, currency), language, currency=currency, currency_digits=False))


def percent(value: Decimal, language: Language) -> str:
    return format_percent(value / 100, locale=language, decimal_quantization=False)
