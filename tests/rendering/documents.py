"""A document of every kind, and logos to put on them."""

import io
from datetime import date
from decimal import Decimal

from PIL import Image, ImageDraw

from clerkwell.billing.document import Allowance, Entry, Exemption, LocalTax, Note, Reference
from clerkwell.billing.parties import Address
from clerkwell.billing.periods import Period
from clerkwell.billing.records import ExchangeRate
from clerkwell.billing.totals import Totals
from tests.samples import account, document, line, seller

FOOTER = ["Lindenhof Systems GmbH, Sitz Leipzig", "Amtsgericht Leipzig, HRB 000000"]
SWISS_IBAN, QR_IBAN = "CH9300762011623852957", "CH4431999123000889012"
EARLIER = Reference(number="INV-2026-0003", issue_date=date(2026, 8, 3))


def numbered_lines(count):
    return [line(description=f"Item {place:05}", quantity=str(place % 7 + 1)) for place in range(1, count + 1)]


def full_invoice(**changes):
    """One that fills every part of the page."""
    fields = {
        "currency": "USD",
        "lines": [
            line("25", "45.00", "10", supplied=Period.month(2026, 9)),
            line("1.5", "980", sku="onboarding", description="Onboarding workshop", unit="day"),
            line("184200", "0.000425", sku="api", description="API calls", unit="call"),
            line("3", "24.90", sku="book", description="Printed handbook", unit="piece", vat_rate="7"),
        ],
        "allowances": [Allowance(amount=Decimal(50), reason="Outage credit", vat_category="S", vat_rate=19)],
        "buyer": account(vat_id="DE129273398"),
        "buyer_reference": "PO-4471",
        "replaces": EARLIER,
        "from_quote": Reference(number="QUO-2026-0002", issue_date=date(2026, 7, 20)),
        "delivery": Address(street="Lagerstraße 5", postal_code="28195", city="Bremen", country="DE"),
        "local_tax": LocalTax(
            amount=Decimal("411.69"),
            exchange=ExchangeRate(
                currency="USD", local_currency="EUR", date=date(2026, 9, 30), rate=Decimal("0.8542"), source="ECB"
            ),
        ),
        "notes": [Note(text="Thank you for your business.")],
        "footer": FOOTER,
    }
    return document(**fields | changes)


def reverse_charged(**changes):
    fields = {
        "lines": [line(vat_category="AE", vat_rate="0")],
        "buyer": account(name="Atelier Exemple SAS", city="Lyon", country="FR", vat_id="FR40303265045"),
        "exemptions": [Exemption(category="AE", text="Steuerschuldnerschaft des Leistungsempfängers")],
    }
    return document(**fields | changes)


def swiss_invoice(iban=SWISS_IBAN, currency="CHF", **changes):
    home = {"country": "CH", "postal_code": "8001", "city": "Zürich"}
    fields = {
        "seller": seller(name="Lindenhof AG", vat_id="CHE-107.787.577 MWST", iban=iban, bic=None, **home).issuer,
        "buyer": account(name="Acme SA", **home),
        "lines": [line(vat_rate="8.1")],
    }
    return document(currency=currency, **fields | changes)


def credit_note(**changes):
    return document(**{"kind": "credit_note", "number": "CRN-2026-0001", "corrects": EARLIER} | changes)


def quote(**changes):
    return document(**{"kind": "quote", "number": "QUO-2026-0002", "lines": [line(supplied=None)]} | changes)


def statement(**changes):
    entries = [
        _entry("opening", 1, None, "200.00", "200.00"),
        _entry("invoice", 3, "INV-2026-0004", "1190.00", "1390.00", due_date=date(2026, 10, 3)),
        _entry("payment", 17, "INV-2026-0004", "-1000.00", "390.00"),
        _entry("credit_note", 21, "CRN-2026-0001", "-59.50", "330.50"),
    ]
    return _of_entries("statement", entries, "330.50", period=Period.month(2026, 9), **changes)


def reminder(**changes):
    entries = [
        _entry("invoice", 3, "INV-2026-0004", "1190.00", "130.50", due_date=date(2026, 9, 17)),
        _entry("invoice", 8, "INV-2026-0005", "238.00", "238.00", due_date=date(2026, 9, 22)),
    ]
    return _of_entries("reminder", entries, "368.50", **changes)


EVERY_KIND = (full_invoice, credit_note, quote, statement, reminder)


def raster_logo(mode="RGBA", file_format="PNG"):
    image = Image.new("RGBA", (600, 200), (255, 255, 255, 0))
    ImageDraw.Draw(image).rounded_rectangle((0, 0, 599, 199), 60, fill="#0b7a5c")
    content = io.BytesIO()
    image.convert(mode).save(content, file_format)
    return content.getvalue()


def svg_logo(inside='<circle cx="20" cy="20" r="20" fill="#0b7a5c"/><text x="50" y="28" font-size="24">Mark</text>'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 40">{inside}</svg>'.encode()


def _entry(kind, day, number, amount, balance, due_date=None):
    return Entry(kind=kind, day=date(2026, 9, day), number=number, amount=amount, balance=balance, due_date=due_date)


def _of_entries(kind, rows, balance, **changes):
    totals = Totals(
        line_total=0, tax_exclusive=0, vat_breakdown=[], tax_total=0, tax_inclusive=balance, payable=balance
    )
    return document([], **{"kind": kind, "number": None, "due_date": None, "entries": rows} | changes, totals=totals)
