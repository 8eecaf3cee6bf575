"""Leases on jobs and webhook deliveries.

A row can be claimed once its `available_at` has passed. Claiming moves that time ahead, so a lease that nobody renews
frees the row by itself. It also raises the row's fence, so a holder that wakes up too late can no longer finish.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, case, func, or_, select, tuple_, update

from clerkwell.store.database import after_commit
from clerkwell.tasks.broker import Queue, publish

_PATIENCE = timedelta(seconds=2)
_SWEEP_BATCH = 500


@dataclass(frozen=True)
class Lease:
    table: Table
    seller: str
    id: int
    fence: int

    def renew(self, connection: Connection, seconds: float) -> bool:
        return self._update(connection, available_at=after(seconds))

    def end(self, connection: Connection, **values: Any) -> bool:
        """Finish for good. False if the lease was lost, and then nothing of the work may be kept."""
        return self._update(connection, available_at=None, **values)

    def put_off(self, connection: Connection, seconds: float, **values: Any) -> bool:
        return self._update(connection, available_at=after(seconds), fence=self.fence + 1, **values)

    def _update(self, connection: Connection, **values: Any) -> bool:
        row = self.table.c
        held = (row.seller == self.seller, row.id == self.id, row.fence == self.fence, row.available_at.is_not(None))
        return connection.execute(update(self.table).where(*held).values(values)).rowcount == 1


def after(seconds: float) -> ColumnElement[Any]:
    """By the database's clock, the one that all nodes share."""
    return func.now() + timedelta(seconds=seconds)


def claim(
    connection: Connection, table: Table, seller: str, row_id: int, seconds: float
) -> tuple[Lease, Row[Any]] | None:
    """None for a duplicate message, or for work that was canceled meanwhile."""
    row = table.c
    free = update(table).where(row.seller == seller, row.id == row_id, row.available_at <= func.clock_timestamp())
    taken = free.values(
        available_at=after(seconds), fence=row.fence + 1, attempts=row.attempts + 1, published_at=None, publishes=0
    )
    found = connection.execute(taken.returning(table)).first()
    return (Lease(table, seller, row_id, found.fence), found) if found else None


def publish_on_commit(connection: Connection, rows: Iterable[Row[Any]]) -> None:
    after_commit(connection, partial(_publish_all, [(row.queue, row.seller, row.id) for row in rows]))


def republish_overdue(connection: Connection, table: Table, idle_queues: Collection[Queue]) -> None:
    """Send what is due and unclaimed. On an idle queue its message was lost; on a busy one, it may only be waiting."""
    row = table.c
    doublings = case((row.queue.in_(idle_queues), 0), else_=func.least(row.publishes + 3, 8))
    unanswered = or_(row.published_at.is_(None), row.published_at < func.now() - _PATIENCE * func.power(2, doublings))
    overdue = select(row.seller, row.id).where(row.available_at <= func.now(), unanswered).order_by(row.available_at)
    batch = overdue.limit(_SWEEP_BATCH).with_for_update(skip_locked=True)
    marked = update(table).where(tuple_(row.seller, row.id).in_(batch))
    marked = marked.values(published_at=func.now(), publishes=row.publishes + 1)
    publish_on_commit(connection, connection.execute(marked.returning(row.queue, row.seller, row.id)))


def _publish_all(messages: list[tuple[Queue, str, int]]) -> None:
    for message in messages:
        if not publish(*message):
            return
