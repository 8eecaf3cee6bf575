"""Sellers and buyers with little data or unusual ids, and what each format asks of them."""

from decimal import Decimal

import pytest
from lxml import etree

from clerkwell.billing.document import Note
from clerkwell.billing.parties import Address, Issuer
from clerkwell.billing.totals import with_taxes
from clerkwell.errors import Fault, Refusal
from tests.einvoice.documents import CATEGORIES, EARLIER, buyer, checked, document, line_in, local_tax, seller
from tests.samples import account, line
from tools_mcp.einvoice import can_carry, missing_for, xml_for
from tools_mcp.einvoice.validation import _against_rules

BARE = {"name": "Lindenhof", "street": "Musterallee 8", "city": "Leipzig", "country": "DE"}
BARE_BUYER = account(postal_code=None, email=None)
DUTCH = {"country": "NL", "vat_id": "NL004495445B01"}


@pytest.mark.parametrize("category", CATEGORIES)
def test_factur_x_needs_little(category):
    to = account(postal_code=None, email=None, vat_id="FR40303265045") if category in ("AE", "K") else BARE_BUYER

    xml = checked(document([line_in(category)], seller=Issuer(**BARE, vat_id="DE136695976"), buyer=to), "factur-x")

    assert xml["PostcodeCode"] + xml["URIID"] == []


@pytest.mark.parametrize(
    ("ids", "tax_name", "category", "registration"),
    [
        ({"tax_number": "231/123/45678"}, None, "E", ["231/123/45678"]),
        ({"tax_number": "231/123/45678"}, "vat", "S", ["231/123/45678"]),
        ({"country": "US"}, "sales_tax", "S", ["Not registered for VAT"]),
        ({"country": "US"}, "sales_tax", "O", []),
        ({"country": "US", "vat_id": "12-3456789"}, "sales_tax", "S", ["12-3456789"]),
    ],
)
def test_a_seller_without_a_vat_id_is_valid(ids, tax_name, category, registration):
    issued = document([line_in(category)], seller=Issuer(**BARE | ids), buyer=BARE_BUYER, tax_name=tax_name)

    xml = checked(issued, "factur-x")

    assert xml["ID[@schemeID='FC']"] == registration
    assert xml["ID[@schemeID='VA']"] == []
    assert (xml["Content"] == ["The tax is sales tax, not VAT."]) == (tax_name == "sales_tax" and category == "S")


@pytest.mark.parametrize("format", ["factur-x", "peppol"])
@pytest.mark.parametrize(
    ("country", "given", "written"),
    [
        ("GR", "GR094259216", ["EL094259216"]),
        ("GR", "094259216", ["EL094259216"]),
        ("XK", "330012345", ["1A330012345"]),
        ("CH", "CHE-107.787.577 MWST", ["CHE107787577MWST"]),
        ("GB", "980 7806 84", ["GB980780684"]),
        ("GB", "XI980780684", ["XI980780684"]),
        ("NO", "995 525 828", ["NO995525828MVA"]),
        ("ES", "B58378431", ["ESB58378431"]),
        ("US", "12-3456789", []),
        ("SS", "123456789", []),
        ("US", "EU372000041", []),
    ],
)
def test_vat_ids_get_the_prefix_that_the_standard_wants(country, given, written, format):
    xml = checked(document(buyer=buyer(country=country, vat_id=given)), format)

    assert (
        xml["BuyerTradeParty//ID[@schemeID='VA']"] + xml["AccountingCustomerParty//PartyTaxScheme/CompanyID"] == written
    )
    assert written or given in xml["*"]


@pytest.mark.parametrize(("supplies", "mode"), [(["service"], "S1"), (["goods"], "B1"), (["goods", "digital"], "M1")])
@pytest.mark.parametrize("kind", ["invoice", "credit_note"])
def test_a_french_seller_meets_the_french_rules(supplies, mode, kind):
    issued = document(
        [line("1000.000000", "0.12345678", vat_rate="20.0000", supply=supply) for supply in supplies],
        kind=kind,
        corrects=EARLIER,
        seller=seller(country="FR", vat_id="FR40303265045", electronic_address=None),
        buyer=account(country="FR", company_id="732 829 320 00074"),
        notes=[Note(text="Mention.", subject=subject) for subject in ("PMD", "PMT", "AAB", "PMD")],
    )

    xml = checked(issued, "factur-x")

    root = etree.fromstring(xml_for(issued, "factur-x"))
    assert _against_rules(root, "cii-schematron-fr-ctc/BR-FR-Flux2-Schematron-CII.xslt") == []
    assert xml["BusinessProcessSpecifiedDocumentContextParameter/ID"] == [mode]
    assert xml["ID[@schemeID='0002']"] == xml["URIID[@schemeID='0225']"] == ["303265045", "732829320"]
    assert xml["NetPriceProductTradePrice/*"][:2] == ["12.345678", "100"]


