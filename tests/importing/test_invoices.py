"""An earlier tool's invoices."""

from datetime import date

import pytest
from sqlalchemy import select

from clerkwell.billing.document import Document, Reference
from clerkwell.store.database import transaction
from clerkwell.store.tables import documents, payments
from tests import samples

HEADER = "number,account,issue_date,net,vat_rate,due_date,open_amount\n"
INVOICES = HEADER + "A-1,acme,2026-03-14,1000,19,,500\nA-2,globex,2026-04-02,80,0,,\nA-1,acme,2026-03-14,200.50,7,,\n"


def test_rows_of_a_number_become_one_document(books):
    assert books.counts("invoices", INVOICES) == (2, 0, 0)

    assert books.rows(documents, "number", "kind", "task_id", "pdf", "due_date", "currency", "tax", "total") == [
        ("A-1", "invoice", None, None, "2026-04-13", "EUR", "204.04", "1404.54"),
        ("A-2", "invoice", None, None, "2026-04-12", "USD", "0.00", "80.00"),
    ]
    with transaction() as connection:
        snapshots = connection.scalars(
            select(documents.c.snapshot).filter_by(seller=books.seller.id).order_by("number")
        )
        lines = [line for each in snapshots for line in Document(**each).lines]
    assert [(each.description, each.quantity, str(each.net), each.group) for each in lines] == [
        ("A-1", 1, "1000.00", ("S", 19)),
        ("A-1", 1, "200.50", ("S", 7)),
        ("A-2", 1, "80.00", ("Z", 0)),
    ]
    assert books.rows(payments, "id", "invoice", "date", "amount") == [("opening:A-1", "A-1", "2026-03-14", "904.54")]


def test_a_second_import_changes_nothing_even_after_the_account_moved(books):
    books.load("invoices", INVOICES)
    books.load("accounts", "id,city,currency,payment_days\nacme,Kiel,CHF,7\n")

    assert books.counts("invoices", INVOICES) == (0, 0, 2)


def test_an_update_needs_only_the_number_and_what_changes(books):
    books.load("invoices", INVOICES)

    assert books.counts("invoices", "number,open_amount\nA-1,1404.54\nA-2,0\n") == (0, 2, 0)
    assert books.rows(payments, "id", "amount") == [("opening:A-2", "80.00")]

    books.load("invoices", "number,net,vat_rate\nA-1,100,7\nA-2,,10\n")

    assert books.rows(documents, "number", "net", "tax") == [("A-1", "1100.00", "197.00"), ("A-2", "80.00", "8.00")]


def test_a_dry_run_stores_no_invoice(books):
    done = books.load("invoices", INVOICES, dry_run=True)

    assert [each.new["total"] for each in done.changes] == ["1404.54", "80"]
    assert books.rows(documents, "number") == []


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("A-1,nobody,2026-03-14,10,19,,", "column account, 'nobody': there is no such account"),
        ("A-1,acme,2026-03-14,10,,,", "Row 2, column vat_rate: is required"),
        ("A-1,acme,2026-03-14,10,19,,12", "should lie between 0 and the total, 11.90"),
        ("A-1,acme,2026-03-14,-10,19,,", "makes a negative invoice"),
        ("A-1,acme,2026-03-14,0.005,19,,", "decimal places of EUR"),
        ("A-1,acme,2026-03-14,10000000000000,19,,", "is too large"),
        ("A-1,acme,2026-03-14,10,19,2026-03-01,", "lies before issue_date"),
        ("A-1,acme,2999-12-30,10,19,,", "lies in the future"),
        ("A-1,acme,2026-03-14,10,19,,\nA-1,globex,2026-03-14,10,7,,", "Row 3, column account, 'globex': row 2 has"),
        ("A-1,acme,2026-03-14,10,19,,\nA-1,acme,2026-03-14,20,19,,", "one row for each VAT rate"),
    ],
)
def test_a_bad_invoice_stops_the_sound_ones_too(shared_books, rows, fault):
    assert fault in shared_books.refusal("invoices", f"{HEADER}{rows}\nB-1,acme,2026-03-14,10,19,,\n")
    assert shared_books.rows(documents, "number") == []


def test_a_number_that_clerkwell_issued_is_refused(books):
    books.issue(samples.document(number="A-2"))

    assert "'A-2': was issued by Clerkwell" in books.refusal("invoices", INVOICES)


def test_a_credited_invoice_keeps_its_amounts_and_account(books):
    books.load("invoices", INVOICES)
    corrects = Reference(number="A-1", issue_date=date(2026, 3, 14))
    books.issue(samples.document(kind="credit_note", number="CRN-1", corrects=corrects))

    assert "was credited in CRN-1" in books.refusal("invoices", "number,net,vat_rate\nA-1,900,19\n")
    assert "was credited in CRN-1" in books.refusal("invoices", "number,account\nA-1,globex\n")
    assert books.counts("invoices", "number,due_date\nA-1,2026-06-01\n") == (0, 1, 0)


def test_an_invoice_stays_with_the_account_of_a_credit_that_names_it(books):
    books.load("invoices", INVOICES)
    books.load("credits", "id,account,date,amount,invoice\nK1,acme,2026-09-12,5,A-1\n")

    assert "is not the account of credit K1" in books.refusal("invoices", "number,account\nA-1,globex\n")
