"""The life of a delivery: pending, then delivered or dead, and pending again if someone replays it."""

import random
from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import Connection, Select, insert, select, update

from clerkwell.billing.fields import Model
from clerkwell.errors import Conflict, NotFound
from clerkwell.settings import settings
from clerkwell.store.rows import fetch, fetch_one, of_seller
from clerkwell.store.tables import deliveries, delivery_attempts, subscribers
from clerkwell.tasks.leases import Lease
from clerkwell.tasks.task import locked_task
from clerkwell.webhooks.outbox import advance_lanes

DeliveryState = Literal["pending", "delivered", "dead"]


class Outcome(Model):
    status: int | None = None
    error: str | None = None
    duration_ms: int

    @property
    def arrived(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


class Attempt(Outcome):
    at: datetime


class Delivery(Model):
    id: int
    state: DeliveryState
    type: str
    task_id: UUID
    sequence: int
    subscriber_id: UUID
    url: str
    attempts: int
    next_attempt_at: datetime | None
    created_at: datetime


def retry_delay(attempts: int) -> float | None:
    """Jitter keeps a subscriber that comes back from getting everything in one instant. None: give up."""
    delays = settings().webhooks.retry_seconds
    return delays[attempts - 1] * random.uniform(1, 1.25) if attempts <= len(delays) else None


def record_attempt(connection: Connection, lease: Lease, task_id: UUID, attempts: int, outcome: Outcome) -> None:
    with locked_task(connection, lease.seller, task_id):
        if not outcome.arrived and (delay := retry_delay(attempts)):
            held = lease.put_off(connection, delay)
        else:
            held = lease.end(connection, state="delivered" if outcome.arrived else "dead")
            advance_lanes(connection, lease.seller, task_id)
        if held:
            key = {"seller": lease.seller, "delivery_id": lease.id, "fence": lease.fence}
            connection.execute(insert(delivery_attempts), key | outcome.model_dump())


def list_deliveries(
    connection: Connection, seller: str, state: DeliveryState | None = None, before: int | None = None, limit: int = 100
) -> list[Delivery]:
    """Newest first. For the next page, give the last id as `before`."""
    query = _deliveries(seller).order_by(deliveries.c.id.desc()).limit(limit)
    query = query.where(deliveries.c.state == state) if state else query
    return fetch(connection, Delivery, query.where(deliveries.c.id < before) if before else query)


def attempts_of(connection: Connection, seller: str, delivery_id: int) -> list[Attempt]:
    query = of_seller(delivery_attempts, Attempt, seller).filter_by(
        delivery_id=_one(connection, seller, delivery_id).id
    )
    return fetch(connection, Attempt, query.order_by(delivery_attempts.c.fence))


def replay(connection: Connection, seller: str, delivery_id: int) -> Delivery:
    """Send it again under the same webhook id, with all its retries."""
    task_id = _one(connection, seller, delivery_id).task_id
    with locked_task(connection, seller, task_id):
        settled = update(deliveries).filter_by(seller=seller, id=delivery_id).where(deliveries.c.state != "pending")
        if not connection.execute(settled.values(state="pending", attempts=0)).rowcount:
            raise Conflict(f"Delivery {delivery_id} is still pending.")
        advance_lanes(connection, seller, task_id)
    return _one(connection, seller, delivery_id)


def dead_letters(connection: Connection, seller: str) -> list[int]:
    """Oldest first, which is the order to replay them in."""
    return list(
        connection.scalars(select(deliveries.c.id).filter_by(seller=seller, state="dead").order_by(deliveries.c.id))
    )


def _deliveries(seller: str) -> Select[*tuple[object, ...]]:
    own = (deliveries.c[name] for name in Delivery.model_fields if name in deliveries.c)
    columns = select(*own, subscribers.c.url, deliveries.c.available_at.label("next_attempt_at"))
    return columns.join_from(deliveries, subscribers).where(deliveries.c.seller == seller)


def _one(connection: Connection, seller: str, delivery_id: int) -> Delivery:
    if delivery := fetch_one(connection, Delivery, _deliveries(seller).where(deliveries.c.id == delivery_id)):
        return delivery
    raise NotFound(f"There is no delivery {delivery_id}.")
