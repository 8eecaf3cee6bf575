"""Seller settings that are plainly wrong, found at start-up and not by the first invoice."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from clerkwell.billing.law.countries import Law
from clerkwell.billing.law.places import locate
from clerkwell.billing.law.rates import ever_had
from clerkwell.billing.law.sales_tax import ELSEWHERE, state_code
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.errors import Fault, InvalidInput


def check_seller(law: Law, seller: Taxpayer) -> None:
    try:
        problems = [*_scheme_problems(law, seller), *_id_problems(law, seller), *_rate_problems(law, seller)]
    except Fault as error:
        problems = [f"country: {error}"]
    if problems:
        raise InvalidInput(f"Seller {seller.name}: {' '.join(problems)}")


def _scheme_problems(law: Law, seller: Taxpayer) -> Iterator[str]:
    home, invoicing = law.home(seller.country)
    place = locate(law, seller, date.max, goods=False)
    if place.country != seller.country or (place.territory and place.territory.own_rates):
        yield f"postal_code: Clerkwell does not hold the tax law for a seller in {place.name}."
    if seller.small_business and invoicing.small_business == "none":
        yield f"small_business: there is no such scheme in {home.name}."
    if seller.small_business_until and not seller.small_business:
        yield "small_business_until: it needs small_business = true."
    if seller.oss_since and not seller.oss:
        yield "oss_since: it needs oss = true."
    if home.tax == "vat" and (seller.sales_tax or seller.tax_exempt_accounts):
        yield f"sales_tax, tax_exempt_accounts: a seller in {home.name} charges VAT, not sales tax."


def _id_problems(law: Law, seller: Taxpayer) -> Iterator[str]:
    home, invoicing = law.home(seller.country)
    unregistered = seller.small_business and invoicing.small_business == "not_registered"
    if home.tax == "vat" and not (seller.vat_id or seller.tax_number or unregistered):
        yield "vat_id: an invoice must show it, or else a tax_number."
    for key, country, number in [
        ("vat_id", seller.country, seller.vat_id),
        *((f"vat_registrations.{code}", code, number) for code, number in seller.vat_registrations.items()),
    ]:
        try:
            if number:
                checked_vat_id(number, country)
        except InvalidInput as error:
            yield f"{key}: {error}"
    for code in seller.vat_registrations:
        country_law = law.countries.get(code)
        if not (country_law and country_law.rates):
            yield f"vat_registrations.{code}: no VAT rates of that country are on file."
        elif code == seller.country or country_law.in_eu():
            yield f"vat_registrations.{code}: use vat_id at home, and oss for consumers in the EU."


def _rate_problems(law: Law, seller: Taxpayer) -> Iterator[str]:
    for code, rate in seller.reduced_rates.items():
        if code not in law.countries or not ever_had(law.countries[code], rate):
            yield f"reduced_rates.{code}: {rate} % is no VAT rate of that country."
    places = Counter(
        (state_code(seller.country, each.region) or each.region, each.postal_code, each.since)
        for each in seller.sales_tax
    )
    for (region, _, since), count in places.items():
        if region != ELSEWHERE and not state_code(seller.country, region):
            yield f"sales_tax: {region!r} is no state."
        if count > 1:
            yield f"sales_tax: {region} has {count} rates for one place from {since}."
