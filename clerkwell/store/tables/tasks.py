"""Tasks, their event log and their jobs. A trigger refuses a move between states that is not legal."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    Identity,
    Index,
    Integer,
    Text,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.schema import SchemaItem

from clerkwell.store.tables.sellers import Moment, key, refers, required, seller_table, stamp


def leased() -> list[SchemaItem]:
    """The columns of work that Celery delivers and a worker holds on a lease."""
    return [
        Column("id", BigInteger, Identity(), primary_key=True),
        required("queue", Text),
        Column("available_at", Moment),  # When it may be claimed: a retry's time or a lease's end. Null: never.
        Column("published_at", Moment),
        required("publishes", Integer, "0"),
        required("attempts", Integer, "0"),
        required("fence", Integer, "0"),
        Index(None, "available_at", postgresql_where=text("available_at IS NOT NULL")),
    ]


tasks = seller_table(
    "tasks",
    key("id", Uuid),
    Column("parent_id", Uuid),
    required("context_id", Text),
    required("owner", Text),
    required("caller", JSONB),  # The owner's role and limits when the task was made, and what was granted since.
    required("preview", Boolean),
    Column("as_of", Date),
    required("state", Text),
    required("numbered", Boolean, "false"),
    required("sequence", Integer, "0"),  # Of its last event.
    Column("plan", JSONB),
    Column("external_id", Text),
    Column("fingerprints", ARRAY(Text)),  # Of the documents that wait with it for an approver.
    stamp("created_at"),
    stamp("updated_at"),
    CheckConstraint("NOT numbered OR state IN ('working', 'completed')", name="no_way_back_from_a_number"),
    refers("parent_id", "tasks.id"),
    Index(None, "seller", "owner", "updated_at", "id"),
    Index(None, "seller", "updated_at", "id"),
    Index(None, "seller", "context_id"),
    Index(None, "seller", "parent_id", "state", postgresql_where=text("parent_id IS NOT NULL")),
    Index(None, "fingerprints", postgresql_using="gin", postgresql_where=text("fingerprints IS NOT NULL")),
)

events = seller_table(
    "events",
    key("task_id", Uuid),
    key("sequence", Integer),
    required("body", JSONB),
    stamp("at"),
    refers("task_id", "tasks.id"),
)

# Which messages have been received, so that a repeat changes nothing. Their content is in the event log.
messages = seller_table(
    "messages",
    key("sender", Text),
    key("id", Text),
    required("digest", Text),
    required("task_id", Uuid),
    refers("task_id", "tasks.id", deferrable=True, initially="DEFERRED"),
)

jobs = seller_table(
    "jobs",
    *leased(),
    required("task_id", Uuid),
    required("step", Text),
    Column("input", JSONB(none_as_null=True)),
    stamp("created_at"),
    Column("finished_at", Moment),
    refers("task_id", "tasks.id"),
    Index(None, "seller", "task_id"),
)
