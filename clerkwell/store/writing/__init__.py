"""Writes a seller's records, whole or not at all. A field that is left out keeps its stored value."""

from collections.abc import Iterable

from psycopg.errors import DeadlockDetected, UniqueViolation
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from clerkwell.billing.seller import Seller
from clerkwell.errors import Conflict
from clerkwell.store.writing import records
from clerkwell.store.writing.invoices import Invoices
from clerkwell.store.writing.merge import Merge
from clerkwell.store.writing.patches import Outcome, Patch, Problem

WRITERS: dict[str, type[Merge | Invoices]] = {
    "accounts": records.Accounts,
    "products": records.Products,
    "prices": records.Prices,
    "charges": records.Charges,
    "credits": records.Credits,
    "payments": records.Payments,
    "invoices": Invoices,
    "rates": records.Rates,
}


def write_records(
    connection: Connection, seller: Seller, kind: str, patches: Iterable[Patch | Problem], *, dry_run: bool = False
) -> Outcome:
    """Raises BadRecords with what is wrong. A source may pass on problems of its own, to be listed with the rest."""
    try:
        return WRITERS[kind](connection, seller).run(patches, dry_run=dry_run)
    except DBAPIError as error:
        if isinstance(error.orig, UniqueViolation | DeadlockDetected):
            raise Conflict(f"A task wrote to the same {kind} meanwhile, so nothing was stored. Try again.") from error
        raise
