"""`clerkwell import`, as a person runs it."""

import json

from agent.cli.data import KINDS
from clerkwell.store.tables import products
from clerkwell.store.writing import WRITERS
from tests.homes import run


def test_the_command_offers_every_kind():
    assert set(KINDS) == set(WRITERS)


def test_a_dry_run_and_then_the_real_one(home, books):
    books.path.write_text("Code;Name;Price;Shelf\npro;;1,250;4\nmax;Max plan;;5\n")
    words = ["import", "products", books.path, "--seller", books.seller.id, "--map", "sku=Code", "--decimal", "comma"]

    shown = run(home, *words, "--dry-run")
    stored = json.loads(run(home, *words, "--json").stdout)

    assert shown.stderr == ""
    assert shown.stdout.splitlines() == [
        "~ pro: price 49 -> 1.25",
        "+ max: name Max plan, supply service, tax_class standard",
        "Products: 1 added, 1 changed, 0 unchanged. A dry run: nothing was stored.",
        "Ignored columns: Shelf.",
    ]
    assert {"added": 1, "changed": 1, "unchanged": 0, "ignored_columns": ["Shelf"]}.items() <= stored.items()
    assert ("pro", "1.250") in books.rows(products, "sku", "price")


def test_a_bad_file_fails_with_its_cause(home, books):
    books.path.write_text("sku,price\npro,-1\n")

    done = run(home, "import", "products", books.path, "--seller", books.seller.id, check=False)

    assert (done.returncode, done.stdout) == (1, "")
    assert "Row 2, column price, '-1': should be greater than or equal to 0." in done.stderr
