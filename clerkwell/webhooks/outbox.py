"""Deliveries, written in the transaction of the event that they tell of.

The deliveries of one task to one subscriber form a lane. Only the first that is pending in a lane can be claimed.
Whoever adds to a lane or finishes its first holds the task's row lock, so no lane is left without one.
"""

from collections.abc import Sequence
from typing import Literal, get_args
from uuid import UUID

from sqlalchemy import Connection, Integer, Text, Uuid, any_, bindparam, func, insert, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY, distinct_on

from clerkwell.store.tables import deliveries, subscribers
from clerkwell.tasks.leases import publish_on_commit

EventType = Literal["task.state_changed", "task.approval_needed", "document.issued"]
Topic = EventType | Literal["push"]  # A push config hears of every status and artifact of its task.

EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)

_seller, _task_id = bindparam("of_seller", type_=Text), bindparam("of_task", type_=Uuid)
_news = (
    func.unnest(bindparam("sequences", type_=ARRAY(Integer)), bindparam("topics", type_=ARRAY(Text)))
    .table_valued("sequence", "topic", with_ordinality="position")
    .render_derived()
)
_ADD = insert(deliveries).from_select(
    ["seller", "task_id", "queue", "subscriber_id", "sequence", "type"],
    select(_seller, _task_id, literal("webhooks"), subscribers.c.id, _news.c.sequence, _news.c.topic)
    .join_from(subscribers, _news, _news.c.topic == any_(subscribers.c.types))
    .where(subscribers.c.seller == _seller, subscribers.c.task_id.is_(None) | (subscribers.c.task_id == _task_id))
    .order_by(_news.c.position)
    .with_for_update(read=True, key_share=True, of=subscribers),  # Leaves out one that is being removed.
)
_pending = deliveries.alias()
_firsts = (
    select(_pending.c.id)
    .where(_pending.c.seller == _seller, _pending.c.task_id == _task_id, _pending.c.state == "pending")
    .ext(distinct_on(_pending.c.subscriber_id))
    # A replay can put an older delivery in a lane whose first is already on its way.
    .order_by(_pending.c.subscriber_id, _pending.c.available_at.is_(None), _pending.c.id)
)
_ADVANCE = (
    update(deliveries)
    .where(deliveries.c.seller == _seller, deliveries.c.id.in_(_firsts), deliveries.c.available_at.is_(None))
    .values(available_at=func.now(), published_at=func.now())
    .returning(*deliveries.c["queue", "seller", "id"])
)


def add_deliveries(connection: Connection, seller: str, task_id: UUID, news: Sequence[tuple[int, Topic]]) -> None:
    """`news` pairs the sequence number of an event with a topic that it belongs to."""
    sequences, topics = map(list, zip(*news, strict=True))
    values = {"of_seller": seller, "of_task": task_id, "sequences": sequences, "topics": topics}
    if connection.execute(_ADD, values, execution_options={"preserve_rowcount": True}).rowcount:
        advance_lanes(connection, seller, task_id)


def advance_lanes(connection: Connection, seller: str, task_id: UUID) -> None:
    publish_on_commit(connection, connection.execute(_ADVANCE, {"of_seller": seller, "of_task": task_id}))
