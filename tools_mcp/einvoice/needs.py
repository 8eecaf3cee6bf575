"""What a format needs that a document may lack. For XRechnung and Peppol, this is where their own rules are kept."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from clerkwell.billing.document import Document
from clerkwell.billing.fields import EInvoiceFormat
from clerkwell.billing.money import MINOR_UNITS, to_places
from clerkwell.billing.totals import VatGroup
from clerkwell.errors import Fault, Refusal
from tools_mcp.einvoice import identifiers
from tools_mcp.einvoice.artefacts import codes_like
from tools_mcp.einvoice.terms import PLACES, Terms, Trader

NAMES = {"factur-x": "Factur-X", "xrechnung": "XRechnung", "peppol": "Peppol"}
_PEPPOL_ADDRESS = 'Peppol address: a scheme and a number with the right check digits, such as "0208:0123456749"'

Needs = Iterator[tuple[str, str]]


def can_carry(document: Document) -> bool:
    """Whether EN 16931 can express the document at all, whatever anyone might still supply."""
    groups = document.totals.vat_breakdown
    categories = {group.category for group in groups}
    currencies = [document.currency, *([document.local_tax.exchange.local_currency] if document.local_tax else [])]
    return (
        document.kind in ("invoice", "credit_note")
        and bool(document.lines)  # BR-16
        and all(each in codes_like("JPY") and MINOR_UNITS[each] <= PLACES for each in currencies)  # BR-CL-04, BR-DEC
        and sum(abs(line.net) for line in document.lines) < 10**13  # Factur-X tests BR-CO-10 in floating point.
        and "B" not in categories  # Italy's split payment is not in Factur-X.
        and ("O" not in categories or len(categories) == 1)  # BR-O-11
        # BR-G-02, although the law lets a seller export with only a tax number.
        and ("G" not in categories or identifiers.vat_id(document.seller) is not None)
        and all(_follows_formula(group) for group in groups if group.category == "S")
    )


def missing_for(document: Document, format: EInvoiceFormat) -> dict[str, str]:
    """The facts that a requester must still supply, each with the reason.

    Raises Fault if the seller's settings lack something, and Refusal if the format bars the document as it is.
    """
    terms, name = Terms(document, format), NAMES[format]
    if obstacle := _obstacle(terms):
        raise Refusal(f'{name} does not take {obstacle}. Ask for e_invoice "factur-x" instead.', code="unfit_format")
    if settings := dict(_seller_needs(terms)):
        wanted = "; ".join(f"{key} ({what})" for key, what in settings.items())
        raise Fault(
            f"{name} needs more about {document.seller.name}. In its [[seller]] of clerkwell.toml, set {wanted}.",
            code="seller_incomplete",
        )
    return {field: f"{name} needs {what}." for field, what in _buyer_needs(terms)}


def _follows_formula(group: VatGroup) -> bool:
    """BR-S-05 and BR-S-09. BR-CO-17 takes a rate below a half for zero."""
    formula = to_places(Fraction(group.base) * Fraction(group.rate) / 100, PLACES)
    return group.rate >= Decimal("0.5") and abs(group.tax - formula) < 1


def _obstacle(terms: Terms) -> str | None:
    """What a national rule bars, and no field of the seller or the account can mend."""
    place = terms.document.delivery
    if terms.german and place and not (place.city and place.postal_code):  # BR-DE-10, BR-DE-11
        return "a delivery address without its city and postal code"
    if terms.format != "peppol":
        return None
    country = _taxed_in(terms.seller)
    rates = {group.rate for group in terms.document.totals.vat_breakdown if group.category == "S"}
    if country == "EL":  # GR-R-001, GR-R-004
        return "a Greek seller's document without a myDATA registration number"
    if country == "SE" and rates - {6, 12, 25}:  # SE-R-006
        return "a Swedish seller's document with a VAT rate other than 6, 12 or 25 %"
    if country == "NL" and terms.is_credit and not terms.preceding:  # NL-R-001
        return "a Dutch seller's credit note that names no invoice"
    return None


def _seller_needs(terms: Terms) -> Needs:
    issuer, seller = terms.document.seller, terms.seller
    if "K" in terms.categories and not seller.vat_id:  # BR-IC-02
        yield "vat_id", "for an intra-EU supply"
    elif terms.categories != {"O"} and not (seller.vat_id or seller.tax_number):  # BR-S-02 and its siblings
        yield "vat_id", "where there is none, some formats take tax_number"
    if terms.german:  # BR-DE-4, BR-DE-6, BR-DE-7
        given = {"postal_code": issuer.postal_code, "phone": issuer.phone, "email": issuer.email}
        yield from ((key, "German rules require it") for key, value in given.items() if not value)
    if terms.format != "peppol":
        return
    if not seller.endpoint:  # PEPPOL-EN16931-R020
        yield "electronic_address", f"its {_PEPPOL_ADDRESS}"
    country = _taxed_in(seller)
    if country in ("IS", "IT", "NL") and not issuer.postal_code:  # IS-R-003, IT-R-004, NL-R-002
        yield "postal_code", "its country's rules require it"
    # DK-R-002, IS-R-002; NL-R-003 and SE-R-003 test only a number that is given.
    if (country in ("DK", "IS") or (country in ("NL", "SE") and seller.legal_id)) and not _registered(seller):
        yield "company_id", "its number in the national trade register, and nothing else"
    if country == "NL" and not issuer.iban:  # NL-R-007
        yield "iban", "Dutch rules require a means of payment"
    if terms.payment and terms.payment.code == "42" and not issuer.bic:  # DK-R-006
        yield "bic", "Danish rules require it beside the IBAN"


def _buyer_needs(terms: Terms) -> Needs:
    buyer, name = terms.buyer, terms.buyer.name
    parts = ["country"]  # BR-11
    if terms.german or terms.peppol_within("NL") or terms.peppol_within("IS"):  # BR-DE-8, 9; NL-R-004; IS-R-005
        parts += ["street", "postal_code", "city"]
    for part in parts:
        if not getattr(buyer.address, part):
            yield part, f"the {part.replace('_', ' ')} of {name}"
    if "K" in terms.categories and not buyer.vat_id:  # BR-IC-02
        yield "vat_id", f"the VAT id of {name} for an intra-EU supply"
    if "AE" in terms.categories and not (buyer.vat_id or buyer.legal_id):  # BR-AE-02
        yield "vat_id", f"the VAT id of {name} for a reverse charge"
    if terms.format == "factur-x":
        return
    if not terms.buyer_reference:  # BR-DE-15, PEPPOL-EN16931-R003
        yield "buyer_reference", f"the reference that {name} routes invoices by, such as an order number or Leitweg-ID"
    if not buyer.endpoint:  # PEPPOL-EN16931-R010
        if terms.format == "peppol":
            yield "electronic_address", f"{name}'s {_PEPPOL_ADDRESS}"
        else:
            yield "email", f"the e-mail address at which {name} takes invoices"
    # IS-R-004; NL-R-005 tests only a number that is given.
    if (terms.peppol_within("IS") or (terms.peppol_within("NL") and buyer.legal_id)) and not _registered(buyer):
        yield "company_id", f"the number of {name} in the national trade register, and nothing else"


def _taxed_in(trader: Trader) -> str | None:
    """Whose national rules Peppol applies."""
    country = trader.vat_id[:2] if trader.vat_id else trader.address.country
    return "EL" if country == "GR" else country


def _registered(trader: Trader) -> bool:
    return bool(trader.legal_id and trader.legal_id.scheme)
