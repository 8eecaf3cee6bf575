"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

# Alembic cannot derive triggers from the tables, so they are written out here.
GUARDS = """
CREATE FUNCTION refuse_illegal_move() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT NEW.state = ANY (CASE OLD.state
        WHEN 'submitted' THEN '{working, failed, canceled}'
        WHEN 'working' THEN '{working, input-required, auth-required, completed, rejected, failed, canceled}'
        WHEN 'input-required' THEN '{input-required, working, canceled}'
        WHEN 'auth-required' THEN '{auth-required, working, canceled}'
        ELSE '{}'
    END::text[]) THEN
        RAISE check_violation USING MESSAGE = format('A task cannot move from %s to %s', OLD.state, NEW.state);
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER legal_moves BEFORE UPDATE OF state ON tasks FOR EACH ROW EXECUTE FUNCTION refuse_illegal_move();

CREATE FUNCTION refuse_altering_issued() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE'
        OR (NEW.snapshot, NEW.number, NEW.total) IS DISTINCT FROM (OLD.snapshot, OLD.number, OLD.total)
        OR (OLD.pdf IS NOT NULL AND (NEW.pdf, NEW.xml) IS DISTINCT FROM (OLD.pdf, OLD.xml))
    THEN
        RAISE check_violation USING MESSAGE = format('%s is issued, and cannot be altered or deleted', OLD.number);
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER issued_is_final BEFORE UPDATE OR DELETE ON documents FOR EACH ROW
    WHEN (OLD.number IS NOT NULL AND OLD.task_id IS NOT NULL) EXECUTE FUNCTION refuse_altering_issued();
"""


