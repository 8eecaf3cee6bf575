"""The accountant's reports."""

import csv
import io
from datetime import date
from decimal import Decimal

import pytest

from agent.cli import data
from agent.exporting import export
from clerkwell.billing.document import Allowance, LocalTax, Reference
from clerkwell.billing.records import ExchangeRate
from clerkwell.store.reports import REPORTS, Span
from clerkwell.store.tables import charges
from tests.homes import run
from tests.importing.books import Books
from tests.samples import document, line

OCTOBER = Span(date(2026, 10, 1), date(2026, 10, 31))
CHARGES = "id,account,date,sku,quantity,description\n"


@pytest.fixture
def books(seller, tmp_path):
    return Books(seller, tmp_path).stocked()


@pytest.fixture(scope="module")
def ledger(take_seller, tmp_path_factory):
    """An invoice with two rates and an allowance, its credit note, one in dollars, and what no report may count."""
    books = Books(take_seller(), tmp_path_factory.mktemp("files")).stocked()
    lines = [line(discount_percent="10"), line("1", "20.00", vat_rate="7")]
    allowance = Allowance(amount="11.00", reason="Goodwill", vat_category="S", vat_rate="19")
    books.issue(document(lines, [allowance], number="INV-1"))
    corrects = Reference(number="INV-1", issue_date=date(2026, 10, 5))
    books.issue(document([line("1", "10.00", vat_rate="19.0")], kind="credit_note", number="CRN-1", corrects=corrects))
    exchange = ExchangeRate(currency="USD", local_currency="EUR", date=date(2026, 11, 1), rate="0.5")
    dollars = [line("1", "1.00"), line("1", "1.00", vat_rate="7")]
    local = LocalTax(exchange=exchange, amount="0.13")
    books.issue(document(dollars, currency="USD", number="INV-2", issue_date=date(2026, 11, 1), local_tax=local))
    books.issue(document(number=None, preview=True))
    books.issue(document(kind="quote", number="QUO-1"))
    books.load(
        "invoices",
        "number,account,issue_date,net,vat_rate,due_date,open_amount\n"
        "OLD-1,acme,2026-10-02,100,19,2999-01-01,19\nOLD-2,acme,2026-10-02,100,19,,0\n",
    )
    books.load("payments", "id,invoice,date,amount\nP1,INV-1,2026-10-20,50\n")
    return books


def report(seller, name, columns, span=None):
    out = io.StringIO(newline="")
    export(seller, name, span or Span(), out)
    out.seek(0)
    return [[row[column] for column in columns.split()] for row in csv.DictReader(out)]


def test_the_command_offers_every_report():
    assert set(data.REPORTS) == set(REPORTS)


def test_documents_are_those_issued_here_with_credit_notes_negative(ledger):
    assert report(ledger.seller, "documents", "number corrects net tax total local_tax") == [
        ["CRN-1", "INV-1", "-10.00", "-1.90", "-11.90", ""],
        ["INV-1", "", "90.00", "14.70", "104.70", ""],
        ["INV-2", "", "2.00", "0.26", "2.26", "0.13"],
    ]


def test_lines_and_allowances_add_up_to_the_documents(ledger):
    rows = report(ledger.seller, "lines", "number type quantity vat_rate net", OCTOBER)

    assert rows == [
        ["CRN-1", "line", "-1", "19", "-10.00"],
        ["INV-1", "line", "2", "19", "81.00"],
        ["INV-1", "line", "1", "7", "20.00"],
        ["INV-1", "allowance", "", "19", "-11.00"],
    ]
    nets = report(ledger.seller, "documents", "net", OCTOBER)
    assert sum(Decimal(row[-1]) for row in rows) == sum(Decimal(net) for (net,) in nets)


def test_vat_is_summed_by_rate_and_its_local_parts_meet_the_printed_sum(ledger):
    assert report(ledger.seller, "vat", "currency vat_rate documents net tax local_currency local_tax") == [
        ["EUR", "7", "1", "20.00", "1.40", "", ""],
        ["EUR", "19", "2", "60.00", "11.40", "", ""],
        ["USD", "7", "1", "1.00", "0.07", "EUR", "0.03"],
        ["USD", "19", "1", "1.00", "0.19", "EUR", "0.10"],
    ]


def test_unpaid_has_what_is_open_and_how_late_it_is(ledger, monkeypatch):
    monkeypatch.setattr(type(ledger.seller), "today", lambda self: date(2026, 11, 14))

    assert report(ledger.seller, "unpaid", "number credited paid open days_overdue", OCTOBER) == [
        ["INV-1", "11.90", "50.00", "42.80", "10"],
        ["OLD-1", "0.00", "100.00", "19.00", "0"],
    ]


def test_unbilled_leaves_out_what_is_billed_or_before_billing_starts(books):
    books.load("charges", CHARGES + "".join(f"C{month},globex,2026-0{month}-01,pro,1,\n" for month in (6, 7, 8, 9)))
    books.set(charges, "C8", billed_in=books.issue(document()))
    seller = books.seller.model_copy(update={"billing_starts": date(2026, 7, 1)})

    assert report(seller, "unbilled", "id currency") == [["C7", "USD"], ["C9", "USD"]]
    assert report(seller, "unbilled", "id", Span(end=date(2026, 8, 31))) == [["C7"]]


def test_text_stays_text_and_negative_numbers_stay_numbers(books):
    texts = ["=1+1", "+49 30", "-rebate", "@home", "00123", "a;=1+1", "Plain, - with a dash"]
    books.load(
        "charges", CHARGES + "".join(f'C{n},acme,2026-09-01,pro,-2.5,"{text}"\n' for n, text in enumerate(texts))
    )

    rows = report(books.seller, "unbilled", "quantity description")

    assert {quantity for quantity, _ in rows} == {"-2.5"}
    assert [text for _, text in rows] == ["'=1+1", "'+49 30", "'-rebate", "'@home", "'00123", "a;'=1+1", texts[-1]]


def test_the_command_writes_what_excel_opens(home, ledger, tmp_path):
    words = ["export", "vat", "--seller", ledger.seller.id]

    printed = run(home, *words, "--period", "2026-10").stdout
    run(home, *words, "--from", "2026-11-01", "--decimal", "comma", "--out", tmp_path / "vat.csv")

    assert printed.splitlines()[1:] == ["EUR,S,7,1,20.00,1.40,,", "EUR,S,19,2,60.00,11.40,,"]
    saved = (tmp_path / "vat.csv").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbfcurrency;vat_category;")
    assert saved.endswith(b"\r\nUSD;S;7;1;1,00;0,07;EUR;0,03\r\nUSD;S;19;1;1,00;0,19;EUR;0,10\r\n")


def test_a_span_that_makes_no_sense_is_refused(tmp_path):
    backwards = run(tmp_path, "export", "vat", "--from", "2026-10-02", "--to", "2026-10-01", check=False)
    twice = run(tmp_path, "export", "vat", "--period", "2026-10", "--to", "2026-10-01", check=False)

    assert "--to lies before --from" in backwards.stderr
    assert "either --period, or --from and --to" in twice.stderr
