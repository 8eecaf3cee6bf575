"""The point of no return. It runs in the job's own fenced transaction, under the task's row lock."""

from collections.abc import Sequence
from decimal import Decimal
from uuid import UUID, uuid4

from psycopg.errors import UniqueViolation
from sqlalchemy import Connection, Integer, Text, func, insert, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.exc import IntegrityError

from clerkwell.billing.document import Document
from clerkwell.billing.parties import Account
from clerkwell.settings import SellerSettings
from clerkwell.store.counters import Backdated, take_number
from clerkwell.store.documents import document_columns
from clerkwell.store.names import index_names
from clerkwell.store.repeats import repeat_of
from clerkwell.store.rows import fetch, fetch_one, of_seller
from clerkwell.store.tables import accounts, charges, credits, documents, sellers
from clerkwell.tasks.drafts import Draft, Existing, Standing
from clerkwell.tasks.questions import Pause, missing
from clerkwell.tasks.task import LockedTask


class Stale(Exception):
    """Something that a draft took for granted has changed. The transaction rolls back, and the task drafts again."""


def issue_all(task: LockedTask, seller: SellerSettings, results: Sequence[Draft | Existing]) -> list[UUID]:
    """Number and freeze each draft, all or nothing. Returns the documents' ids, in order."""
    drafts = [each for each in results if isinstance(each, Draft) and not each.document.preview]
    try:
        _lock_accounts(task.connection, seller.id, drafts)
        if len(drafts) > 1:  # Two tasks could otherwise each hold a counter that the other needs.
            task.connection.execute(select(sellers).where(sellers.c.id == seller.id).with_for_update(key_share=True))
        return [
            each.id if isinstance(each, Existing) else _issue(task, seller, each, position)
            for position, each in enumerate(results)
        ]
    except IntegrityError as error:
        if isinstance(error.orig, UniqueViolation):  # The external id, the quote or the account's id is taken now.
            raise Stale(error.orig.diag.constraint_name) from None
        raise


def _store(task: LockedTask, document: Document, **columns: object) -> UUID:
    key = {"seller": task.row.seller, "id": (document_id := uuid4()), "task_id": task.row.id}
    task.connection.execute(insert(documents), key | document_columns(document) | columns)
    return document_id


def _lock_accounts(connection: Connection, seller: str, drafts: Sequence[Draft]) -> None:
    """All that a draft relies on belongs to its account, so this lock puts rival tasks in a line."""
    if not drafts:
        return
    for buyer in {each.document.buyer.id: each.document.buyer for each in drafts if each.new_account}.values():
        connection.execute(insert(accounts), {"seller": seller} | buyer.model_dump())
        index_names(connection, seller, "account", {buyer.id: [buyer.name, *buyer.aliases]})
    query = of_seller(accounts, Account, seller).where(accounts.c.id.in_({each.document.buyer.id for each in drafts}))
    stored = fetch(connection, Account, query.order_by(accounts.c.id).with_for_update(key_share=True))
    # A credit note shows the buyer as its invoice did, whatever the account says today.
    if any(each.document.buyer not in stored for each in drafts if not each.document.corrects):
        raise Stale("an account")


def _issue(task: LockedTask, seller: SellerSettings, draft: Draft, position: int) -> UUID:
    connection, document = task.connection, draft.document
    if document.preview:
        return _store(task, document, position=position)
    _recheck(task, seller, draft)
    if document.replaces:
        _release(connection, seller.id, document.replaces.number)
    if series := seller.numbering.series_name(document.kind, in_bill_run=task.row.parent_id is not None):
        try:
            document = document.but(number=take_number(connection, seller, series, document.issue_date))
        except Backdated as error:
            raise Pause(missing(str(error), {"issue_date": str(error)}).but(item=draft.item)) from None
        task.set(numbered=True)
    document_id = _store(
        task,
        document,
        position=position,
        request=draft.request.stated() if draft.request else None,
        external_id=draft.external_id,
        fingerprint=draft.fingerprint,
        inherits=draft.inherits,
        credits_used={credit: str(use.amount) for credit, use in draft.credits.items()},
    )
    _mark_used(connection, seller.id, draft, document_id)
    return document_id


def _recheck(task: LockedTask, seller: SellerSettings, draft: Draft) -> None:
    document = draft.document
    if draft.dated_today and document.issue_date != seller.today():
        raise Stale("the day")
    guarded = draft.fingerprint and not draft.may_repeat
    if guarded and repeat_of(task.connection, seller.id, task.row.id, document.kind, None, draft.fingerprint):
        raise Stale("a twin")
    invoice = document.corrects or document.replaces
    if invoice and _standing(task.connection, seller.id, invoice.number) != draft.corrected:
        raise Stale("the invoice to credit")


def _standing(connection: Connection, seller: str, number: str) -> Standing | None:
    note = documents.alias()
    notes = select(func.count()).where(note.c.seller == seller, note.c.corrects == number).scalar_subquery()
    query = select(*documents.c["account", "net", "tax"], notes.label("credit_notes"))
    return fetch_one(connection, Standing, query.where(documents.c.seller == seller, documents.c.number == number))


def _release(connection: Connection, seller: str, number: str) -> None:
    """Make a replaced invoice's charges and credits available again."""
    old = connection.execute(select(*documents.c["id", "credits_used"]).filter_by(seller=seller, number=number)).one()
    connection.execute(update(charges).filter_by(seller=seller, billed_in=old.id).values(billed_in=None))
    for credit, amount in old.credits_used.items():
        connection.execute(
            update(credits).filter_by(seller=seller, id=credit).values(used=credits.c.used - Decimal(amount))
        )


def _mark_used(connection: Connection, seller: str, draft: Draft, document_id: UUID) -> None:
    if draft.charges:
        ids, revisions = (
            literal(list(draft.charges), ARRAY(Text)),
            literal(list(draft.charges.values()), ARRAY(Integer)),
        )
        seen = func.unnest(ids, revisions).table_valued("id", "revision").render_derived()
        unchanged = (charges.c.id == seen.c.id, charges.c.revision == seen.c.revision, charges.c.billed_in.is_(None))
        billed = update(charges).where(charges.c.seller == seller, *unchanged).values(billed_in=document_id)
        if connection.execute(billed).rowcount != len(draft.charges):
            raise Stale("a charge")
    for credit, use in draft.credits.items():
        as_seen = update(credits).filter_by(seller=seller, id=credit, revision=use.revision, used=use.used_before)
        if not connection.execute(as_seen.values(used=credits.c.used + use.amount)).rowcount:
            raise Stale("a credit")
