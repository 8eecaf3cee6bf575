"""What a seller's documents are made from. Columns are named as the fields of billing's records."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Date,
    Index,
    Integer,
    Numeric,
    Text,
    UniqueConstraint,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from clerkwell.store.tables.sellers import Moment, key, refers, required, seller_table

accounts = seller_table(
    "accounts",
    key("id", Text),
    required("name", Text),
    required("aliases", ARRAY(Text), "{}"),
    *(Column(name, Text) for name in ("street", "postal_code", "city", "region", "country")),
    *(Column(name, Text) for name in ("vat_id", "company_id", "email", "electronic_address")),
    required("business", Boolean, "true"),
    *(Column(name, Text) for name in ("language", "currency", "buyer_reference", "e_invoice")),
    Column("payment_days", Integer),
)

products = seller_table(
    "products",
    key("sku", Text),
    required("name", Text),
    required("aliases", ARRAY(Text), "{}"),
    Column("unit", Text),
    Column("price", Numeric),
    Column("currency", Text),
    required("supply", Text, "service"),
    required("tax_class", Text, "standard"),
    Column("reduced_rate", Numeric),
    Column("exemption_reason", Text),
)

# Every spelling of every account and product. Byte order lets the key's index find names by their first words.
names = seller_table(
    "names",
    key("folded", Text(collation="C")),
    key("kind", Text),
    key("id", Text),
    Index(None, "seller", "kind", "id"),
)

prices = seller_table(
    "prices",
    required("account", Text),
    required("sku", Text),
    required("price", Numeric),
    Column("valid_from", Date),
    Column("valid_to", Date),
    UniqueConstraint("seller", "account", "sku", "valid_from", postgresql_nulls_not_distinct=True),
    refers("account", "accounts.id"),
    refers("sku", "products.sku"),
    keyed=False,
)

# An import that changes a charge or credit raises its `revision`: that is how issuing notices a stale draft.
charges = seller_table(
    "charges",
    key("id", Text),
    required("account", Text),
    required("date", Date),
    required("sku", Text),
    required("quantity", Numeric),
    Column("unit_price", Numeric),
    Column("discount_percent", Numeric),
    Column("description", Text),
    Column("service_start", Date),
    Column("service_end", Date),
    required("revision", Integer, "0"),
    Column("billed_in", Uuid),
    refers("account", "accounts.id"),
    refers("sku", "products.sku"),
    refers("billed_in", "documents.id"),
    Index(None, "seller", "account", "date"),
    Index(None, "seller", "billed_in", postgresql_where=text("billed_in IS NOT NULL")),
)

credits = seller_table(
    "credits",
    key("id", Text),
    required("account", Text),
    required("date", Date),
    required("amount", Numeric),
    Column("reason", Text),
    Column("invoice", Text),
    required("revision", Integer, "0"),
    required("used", Numeric, "0"),
    CheckConstraint("used BETWEEN 0 AND amount", name="not_overdrawn"),
    refers("account", "accounts.id"),
    refers("invoice", "documents.number"),
    Index(None, "seller", "account"),
)

exchange_rates = seller_table(
    "exchange_rates",
    key("currency", Text),
    key("local_currency", Text),
    key("date", Date),
    required("rate", Numeric),
    Column("source", Text),
)

vat_checks = seller_table("vat_checks", key("vat_id", Text), key("checked_at", Moment), required("evidence", JSONB))
