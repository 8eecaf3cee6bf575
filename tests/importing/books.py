"""A seller's books for tests: files go in through the importer, and rows come straight from the tables."""

from uuid import uuid4

import pytest
from sqlalchemy import insert, select, update

from agent.importing import Options, import_file
from clerkwell.errors import InvalidInput
from clerkwell.store.database import transaction
from clerkwell.store.documents import document_columns
from clerkwell.store.tables import documents, tasks

ACCOUNTS = "id,name,country,currency,payment_days\nacme,Acme Werke GmbH,DE,,\nglobex,Globex Inc,US,USD,10\n"
PRODUCTS = "sku,name,price\npro,Pro plan,49.00\nbasic,Basic plan,19.00\n"


class Books:
    def __init__(self, seller, folder):
        self.seller, self.path = seller, folder / "upload.csv"

    def stocked(self):
        self.load("accounts", ACCOUNTS)
        self.load("products", PRODUCTS)
        return self

    def load(self, kind, content, *, mapping=None, dry_run=False, **options):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return import_file(
            self.seller, kind, self.path, mapping=mapping or {}, dry_run=dry_run, options=Options(**options)
        )

    def counts(self, kind, content, **options):
        done = self.load(kind, content, **options)
        return done.added, done.changed, done.unchanged

    def refusal(self, kind, content, **options):
        with pytest.raises(InvalidInput) as caught:
            self.load(kind, content, **options)
        return str(caught.value)

    def rows(self, table, *names):
        """Those columns as text, in order."""
        with transaction() as connection:
            found = connection.execute(select(*table.c[*names]).where(table.c.seller == self.seller.id))
            return sorted((tuple(None if each is None else str(each) for each in row) for row in found), key=str)

    def set(self, table, id, **values):
        with transaction() as connection:
            connection.execute(update(table).filter_by(seller=self.seller.id, id=id).values(values))

    def issue(self, document, **columns):
        """Store a document as a task does, and return its id."""
        task = {"seller": self.seller.id, "id": uuid4(), "state": "completed", "preview": document.preview}
        key = {"seller": self.seller.id, "id": uuid4(), "task_id": task["id"], "position": 0}
        with transaction() as connection:
            connection.execute(insert(tasks), task | {"context_id": "books", "owner": "clerk", "caller": {}})
            connection.execute(insert(documents), key | document_columns(document) | columns)
        return key["id"]
