"""What drafting hands to issuing: documents without numbers, and what each took for granted."""

from typing import Self
from uuid import UUID

from clerkwell.billing.document import Document
from clerkwell.billing.fields import Model, Number
from clerkwell.tasks.request import Request


class CreditUse(Model):
    revision: int
    used_before: Number
    amount: Number


class Standing(Model):
    """How an invoice stood when a document that corrects or replaces it was drafted."""

    credit_notes: int
    # An import can still correct an earlier tool's invoice, until its first credit note.
    account: str
    net: Number
    tax: Number

    @classmethod
    def of(cls, invoice: Document, credit_notes: int) -> Self:
        totals = invoice.totals
        return cls(credit_notes=credit_notes, account=invoice.buyer.id, net=totals.tax_exclusive, tax=totals.tax_total)


class Draft(Model):
    document: Document
    request: Request | None = None  # None for a credit note that comes with another document.
    item: int
    dated_today: bool  # Its issue date is the default.
    new_account: bool = False
    charges: dict[str, int] = {}  # Their ids and revisions.
    credits: dict[str, CreditUse] = {}
    corrected: Standing | None = None
    inherits: list[str] = []
    fingerprint: str | None = None
    may_repeat: bool = False
    approvals: list[str] = []  # Why an approver must agree, if one must.

    @property
    def external_id(self) -> str | None:
        return self.request.external_id if self.request and not self.document.preview else None


class Existing(Model):
    """A document that was issued before, and answers the request."""

    id: UUID
    why: str


class Drafts(Model):
    results: list[Draft | Existing]
    round: int = 0  # How often the task has had to draft again.
