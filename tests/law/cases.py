"""Made-up sellers and buyers in several countries. Each VAT id passes its checksum."""

from datetime import date

from clerkwell.billing.law.countries import load_law
from clerkwell.billing.law.vat import Supplied, treat
from clerkwell.billing.parties import Address
from clerkwell.billing.periods import Period
from tests.samples import account, seller

LAW = load_law()
SELLER_COUNTRIES = ("DE", "FR", "NL", "AT", "BE", "ES", "IT", "IE", "GB", "CH", "US")
VAT_IDS = {
    "AT": "ATU42797407",
    "BE": "BE0123456749",
    "CH": "CHE123456788",
    "DE": "DE136695976",
    "ES": "ESB78198595",
    "FR": "FR96684482565",
    "GB": "GB123456782",
    "GR": "EL123456783",
    "IE": "IE6388047V",
    "IT": "IT12345670017",
    "NL": "NL181079525B01",
    "PT": "PT123456789",
}
XI = "XI123456782"


def seller_in(country, **changes):
    return seller(**{"country": country, "vat_id": VAT_IDS.get(country)} | changes)


def business(country, **changes):
    return account(**{"country": country, "postal_code": "10000", "vat_id": VAT_IDS.get(country)} | changes)


def consumer(country, **changes):
    return business(country, **{"business": False, "vat_id": None} | changes)


def parts(seller, buyer, supply="service", *, on="2026-09-14", until=None, to=None, language="en", law=LAW, **product):
    period = Period(start=date.fromisoformat(on), end=date.fromisoformat(until or on))
    supplied = Supplied(**{"supply": supply, "tax_class": "standard", "period": period} | product)
    return treat(law, seller, buyer, to and Address(**to), supplied, language)


def treated(*arguments, **options):
    (treatment,) = parts(*arguments, **options).values()
    return treatment


def brief(treatment):
    """Such as "S 19 DE" or "AE"."""
    return f"{treatment.vat_category} {treatment.vat_rate} {treatment.taxed_in}".removesuffix(" 0 None")
