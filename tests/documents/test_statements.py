"""Statements and reminders follow invoices, credit notes and payments."""

import pytest

from tests.companies import seats
from tests.documents.asking import credit_note, line, refusal
from tests.pdfs import text_of

REMINDER = {"kind": "reminder", "account": "acme"}


@pytest.fixture
def owed(trusting):
    """Three invoices of 119.00: one half paid before the move, one paid, and one paid in part."""
    rows = [("OLD-1", "2026-05-01", "59.50"), ("OLD-2", "2026-06-01", ""), ("OLD-3", "2026-07-01", "")]
    same = {"account": "acme", "net": "100", "vat_rate": "19"}
    trusting.load("invoices", *(same | {"number": n, "issue_date": day, "open_amount": due} for n, day, due in rows))
    trusting.load(
        "payments",
        {"id": "a", "invoice": "OLD-2", "date": "2026-06-20", "amount": "119"},
        {"id": "b", "invoice": "OLD-3", "date": "2026-08-05", "amount": "19"},
    )
    return trusting


def rows(summary):
    return [(each["kind"], each["number"], each["balance"]) for each in summary["entries"]]


def test_a_statement_runs_from_what_was_owed_to_what_is(owed):
    owed.sales.send(credit_note("OLD-3", line("Rebate", 10), issue_date="2026-07-10"), seats(1, kind="quote"))
    period = {"start": "2026-06-01", "end": "2026-07-31"}

    task = owed.sales.send({"kind": "statement", "account": "acme", "period": period})

    assert rows(task.summary) == [
        ("opening", None, "59.50"),
        ("invoice", "OLD-2", "178.50"),
        ("payment", "OLD-2", "59.50"),
        ("invoice", "OLD-3", "178.50"),
        ("credit_note", "CRN-2026-0001", "166.60"),
    ]
    assert (task.summary["number"], task.summary["payable"]) == (None, "166.60")
    assert "Closing balance €166.60" in text_of(task.pdf)
    assert owed.sales.preview({"kind": "statement", "account": "acme"}).summary["payable"] == "147.60"
    assert refusal(owed.sales.send({"kind": "statement", "account": "acme", "period": "2999-01"})) == "nothing_to_state"


def test_a_reminder_asks_for_what_is_overdue_and_open(owed):
    current = owed.sales.send(seats(1)).summary["number"]

    task = owed.sales.send(REMINDER)

    assert rows(task.summary) == [("invoice", "OLD-1", "59.50"), ("invoice", "OLD-3", "100.00")]
    assert "€159.50" in text_of(task.pdf)
    assert owed.sales.preview({"kind": "reminder", "invoices": ["OLD-3"]}).summary["payable"] == "100.00"
    for spared in ({"invoices": ["OLD-2"]}, {"invoices": [current]}, {"account": "verre"}):
        assert refusal(owed.sales.send(REMINDER | spared)) == "nothing_overdue"


def test_a_payment_follows_its_invoice_into_the_replacement(owed):
    dated = {"issue_date": "2026-08-10", "lines": [line("Audit", 200)]}
    owed.sales.send({"kind": "invoice", "replaces": "OLD-3"} | dated)

    task = owed.sales.preview(REMINDER, {"kind": "statement", "account": "acme"})

    assert rows(task.summaries[0]) == [("invoice", "OLD-1", "59.50"), ("invoice", "INV-2026-0001", "219.00")]
    assert [each["payable"] for each in task.summaries] == ["278.50", "278.50"]
