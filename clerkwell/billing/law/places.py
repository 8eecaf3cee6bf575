"""Whose tax an address falls under."""

import re
from dataclasses import dataclass
from datetime import date

import pycountry

from clerkwell.billing.law.countries import Law, Territory
from clerkwell.billing.parties import Address


@dataclass(frozen=True)
class Place:
    name: str
    country: str | None  # Whose tax applies. None for a territory outside its own country's VAT.
    in_eu: bool
    territory: Territory | None = None
    state: str | None = None  # The country that the territory belongs to.


def locate(law: Law, address: Address, day: date, *, goods: bool) -> Place:
    """Goods and services differ: Northern Ireland, for one, is in the EU's VAT area for goods alone."""
    code = str(address.country)
    state, territory = law.territories.get(code) or (code, _territory(law, address, goods=goods))
    if territory and territory.status == "outside":
        return Place(territory.name, None, False, territory, state)
    code = (territory and territory.part_of) or state
    country = law.countries.get(code)
    in_eu = bool((country and country.in_eu(day)) or (territory and territory.status == "in_eu"))
    name = territory.name if territory else country.name if country else _name(code)
    return Place(name, code, in_eu, territory, state)


def undecided(law: Law, address: Address, seller_country: str, *, goods: bool) -> Territory | None:
    """A territory that the address may or may not lie in, for all that it says."""
    if address.postal_code or _territory(law, address, goods=goods):
        return None
    at_home = address.country == seller_country
    candidates = _candidates(law, address, goods=goods)
    return next((each for each in candidates if each.ask and not (at_home and each.status == "in_eu")), None)


def _candidates(law: Law, address: Address, *, goods: bool) -> list[Territory]:
    country = law.countries.get(str(address.country))
    return [each for each in country.territories.values() if goods or not each.goods_only] if country else []


def _territory(law: Law, address: Address, *, goods: bool) -> Territory | None:
    candidates = _candidates(law, address, goods=goods)
    postal_code = _postal_code(law, address)
    by_code = {start: each for each in candidates for start in each.postal_codes if postal_code.startswith(start)}
    if by_code:
        return by_code[max(by_code, key=len)]  # Saint-Martin's 97150 lies among Guadeloupe's 971.
    names = {name.casefold() for name in (address.region, address.city) if name}
    return next((each for each in candidates if any(region.casefold() in names for region in each.regions)), None)


def _postal_code(law: Law, address: Address) -> str:
    bare = re.sub(r"^[A-Z]{1,3} ?- ?|\W", "", (address.postal_code or "").upper())  # "E-35001" is 35001.
    bare = bare.removeprefix(str(address.country))
    # Spreadsheets drop leading zeros, which would move Benidorm's 03501 to the Canaries.
    country = law.countries.get(str(address.country))
    return bare.zfill(country.postal_code_digits) if country and bare.isdigit() else bare


def _name(code: str) -> str:
    country = pycountry.countries.get(alpha_2=code)
    return str(getattr(country, "common_name", country.name)) if country else code
