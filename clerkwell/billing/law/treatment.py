"""What is supplied, and how it is taxed."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal

from clerkwell.billing.document import Exemption
from clerkwell.billing.fields import Language, Model, Percent, Supply, TaxClass, VatCategory
from clerkwell.billing.law.countries import CountryLaw, Ground, in_force, translated
from clerkwell.billing.periods import Period
from clerkwell.billing.totals import Taxed
from clerkwell.billing.wording import say

_CATEGORIES: dict[Ground, tuple[VatCategory, str | None]] = {
    "reverse_charge": ("AE", "VATEX-EU-AE"),
    "domestic_reverse_charge": ("AE", "VATEX-EU-AE"),
    "intra_community": ("K", "VATEX-EU-IC"),
    "export": ("G", "VATEX-EU-G"),
    "outside_scope": ("O", "VATEX-EU-O"),
    "exempt": ("E", None),
    "small_business": ("E", None),
    # Every category but O needs the seller's tax id (BR-E-02 and its siblings), which these sellers may not have.
    "not_registered": ("O", "VATEX-EU-O"),
    "no_sales_tax": ("O", "VATEX-EU-O"),
    "sales_tax_exempt": ("O", "VATEX-EU-O"),
}


class Supplied(Model):
    supply: Supply
    tax_class: TaxClass
    reduced_rate: Percent | None = None
    exemption_reason: str | None = None
    period: Period


class Treatment(Taxed):
    exemption: Exemption | None = None
    taxed_in: str | None = None  # The country to which the seller owes the tax.
    relies_on_vat_id: bool = False  # It holds only if VIES knows the buyer's id.
    why: str


def taxed(rate: Decimal, country: str, why: str) -> Treatment:
    """`why` is a sentence that the rate completes."""
    category: VatCategory = "S" if rate else "Z"
    return Treatment(vat_category=category, vat_rate=rate, taxed_in=country, why=f"{why}: {rate.normalize():f} %.")


def untaxed(
    home: CountryLaw, ground: Ground, day: date, language: Language, why: str, reason: str | None = None
) -> Treatment:
    """The buyer reads the ground in their own language, and the seller's tax office finds the words it prescribes."""
    category, code = _CATEGORIES[ground]
    text = say(language, ground)
    if national := in_force(home.wording.get(ground, {}), day):
        code = national.code or code
        text = national.text.get(language) or f"{text} {translated(national.text, language)}"
    if reason:
        text = say(language, "labelled", label=text.removesuffix("."), value=reason)
    return Treatment(vat_category=category, exemption=Exemption(category=category, code=code, text=text), why=why)


def reconciled(treatments: Collection[Treatment], language: Language) -> dict[Treatment, Treatment]:
    """What each treatment becomes when they share a document: category O tolerates no other (BR-O-11)."""
    mixed = any(each.vat_category != "O" for each in treatments)
    return {each: _as_exempt(each, language) if mixed and each.vat_category == "O" else each for each in treatments}


def _as_exempt(outside: Treatment, language: Language) -> Treatment:
    text = outside.exemption.text if outside.exemption else say(language, "outside_scope")
    why = f"{outside.why.removesuffix('.')}; shown as category E, since O cannot share an invoice with another."
    return Treatment(vat_category="E", exemption=Exemption(category="E", text=text), why=why)
