"""The shape of a country's file, and the loading of them all."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from importlib.resources import files
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, ValidationError, model_validator

from clerkwell.billing.fields import Currency, EInvoiceFormat, Kind, Language, Model, Percent, Price, Text, VatCategory
from clerkwell.billing.law.taxpayer import ConsumerServices
from clerkwell.billing.wording import phrases
from clerkwell.errors import Fault, InvalidInput, explain

T = TypeVar("T")

FIRST_DAY = date(2020, 1, 1)

Code = Annotated[str, Field(pattern="^[A-Z]{2}$")]
Translations = Annotated[dict[Language, Text], Field(min_length=1)]
Rate = Annotated[Percent, Field(gt=0)]
Ground = Literal[
    "reverse_charge",
    "domestic_reverse_charge",
    "intra_community",
    "export",
    "outside_scope",
    "exempt",
    "small_business",
    "not_registered",
    "no_sales_tax",
    "sales_tax_exempt",
]
FooterFact = Literal[
    "legal_form", "registered_office", "share_capital", "registration", "company_id", "directors", "vat_id"
]
_NOTE_VALUES = ("buyer_company_id", "supplies")


def in_force(dated: Mapping[date, T], day: date) -> T | None:
    """The latest entry that has begun by that day."""
    begun = [since for since in dated if since <= day]
    return dated[max(begun)] if begun else None


def translated(texts: Mapping[Language, str], language: Language) -> str:
    """The text in that language, or else the first."""
    return texts.get(language) or next(iter(texts.values()))


class Rates(Model):
    standard: Rate
    reduced: dict[str, Rate]  # A band keeps its name when its rate changes, so a product can follow it.
    source: Text


class Territory(Model):
    """A place whose VAT is not what its address suggests. It is found by country code, postal code or region."""

    name: Text
    status: Literal["inside", "outside", "in_eu"]  # Of its country's VAT; or inside both that and the EU's.
    part_of: Code | None = None  # Whose VAT applies, if not that of the file's country.
    code: Code | None = None
    postal_codes: tuple[str, ...] = ()  # Their first characters.
    regions: tuple[str, ...] = ()
    goods_only: bool = False
    own_rates: bool = False
    consumer_services: ConsumerServices | None = None  # When a seller of the same country supplies them.
    ask: bool = False  # So many live there that an address without a postal code cannot be assumed to lie elsewhere.
    source: Text


class Wording(Model):
    """The words that a state prescribes. A document in another language quotes the first of them."""

    text: Translations
    code: str | None = None
    source: Text


class Rule(Model):
    """The documents that a provision covers."""

    since: date = FIRST_DAY
    until: date = date.max
    kinds: tuple[Kind, ...] = ("invoice", "credit_note")
    buyer: Literal["business", "consumer"] | None = None
    domestic: bool = False  # Only if the buyer is in the seller's country.
    above: Price | None = None  # The total with VAT, in the country's currency.
    categories: tuple[VatCategory, ...] = ()  # Only documents that hold one of these.
    setting: Literal["cash_accounting", "vat_on_debits"] | None = None
    source: Text


class NoteRule(Rule):
    """A sentence to print: one of our phrases, or a text in place. It is left out while a value in it is unknown."""

    phrase: str | None = None
    text: Translations | None = None
    subject: str | None = None
    replaced_by: Literal["late_payment_terms", "early_payment_terms"] | None = None

    @model_validator(mode="after")
    def _sayable(self) -> Self:
        if not self.text and self.phrase not in phrases("en"):
            raise ValueError("needs a text, or the name of a known phrase")
        for template in (self.text or {"en": self.template("en")}).values():
            try:
                template.format_map(dict.fromkeys(_NOTE_VALUES, ""))
            except (AttributeError, LookupError, TypeError, ValueError):
                raise ValueError("only {buyer_company_id} and {supplies} may stand in braces") from None
        return self

    def template(self, language: Language) -> str:
        if self.text:
            return translated(self.text, language)
        return phrases(language)[str(self.phrase)]


class BuyerRule(Rule):
    """An invoice must show one of these facts about its buyer. The first is the one asked for."""

    one_of: Annotated[tuple[Literal["vat_id", "company_id"], ...], Field(min_length=1)]
    why: Text


class Mandate(Rule):
    """A duty beyond handing over a PDF."""

    met_by: tuple[EInvoiceFormat, ...] = ()
    only_if: Text | None = None  # A condition that no setting tells us.
    step: Text


class Invoicing(Model):
    """What a seller who is established in the country must heed."""

    footer: tuple[FooterFact, ...]
    source: Text
    legal_forms: tuple[str, ...] = ()  # A name that holds one of these, dots aside, states the legal form.
    company_id_name: Text | None = None
    company_id_digits: int = 0  # How many of the VAT id's last characters are the company's number.
    vat_id_name: dict[Language, Text] = {}
    vat_id_suffix: Translations | None = None
    office_is_a_town: bool = False  # The registered office is stated as a town, not as an address.
    directors_phrase: Literal["directors", "managing_directors"] = "directors"
    small_business: Literal["small_business", "not_registered", "none"] = "small_business"
    consumer_services_abroad: ConsumerServices | None = None


class CountryLaw(Model):
    name: Text  # As it stands in an English sentence.
    currency: Currency
    as_of: date
    tax: Literal["vat", "sales_tax"] = "vat"
    eu: bool = False
    eu_until: date = date.max
    vat_in_local_currency: bool = True
    registration_covers_businesses: bool = False  # A foreign seller who is registered here charges them VAT too.
    postal_code_digits: int = 0
    rates: dict[date, Rates] = {}
    territories: dict[str, Territory] = {}
    invoicing: Invoicing | None = None
    wording: dict[Ground, dict[date, Wording]] = {}
    notes: dict[str, NoteRule] = {}
    buyer_facts: dict[str, BuyerRule] = {}
    mandates: dict[str, Mandate] = {}

    @model_validator(mode="after")
    def _has_rates(self) -> Self:
        if self.tax == "vat" and not self.rates:
            raise ValueError("rates: a country with VAT needs at least one entry")
        return self

    def in_eu(self, day: date = date.max) -> bool:
        return self.eu and day <= self.eu_until


@dataclass(frozen=True)
class Law:
    countries: Mapping[str, CountryLaw]

    @cached_property
    def territories(self) -> Mapping[str, tuple[str, Territory]]:
        """Those that have a country code of their own, each with the country whose file holds it."""
        return {
            territory.code: (code, territory)
            for code, country in self.countries.items()
            for territory in country.territories.values()
            if territory.code
        }

    def home(self, code: str) -> tuple[CountryLaw, Invoicing]:
        """The law of a seller's country."""
        country = self.countries.get(code)
        if country is None or country.invoicing is None:
            known = ", ".join(sorted(each for each, law in self.countries.items() if law.invoicing))
            raise Fault(
                f"Clerkwell knows the invoicing law of {known}, but not of {code}. "
                f"Describe it in countries/{code.lower()}.toml in the home folder.",
                code="unknown_seller_country",
            )
        return country, country.invoicing


