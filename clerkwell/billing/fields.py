"""The kinds of value that records are made of, each with its limits and its one normal form."""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Annotated, Literal, Self

import pycountry
from babel import Locale
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
)

from clerkwell.billing.money import MINOR_UNITS

LANGUAGES = ("en", "de", "fr", "es", "it", "nl")

# Control codes cannot be printed or put in XML, and bidi overrides make text read as other text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ufffe\uffff]")
_EVERYDAY_COUNTRY_NAMES = {
    "uk": "GB",
    "great britain": "GB",
    "england": "GB",
    "scotland": "GB",
    "wales": "GB",
    "northern ireland": "GB",
    "el": "GR",
    "holland": "NL",
    "the netherlands": "NL",
    "turkey": "TR",
    "uae": "AE",
    "xk": "XK",
}


class Model(BaseModel):
    """An immutable value that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self, **fields: object) -> Self:
        """A copy with other values, which are trusted to be valid."""
        return self.model_copy(update=fields)


def _printable(text: str) -> str:
    if found := _UNPRINTABLE.search(text):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}")
    return unicodedata.normalize("NFC", text)


@cache
def _countries() -> dict[str, str]:
    codes = {"XK"} | {country.alpha_2 for country in pycountry.countries}
    local = {name: code for tag in LANGUAGES for code, name in Locale(tag).territories.items() if code in codes}
    official = {
        getattr(country, form, country.name): country.alpha_2
        for country in pycountry.countries
        for form in ("alpha_2", "alpha_3", "name", "official_name", "common_name")
    }
    return {name.casefold().replace(".", ""): code for name, code in (local | official).items()} | (
        _EVERYDAY_COUNTRY_NAMES
    )


def _country_code(text: str) -> str:
    if code := _countries().get(text.casefold().replace(".", "")):
        return code
    raise ValueError(f"{text!r} is no known country; use a code such as DE or a name such as Germany")


def _currency_code(text: str) -> str:
    if text.upper() not in MINOR_UNITS:
        raise ValueError(f"{text!r} is no ISO 4217 currency; use a code such as EUR")
    return text.upper()


def _language_code(value: object) -> object:
    """Takes "DE", "de-CH", "German" and "Deutsch" as "de"."""
    word = re.split("[-_]", str(value).strip().casefold())[0]
    spellings = {
        name.casefold(): tag
        for tag in LANGUAGES
        for name in (tag, Locale("en").languages[tag], Locale(tag).languages[tag])
    }
    return spellings.get(word, value)


def _text(longest: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=longest)


Id = Annotated[str, _text(128), AfterValidator(_printable)]
Name = Annotated[str, _text(200), AfterValidator(_printable)]
Text = Annotated[str, _text(2000), AfterValidator(_printable)]
Country = Annotated[Name, AfterValidator(_country_code)]
Currency = Annotated[Id, AfterValidator(_currency_code)]
Language = Annotated[Literal["en", "de", "fr", "es", "it", "nl"], BeforeValidator(_language_code)]
Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(2999, 12, 31))]
Days = Annotated[int, Field(ge=0, le=3650)]

# A string in JSON, and never in exponent form: A2A data parts turn numbers into floats.
Number = Annotated[
    Decimal,
    PlainSerializer(lambda number: format(number, "f"), return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "description": "A decimal number, such as 12.50"}),
]
Quantity = Annotated[Number, Field(gt=-(10**9), lt=10**9, decimal_places=6)]
Price = Annotated[Number, Field(ge=0, lt=10**12, decimal_places=8)]
Amount = Annotated[Number, Field(gt=-(10**21), lt=10**21, decimal_places=8)]
Percent = Annotated[Number, Field(ge=0, le=100, decimal_places=4)]

Supply = Literal["service", "goods", "digital"]
TaxClass = Literal["standard", "reduced", "zero", "exempt"]
VatCategory = Literal["S", "Z", "E", "AE", "K", "G", "O", "L", "M", "B"]
Kind = Literal["invoice", "credit_note", "quote", "statement", "reminder"]
EInvoiceFormat = Literal["factur-x", "xrechnung", "peppol"]
