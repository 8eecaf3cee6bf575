import re

import pypdfium2
import pytest
import segno
from stdnum.ch import esr

from tests.pdfs import pages_of
from tests.rendering.documents import QR_IBAN, SWISS_IBAN, credit_note, quote, reminder, statement, swiss_invoice
from tests.samples import account, document, line, seller
from tools_mcp.rendering.payment import account_to_pay, epc_code, epc_payload, payment_reference, swiss_bill


def swiss_fields(invoice):
    return swiss_bill(invoice).qr_data().split("\r\n")


def test_the_epc_code_pays_the_seller_what_is_due():
    assert epc_payload(document()).decode().split("\n") == [
        *("BCD", "002", "1", "SCT", "COBADEFFXXX", "Lindenhof Systems GmbH", "DE89370400440532013000"),
        *("EUR107.10", "", "", "INV-2026-0007"),
    ]
    assert epc_code(document()).count("<path") == 1


def test_the_printed_code_is_that_of_the_payload(renderer):
    modules = segno.make_qr(epc_payload(document()), error="M", boost_error=False).matrix
    page = pypdfium2.PdfDocument(renderer.render(document()))[0]

    black = page.render(scale=4).to_pil().convert("L").point(lambda grey: 255 * (grey < 10))
    printed = black.crop(black.getbbox()).resize((len(modules),) * 2, resample=0)

    assert printed.tobytes() == bytes(255 * dark for row in modules for dark in row)


def test_a_long_name_of_several_lines_shifts_no_field():
    fields = epc_payload(document(seller=seller(name="Größe\nGmbH " * 15).issuer)).decode().split("\n")

    assert len(fields[5]) == 70
    assert fields[6:8] == ["DE89370400440532013000", "EUR107.10"]


def test_a_reminders_code_names_only_whole_invoice_numbers():
    entries = [reminder().entries[0].model_copy(update={"number": f"INV-2026-{place:04}"}) for place in range(20)]

    *_, amount, _, _, message = epc_payload(reminder(entries=entries)).decode().split("\n")

    assert amount == "EUR368.50"
    assert message.split(", ") == [entry.number for entry in entries[:9]]


@pytest.mark.parametrize(
    "unpayable",
    [
        credit_note(),
        quote(),
        statement(),
        document(preview=True),
        document(currency="USD"),
        document([line(unit_price="0")]),
        document([line(quantity="-1")]),
        document([line(unit_price="999999999")]),
        document(seller=seller(iban=None).issuer),
        swiss_invoice(preview=True),
        swiss_invoice(currency="USD"),
        swiss_invoice(kind="credit_note"),
    ],
)
def test_there_is_no_code_for_what_cannot_be_paid_with_one(unpayable):
    assert epc_payload(unpayable) is None
    assert swiss_bill(unpayable) is None


@pytest.mark.parametrize("currency", ["CHF", "EUR"])
def test_the_swiss_bill_has_structured_addresses(currency):
    assert swiss_fields(swiss_invoice(currency=currency)) == [
        *("SPC", "0200", "1", SWISS_IBAN, "S", "Lindenhof AG", "Musterallee", "8", "8001", "Zürich", "CH"),
        *[""] * 7,
        *("97.29", currency, "S", "Acme SA", "Beispielweg", "1", "8001", "Zürich", "CH"),
        *("NON", "", "INV-2026-0007", "EPD"),
    ]


def test_a_qr_iban_gets_a_reference_of_its_own_for_each_number():
    kind, reference = swiss_fields(swiss_invoice(QR_IBAN))[27:29]

    assert kind == "QRR" and esr.is_valid(reference)
    assert re.fullmatch(r"\d{18}20260007\d", reference)
    assert esr.compact(payment_reference(swiss_invoice(QR_IBAN))) == esr.compact(reference)
    assert swiss_fields(swiss_invoice(QR_IBAN, number="RUN-2026-0007"))[28] != reference
    assert epc_payload(swiss_invoice(QR_IBAN, currency="EUR")) is None


def test_a_statement_does_not_offer_an_account_that_needs_a_reference():
    assert account_to_pay(statement()) == "DE89 3704 0044 0532 0130 00"
    assert account_to_pay(statement(seller=seller(iban=QR_IBAN).issuer)) is None


@pytest.mark.parametrize("changes", [{"name": "Ромашка"}, {"postal_code": None}])
def test_a_payer_whom_the_swiss_standard_cannot_carry_is_left_blank(changes):
    assert swiss_fields(swiss_invoice(buyer=account(**changes)))[20:27] == [""] * 7


def test_the_swiss_slip_fills_the_foot_of_the_last_page(renderer):
    pdf = renderer.render(swiss_invoice(QR_IBAN, language="fr", footer=["Siège à Zurich"]))

    slip = pypdfium2.PdfDocument(pdf)[1].get_textpage().get_text_bounded(top=105 / 25.4 * 72)

    assert all(words in slip for words in ("Récépissé", "Section paiement", "CH44 3199 9123 0008 8901 2", "97.29"))
    assert "Siège" not in slip
    assert "Siège à Zurich INV-2026-0007 Page 2 sur 2" in pages_of(pdf)[1]
