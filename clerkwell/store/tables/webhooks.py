"""Who wants to hear of events, and the outbox."""

from sqlalchemy import BigInteger, Column, Index, Integer, Text, UniqueConstraint, Uuid, text
from sqlalchemy.dialects.postgresql import ARRAY

from clerkwell.store.tables.sellers import key, refers, required, seller_table, stamp
from clerkwell.store.tables.tasks import leased

# With a task, an A2A push config; without one, a standing subscription.
subscribers = seller_table(
    "subscribers",
    key("id", Uuid),
    Column("task_id", Uuid),
    required("owner", Text),
    required("name", Text),
    required("url", Text),
    required("types", ARRAY(Text)),
    required("dialect", Text),
    required("credentials", Text),  # Encrypted.
    stamp("created_at"),
    UniqueConstraint("seller", "task_id", "owner", "name", postgresql_nulls_not_distinct=True),
    refers("task_id", "tasks.id"),
)

deliveries = seller_table(
    "deliveries",
    *leased(),
    required("subscriber_id", Uuid),
    required("task_id", Uuid),
    required("sequence", Integer),
    required("type", Text),
    required("state", Text, "pending"),
    stamp("created_at"),
    refers("subscriber_id", "subscribers.id", ondelete="CASCADE"),
    refers("task_id", "tasks.id"),
    Index(None, "seller", "task_id", postgresql_where=text("state = 'pending'")),
    Index(None, "seller", "subscriber_id"),
    Index(None, "seller", "state", "id"),
)

delivery_attempts = seller_table(
    "delivery_attempts",
    key("delivery_id", BigInteger),
    key("fence", Integer),
    stamp("at"),
    Column("status", Integer),
    Column("error", Text),
    required("duration_ms", Integer),
    refers("delivery_id", "deliveries.id", ondelete="CASCADE"),
)
