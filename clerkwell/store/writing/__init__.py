"""Writes a seller's records, whole or not at all. A field that is left out keeps its stored value."""

from collections.abc import Iterable

from sqlalchemy import Connection

from clerkwell.billing.seller import Seller
from clerkwell.store.writing import records
from clerkwell.store.writing.merge import Merge
from clerkwell.store.writing.patches import Outcome, Patch, Problem

WRITERS: dict[str, type[Merge]] = {
    "accounts": records.Accounts,
    "products": records.Products,
    "prices": records.Prices,
    "charges": records.Charges,
    "credits": records.Credits,
    "payments": records.Payments,
    "rates": records.Rates,
}


def write_records(
    connection: Connection, seller: Seller, kind: str, patches: Iterable[Patch | Problem], *, dry_run: bool = False
) -> Outcome:
    """Raises BadRecords with what is wrong. A source may pass on problems of its own, to be listed with the rest."""
    return WRITERS[kind](connection, seller).run(patches, dry_run=dry_run)