@pytest.mark.parametrize(
    ("format", "changes", "fields"),
    [
        ("factur-x", {}, set()),
        ("factur-x", {"buyer": account(country=None)}, {"country"}),
        ("factur-x", {"lines": [line_in("AE")]}, {"vat_id"}),
        ("factur-x", {"lines": [line_in("K")], "buyer": account(company_id="HRB 1")}, {"vat_id"}),
        ("xrechnung", {}, {"buyer_reference", "email", "postal_code"}),
        ("xrechnung", {"buyer": account(), "buyer_reference": "991-12345-67"}, set()),
        ("peppol", {}, {"buyer_reference", "electronic_address", "postal_code"}),
        ("peppol", {"buyer": buyer(country="BE", postal_code=None)}, set()),
        ("peppol", {"buyer": buyer(electronic_address="0208:0123456749")}, set()),
        ("peppol", {"buyer": buyer(electronic_address="0208:0123456740")}, {"electronic_address"}),
        ("peppol", {"buyer": buyer(electronic_address="1234:5")}, {"electronic_address"}),
        ("peppol", {"buyer": buyer(electronic_address="ap@acme.example")}, {"electronic_address"}),
        ("peppol", {"seller": seller(**DUTCH), "buyer": buyer(**DUTCH, company_id="12")}, {"company_id"}),
    ],
)
def test_each_format_asks_for_what_it_needs(format, changes, fields):
    assert set(missing_for(document(**{"buyer": BARE_BUYER} | changes), format)) == fields


@pytest.mark.parametrize(
    ("format", "changes", "setting"),
    [
        ("factur-x", {"vat_id": None}, "vat_id"),
        ("xrechnung", {"phone": None}, "phone"),
        ("xrechnung", {"email": None}, "email"),
        ("xrechnung", {"postal_code": None}, "postal_code"),
        ("peppol", {"electronic_address": None}, "electronic_address"),
        ("peppol", DUTCH | {"iban": None}, "iban"),
        ("peppol", {"country": "IS", "vat_id": "IS12345"}, "company_id"),
    ],
)
def test_what_only_the_operator_can_set_is_a_fault(format, changes, setting):
    with pytest.raises(Fault, match=rf"\[\[seller\]\].* set {setting} "):
        missing_for(document(seller=seller(**changes)), format)


@pytest.mark.parametrize(
    ("format", "changes", "reason"),
    [
        ("xrechnung", {"delivery": Address(country="DE")}, "delivery address"),
        ("peppol", {"seller": seller(country="GR", vat_id="EL094259216")}, "myDATA"),
        ("peppol", {"seller": seller(country="SE", vat_id="SE123456789701")}, "6, 12 or 25"),
        ("peppol", {"seller": seller(**DUTCH), "kind": "credit_note"}, "names no invoice"),
    ],
)
def test_what_a_national_rule_bars_is_refused_but_fits_factur_x(format, changes, reason):
    with pytest.raises(Refusal, match=reason):
        missing_for(document(**changes), format)

    checked(document(**changes), "factur-x")


@pytest.mark.parametrize(
    "changes",
    [
        {"kind": "quote"},
        {"currency": "KWD"},
        {"currency": "USD", "local_tax": local_tax("5.123", local_currency="BHD")},
        {"lines": []},
        {"lines": [line("999999", "999999999.99")]},
        {"lines": [line_in("O"), line_in("S")]},
        {"lines": [line_in("B")]},
        {"lines": [line(vat_rate="0.25")]},
        {"lines": [line_in("G")], "seller": seller(vat_id=None, tax_number="231/123/45678")},
        {"totals": with_taxes(document().totals, {("S", Decimal(19)): Decimal("18.10")}, "EUR")},
    ],
)
def test_some_documents_cannot_be_carried(changes):
    assert not can_carry(document(**changes))