def upgrade() -> None:
    op.create_table("sellers", sa.Column("id", sa.Text(), nullable=False), sa.PrimaryKeyConstraint("id"))
    op.create_table(
        "accounts",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("aliases", postgresql.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("street", sa.Text()),
        sa.Column("postal_code", sa.Text()),
        sa.Column("city", sa.Text()),
        sa.Column("region", sa.Text()),
        sa.Column("country", sa.Text()),
        sa.Column("vat_id", sa.Text()),
        sa.Column("company_id", sa.Text()),
        sa.Column("email", sa.Text()),
        sa.Column("electronic_address", sa.Text()),
        sa.Column("business", sa.Boolean(), server_default="true", nullable=False),
        sa.Column("language", sa.Text()),
        sa.Column("currency", sa.Text()),
        sa.Column("buyer_reference", sa.Text()),
        sa.Column("e_invoice", sa.Text()),
        sa.Column("payment_days", sa.Integer()),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_table(
        "counters",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("series", sa.Text(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.Column("last_date", sa.Date(), nullable=False),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "series", "year"),
    )
    op.create_table(
        "exchange_rates",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("local_currency", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("rate", sa.Numeric(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "currency", "local_currency", "date"),
    )
    op.create_table(
        "files",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "sha256"),
    )
    op.create_table(
        "names",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(collation="C"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "folded", "kind", "id"),
    )
    op.create_index(op.f("names_seller_kind_id_index"), "names", ["seller", "kind", "id"])
    op.create_table(
        "products",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("sku", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("aliases", postgresql.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("unit", sa.Text()),
        sa.Column("price", sa.Numeric()),
        sa.Column("currency", sa.Text()),
        sa.Column("supply", sa.Text(), server_default="service", nullable=False),
        sa.Column("tax_class", sa.Text(), server_default="standard", nullable=False),
        sa.Column("reduced_rate", sa.Numeric()),
        sa.Column("exemption_reason", sa.Text()),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "sku"),
    )
    op.create_table(
        "tasks",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("parent_id", sa.Uuid()),
        sa.Column("context_id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("caller", postgresql.JSONB(), nullable=False),
        sa.Column("preview", sa.Boolean(), nullable=False),
        sa.Column("as_of", sa.Date()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("numbered", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("sequence", sa.Integer(), server_default="0", nullable=False),
        sa.Column("plan", postgresql.JSONB()),
        sa.Column("external_id", sa.Text()),
        sa.Column("fingerprints", postgresql.ARRAY(sa.Text())),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.CheckConstraint(
            "NOT numbered OR state IN ('working', 'completed')", name=op.f("tasks_no_way_back_from_a_number")
        ),
        sa.ForeignKeyConstraint(["seller", "parent_id"], ["tasks.seller", "tasks.id"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_index(
        op.f("tasks_fingerprints_index"),
        "tasks",
        ["fingerprints"],
        postgresql_using="gin",
        postgresql_where=sa.text("fingerprints IS NOT NULL"),
    )
    op.create_index(op.f("tasks_seller_context_id_index"), "tasks", ["seller", "context_id"])
    op.create_index(op.f("tasks_seller_owner_updated_at_id_index"), "tasks", ["seller", "owner", "updated_at", "id"])
    op.create_index(
        op.f("tasks_seller_parent_id_state_index"),
        "tasks",
        ["seller", "parent_id", "state"],
        postgresql_where=sa.text("parent_id IS NOT NULL"),
    )
    op.create_index(op.f("tasks_seller_updated_at_id_index"), "tasks", ["seller", "updated_at", "id"])
    op.create_table(
        "vat_checks",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("vat_id", sa.Text(), nullable=False),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("evidence", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "vat_id", "checked_at"),
    )
    op.create_table(
        "documents",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("task_id", sa.Uuid()),
        sa.Column("position", sa.Integer()),
        sa.Column("request", postgresql.JSONB(none_as_null=True)),
        sa.Column("snapshot", postgresql.JSONB(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("number", sa.Text()),
        sa.Column("preview", sa.Boolean(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("issue_date", sa.Date(), nullable=False),
        sa.Column("due_date", sa.Date()),
        sa.Column("corrects", sa.Text()),
        sa.Column("replaces", sa.Text()),
        sa.Column("from_quote", sa.Text()),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("net", sa.Numeric(), nullable=False),
        sa.Column("tax", sa.Numeric(), nullable=False),
        sa.Column("total", sa.Numeric(), nullable=False),
        sa.Column("inherits", postgresql.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("external_id", sa.Text()),
        sa.Column("fingerprint", sa.Text()),
        sa.Column("credits_used", postgresql.JSONB(), server_default="{}", nullable=False),
        sa.Column("pdf", sa.Text()),
        sa.Column("xml", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(["seller", "corrects"], ["documents.seller", "documents.number"]),
        sa.ForeignKeyConstraint(["seller", "pdf"], ["files.seller", "files.sha256"]),
        sa.ForeignKeyConstraint(["seller", "task_id"], ["tasks.seller", "tasks.id"]),
        sa.ForeignKeyConstraint(["seller", "xml"], ["files.seller", "files.sha256"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
        sa.UniqueConstraint("seller", "from_quote"),
        sa.UniqueConstraint("seller", "kind", "external_id"),
        sa.UniqueConstraint("seller", "number"),
        sa.UniqueConstraint("seller", "replaces"),
        sa.UniqueConstraint("seller", "task_id", "position"),
    )
    op.create_index(op.f("documents_seller_account_issue_date_index"), "documents", ["seller", "account", "issue_date"])
    op.create_index(op.f("documents_seller_corrects_index"), "documents", ["seller", "corrects"])
    op.create_index(op.f("documents_seller_fingerprint_index"), "documents", ["seller", "fingerprint"])
    op.create_table(
        "events",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Uuid(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("body", postgresql.JSONB(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(["seller", "task_id"], ["tasks.seller", "tasks.id"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "task_id", "sequence"),
    )
    op.create_table(
        "jobs",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("available_at", sa.DateTime(timezone=True)),
        sa.Column("published_at", sa.DateTime(timezone=True)),
        sa.Column("publishes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("fence", sa.Integer(), server_default="0", nullable=False),
        sa.Column("task_id", sa.Uuid(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("input", postgresql.JSONB(none_as_null=True)),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["seller", "task_id"], ["tasks.seller", "tasks.id"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_index(
        op.f("jobs_available_at_index"), "jobs", ["available_at"], postgresql_where=sa.text("available_at IS NOT NULL")
    )
    op.create_index(op.f("jobs_seller_task_id_index"), "jobs", ["seller", "task_id"])
    op.create_table(
        "messages",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["seller", "task_id"], ["tasks.seller", "tasks.id"], initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "sender", "id"),
    )
    op.create_table(
        "prices",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("sku", sa.Text(), nullable=False),
        sa.Column("price", sa.Numeric(), nullable=False),
        sa.Column("valid_from", sa.Date()),
        sa.Column("valid_to", sa.Date()),
        sa.ForeignKeyConstraint(["seller", "account"], ["accounts.seller", "accounts.id"]),
        sa.ForeignKeyConstraint(["seller", "sku"], ["products.seller", "products.sku"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.UniqueConstraint("seller", "account", "sku", "valid_from", postgresql_nulls_not_distinct=True),
    )
    op.create_table(
        "subscribers",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("task_id", sa.Uuid()),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("types", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("dialect", sa.Text(), nullable=False),
        sa.Column("credentials", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(["seller", "task_id"], ["tasks.seller", "tasks.id"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
        sa.UniqueConstraint("seller", "task_id", "owner", "name", postgresql_nulls_not_distinct=True),
    )
    op.create_table(
        "tokens",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("kinds", postgresql.ARRAY(sa.Text())),
        sa.Column("account", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["seller", "account"], ["accounts.seller", "accounts.id"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "charges",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("sku", sa.Text(), nullable=False),
        sa.Column("quantity", sa.Numeric(), nullable=False),
        sa.Column("unit_price", sa.Numeric()),
        sa.Column("discount_percent", sa.Numeric()),
        sa.Column("description", sa.Text()),
        sa.Column("service_start", sa.Date()),
        sa.Column("service_end", sa.Date()),
        sa.Column("revision", sa.Integer(), server_default="0", nullable=False),
        sa.Column("billed_in", sa.Uuid()),
        sa.ForeignKeyConstraint(["seller", "account"], ["accounts.seller", "accounts.id"]),
        sa.ForeignKeyConstraint(["seller", "billed_in"], ["documents.seller", "documents.id"]),
        sa.ForeignKeyConstraint(["seller", "sku"], ["products.seller", "products.sku"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_index(op.f("charges_seller_account_date_index"), "charges", ["seller", "account", "date"])
    op.create_index(
        op.f("charges_seller_billed_in_index"),
        "charges",
        ["seller", "billed_in"],
        postgresql_where=sa.text("billed_in IS NOT NULL"),
    )
    op.create_table(
        "credits",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("amount", sa.Numeric(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("invoice", sa.Text()),
        sa.Column("revision", sa.Integer(), server_default="0", nullable=False),
        sa.Column("used", sa.Numeric(), server_default="0", nullable=False),
        sa.CheckConstraint("used BETWEEN 0 AND amount", name=op.f("credits_not_overdrawn")),
        sa.ForeignKeyConstraint(["seller", "account"], ["accounts.seller", "accounts.id"]),
        sa.ForeignKeyConstraint(["seller", "invoice"], ["documents.seller", "documents.number"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_index(op.f("credits_seller_account_index"), "credits", ["seller", "account"])
    op.create_table(
        "deliveries",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("available_at", sa.DateTime(timezone=True)),
        sa.Column("published_at", sa.DateTime(timezone=True)),
        sa.Column("publishes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("fence", sa.Integer(), server_default="0", nullable=False),
        sa.Column("subscriber_id", sa.Uuid(), nullable=False),
        sa.Column("task_id", sa.Uuid(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), server_default="pending", nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(
            ["seller", "subscriber_id"], ["subscribers.seller", "subscribers.id"], ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["seller", "task_id"], ["tasks.seller", "tasks.id"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_index(
        op.f("deliveries_available_at_index"),
        "deliveries",
        ["available_at"],
        postgresql_where=sa.text("available_at IS NOT NULL"),
    )
    op.create_index(op.f("deliveries_seller_state_id_index"), "deliveries", ["seller", "state", "id"])
    op.create_index(op.f("deliveries_seller_subscriber_id_index"), "deliveries", ["seller", "subscriber_id"])
    op.create_index(
        op.f("deliveries_seller_task_id_index"),
        "deliveries",
        ["seller", "task_id"],
        postgresql_where=sa.text("state = 'pending'"),
    )
    op.create_table(
        "payments",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("invoice", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("amount", sa.Numeric(), nullable=False),
        sa.ForeignKeyConstraint(["seller", "invoice"], ["documents.seller", "documents.number"]),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "id"),
    )
    op.create_index(op.f("payments_seller_invoice_index"), "payments", ["seller", "invoice"])
    op.create_table(
        "delivery_attempts",
        sa.Column("seller", sa.Text(), nullable=False),
        sa.Column("delivery_id", sa.BigInteger(), nullable=False),
        sa.Column("fence", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("status", sa.Integer()),
        sa.Column("error", sa.Text()),
        sa.Column("duration_ms", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["seller", "delivery_id"], ["deliveries.seller", "deliveries.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["seller"], ["sellers.id"]),
        sa.PrimaryKeyConstraint("seller", "delivery_id", "fence"),
    )
    op.execute(GUARDS)
