"""What an import does to the stored records."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlalchemy import select, text, update

from clerkwell.store.database import reading, transaction
from clerkwell.store.names import find_names
from clerkwell.store.tables import accounts, charges, credits, exchange_rates, payments, prices, products
from tests import samples
from tests.importing.books import Books

CHARGES = "id,account,date,sku,quantity,unit_price\nC1,acme,2026-09-01,pro,2,45.00\nC2,acme,2026-09-02,basic,1,\n"
CREDIT = "id,account,date,amount\nK1,acme,2026-09-12,250.00\n"


def test_rows_update_by_id_and_blanks_keep_what_is_stored(books):
    assert books.counts("charges", CHARGES) == (2, 0, 0)

    assert books.counts("charges", "id,quantity,unit_price\nC1,3,\nC2,1.0,\n") == (0, 1, 1)

    assert books.rows(charges, "id", "date", "quantity", "unit_price", "revision") == [
        ("C1", "2026-09-01", "3", "45.00", "1"),
        ("C2", "2026-09-02", "1", None, "0"),
    ]


def test_defaults_fill_new_rows_only(books):
    books.load("accounts", "id,name,business,aliases\nann,Erika Mustermann,no,Erika\n")

    assert books.counts("accounts", "id,city\nann,Bonn\n") == (0, 1, 0)

    assert books.rows(accounts, "id", "business", "aliases")[:2] == [
        ("acme", "True", "[]"),
        ("ann", "False", "['Erika']"),
    ]


def test_prices_update_by_account_sku_and_start(books):
    books.load("prices", "account,sku,price,valid_from\nacme,pro,45,\nacme,pro,47,2026-07-01\n")

    assert books.counts("prices", "account,sku,price,valid_from\nacme,pro,44,\nacme,pro,48,2027-01-01\n") == (1, 1, 0)

    assert books.rows(prices, "price", "valid_from") == [("44", None), ("47", "2026-07-01"), ("48", "2027-01-01")]


def test_rates_update_by_pair_and_day(books):
    books.load("rates", "currency,local_currency,date,rate\nusd,EUR,2026-09-01,0.91\n")
    books.load("rates", "currency,local_currency,date,rate\nUSD,EUR,2026-09-01,0.9134\n")

    assert books.rows(exchange_rates, "currency", "rate", "source") == [("USD", "0.9134", None)]


def test_a_dry_run_shows_the_changes_and_stores_nothing(books):
    done = books.load("products", "sku,name,price\nmax,Max plan,\npro,,52.50\nbasic,,19\n", dry_run=True)

    assert (done.added, done.changed, done.unchanged) == (1, 1, 1)
    assert [(each.action, each.key, each.old, each.new.get("price")) for each in done.changes] == [
        ("change", {"sku": "pro"}, {"price": "49"}, "52.5"),
        ("add", {"sku": "max"}, {}, None),
    ]
    assert books.rows(products, "sku", "price") == [("basic", "19.00"), ("pro", "49.00")]


def test_all_faults_are_named_at_once_and_nothing_is_stored(books):
    message = books.refusal(
        "charges",
        "Line ID,Customer,Date,SKU,Qty,Description\n"
        "1,acme,2026-09-01,pro,1,\n"
        "2,nobody,2026-09-01,pro,1,\n"
        "3,acme,2026-02-30,pro,many,\n"
        "4,acme,2026-09-01,PRO,1,\n"
        "1,acme,2026-09-01,pro,2,\n"
        f"5,acme,2026-09-01,pro,1,{'x' * 2001}\n"
        "6,acme,2026-09-01,pro,,\n"
        ",acme,2026-09-01,pro,1,\n",
    )

    assert message.splitlines() == [
        "Nothing was imported from upload.csv.",
        "Row 3, column Customer, 'nobody': there is no such account. Correct it, or import accounts first.",
        "Row 4, column Date, '2026-02-30': is not a date. Write it as 2026-09-30.",
        "Row 4, column Qty, 'many': is not a number. Write it as 1234.50.",
        "Row 5, column SKU, 'PRO': is not on file, but 'pro' is. Write it so.",
        "Row 6, column Line ID, '1': row 2 has the same id with other content. Keep one of the two.",
        f"Row 7, column Description, '{'x' * 60}…': should have at most 2000 characters.",
        "Row 8, column Qty: is required.",
        "Row 9, column Line ID: is required.",
    ]
    assert books.rows(charges, "id") == []


def test_a_file_full_of_faults_gets_a_short_message(shared_books):
    lines = shared_books.refusal("products", "sku,name,price\n" + "a,b,c\n" * 500).splitlines()

    assert len(lines) == 22
    assert lines[-1] == "There may be more."


def test_a_row_given_twice_counts_once(books):
    assert books.counts("charges", CHARGES + "C1,acme,2026-09-01,pro,2.0,45\n") == (2, 0, 0)


def test_rules_across_fields_hold_for_the_merged_row(books):
    books.load("charges", "id,account,date,sku,quantity,service_start\nC1,acme,2026-09-01,pro,1,2026-09-10\n")
    books.load("prices", "account,sku,price,valid_from\nacme,pro,45,2026-07-01\n")

    assert "lies before service_start, 2026-09-10" in books.refusal("charges", "id,service_end\nC1,2026-09-05\n")
    assert "before valid_from" in books.refusal(
        "prices", "account,sku,valid_from,valid_to\nacme,pro,2026-07-01,2026-06-30"
    )


def test_a_vat_id_is_checked_for_the_merged_country_and_stored_compact(books):
    assert "checksum" in books.refusal("accounts", "id,vat_id\nacme,DE136695977\n")

    books.load("accounts", "id,vat_id\nacme,136 695 976\n")

    assert ("acme", "DE136695976") in books.rows(accounts, "id", "vat_id")
    assert books.counts("accounts", "id,vat_id\nacme,de 136695976\n") == (0, 0, 1)
    assert "the address is in FR" in books.refusal("accounts", "id,country\nacme,France\n")


def test_names_are_found_as_last_imported(books):
    books.load("accounts", "id,name,aliases\nacme,Zenith AG,Zen | Old Works\n")

    with transaction() as connection:
        found = find_names(connection, books.seller.id, ["zenith ag", "old works", "acme werke gmbh", "pro plan"])

    assert {(each.phrase, each.id) for each in found} == {
        ("zenith ag", "acme"),
        ("old works", "acme"),
        ("pro plan", "pro"),
    }


def test_another_sellers_records_are_out_of_reach(books, take_seller, tmp_path):
    other = Books(take_seller(), tmp_path)

    assert "no such account" in other.refusal("charges", CHARGES)
    assert other.counts("products", "sku,name\npro,Other plan\n") == (1, 0, 0)
    assert ("pro", "Pro plan") in books.rows(products, "sku", "name")


def test_an_id_that_lost_its_zeros_does_not_become_a_second_charge(books):
    books.load("charges", CHARGES.replace("C1", "0017"))

    assert "is 0017 without its leading zeros" in books.refusal("charges", CHARGES.replace("C1", "17"))


def test_a_billed_charge_may_be_repeated_but_not_changed(books):
    books.load("charges", CHARGES)
    books.set(charges, "C1", billed_in=books.issue(samples.document()))

    assert books.counts("charges", CHARGES) == (0, 0, 2)
    assert "Row 2, column id, 'C1': was billed in INV-2026-0007" in books.refusal("charges", "id,quantity\nC1,9\n")


def test_a_used_credit_may_be_repeated_but_not_changed(books):
    books.load("credits", CREDIT)
    books.load("credits", "id,reason\nK1,Outage\n")
    books.issue(samples.document(), credits_used={"K1": "10.00"})
    books.set(credits, "K1", used=10)

    assert books.counts("credits", CREDIT) == (0, 0, 1)
    assert "was used in INV-2026-0007" in books.refusal("credits", "id,amount\nK1,300\n")
    assert books.rows(credits, "amount", "revision") == [("250.00", "1")]


@contextmanager
def racing(books, action):
    """Hold acme's lock as issuing does, and let `action` run until it waits for that lock."""
    blocked = text("SELECT count(*) FROM pg_locks WHERE NOT granted AND :pid = ANY(pg_blocking_pids(pid))")
    with ThreadPoolExecutor(1) as pool, transaction(patient=True) as connection, reading() as observer:
        connection.execute(
            select(accounts).filter_by(seller=books.seller.id, id="acme").with_for_update(key_share=True)
        )
        pid = connection.scalar(text("SELECT pg_backend_pid()"))
        rival = pool.submit(action)
        while not (rival.done() or observer.scalar(blocked, {"pid": pid})):
            time.sleep(0.01)
        yield connection, rival


