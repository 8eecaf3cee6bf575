"""The schema. Every row belongs to a seller, and every key starts with it."""

from clerkwell.store.tables.books import accounts, charges, credits, exchange_rates, names, prices, products, vat_checks
from clerkwell.store.tables.ledger import counters, documents, files, payments
from clerkwell.store.tables.sellers import metadata, sellers, tokens
from clerkwell.store.tables.tasks import events, jobs, messages, tasks
from clerkwell.store.tables.webhooks import deliveries, delivery_attempts, subscribers

__all__ = [
    "accounts",
    "charges",
    "counters",
    "credits",
    "deliveries",
    "delivery_attempts",
    "documents",
    "events",
    "exchange_rates",
    "files",
    "jobs",
    "messages",
    "metadata",
    "names",
    "payments",
    "prices",
    "products",
    "sellers",
    "subscribers",
    "tasks",
    "tokens",
    "vat_checks",
]
