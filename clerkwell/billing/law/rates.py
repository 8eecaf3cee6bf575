"""Which of a country's VAT rates a product bears on a day."""

from datetime import date
from decimal import Decimal

from clerkwell.billing.law.countries import CountryLaw, Law, Rates, in_force
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.law.treatment import Supplied
from clerkwell.errors import Fault, Lacking, Refusal

REDUCED_RATE = "reduced_rate_"  # With a country code, the name under which that rate is asked for.


def rate_for(law: Law, code: str, seller: Taxpayer, supplied: Supplied, day: date) -> Decimal:
    country = law.countries[code]
    rates = in_force(country.rates, day)
    if rates is None:
        raise Refusal(f"No VAT rate of {country.name} is on file for {day}.", code="supply_too_early")
    if supplied.tax_class == "standard":
        return rates.standard
    at_home = code == seller.country
    if at_home and supplied.tax_class == "zero":
        return Decimal(0)
    # Each state picks its own reduced products, so the class at home says nothing about the rate abroad.
    wanted = supplied.reduced_rate if at_home and supplied.reduced_rate is not None else seller.reduced_rates.get(code)
    if wanted is not None:
        return _followed(country, rates, wanted, day)
    if at_home and len(reduced := set(rates.reduced.values())) == 1:
        return reduced.pop()
    why = f"Which VAT rate do the {supplied.tax_class}-rated products here bear in {country.name}: {_listed(rates)}?"
    raise Lacking(**{f"{REDUCED_RATE}{code}": why})


def ever_had(country: CountryLaw, rate: Decimal) -> bool:
    return not rate or any(rate in _bands(rates).values() for rates in country.rates.values())


def _followed(country: CountryLaw, rates: Rates, wanted: Decimal, day: date) -> Decimal:
    """A rate of another time stands for its band: Germany's 7 % means 5 % in late 2020."""
    current = _bands(rates)
    if not wanted or wanted in current.values():
        return wanted
    names = {name for other in country.rates.values() for name, rate in _bands(other).items() if rate == wanted}
    if len(names) == 1 and (rate := current.get(names.pop())):
        return rate
    raise Fault(
        f"There is no VAT rate of {wanted.normalize():f} % in {country.name} on {day}, only {_listed(rates)}. "
        "Correct the product's reduced_rate or the seller's reduced_rates.",
        code="unknown_reduced_rate",
    )


def _bands(rates: Rates) -> dict[str, Decimal]:
    return {"standard": rates.standard} | rates.reduced


def _listed(rates: Rates) -> str:
    return ", ".join(f"{rate.normalize():f} %" for rate in sorted(set(_bands(rates).values()), reverse=True))
