"""Notices a retry that would make a second document."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import Connection, func, select

from clerkwell.billing.fields import Kind, Model
from clerkwell.store.rows import fetch_one
from clerkwell.store.tables import documents, tasks

RECENT = timedelta(days=7)


class Repeat(Model):
    """An issued document or, with no `id`, one that still waits for an approver."""

    id: UUID | None = None
    number: str | None = None
    account: str | None = None
    buyer: str | None = None  # Its name.
    source: str | None = None  # The number of what it corrects, replaces or was quoted as.


def repeat_of(
    connection: Connection, seller: str, task_id: UUID, kind: Kind, external_id: str | None, fingerprint: str | None
) -> Repeat | None:
    buyer = documents.c.snapshot["buyer"]["name"].astext.label("buyer")
    source = func.coalesce(*documents.c["corrects", "replaces", "from_quote"]).label("source")
    issued = select(*documents.c["id", "number", "account"], buyer, source).where(documents.c.seller == seller)
    if external_id:
        return fetch_one(
            connection, Repeat, issued.where(documents.c.kind == kind, documents.c.external_id == external_id)
        )
    if not fingerprint:
        return None
    alike = issued.where(
        documents.c.fingerprint == fingerprint,
        documents.c.task_id != task_id,
        documents.c.created_at > func.now() - RECENT,
    )
    if repeat := fetch_one(connection, Repeat, alike.order_by(documents.c.created_at.desc()).limit(1)):
        return repeat
    # Only an older task counts, or two that wait together would each hold up the other.
    own = tasks.alias()
    began = select(own.c.created_at).where(own.c.seller == seller, own.c.id == task_id).scalar_subquery()
    pending = select(tasks.c.id).where(
        tasks.c.seller == seller,
        tasks.c.fingerprints.contains([fingerprint]),
        tasks.c.created_at < began,
        tasks.c.created_at > func.now() - RECENT,
    )
    return Repeat() if connection.scalar(pending.limit(1)) else None
