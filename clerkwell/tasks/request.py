"""The typed request. Words are turned into it too, so everything after the planner sees only this."""

from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from clerkwell.billing.fields import (
    Day,
    Days,
    EInvoiceFormat,
    Id,
    Kind,
    Language,
    Model,
    Name,
    Percent,
    Price,
    Quantity,
    Supply,
    TaxClass,
    Text,
)
from clerkwell.billing.parties import Address, Customer
from clerkwell.billing.periods import Period
from clerkwell.billing.records import Sale
from clerkwell.billing.totals import MAX_LINES

EVERY_ACCOUNT = "*"

_COMMON = {"kind", "account", "language", "external_id", "note"}
_SALE = {"buyer", "lines", "discount_percent", "discount_amount", "prices_include_tax", "delivery"}
_TERMS = {"issue_date", "due_date", "payment_days", "buyer_reference"}
_FIELDS: dict[Kind, set[str]] = {
    "invoice": _SALE | _TERMS | {"period", "exclude", "only", "replaces", "from_quote", "e_invoice"},
    "quote": _SALE | _TERMS,
    "credit_note": {"corrects", "lines", "prices_include_tax", "issue_date", "buyer_reference", "e_invoice"},
    "statement": {"period"},
    "reminder": {"invoices", "due_date", "payment_days"},
}
_ONE_ACCOUNT_ONLY = {"lines", "replaces", "delivery", "buyer_reference", "discount_amount"}
_CLASHES = (
    ("account", "buyer"),
    ("due_date", "payment_days"),
    ("exclude", "only"),
    ("discount_percent", "discount_amount"),
    ("from_quote", "replaces"),
    ("from_quote", "period"),
    ("from_quote", "buyer"),
)


class RequestLine(Sale):
    """A product by its sku, or a free line with a description."""

    sku: Id | None = None
    quantity: Quantity = Decimal(1)
    unit: Id | None = None
    supply: Supply | None = None
    tax_class: TaxClass | None = None

    @model_validator(mode="after")
    def _says_what_and_how_many(self) -> Self:
        if not self.sku and not self.description:
            raise ValueError("a line needs a sku or a description")
        if not self.quantity:
            raise ValueError("a line's quantity cannot be 0")
        return self


class NewCustomer(Customer):
    id: Id | None = None


class Request(Model):
    """One document to make, or with the account "*" an invoice for every account."""

    kind: Kind
    account: Id | None = Field(None, description='An account\'s id, or "*" for a bill run')
    buyer: NewCustomer | None = Field(None, description="A new customer, in place of an account")
    period: Period | None = Field(None, description='Bills the unbilled charges in it; a month can be "2026-09"')
    exclude: Annotated[list[Id], Field(max_length=1000, description="Skus whose charges to leave unbilled")] = []
    only: Annotated[list[Id], Field(max_length=1000, description="The only skus whose charges to bill")] = []
    lines: Annotated[list[RequestLine], Field(max_length=MAX_LINES)] = []
    discount_percent: Percent | None = None
    discount_amount: Price | None = None
    prices_include_tax: bool = Field(False, description="The prices and discount_amount stated here are gross")
    delivery: Address | None = Field(None, description="Where goods go, if not to the account's address")
    issue_date: Day | None = None
    due_date: Day | None = Field(None, description="For a quote, the last day on which it holds")
    payment_days: Days | None = Field(None, description="Sets due_date, counting from the issue date")
    buyer_reference: Name | None = Field(None, description="The buyer's order number")
    language: Language | None = None
    note: Text | None = Field(None, description="Printed on the document, such as the reason for a credit note")
    e_invoice: EInvoiceFormat | None = None
    corrects: Id | None = Field(None, description="The invoice to credit; with no lines, all that is left of it")
    replaces: Id | None = Field(None, description="A wrong invoice, to be credited in full and made again")
    from_quote: Id | None = Field(None, description="The quote to turn into an invoice")
    invoices: Annotated[list[Id], Field(max_length=1000, description="To remind of; by default, all overdue")] = []
    external_id: Id | None = Field(None, description="Your own id. A repeat returns the document that exists")

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        given = set(self.stated())
        if stray := given - _COMMON - _FIELDS[self.kind]:
            raise ValueError(f"{', '.join(sorted(stray))} cannot be used with the kind {self.kind}")
        for one, other in _CLASHES:
            if one in given and other in given:
                raise ValueError(f"give {one} or {other}, not both")
        if self.kind == "credit_note" and not self.corrects:
            raise ValueError("say which invoice to credit in corrects")
        if not given & {"account", "buyer", "corrects", "replaces", "from_quote", "invoices"}:
            raise ValueError("give an account, or a new customer as buyer")
        if self.kind in ("invoice", "quote") and not given & {"period", "lines", "replaces", "from_quote"}:
            raise ValueError("give lines" if self.kind == "quote" else "give a period, lines, or both")
        if given & {"exclude", "only"} and not given & {"period", "replaces"}:
            raise ValueError("exclude and only choose among a period's charges, so give a period")
        if self.is_bill_run and (not self.period or self.kind != "invoice" or given & _ONE_ACCOUNT_ONLY):
            raise ValueError(f"a bill run is invoices for a period, without {', '.join(sorted(_ONE_ACCOUNT_ONLY))}")
        return self

    @property
    def is_bill_run(self) -> bool:
        return self.account == EVERY_ACCOUNT

    def stated(self) -> dict[str, Any]:
        """As JSON, without what was left at its default."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def amended(self, changes: dict[str, object]) -> "Request":
        """With these fields changed, and any that they clash with dropped. Raises ValidationError."""
        displaced = {name for pair in _CLASHES if changes.keys() & pair for name in pair if "from_quote" not in pair}
        kept = {name: value for name, value in self.stated().items() if name not in displaced}
        return Request.model_validate(kept | changes)