def load_law(overrides: Mapping[str, Mapping[str, Any]] | None = None) -> Law:
    """Our files, with the operator's merged over them key by key."""
    countries = dict(_packaged())
    for name, override in (overrides or {}).items():
        code = {"UK": "GB", "EL": "GR"}.get(name.upper(), name.upper())
        if not (len(code) == 2 and code.isascii() and code.isalpha()):
            raise InvalidInput(f"countries/{name}.toml: name the file for a two-letter country code, such as de.toml")
        try:
            countries[code] = CountryLaw.model_validate(_merged(_files().get(code, {}), override))
        except ValidationError as error:
            raise InvalidInput(f"The law of {code} in countries/{name.lower()}.toml: {explain(error)}") from None
    return Law(countries)


@cache
def _files() -> dict[str, dict[str, Any]]:
    folder = files("clerkwell.billing.law") / "data"
    return {
        file.name[:2].upper(): tomllib.loads(file.read_text("utf-8"))
        for file in folder.iterdir()
        if file.name.endswith(".toml")
    }


@cache
def _packaged() -> dict[str, CountryLaw]:
    return {code: CountryLaw.model_validate(facts) for code, facts in _files().items()}


def _merged(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        return {**ours, **{key: _merged(ours.get(key), value) for key, value in theirs.items()}}
    return theirs
