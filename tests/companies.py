"""A seller with a few customers and products, and clients to ask it with."""

import csv
import tempfile
from pathlib import Path

from sqlalchemy import select

from agent.importing import import_file
from clerkwell.callers import Caller
from clerkwell.store.database import reading, transaction
from clerkwell.store.tokens import create_token
from tests.clients import Client
from tests.samples import BUYER

IRISH_VAT_ID = "IE1234567T"
ACCOUNTS = [
    BUYER | {"aliases": "Acme"},
    {"id": "quay", "name": "Quay Labs Ltd", "street": "1 Sample Quay", "city": "Dublin", "country": "IE"},
    {"id": "verre", "name": "Verre SAS", "street": "4 rue des Exemples", "postal_code": "59000", "city": "Lille"}
    | {"country": "FR", "vat_id": "FR11123456782", "language": "fr"},
    {
        "id": "harbor",
        "name": "Harbor Inc.",
        "street": "2 Example St",
        "city": "Boston",
        "region": "MA",
        "country": "US",
    },
]
PRODUCTS = [
    {"sku": "team", "name": "Team plan", "unit": "seat", "price": "40.00"},
    {"sku": "support", "name": "Priority support", "unit": "hour", "price": "120.00"},
    {"sku": "sensor", "name": "Door sensor", "unit": "piece", "price": "89.00", "supply": "goods"},
    {"sku": "manual", "name": "Printed manual", "price": "20.00", "supply": "goods", "tax_class": "reduced"},
    {"sku": "travel", "name": "Travel costs"},
]


def september(account="acme", **fields):
    """The request for that month's charges. Each account has 10 seats and 2 hours in it: 640.00 net."""
    return {"kind": "invoice", "account": account, "period": "2026-09"} | fields


def seats(quantity, account="acme", kind="invoice", **fields):
    return {"kind": kind, "account": account, "lines": [{"sku": "team", "quantity": str(quantity)}]} | fields


class Company:
    def __init__(self, seller, url):
        self.seller, self.url = seller, url
        self.load("accounts", *ACCOUNTS)
        self.load("products", *PRODUCTS)
        charges = [("2026-09-01", "team", 10), ("2026-09-15", "support", 2)]
        self.load(
            "charges",
            *(
                {
                    "id": f"{account['id']}-{sku}",
                    "account": account["id"],
                    "date": day,
                    "sku": sku,
                    "quantity": quantity,
                }
                for account in ACCOUNTS
                for day, sku, quantity in charges
            ),
        )
        self.sales = self.client("sales", "requester")
        self.approver = self.client("controller", "approver")
        self.admin = self.client("operator", "admin")

    def client(self, name, role="requester", **limits):
        with transaction() as connection:
            return Client(
                self.url, create_token(connection, Caller(seller=self.seller.id, name=name, role=role, **limits))
            )

    def load(self, kind, *rows):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{kind}.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
                writer.writeheader()
                writer.writerows(rows)
            return import_file(self.seller, kind, path)

    def approved(self, task):
        assert task.data.get("reason") == "approval", f"{task.state}: {task.text}"
        return self.approver.answer(task, {"decision": "approve"})

    def rows(self, table, **equal):
        with reading() as connection:
            return connection.execute(select(table).filter_by(seller=self.seller.id, **equal)).all()

    def number(self, count, prefix="INV"):
        """Of a document that is issued today."""
        return f"{prefix}-{self.seller.today().year}-{count:04}"
