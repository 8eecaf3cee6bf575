"""The XML is valid, and says what the document says."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings

from clerkwell.billing.document import Allowance, Document, Exemption, Note, Reference
from clerkwell.billing.parties import Address
from clerkwell.billing.periods import Period
from clerkwell.billing.totals import with_taxes
from tests.einvoice.documents import (
    CATEGORIES,
    EARLIER,
    FORMATS,
    buyer,
    checked,
    document,
    documents,
    line_in,
    local_tax,
    seller,
)
from tests.samples import line
from tools_mcp.einvoice import xml_for
from tools_mcp.einvoice.artefacts import codes_like
from tools_mcp.einvoice.units import _WORDS, unit_code

every_format = pytest.mark.parametrize("format", FORMATS)

# Where each syntax keeps a term: CII, then UBL.
PATHS = {
    "type": ("ExchangedDocument/TypeCode", "InvoiceTypeCode | //CreditNoteTypeCode"),
    "names": ("SpecifiedTradeProduct/Name", "Item/Name"),
    "quantities": ("BilledQuantity", "InvoicedQuantity | //CreditedQuantity"),
    "prices": ("NetPriceProductTradePrice/ChargeAmount", "PriceAmount"),
    "nets": ("SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", "*[Item]/LineExtensionAmount"),
    "allowances": (
        "ApplicableHeaderTradeSettlement/SpecifiedTradeAllowanceCharge/ActualAmount",
        "AllowanceCharge[TaxCategory]/Amount",
    ),
    "categories": ("ApplicableTradeTax[BasisAmount]/CategoryCode", "TaxSubtotal/TaxCategory/ID"),
    "bases": ("ApplicableTradeTax/BasisAmount", "TaxableAmount"),
    "taxes": ("CalculatedAmount", "TaxSubtotal/TaxAmount"),
    "reasons": ("ExemptionReason", "TaxExemptionReason"),
    "reason_codes": ("ExemptionReasonCode", "TaxExemptionReasonCode"),
    "net": ("TaxBasisTotalAmount", "TaxExclusiveAmount"),
    "tax": ("TaxTotalAmount", "TaxTotal/TaxAmount"),
    "gross": ("GrandTotalAmount", "TaxInclusiveAmount"),
    "payable": ("DuePayableAmount", "PayableAmount"),
    "means": ("SpecifiedTradeSettlementPaymentMeans/TypeCode", "PaymentMeansCode"),
    "iban": ("IBANID", "PayeeFinancialAccount/ID"),
    "preceding": ("InvoiceReferencedDocument/IssuerAssignedID", "InvoiceDocumentReference/ID"),
    "supporting": ("AdditionalReferencedDocument/IssuerAssignedID", "AdditionalDocumentReference/ID"),
    "delivered_to": ("ShipToTradeParty//CountryID", "DeliveryLocation//IdentificationCode"),
}


def path(term, format):
    return PATHS[term][format != "factur-x"]


@every_format
@pytest.mark.parametrize(("kind", "code"), [("invoice", "380"), ("credit_note", "381")])
@pytest.mark.parametrize("category", CATEGORIES)
def test_every_category_and_kind_is_valid(category, kind, code, format):
    lines = [line_in(category, discount_percent="10")]
    allowance = Allowance(vat_category=category, vat_rate=lines[0].vat_rate, amount="1.00", reason="Goodwill")

    xml = checked(document(lines, allowances=[allowance], kind=kind, corrects=EARLIER), format)

    assert xml[path("type", format)] == [code]
    assert xml[path("categories", format)] == [category]
    assert xml[path("net", format)] == ["80.00"]


@every_format
@settings(max_examples=40, derandomize=True, deadline=None)
@given(document=documents())
def test_random_documents_are_valid_and_keep_their_figures(document, format):
    xml, totals = checked(document, format), document.totals
    expected = {
        "quantities": [each.quantity for each in document.lines],
        "prices": [each.unit_price for each in document.lines],
        "nets": [each.net for each in document.lines],
        "allowances": [each.amount for each in document.allowances],
        "bases": [each.base for each in totals.vat_breakdown],
        "taxes": [each.tax for each in totals.vat_breakdown],
        "net": [totals.tax_exclusive],
        "tax": [totals.tax_total] + ([document.local_tax.amount] if document.local_tax else []),
        "gross": [totals.tax_inclusive],
        "payable": [totals.payable],
    }

    assert {term: xml.numbers(path(term, format)) for term in expected} == expected
    assert xml[path("names", format)] == [each.description for each in document.lines]
    assert xml["*[not(node())]"] == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(document=documents())
def test_peppol_lines_add_up_and_lie_in_the_period(document):
    """PEPPOL-EN16931-R040, R110, R111 and R120, which the EN 16931 rules do not test."""
    xml = checked(document, "peppol")
    start, end = xml["*[ProfileID]/InvoicePeriod/*"] or ("", "")

    assert all(start <= day <= end for day in xml["*[Item]/InvoicePeriod/*"])
    for position, each in enumerate(document.lines, start=1):
        changes = f"*[Item][{position}]/AllowanceCharge"
        added, taken = (sum(xml.numbers(f"{changes}[ChargeIndicator='{flag}']/Amount")) for flag in ("true", "false"))
        assert abs(each.quantity * each.unit_price + added - taken - each.net) <= Decimal("0.005")
        if stated := xml.numbers(f"{changes}[BaseAmount]/*[position() > 3]"):
            percent, amount, base = stated
            assert abs(base * percent / 100 - amount) <= Decimal("0.005")


@every_format
def test_a_stored_snapshot_gives_the_same_bytes(format):
    issued = document([line(discount_percent="12.5"), line_in("E")], footer=["Leipzig"])

    assert xml_for(Document.model_validate_json(issued.model_dump_json()), format) == xml_for(issued, format)


@pytest.mark.parametrize(("format", "name"), [("xrechnung", "xrechnung_3.0"), ("peppol", "poacc:billing:3.0")])
def test_a_ubl_credit_note_names_its_format_and_asks_for_no_payment(format, name):
    xml = checked(document(kind="credit_note"), format)

    assert xml["CreditNote/CustomizationID"][0].endswith(name)
    assert xml["PayeeFinancialAccount"] == []
    assert xml["PaymentTerms/Note"] == ["This amount is credited to you."]


@every_format
def test_outside_the_scope_there_is_no_vat_id_and_no_rate_on_lines(format):
    xml = checked(document([line_in("O")]), format)

    assert xml["ID[@schemeID='VA']"] + xml["PartyTaxScheme"] == []
    assert xml["RateApplicablePercent"] + xml["Item//Percent"] == []
    assert xml["SellerTradeParty/ID"] + xml["PartyIdentification/ID"] == [seller().registration]
    assert xml["TaxSubtotal//Percent"] == ([] if format == "factur-x" else ["0"])  # BR-DE-14


@every_format
@pytest.mark.parametrize(
    ("delivery", "country"), [(None, "FR"), (Address(postal_code="1", city="Wien", country="AT"), "AT")]
)
def test_an_intra_eu_supply_says_where_the_goods_went(delivery, country, format):
    xml = checked(document([line_in("K")], buyer=buyer(country="FR"), delivery=delivery), format)

    assert xml[path("delivered_to", format)] == [country]
    assert xml[path("reason_codes", format)] == ["VATEX-EU-IC"]


@every_format
def test_several_grounds_of_exemption_are_joined_and_lose_their_codes(format):
    care = Exemption(category="E", code="VATEX-EU-132-1C", text="Medical care.")
    abroad = Exemption(category="E", text="Supplied abroad.")

    one = checked(document([line_in("E")], exemptions=[care]), format)
    both = checked(document([line_in("E")], exemptions=[care, abroad]), format)

    assert one[path("reason_codes", format)] == ["VATEX-EU-132-1C"]
    assert both[path("reason_codes", format)] == []
    assert both[path("reasons", format)] == ["Medical care.\nSupplied abroad."]


@every_format
def test_a_total_of_zero_asks_for_no_transfer(format):
    xml = checked(document([line("2"), line("-2")]), format)

    assert xml[path("payable", format)] == ["0.00"]
    assert xml[path("iban", format)] == []


@every_format
def test_vat_a_cent_off_the_formula_is_kept(format):
    issued = document([line("1", "8.39")])
    totals = with_taxes(issued.totals, {("S", Decimal(19)): Decimal("1.60")}, "EUR")

    assert checked(issued.model_copy(update={"totals": totals}), format)[path("gross", format)] == ["9.99"]


@every_format
@pytest.mark.parametrize(
    ("payable", "term", "amount"), [("107.00", "Rounding", "-0.10"), ("57.10", "Prepaid", "50.00")]
)
def test_a_payable_amount_other_than_the_total_is_accounted_for(payable, term, amount, format):
    totals = document().totals.model_copy(update={"payable": Decimal(payable)})

    assert checked(document(totals=totals), format)[f"*[contains(name(), '{term}')]"] == [amount]


@every_format
def test_local_tax_carries_its_own_currency(format):
    xml = checked(document(currency="USD", local_tax=local_tax("15.39")), format)

    assert xml["TaxCurrencyCode"] == ["EUR"]
    assert xml["*[@currencyID='EUR']"] == ["15.39"]


@every_format
def test_earlier_documents_are_named(format):
    quote = Reference(number="QUO-2026-0003", issue_date=date(2026, 8, 1))

    xml = checked(document(replaces=EARLIER, from_quote=quote), format)

    assert xml[path("preceding", format)] == [EARLIER.number]
    assert xml[path("supporting", format)] == [quote.number]


@pytest.mark.parametrize(
    ("supplied", "period"),
    [
        (Period.day(date(2026, 9, 14)), ["20260901", "20260930"]),
        (Period(start=date(2026, 9, 14), end=date(2027, 9, 13)), ["20260914", "20270913"]),
    ],
)
def test_the_billed_period_gives_way_to_a_supply_that_outlasts_it(supplied, period):
    xml = checked(document([line(supplied=supplied)], period="2026-09"), "factur-x")

    assert xml["ApplicableHeaderTradeSettlement/BillingSpecifiedPeriod//DateTimeString"] == period
    assert xml["OccurrenceDateTime/*"] == [f"{supplied.end:%Y%m%d}"]


def test_notes_keep_their_subjects_and_the_footer_is_regulatory():
    notes = [Note(text="Ticket #abc# is done."), Note(text="Late fee.", subject="PMD")]
    issued = document(notes=notes, footer=["Leipzig", "HRB 1"], buyer=buyer(country="AT"))
    in_ubl = ["#AAI#Ticket #abc# is done.", "#PMD#Late fee.", "#REG#Leipzig\nHRB 1"]

    assert checked(issued, "factur-x")["IncludedNote[SubjectCode='REG']/Content"] == ["Leipzig\nHRB 1"]
    assert checked(issued, "xrechnung")["Invoice/Note"] == in_ubl
    assert checked(issued, "peppol")["Invoice/Note"] == ["\n".join(in_ubl)]


@pytest.mark.parametrize(
    ("format", "currency", "iban", "means"),
    [
        ("factur-x", "EUR", "DE89370400440532013000", ["58"]),
        ("factur-x", "USD", "DE89370400440532013000", ["30"]),
        ("factur-x", "EUR", None, []),
        ("xrechnung", "EUR", None, ["1"]),
    ],
)
def test_payment_means_follow_the_account_and_currency(format, currency, iban, means):
    xml = checked(document(currency=currency, seller=seller(iban=iban)), format)

    assert xml[path("means", format)] == means
    assert xml[path("iban", format)] == ([iban] if iban else [])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("HUR", ["Hours", "Std.", "heure(s)", "horas", "ore", "uur", "HUR"]),
        ("DAY", ["day", "Tage", "jours", "días", "giorni", "dagen"]),
        ("H87", ["pcs", "Stück", "pièce", "pieza", "pezzi", "stuks"]),
        ("MTK", ["m²", "square metres", "mètre carré"]),
        ("C62", [None, "unit"]),
        (None, ["seat", "1,000 calls"]),
    ],
)
def test_units_are_known_in_six_languages(code, words):
    assert {unit_code(word) for word in words} == {code}


def test_each_unit_word_has_one_official_code():
    assert set(_WORDS) <= codes_like("C62")
    assert all(unit_code(word) == code for code, words in _WORDS.items() for word in words.split())


def test_a_unit_without_a_code_keeps_its_word():
    xml = checked(document([line(unit="Platz")], language="de"), "factur-x")

    assert xml["BilledQuantity/@unitCode"] == ["C62"]
    assert xml["ApplicableProductCharacteristic/*"] == ["Einheit", "Platz"]
