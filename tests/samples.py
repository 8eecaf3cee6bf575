"""Made-up parties and documents for tests that need no database."""

from datetime import date
from decimal import Decimal

from clerkwell.billing.document import Document, Line
from clerkwell.billing.money import percent_of
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.seller import Seller
from clerkwell.billing.totals import Adjustment, FigureLine, Figures, extended, totals_for

SELLER = {
    "id": "lindenhof",
    "name": "Lindenhof Systems GmbH",
    "street": "Musterallee 8",
    "postal_code": "04109",
    "city": "Leipzig",
    "country": "DE",
    "vat_id": "DE136695976",
    "registration": "Amtsgericht Leipzig, HRB 000000",
    "directors": ["Erika Mustermann"],
    "email": "billing@lindenhof.example",
    "phone": "+49 30 23125010",
    "iban": "DE89370400440532013000",
    "bic": "COBADEFFXXX",
    "timezone": "Europe/Berlin",
    "check_vies": False,
}
BUYER = {
    "id": "acme",
    "name": "Acme Werke GmbH",
    "street": "Beispielweg 1",
    "postal_code": "20095",
    "city": "Hamburg",
    "country": "DE",
    "email": "ap@acme.example",
}


def seller(**changes):
    return Seller(**SELLER | changes)


def account(**changes):
    return Account(**BUYER | changes)


def line(quantity="2", unit_price="45.00", discount_percent=None, currency="EUR", **changes):
    amount = extended(Decimal(quantity), Decimal(unit_price), currency)
    discount = percent_of(amount, Decimal(discount_percent or 0), currency)
    fields = {
        "sku": "team",
        "description": "Team plan",
        "unit": "seat",
        "vat_category": "S",
        "vat_rate": "19",
        "supplied": Period.day(date(2026, 9, 14)),
    }
    figures = {"quantity": quantity, "unit_price": unit_price, "discount_percent": discount_percent}
    return Line(**fields | figures | changes, discount=discount, net=amount - discount)


def document(lines=None, allowances=(), currency="EUR", **changes):
    """An issued invoice whose totals match its lines and allowances."""
    lines = [line(currency=currency)] if lines is None else lines
    taxed = {"vat_category", "vat_rate"}
    figures = Figures(
        currency=currency,
        lines=[
            FigureLine(**each.model_dump(include=taxed | {"quantity", "unit_price"}), allowances=[each.discount])
            for each in lines
        ],
        allowances=[Adjustment(**each.model_dump(include=taxed | {"amount"})) for each in allowances],
    )
    fields = {
        "kind": "invoice",
        "number": "INV-2026-0007",
        "language": "en",
        "seller": seller().issuer,
        "buyer": account(),
        "issue_date": date(2026, 10, 5),
        "due_date": date(2026, 11, 4),
        "totals": totals_for(figures),
    }
    return Document(**fields | changes, currency=currency, lines=lines, allowances=list(allowances))