def test_a_charge_that_is_being_billed_cannot_be_changed(books):
    books.load("charges", CHARGES)
    invoice = books.issue(samples.document())

    with racing(books, lambda: books.refusal("charges", "id,account\nC1,globex\n")) as (connection, importing):
        connection.execute(update(charges).filter_by(seller=books.seller.id, revision=0).values(billed_in=invoice))

    assert "was billed in INV-2026-0007" in importing.result()


def test_an_import_does_not_undo_an_answer_saved_meanwhile(books):
    with racing(books, lambda: books.load("accounts", "id,city\nacme,Kiel\n")) as (connection, importing):
        connection.execute(update(accounts).filter_by(seller=books.seller.id, id="acme").values(vat_id="DE136695976"))

    assert importing.result().changed == 1
    assert ("Kiel", "DE136695976") in books.rows(accounts, "city", "vat_id")


@pytest.mark.parametrize(
    ("kind", "content", "held"),
    [
        ("charges", CHARGES, "unbilled charges with prices"),
        ("prices", "account,sku,price\nacme,pro,45\n", "prices of its own"),
        ("credits", CREDIT, "open credits"),
    ],
)
def test_an_account_with_amounts_keeps_its_currency(books, kind, content, held):
    books.load(kind, content)

    assert f"has {held} in EUR, which would turn into USD" in books.refusal("accounts", "id,currency\nacme,USD\n")
    assert books.counts("accounts", "id,currency\nacme,EUR\n") == (0, 1, 0)


