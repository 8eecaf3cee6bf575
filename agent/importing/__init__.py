"""Loads a seller's records from files."""

import csv
from collections.abc import Mapping
from pathlib import Path

from clerkwell.settings import SellerSettings
from clerkwell.store.database import transaction
from clerkwell.store.writing import write_records
from clerkwell.store.writing.patches import Outcome, Patch


def import_file(
    seller: SellerSettings, kind: str, path: Path, *, mapping: Mapping[str, str] = {}, dry_run: bool = False
) -> Outcome:
    fields = {column: field for field, column in mapping.items()}
    with path.open(encoding="utf-8-sig", newline="") as file, transaction(patient=True) as connection:
        patches = (
            Patch(row, {fields.get(k, k): v.split("|") if k == "aliases" else v for k, v in cells.items() if v})
            for row, cells in enumerate(csv.DictReader(file), 2)
        )
        return write_records(connection, seller, kind, patches, dry_run=dry_run)
