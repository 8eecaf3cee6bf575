"""Push configs, which follow one task, and standing subscriptions, which follow a seller's events."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from clerkwell.billing.fields import Model
from clerkwell.errors import InvalidInput, NotFound
from clerkwell.store.database import transaction
from clerkwell.store.rows import fetch, of_seller
from clerkwell.store.tables import subscribers
from clerkwell.tasks.task import LockedTask, Task
from clerkwell.webhooks.credentials import Credentials, new_secret
from clerkwell.webhooks.outbox import EVENT_TYPES, EventType
from clerkwell.webhooks.targets import check_url

Dialect = Literal["a2a-1.0", "a2a-0.3", "events"]

MAX_PUSH_CONFIGS = 20


class PushConfig(Model):
    name: str
    url: str
    dialect: Dialect
    credentials: Credentials

    @classmethod
    def checked(cls, name: str, url: str, dialect: Dialect, credentials: Credentials) -> "PushConfig":
        """Without a name it is named after its URL, so that sending it with every message makes no second one."""
        check_url(url)
        if len(name) > 256 or not name.isprintable():
            raise InvalidInput("A push config's id is up to 256 printable characters.")
        name = name or hashlib.sha256(url.encode()).hexdigest()[:16]
        return cls(name=name, url=url, dialect=dialect, credentials=credentials)


class Subscription(Model):
    id: UUID
    url: str
    types: list[EventType]
    created_at: datetime


class NewSubscription(Subscription):
    secret: str  # Shown this once.


def set_push_config(task: LockedTask, owner: str, config: PushConfig) -> None:
    mine = {"seller": task.row.seller, "task_id": task.row.id, "owner": owner}
    others = select(func.count()).select_from(subscribers).filter_by(**mine).where(subscribers.c.name != config.name)
    if task.connection.execute(others).scalar_one() >= MAX_PUSH_CONFIGS:
        raise InvalidInput(f"A task has up to {MAX_PUSH_CONFIGS} push configs.")
    target = {"url": config.url, "dialect": config.dialect, "credentials": config.credentials.sealed()}
    added = insert(subscribers).values(id=uuid4(), name=config.name, types=["push"], **mine, **target)
    task.connection.execute(added.on_conflict_do_update(index_elements=[*mine, "name"], set_=target))


def push_configs(connection: Connection, task: Task, owner: str) -> list[PushConfig]:
    """Only the owner's: an approver who may read the task has no business with the requester's credentials."""
    query = of_seller(subscribers, PushConfig, task.seller).filter_by(task_id=task.id, owner=owner)
    rows = connection.execute(query.order_by(subscribers.c.name))
    return [PushConfig(**row._asdict() | {"credentials": Credentials.unsealed(row.credentials)}) for row in rows]


def delete_push_config(connection: Connection, task: Task, owner: str, name: str) -> None:
    connection.execute(delete(subscribers).filter_by(seller=task.seller, task_id=task.id, owner=owner, name=name))


def subscribe(
    seller: str, owner: str, url: str, types: Sequence[EventType], authorization: str = ""
) -> NewSubscription:
    """With no types, to all of them. It opens its own transaction, after the check that may wait for DNS."""
    check_url(url)
    scheme, _, credentials = authorization.rpartition(" ")
    secret, id = new_secret(), uuid4()
    sealed = Credentials(token=secret, scheme=scheme, credentials=credentials).sealed()
    added = insert(subscribers).values(seller=seller, id=id, owner=owner, name=str(id), url=url, dialect="events")
    added = added.values(types=list(dict.fromkeys(types or EVENT_TYPES)), credentials=sealed)
    with transaction() as connection:
        row = connection.execute(added.returning(*subscribers.c[tuple(Subscription.model_fields)])).one()
    return NewSubscription(**row._asdict(), secret=secret)


def subscriptions(connection: Connection, seller: str) -> list[Subscription]:
    standing = of_seller(subscribers, Subscription, seller).where(subscribers.c.task_id.is_(None))
    return fetch(connection, Subscription, standing.order_by(subscribers.c.created_at))


def unsubscribe(connection: Connection, seller: str, id: UUID) -> None:
    """Its deliveries go with it, those that are pending too."""
    if not connection.execute(delete(subscribers).filter_by(seller=seller, id=id, task_id=None)).rowcount:
        raise NotFound(f"There is no subscription {id}.")
