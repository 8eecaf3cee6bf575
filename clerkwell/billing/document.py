"""A document: everything that its PDF, its XML and its summary show. Issuing freezes one as the snapshot."""

from datetime import date
from decimal import Decimal
from typing import Literal

from clerkwell.billing.fields import EInvoiceFormat, Kind, Language, Model, Number, Supply, VatCategory
from clerkwell.billing.parties import Account, Address, Issuer
from clerkwell.billing.periods import Period
from clerkwell.billing.records import ExchangeRate
from clerkwell.billing.totals import Taxed, Totals

Topic = Literal["reading", "price", "vat", "credit", "footer", "approval", "legal", "billing"]


class Decision(Model):
    """A judgement, explained to the requester. It is not printed."""

    topic: Topic
    text: str


class Line(Taxed):
    """Always net: `net` is quantity times unit price, rounded, less `discount`."""

    sku: str | None = None
    description: str
    quantity: Number
    unit: str | None = None
    unit_price: Number
    gross_price: Number | None = None  # The unit price with VAT, if that is the one that was agreed.
    discount_percent: Number | None = None
    discount: Number = Decimal(0)
    net: Number
    supply: Supply = "service"
    supplied: Period | None = None  # None: on the issue date.


class Allowance(Taxed):
    """A net amount off the whole document. One that spans several VAT groups is split, a part for each."""

    amount: Number
    gross_amount: Number | None = None  # With VAT, if that is what was agreed.
    reason: str
    source: Literal["discount", "credit"] = "discount"


class Exemption(Model):
    """Why a VAT category bears no tax: a VATEX code where one fits, and the words to print."""

    category: VatCategory
    code: str | None = None
    text: str


class Note(Model):
    """A printed sentence. `subject` is its UNTDID 4451 code in an e-invoice, such as PMD for late payment."""

    text: str
    subject: str | None = None


class Reference(Model):
    number: str
    issue_date: date


class LocalTax(Model):
    """The VAT total again, in the currency of the state that it is owed to."""

    exchange: ExchangeRate
    amount: Number


class Entry(Model):
    """A row of a statement or reminder. `amount` raises what is owed, so payments and credit notes are negative."""

    kind: Literal["opening", "invoice", "credit_note", "payment"]
    day: date
    number: str | None = None  # Of the document; for a payment, of the invoice that it pays.
    due_date: date | None = None
    amount: Number
    balance: Number  # In a statement, the running balance. In a reminder, what is still open of this invoice.


class Document(Model):
    format: Literal[1] = 1
    kind: Kind
    number: str | None = None  # None until it is issued, and in previews, statements and reminders.
    preview: bool = False
    language: Language
    currency: str
    seller: Issuer
    logo: str | None = None  # The SHA-256 of a stored image.
    buyer: Account
    buyer_reference: str | None = None
    delivery: Address | None = None  # Where goods go, if not to the buyer's address.
    issue_date: date
    due_date: date | None = None  # For a quote, the last day on which it holds.
    period: Period | None = None  # The period that was billed, or that a statement covers.
    corrects: Reference | None = None
    replaces: Reference | None = None
    from_quote: Reference | None = None
    lines: list[Line] = []
    allowances: list[Allowance] = []
    entries: list[Entry] = []
    totals: Totals  # A statement or reminder has only `tax_inclusive` and `payable`: its balance.
    tax_name: Literal["vat", "sales_tax"] | None = "vat"  # None: a small business, whose documents show no tax.
    exemptions: list[Exemption] = []
    local_tax: LocalTax | None = None
    notes: list[Note] = []
    footer: list[str] = []  # What company law wants on each page, a statement in each item.
    e_invoice: EInvoiceFormat | None = None  # Factur-X is inside the PDF for each; the others add a file beside it.
    decisions: list[Decision] = []

    @property
    def supplied(self) -> Period:
        """The first to the last day of supply."""
        on_issue = Period.day(self.issue_date)
        return Period.covering([line.supplied or on_issue for line in self.lines] or [on_issue])
