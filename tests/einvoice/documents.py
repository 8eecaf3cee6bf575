"""Documents that have all that any format needs, and a way to read their XML."""

from datetime import date, timedelta
from decimal import Decimal

from hypothesis import strategies as st
from lxml import etree

from clerkwell.billing.document import Allowance, Exemption, LocalTax, Note, Reference
from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.money import MINOR_UNITS, rounded
from clerkwell.billing.periods import Period
from clerkwell.billing.records import ExchangeRate
from tests import samples
from tools_mcp.einvoice import can_carry, missing_for, validate, xml_for

FORMATS = ["factur-x", "xrechnung", "peppol"]
CATEGORIES = ["S", "Z", "E", "AE", "K", "G", "O"]
EARLIER = Reference(number="INV-2026-0001", issue_date=date(2026, 9, 1))


def seller(**changes):
    return samples.seller(**{"electronic_address": "9930:DE136695976"} | changes).issuer


def buyer(**changes):
    fields = {"vat_id": "DE812415868", "electronic_address": "0204:991-12345-67", "buyer_reference": "PO-7"}
    return samples.account(**fields | changes)


def line_in(category, **changes):
    return samples.line(**{"vat_category": category, "vat_rate": "19" if category == "S" else "0"} | changes)


def document(lines=None, **changes):
    untaxed = sorted({each.vat_category for each in lines or []} - {"S", "Z"})
    exemptions = [Exemption(category=category, text=f"No tax under {category}.") for category in untaxed]
    return samples.document(lines, **{"seller": seller(), "buyer": buyer(), "exemptions": exemptions} | changes)


def local_tax(amount, currency="USD", local_currency="EUR"):
    exchange = ExchangeRate(currency=currency, local_currency=local_currency, date=date(2026, 9, 14), rate="0.9")
    return LocalTax(exchange=exchange, amount=amount)


class Xml:
    """Paths name elements without their prefixes, and may start at any depth."""

    def __init__(self, xml):
        self.root = etree.fromstring(xml)
        for element in self.root.iter():
            element.tag = etree.QName(element).localname

    def __getitem__(self, path):
        return [getattr(found, "text", found) for found in self.root.xpath(f"//{path}")]

    def numbers(self, path):
        return [Decimal(text) for text in self[path]]


def checked(document, format):
    """The document's XML, by the steps that lead to issuing it."""
    assert can_carry(document)
    assert missing_for(document, format) == {}
    xml = xml_for(document, format)
    validate(xml, format)
    return Xml(xml)


def _decimals(low, high, places):
    return st.integers(low * 10**places, high * 10**places).map(lambda units: Decimal(units).scaleb(-places))


_texts = st.text("aZ9 #<>&\"'\n\ré€漢😀]", min_size=1, max_size=20).filter(str.strip)
_days = st.dates(date(2026, 1, 1), date(2026, 12, 31))
_periods = st.builds(lambda day, length: Period(start=day, end=day + timedelta(length)), _days, st.integers(0, 40))


@st.composite
def documents(draw):
    currency = draw(st.sampled_from(["EUR", "USD", "JPY"]))
    taxes = [("S", "19"), ("S", "5.5"), *((each, "0") for each in ("Z", "E", "AE", "K", "G"))]
    taxes = st.sampled_from(draw(st.sampled_from([taxes, taxes, [("O", "0")]])))
    line = taxes.flatmap(
        lambda tax: st.builds(
            samples.line,
            quantity=_decimals(-50, 5000, 0) | _decimals(-5, 50, 6),
            unit_price=_decimals(0, 100_000, 2) | _decimals(0, 10, 8),
            discount_percent=st.none() | _decimals(0, 100, 2),
            currency=st.just(currency),
            vat_category=st.just(tax[0]),
            vat_rate=st.just(tax[1]),
            description=_texts,
            unit=st.sampled_from([None, "seat", "Std.", "m²"]),
            supplied=st.none() | _periods,
        )
    )
    lines = draw(st.lists(line, min_size=1, max_size=5))
    amounts = _decimals(0, 500, MINOR_UNITS[currency])
    allowances = [
        Allowance(vat_category=each.vat_category, vat_rate=each.vat_rate, amount=draw(amounts), reason=draw(_texts))
        for each in lines[: draw(st.integers(0, 2))]
    ]
    made = document(
        lines,
        allowances=allowances,
        currency=currency,
        kind=draw(st.sampled_from(["invoice", "credit_note"])),
        language=draw(st.sampled_from(LANGUAGES)),
        buyer=buyer(name=draw(_texts), country=draw(st.sampled_from(["DE", "FR"]))),
        period=draw(st.none() | _periods),
        corrects=draw(st.sampled_from([None, EARLIER])),
        notes=draw(st.lists(st.builds(Note, text=_texts, subject=st.sampled_from([None, "PMT"])), max_size=3)),
        footer=draw(st.lists(_texts, max_size=2)),
    )
    if currency == "EUR":
        return made
    local = local_tax(rounded(made.totals.tax_total * Decimal("0.9"), "EUR"), currency)
    return made.model_copy(update={"local_tax": local})
