"""What each business term of EN 16931 holds. Both syntaxes write from here, and decide nothing themselves."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from stdnum.eu.vat import MEMBER_STATES

from clerkwell.billing.document import Document, Line, LocalTax, Reference
from clerkwell.billing.fields import EInvoiceFormat, VatCategory
from clerkwell.billing.money import to_places, total
from clerkwell.billing.parties import Address, Party
from clerkwell.billing.periods import Period
from clerkwell.billing.totals import Taxed, VatGroup
from tools_mcp.einvoice import identifiers
from tools_mcp.einvoice.identifiers import Identifier
from tools_mcp.einvoice.units import ONE, unit_code
from tools_mcp.einvoice.words import WORDS
from tools_mcp.rendering.payment import has_qr_iban, payment_reference

PLACES = 2  # BR-DEC: no amount has more.
_FRENCH_PRICE_PLACES = 6  # BR-FR-DEC-03
_DISCOUNT = "95"  # UNTDID 5189

# The categories that state why they bear no tax, with the code to give if the document has none.
_EXEMPT = {"E": None, "AE": "VATEX-EU-AE", "K": "VATEX-EU-IC", "G": "VATEX-EU-G", "O": "VATEX-EU-O"}


@dataclass(frozen=True)
class Trader:
    """BG-4 and BG-7: the seller or the buyer."""

    name: str
    address: Address
    endpoint: Identifier | None
    legal_id: Identifier | None
    vat_id: str | None
    identifier: str | None = None
    tax_number: str | None = None
    registration: str | None = None
    contact: str | None = None
    phone: str | None = None
    email: str | None = None


@dataclass(frozen=True)
class Tax:
    category: VatCategory
    rate: Decimal | None
    reason: str | None = None
    reason_code: str | None = None


@dataclass(frozen=True)
class Change:
    """BG-20, BG-27 and BG-28: an allowance or a charge. One on the whole document has its own tax."""

    amount: Decimal
    reason: str
    is_charge: bool = False
    reason_code: str | None = None
    percent: Decimal | None = None
    base: Decimal | None = None
    tax: Tax | None = None


@dataclass(frozen=True)
class Item:
    """BG-25: a line."""

    id: str
    line: Line
    quantity: Decimal
    unit_code: str
    attributes: dict[str, str]
    price: Decimal
    per: Decimal | None
    changes: list[Change]
    tax: Tax
    period: Period | None


@dataclass(frozen=True)
class Payment:
    """BG-16. `code` is from UNTDID 4461."""

    code: str
    reference: str | None = None
    iban: str | None = None
    bic: str | None = None


class Terms:
    def __init__(self, document: Document, format: EInvoiceFormat) -> None:
        self.document = document
        self.format = format
        self.words = WORDS[document.language]
        self.supplied = document.supplied
        self.categories = {group.category for group in document.totals.vat_breakdown}
        self.french = format == "factur-x" and document.seller.country == "FR"
        # Peppol applies XRechnung's rules between two German parties.
        self.german = format == "xrechnung" or self.peppol_within("DE")

        self.is_credit = document.kind == "credit_note"
        self.type_code = {"invoice": "380", "credit_note": "381"}[document.kind]
        self.due_date = None if self.is_credit else document.due_date
        self.payment_terms = self.words.credited if self.is_credit else None  # BR-CO-25
        self.buyer_reference = document.buyer_reference or document.buyer.buyer_reference
        self.delivered_on = self.supplied.end  # BT-72: when the supply was made or completed.
        self.on_one_day = self.supplied.start == self.supplied.end

        # BT-113 and BT-114. Totals keep only their sum, and rounding never reaches a whole unit.
        settled = document.totals.payable - document.totals.tax_inclusive
        self.prepaid = -settled if settled <= -1 else None
        self.rounding = settled if settled and not self.prepaid else None

    def peppol_within(self, country: str) -> bool:
        return self.format == "peppol" and self.document.seller.country == self.document.buyer.country == country

    @property
    def process(self) -> str | None:
        """BT-23. In France it says whether goods, services or a mix are billed (BR-FR-08)."""
        if self.format != "factur-x":
            return "urn:fdc:peppol.eu:2017:poacc:billing:01:1.0"
        modes = {"B1" if line.supply == "goods" else "S1" for line in self.document.lines}
        return (modes.pop() if len(modes) == 1 else "M1") if self.french else None

    @property
    def notes(self) -> dict[str, str]:
        """BG-1, by subject: France allows each only once (BR-FR-06)."""
        document = self.document
        texts = defaultdict(list)
        for note in document.notes:
            texts[note.subject or "AAI"].append(note.text)
        # A zero-rated group may give no reason of its own (BR-Z-10).
        texts["AAI"] += [each.text for each in document.exemptions if each.category not in _EXEMPT]
        if document.tax_name == "sales_tax" and "S" in self.categories:
            texts["AAI"].append(self.words.sales_tax)
        texts["REG"] += document.footer
        return {subject: "\n".join(parts) for subject, parts in texts.items() if parts}

    @property
    def preceding(self) -> list[Reference]:
        return [each for each in (self.document.corrects, self.document.replaces) if each]

    @property
    def period(self) -> Period | None:
        """BG-14. It must contain the period of every line (PEPPOL-EN16931-R110, R111)."""
        billed = self.document.period
        if billed and Period.covering([billed, self.supplied]) == billed:
            return billed
        return None if self.on_one_day else self.supplied

    @property
    def delivery(self) -> Address | None:
        """BG-15. An intra-EU supply must say where the goods went (BR-IC-12)."""
        buyer = self.document.buyer
        place = self.document.delivery or (buyer if "K" in self.categories else None)
        return _address(place, buyer.country) if place else None

    @cached_property
    def seller(self) -> Trader:
        seller = self.document.seller
        trader = self._trader(seller)
        tax_number = seller.tax_number or identifiers.other_tax_id(seller)
        # BR-CO-26 wants some identifier, even where category O forbids the VAT id.
        identifier = None if trader.vat_id or trader.legal_id else tax_number or seller.registration or seller.name
        if self.format == "peppol" and seller.country in ("IT", "SE"):
            tax_number = None  # IT-R-001 and SE-R-005 give BT-32 meanings of their own.
        elif not (tax_number or seller.vat_id or self.document.tax_name == "vat" or "O" in self.categories):
            # BR-S-02 and BR-E-02 want BT-32, which may state a tax status in place of a number.
            tax_number = seller.company_id or "Not registered for VAT"
        return replace(
            trader,
            identifier=identifier,
            tax_number=tax_number,
            registration=seller.registration,
            contact=seller.name if seller.phone or seller.email else None,
            phone=seller.phone,
            email=seller.email,
        )

    @cached_property
    def buyer(self) -> Trader:
        buyer = self.document.buyer
        trader = self._trader(buyer)
        other = identifiers.other_tax_id(buyer)
        return replace(trader, legal_id=Identifier(other)) if other and not trader.legal_id else trader

    @property
    def payment(self) -> Payment | None:
        document, seller = self.document, self.document.seller
        if self.is_credit or document.totals.payable <= 0 or not seller.iban:
            return Payment("1") if self.german else None  # BR-DE-1; the code means "not defined".
        if document.currency == "EUR" and seller.iban[:2].lower() in MEMBER_STATES:
            code = "58"
        else:
            code = "42" if self.peppol_within("DK") else "30"  # DK-R-005
        reference = f"{payment_reference(document)}".replace(" ", "") if has_qr_iban(document) else document.number
        return Payment(code, reference, seller.iban, seller.bic)

    @property
    def items(self) -> list[Item]:
        return [self._item(position, line) for position, line in enumerate(self.document.lines, start=1)]

    @property
    def allowances(self) -> list[Change]:
        return [Change(each.amount, each.reason, tax=_tax(each)) for each in self.document.allowances]

    @property
    def allowance_total(self) -> Decimal | None:
        amounts = [each.amount for each in self.document.allowances]
        return total(amounts, self.document.currency) if amounts else None

    @property
    def breakdown(self) -> list[tuple[VatGroup, Tax]]:
        return [(group, self._group_tax(group)) for group in self.document.totals.vat_breakdown]

    @property
    def local_tax(self) -> LocalTax | None:
        """BT-6 and BT-111, which must be in another currency (BR-53)."""
        local = self.document.local_tax
        return local if local and local.exchange.local_currency != self.document.currency else None

    def _trader(self, party: Party) -> Trader:
        legal_id = identifiers.legal_id(party)
        endpoint = identifiers.network_address(party)
        if not endpoint and self.french and legal_id and legal_id.scheme == "0002":
            endpoint = Identifier(legal_id.value, "0225")  # France's directory lists a firm by its SIREN (BR-FR-21).
        if not endpoint and self.format != "peppol":
            endpoint = identifiers.email_address(party)
        vat_id = None if "O" in self.categories else identifiers.vat_id(party)  # BR-O-02
        return Trader(party.name, _address(party), endpoint, legal_id, vat_id)

    def _group_tax(self, group: VatGroup) -> Tax:
        rate = None if group.category == "O" and not self.german else group.rate.normalize()  # BR-48, BR-DE-14
        if group.category not in _EXEMPT:
            return Tax(group.category, rate)
        # A category has one group (BR-E-01), so its grounds are joined, and a code stands only if it fits them all.
        grounds = [each for each in self.document.exemptions if each.category == group.category]
        codes = {each.code for each in grounds}
        code = codes.pop() if len(codes) == 1 else None
        reason = "\n".join(dict.fromkeys(each.text for each in grounds))
        return Tax(group.category, rate, reason, code or _EXEMPT[group.category])

    def _item(self, position: int, line: Line) -> Item:
        code = unit_code(line.unit)
        price, per = line.unit_price, None
        if self.french and (excess := _places(price) - _FRENCH_PRICE_PLACES) > 0:
            price, per = price.scaleb(excess), Decimal(10**excess)
        return Item(
            id=str(position),
            line=line,
            quantity=line.quantity.normalize(),  # BR-FR-DEC-02 counts trailing zeros too.
            unit_code=code or ONE,
            attributes={self.words.unit: line.unit} if line.unit and not code else {},
            price=price.normalize() if _places(price) > PLACES else to_places(price, PLACES),
            per=per,
            changes=self._line_changes(line),
            tax=_tax(line),
            period=None if self.on_one_day else line.supplied or Period.day(self.document.issue_date),
        )

    def _line_changes(self, line: Line) -> list[Change]:
        changes = []
        extended = line.net + line.discount
        if line.discount:
            discount = Change(line.discount, self.words.discount, reason_code=_DISCOUNT)
            # PEPPOL-EN16931-R040: a percentage is given only where it yields the amount.
            percent = line.discount_percent
            exact = percent and to_places(Fraction(extended) * Fraction(percent) / 100, PLACES) == line.discount
            changes.append(replace(discount, percent=percent, base=extended) if exact else discount)
        # PEPPOL-EN16931-R120 works in hundredths, so rounding to whole yen has to be spelled out.
        product = to_places(Fraction(line.quantity) * Fraction(line.unit_price), PLACES)
        if 0 < abs(gap := extended - product) < 1:
            changes.append(Change(abs(gap), self.words.rounding, is_charge=gap > 0))
        return changes


def _tax(taxed: Taxed) -> Tax:
    return Tax(taxed.vat_category, None if taxed.vat_category == "O" else taxed.vat_rate.normalize())  # BR-O-05, 06


def _address(place: Address, default_country: str | None = None) -> Address:
    return place.model_copy(update={"country": identifiers.country_code(place.country or default_country)})


def _places(number: Decimal) -> int:
    return len(format(number, "f").partition(".")[2].rstrip("0"))
