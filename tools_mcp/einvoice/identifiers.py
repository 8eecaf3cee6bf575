"""How EN 16931 wants countries, VAT ids, register numbers and electronic addresses written."""

import re
from collections.abc import Callable
from typing import NamedTuple

from stdnum import ean
from stdnum.au import abn
from stdnum.be import vat as enterprise_number
from stdnum.dk import cvr
from stdnum.fr import siren
from stdnum.is_ import kennitala
from stdnum.no import orgnr as norwegian_number
from stdnum.se import orgnr as swedish_number

from clerkwell.billing.parties import Party
from tools_mcp.einvoice.artefacts import codes_like

EMAIL = "EM"

# BR-CO-09: where a VAT id's prefix is not the country's code.
_VAT_PREFIXES = {"GR": "EL", "XK": "1A", "UK": "GB", "IM": "GB", "MC": "FR"}

# ISO 6523 schemes whose numbers have a form that Peppol's or France's rules test.
_FORMS: dict[str, tuple[str, Callable[[str], bool]]] = {
    "0002": (r"\d{9}", siren.is_valid),
    "0007": (r"\d{10}", swedish_number.is_valid),
    "0088": (r"\d{13}", ean.is_valid),
    "0106": (r"\d{8}", bool),
    "0151": (r"\d{11}", abn.is_valid),
    "0184": (r"(DK)?\d{8}", cvr.is_valid),
    "0192": (r"\d{9}", norwegian_number.is_valid),
    "0196": (r"\d{10}", kennitala.is_valid),
    "0208": (r"\d{10}", enterprise_number.is_valid),
}

# Each trade register's scheme, and where its number stands in a company id or VAT id.
_REGISTERS = {
    "BE": ("0208", r"(?:BE)?(\d{10})"),
    "DK": ("0184", r"(?:DK)?(\d{8})"),
    "FR": ("0002", r"(?:FR\w\w)?(\d{9})(?:\d{5})?"),
    "IS": ("0196", r"(\d{10})"),
    "NL": ("0106", r"(?:KVK)?(\d{8})"),
    "NO": ("0192", r"(?:NO)?(\d{9})(?:MVA)?"),
    "SE": ("0007", r"(?:SE)?(\d{10})(?:01)?"),
}


class Identifier(NamedTuple):
    value: str
    scheme: str | None = None


def country_code(country: str | None) -> str | None:
    return "1A" if country == "XK" else country


def vat_id(party: Party) -> str | None:
    """With its country's prefix. None for what is no VAT id to EN 16931: a US tax id, or a one-stop-shop "EU" id."""
    number = _compact(party.vat_id)
    if not number or number.startswith("EU"):
        return None
    prefix, rest = number[:2], number[2:]
    if prefix not in codes_like("1A") | {"EL", *_VAT_PREFIXES}:
        prefix, rest = party.country or "", number
    if prefix in ("US", "SS", ""):  # Factur-X's BR-CO-09 does not know South Sudan.
        return None
    if prefix == "NO" and not rest.endswith("MVA"):  # NO-R-001
        rest += "MVA"
    return _VAT_PREFIXES.get(prefix, prefix) + rest


def other_tax_id(party: Party) -> str | None:
    """What stands in `vat_id` without being one."""
    return None if vat_id(party) else party.vat_id


def legal_id(party: Party) -> Identifier | None:
    """The number in the trade register. Some countries' VAT ids contain it."""
    if party.country in _REGISTERS:
        scheme, place = _REGISTERS[party.country]
        found = re.fullmatch(place, _compact(party.company_id or vat_id(party)))
        if found and _well_formed(found[1], scheme):
            return Identifier(found[1], scheme)
    return Identifier(party.company_id) if party.company_id else None


def network_address(party: Party) -> Identifier | None:
    """The party's Peppol address, if it has one that is well formed."""
    found = re.fullmatch(r"(?:iso6523-actorid-upis::)?(\d{4}): *(\S+)", party.electronic_address or "")
    if found and found[1] in codes_like(EMAIL) and _well_formed(found[2], found[1]):
        return Identifier(found[2], found[1])
    return None


def email_address(party: Party) -> Identifier | None:
    given = (party.electronic_address or "").removeprefix(f"{EMAIL}:")
    address = given if "@" in given else party.email
    return Identifier(address, EMAIL) if address else None


def _compact(number: str | None) -> str:
    return re.sub(r"[\s./-]", "", number or "").upper()


def _well_formed(number: str, scheme: str) -> bool:
    pattern, checks_out = _FORMS.get(scheme, (".+", bool))
    return bool(re.fullmatch(pattern, number, re.ASCII)) and checks_out(number)
