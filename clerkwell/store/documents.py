"""Reads issued documents, and what is still owed on them."""

from datetime import date
from typing import Any
from uuid import UUID

from sqlalchemy import Select, any_, exists, func, select

from clerkwell.billing.document import Document
from clerkwell.billing.fields import Kind, Model, Number
from clerkwell.billing.periods import Period
from clerkwell.store.tables import documents, payments


class Heading(Model):
    """A numbered document, without its lines."""

    id: UUID
    kind: Kind
    number: str
    account: str
    issue_date: date
    due_date: date | None
    period: Period | None
    corrects: str | None
    currency: str
    net: Number
    total: Number


def document_columns(document: Document) -> dict[str, Any]:
    """The snapshot, and the columns that repeat it."""
    references = {name: getattr(document, name) for name in ("corrects", "replaces", "from_quote")}
    return {
        "snapshot": document,
        "kind": document.kind,
        "number": document.number,
        "preview": document.preview,
        "account": document.buyer.id,
        "issue_date": document.issue_date,
        "due_date": document.due_date,
        "currency": document.currency,
        "net": document.totals.tax_exclusive,
        "tax": document.totals.tax_total,
        "total": document.totals.tax_inclusive,
        # A preview refers to others on paper only: it must not use up a quote or count as a credit.
        **{name: each.number if each and not document.preview else None for name, each in references.items()},
    }


def headings(seller: str) -> Select[Any]:
    columns = (documents.c[name] for name in Heading.model_fields if name != "period")
    numbered = select(*columns, documents.c.snapshot["period"].label("period"))
    return numbered.where(documents.c.seller == seller, documents.c.number.is_not(None))


def open_invoices(seller: str) -> Select[Any]:
    """Each invoice that is not settled, with what has been `credited` and `paid` and what is `open`."""
    invoice, other = documents, documents.alias()
    credited = select(func.coalesce(func.sum(other.c.total), 0)).where(
        other.c.seller == seller, other.c.corrects == invoice.c.number
    )
    paid = select(func.coalesce(func.sum(payments.c.amount), 0)).where(
        payments.c.seller == seller, payments.c.invoice == any_(func.array_append(invoice.c.inherits, invoice.c.number))
    )
    replaced = exists().where(other.c.seller == seller, other.c.replaces == invoice.c.number)
    figures = (
        select(
            *invoice.c["number", "account", "issue_date", "due_date", "currency", "total"],
            credited.scalar_subquery().label("credited"),
            paid.scalar_subquery().label("paid"),
        )
        .where(invoice.c.seller == seller, invoice.c.kind == "invoice", invoice.c.number.is_not(None), ~replaced)
        .subquery()
    )
    owed = figures.c.total - figures.c.credited - figures.c.paid
    return select(figures, owed.label("open")).where(owed > 0).order_by(figures.c.due_date, figures.c.number)
