"""What has been issued and paid. A trigger refuses to alter or delete an issued document."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Index,
    Integer,
    LargeBinary,
    Numeric,
    Text,
    UniqueConstraint,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from clerkwell.store.tables.sellers import key, refers, required, seller_table, stamp

files = seller_table("files", key("sha256", Text), required("content", LargeBinary))

# The columns from `kind` to `total` repeat the snapshot, for queries.
documents = seller_table(
    "documents",
    key("id", Uuid),
    Column("task_id", Uuid),  # Null for an invoice that an earlier tool issued.
    Column("position", Integer),
    Column("request", JSONB(none_as_null=True)),  # To make it again: as a replacement, or from a quote.
    required("snapshot", JSONB),
    required("kind", Text),
    Column("number", Text),
    required("preview", Boolean),
    required("account", Text),
    required("issue_date", Date),
    Column("due_date", Date),
    Column("corrects", Text),
    Column("replaces", Text),
    Column("from_quote", Text),
    required("currency", Text),
    required("net", Numeric),
    required("tax", Numeric),
    required("total", Numeric),
    required("inherits", ARRAY(Text), "{}"),  # Replaced invoices whose payments count towards this one.
    Column("external_id", Text),
    Column("fingerprint", Text),
    required("credits_used", JSONB, "{}"),
    Column("pdf", Text),
    Column("xml", Text),
    stamp("created_at"),
    UniqueConstraint("seller", "number"),
    UniqueConstraint("seller", "task_id", "position"),
    UniqueConstraint("seller", "kind", "external_id"),
    UniqueConstraint("seller", "replaces"),
    UniqueConstraint("seller", "from_quote"),
    refers("task_id", "tasks.id"),
    refers("corrects", "documents.number"),
    refers("pdf", "files.sha256"),
    refers("xml", "files.sha256"),
    Index(None, "seller", "account", "issue_date"),
    Index(None, "seller", "corrects"),
    Index(None, "seller", "fingerprint"),
)

# A row, not a sequence: a sequence leaves a gap when a transaction rolls back.
counters = seller_table(
    "counters",
    key("series", Text),
    key("year", Integer),
    required("last_number", BigInteger),
    required("last_date", Date),
)

payments = seller_table(
    "payments",
    key("id", Text),
    required("invoice", Text),
    required("date", Date),
    required("amount", Numeric),
    refers("invoice", "documents.number"),
    Index(None, "seller", "invoice"),
)