def test_an_account_whose_priced_charges_are_billed_may_change_currency(books):
    books.load("charges", CHARGES)
    books.set(charges, "C1", billed_in=books.issue(samples.document()))

    assert books.counts("accounts", "id,currency\nacme,USD\n") == (0, 1, 0)


def test_credits_and_payments_need_a_fitting_invoice(books):
    books.issue(samples.document())
    books.issue(samples.document(kind="quote", number="QUO-2026-0001"))
    credit, payment = (
        "id,account,date,amount,invoice\nK1,{},2026-10-09,5,{}\n",
        "id,invoice,date,amount\nP1,{},2026-10-09,{}\n",
    )

    assert "is an invoice of acme, not of globex" in books.refusal("credits", credit.format("globex", "INV-2026-0007"))
    assert "no such invoice" in books.refusal("credits", credit.format("acme", "INV-9"))
    assert "no such invoice" in books.refusal("payments", payment.format("QUO-2026-0001", "5"))
    assert "2 decimal places of EUR" in books.refusal("payments", payment.format("INV-2026-0007", "0.005"))
    assert "would be stored as EUR" in books.refusal("payments", payment.format("INV-2026-0007", "£5"))

    books.load("payments", payment.format("INV-2026-0007", "50.10"))

    assert books.rows(payments, "invoice", "amount") == [("INV-2026-0007", "50.10")]
