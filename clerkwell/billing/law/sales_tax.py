"""US sales tax. It turns on nexus, address and product, so every rate is the operator's."""

from functools import cache

import pycountry

from clerkwell.billing.law.case import Case
from clerkwell.billing.law.countries import in_force
from clerkwell.billing.law.taxpayer import SalesTax
from clerkwell.billing.law.treatment import Treatment, taxed
from clerkwell.errors import Fault

ELSEWHERE = "*"


def sales_tax(case: Case) -> Treatment:
    seller = case.seller
    if case.destination.country != seller.country:
        return case.untaxed("no_sales_tax", f"Sale to {case.destination.name}: no sales tax.")
    if case.buyer.id in seller.tax_exempt_accounts:
        return case.untaxed("sales_tax_exempt", f"{case.buyer.name} has an exemption certificate: no sales tax.")
    if case.supplied.tax_class in ("exempt", "zero"):
        return case.untaxed("sales_tax_exempt", "Exempt product: no sales tax.", case.supplied.exemption_reason)
    if not seller.sales_tax:
        return case.untaxed("no_sales_tax", "No sales tax is charged, since the seller has set no sales_tax rates.")
    state = state_code(seller.country, case.address.region or "")
    if state is None:
        raise case.address_lacks("region", "sales tax depends on the state, such as OR or Oregon")
    entry = _entry(case, state)
    if not entry.rate or case.supplied.supply not in entry.supplies:
        return case.untaxed("no_sales_tax", f"The seller's rates set no sales tax on this in {state}.")
    place = f"{state} {entry.postal_code}" if entry.postal_code else state
    if case.supplied.tax_class == "standard":
        return taxed(entry.rate, seller.country, f"Sales tax in {place}")
    if case.supplied.reduced_rate is None:
        raise Fault("A reduced product needs its reduced_rate for sales tax.", code="reduced_rate_not_set")
    return taxed(case.supplied.reduced_rate, seller.country, f"Sales tax in {place}, at the product's own rate")


def state_code(country: str, region: str) -> str | None:
    """Takes "NY", "N.Y.", "US-NY" and "New York" as "NY"."""
    return _states(country).get(region.casefold().replace(".", ""))


@cache
def _states(country: str) -> dict[str, str]:
    return {
        spelling.casefold().replace(".", ""): state.code[3:]
        for state in pycountry.subdivisions.get(country_code=country) or ()
        for spelling in (state.code, state.code[3:], state.name)
    }


def _entry(case: Case, state: str) -> SalesTax:
    rates = case.seller.sales_tax
    entries = [each for each in rates if state_code(case.seller.country, each.region) == state]
    entries = entries or [each for each in rates if each.region == ELSEWHERE]
    postal_code = case.address.postal_code or ""
    if not postal_code and any(each.postal_code for each in entries):
        raise case.address_lacks("postal_code", f"sales tax differs within {state}")
    matching = [each for each in entries if each.since <= case.day and postal_code.startswith(each.postal_code or "")]
    closest = max((len(each.postal_code or "") for each in matching), default=0)
    if entry := in_force({each.since: each for each in matching if len(each.postal_code or "") == closest}, case.day):
        return entry
    raise Fault(
        f"No sales tax rate is set for {f'{state} {postal_code}'.strip()} on {case.day}. "
        f'Add a [[seller.sales_tax]] with region = "{state}" and its rate, or rate = 0 if the seller collects none.',
        code="sales_tax_not_set",
    )
