"""Issued documents and what has been paid on them."""

from datetime import date
from uuid import UUID

from sqlalchemy import literal, select

from clerkwell.billing.document import Document
from clerkwell.billing.fields import Kind, Model, Number
from clerkwell.billing.periods import Period
from clerkwell.billing.statements import Movement, OpenInvoice
from clerkwell.store.database import reading
from clerkwell.store.documents import Heading, headings, open_invoices
from clerkwell.store.repeats import Repeat, repeat_of
from clerkwell.store.rows import fetch, fetch_one
from clerkwell.store.tables import charges, documents, payments
from clerkwell.tasks.request import Request
from tools_mcp.lookups.books import chosen_charges


class Issued(Model):
    """A numbered document, and what has become of it."""

    id: UUID
    document: Document
    request: Request | None  # None for an invoice that an earlier tool issued.
    credits_used: dict[str, Number]
    inherits: list[str]
    credit_notes: list[Document]
    successor: Heading | None  # The invoice that replaced it or, for a quote, was made from it.


def get_document(seller: str, number: str) -> Issued | None:
    """The invoice, credit note or quote with this number."""
    mine = documents.c.seller == seller
    columns = documents.c["id", "request", "credits_used", "inherits"]
    chosen = select(*columns, documents.c.snapshot.label("document")).where(mine, documents.c.number == number)
    notes = select(documents.c.snapshot).where(mine, documents.c.corrects == number)
    successors = headings(seller).where((documents.c.replaces == number) | (documents.c.from_quote == number))
    with reading() as connection:
        if (row := connection.execute(chosen).first()) is None:
            return None
        successor = fetch_one(connection, Heading, successors)
        return Issued(**row._asdict(), credit_notes=list(connection.scalars(notes)), successor=successor)


def list_documents(seller: str, account: str, kind: Kind, limit: int = 100) -> list[Heading]:
    """The account's numbered documents of one kind, newest first."""
    query = headings(seller).where(documents.c.account == account, documents.c.kind == kind)
    with reading() as connection:
        return fetch(connection, Heading, query.order_by(documents.c.issue_date.desc()).limit(limit))


def list_period_invoices(
    seller: str, account: str, period: Period, only: list[str], exclude: list[str]
) -> list[Heading]:
    """The invoices that billed the account's charges of a period."""
    billed = select(charges.c.billed_in).where(
        charges.c.seller == seller, *chosen_charges(account, period, only, exclude)
    )
    with reading() as connection:
        return fetch(
            connection, Heading, headings(seller).where(documents.c.id.in_(billed)).order_by(documents.c.created_at)
        )


def find_repeat(
    seller: str, task_id: UUID, kind: Kind, external_id: str | None = None, fingerprint: str | None = None
) -> Repeat | None:
    """The document that has this external id, or else a recent or pending one with the same fingerprint."""
    with reading() as connection:
        return repeat_of(connection, seller, task_id, kind, external_id, fingerprint)


def list_movements(seller: str, account: str, until: date) -> list[Movement]:
    """The account's invoices, credit notes and payments up to a day."""
    mine = (documents.c.seller == seller, documents.c.account == account, documents.c.number.is_not(None))
    billed = select(
        *documents.c["kind", "number", "due_date", "currency"],
        documents.c.issue_date.label("day"),
        documents.c.total.label("amount"),
    ).where(*mine, documents.c.kind != "quote", documents.c.issue_date <= until)
    paid = select(
        literal("payment").label("kind"),
        *documents.c["number", "currency"],
        payments.c.date.label("day"),
        payments.c.amount,
    ).join_from(payments, documents)
    with reading() as connection:
        return [
            *fetch(connection, Movement, billed.order_by(*documents.c["created_at", "position", "number"])),
            *fetch(connection, Movement, paid.where(*mine, payments.c.date <= until).order_by(payments.c.id)),
        ]


def list_open_invoices(seller: str, account: str) -> list[OpenInvoice]:
    """The account's invoices that are not settled, by due date."""
    unsettled = open_invoices(seller).subquery()
    query = select(*unsettled.c[tuple(OpenInvoice.model_fields)]).where(unsettled.c.account == account)
    with reading() as connection:
        return fetch(connection, OpenInvoice, query.order_by(unsettled.c.due_date, unsettled.c.number))


TOOLS = (get_document, list_documents, list_period_invoices, find_repeat, list_movements, list_open_invoices)
