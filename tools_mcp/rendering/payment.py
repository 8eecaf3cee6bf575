"""How to pay a document: its reference, and the EPC QR code or Swiss QR-bill that a banking app can scan."""

import io
import re
import zlib
from decimal import Decimal

import segno
from qrbill import QRBill
from stdnum import iban
from stdnum.ch import esr

from clerkwell.billing.document import Document
from clerkwell.billing.parties import Party

_LARGEST_AMOUNT = Decimal("999999999.99")  # In both standards.
_LONGEST_MESSAGE = 140
_LONGEST_EPC_PAYLOAD = 331
_SWISS_CHARACTERS = re.compile("[ -~\u00a0-\u017f\u0218-\u021b€]*")
_STREET_AND_NUMBER = re.compile(r"(.*\D) (\d{1,5} ?[A-Za-z]?)")


def asks_for_payment(document: Document) -> bool:
    return document.kind in ("invoice", "reminder", "statement") and document.totals.payable > 0


def account_to_pay(document: Document) -> str | None:
    """The IBAN, in groups of four. A QR-IBAN cannot be paid without a reference, and a statement has none."""
    if not (asks_for_payment(document) and document.seller.iban):
        return None
    return None if document.kind == "statement" and has_qr_iban(document) else iban.format(document.seller.iban)


def payment_reference(document: Document) -> str | None:
    """What the payer should quote: the numbers of the invoices being paid, or the QR reference that stands for them."""
    if not (numbers := _invoice_numbers(document)):
        return None
    return str(esr.format(_qr_reference(numbers))) if has_qr_iban(document) else numbers


def epc_payload(document: Document) -> bytes | None:
    """A SEPA credit transfer, as EPC069-12 lays it out."""
    seller = document.seller
    if not _can_be_scanned(document) or document.currency != "EUR" or has_qr_iban(document):
        return None
    amount = f"EUR{document.totals.payable:.2f}"
    fields = ["BCD", "002", "1", "SCT", seller.bic, _one_line(seller.name, 70), seller.iban, amount, "", ""]
    payload = "\n".join(field or "" for field in [*fields, _message(document)]).encode()
    return payload if len(payload) <= _LONGEST_EPC_PAYLOAD else None


def epc_code(document: Document) -> str | None:
    """An SVG of one path: a rectangle for each module would take longer to draw than the rest of the page."""
    if (payload := epc_payload(document)) is None:
        return None
    code = segno.make_qr(payload, error="M", boost_error=False)
    return str(code.svg_inline(border=0, omitsize=True, svgclass=None, lineclass=None))


def swiss_bill(document: Document) -> QRBill | None:
    seller = document.seller
    is_swiss = (seller.iban or "").startswith(("CH", "LI")) and document.currency in QRBill.allowed_currencies
    if not (is_swiss and _can_be_scanned(document) and (creditor := _swiss_address(seller))):
        return None
    message = _message(document)
    bill = QRBill(
        account=seller.iban,
        creditor=creditor,
        debtor=_swiss_address(document.buyer),
        amount=f"{document.totals.payable:.2f}",
        currency=document.currency,
        reference_number=_qr_reference(_invoice_numbers(document)) if has_qr_iban(document) else None,
        additional_information=message if _SWISS_CHARACTERS.fullmatch(message) else "",
        language=document.language if document.language in ("de", "fr", "it") else "en",
    )
    bill.font_family = "Liberation Sans"  # The one free typeface that the standard allows.
    return bill


def swiss_slip(document: Document) -> str | None:
    """The receipt and payment part, as an SVG."""
    if (bill := swiss_bill(document)) is None:
        return None
    svg = io.StringIO()
    bill.as_svg(svg)
    return svg.getvalue()


def _can_be_scanned(document: Document) -> bool:
    is_due = asks_for_payment(document) and document.totals.payable <= _LARGEST_AMOUNT
    return bool(is_due and document.seller.iban and _invoice_numbers(document))


def _invoice_numbers(document: Document) -> str:
    if document.preview:
        return ""
    if document.kind == "reminder":
        return ", ".join(entry.number for entry in document.entries if entry.number)
    return document.number or ""


def _message(document: Document) -> str:
    """As many whole numbers as fit: a cut one could name another invoice."""
    numbers = " ".join(_invoice_numbers(document).split())
    return numbers if len(numbers) <= _LONGEST_MESSAGE else numbers[:_LONGEST_MESSAGE].rpartition(", ")[0]


def has_qr_iban(document: Document) -> bool:
    return bool(re.match(r"(CH|LI)\d\d3[01]", document.seller.iban or ""))


def _qr_reference(numbers: str) -> str:
    """It ends in the number's digits, for people to read; the CRC before them tells INV-7 from RUN-7."""
    digits = f"{zlib.crc32(numbers.encode()):010}{re.sub('[^0-9]', '', numbers)[-16:]:0>16}"
    return digits + esr.calc_check_digit(digits)


def _swiss_address(party: Party) -> dict[str, str] | None:
    """None if the standard cannot carry it. A payer then finds an empty box to write in."""
    if not (party.postal_code and party.city and party.country):
        return None
    street = _one_line(party.street or "", 70)
    split = _STREET_AND_NUMBER.fullmatch(street)
    address = {
        "name": _one_line(party.name, 70),
        "street": split[1] if split else street,
        "house_num": split[2] if split else "",
        "pcode": _one_line(party.postal_code, 16),
        "city": _one_line(party.city, 35),
        "country": party.country,
    }
    return address if _SWISS_CHARACTERS.fullmatch("".join(address.values())) else None


def _one_line(text: str, longest: int) -> str:
    """Both payloads are a field to a line, so a line break in a name would shift the account and the amount."""
    return " ".join(text.split())[:longest]
