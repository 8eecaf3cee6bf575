"""Open credits are settled with a period's invoice."""

from decimal import Decimal

from clerkwell.store import tables
from tests.companies import seats, september
from tests.documents.asking import charge, credit, figures, line, race, said, topics
from tests.pdfs import text_of


def used(company):
    return {each.id: each.used for each in company.rows(tables.credits)}


def test_a_credit_is_an_allowance_and_what_exceeds_the_invoice_is_carried_on(company):
    company.load("credits", credit("outage", "700", reason="Outage in August"), credit("later", "5", "2026-10-01"))
    company.load("charges", charge("october", "2026-10-01", quantity=5))
    assert company.sales.preview(seats(1)).summary["allowances"] == []

    first = company.sales.send(september())
    second = company.sales.send(september(period="2026-10")).summary

    assert figures(first.summary) == ("0.00", "0.00", "0.00")
    for printed in ("Outage in August", "€60.00 of credit is carried forward"):
        assert printed in text_of(first.pdf)
    assert [each["amount"] for each in second["allowances"]] == ["60.00", "5.00"]
    assert figures(second) == ("135.00", "25.65", "160.65")
    assert used(company) == {"outage": 700, "later": 5}


def test_a_credit_that_takes_all_of_a_gross_price_leaves_no_cent_of_vat(company):
    company.load("credits", credit("all", "100", "2026-08-01"))

    task = company.sales.preview(september(period="2026-08", lines=[line("Ticket", "9.99")], prices_include_tax=True))

    assert figures(task.summary) == ("0.00", "0.00", "0.00")


def test_a_credit_that_names_an_invoice_is_a_credit_note_beside_with_its_own_decisions(company):
    old = company.sales.send(seats(1, issue_date="2020-08-01")).summary["number"]
    company.load("credits", credit("named", "50", reason="Seat unused", invoice=old), credit("loose", "10"))

    task = company.approved(company.sales.send(september(discount_percent="20")))

    new, note = task.summaries
    assert figures(new) == ("502.00", "95.38", "597.38")
    assert (note["kind"], note["corrects"], *figures(note)) == ("credit_note", old, "40.00", "6.40", "46.40")
    assert note["lines"][0]["description"] == "Seat unused"
    assert f"10.00 EUR of credit exceeds what is left of {old}" in said(new)
    assert "Approved by controller" in said(new)
    assert not topics(note) & {"vat", "billing"}
    assert not any(word in said(note) for word in ("loose", "list price", "Approved"))
    assert used(company) == {"named": 40, "loose": 10}


def test_racing_invoices_share_one_credit(company):
    months = ("2026-06", "2026-07", "2026-08")
    company.load("charges", *(charge(month, f"{month}-01") for month in months))
    company.load("credits", credit("one", "50", "2026-01-01"))

    tasks = race(company.sales, *(september(period=month) for month in months))

    assert sorted(Decimal(task.summary["net"]) for task in tasks) == [0, 30, 40]
    assert used(company) == {"one": 50}


def test_racing_invoices_for_overlapping_periods_bill_each_charge_once(company):
    company.load("charges", charge("august", "2026-08-31"), charge("october", "2026-10-01"))
    periods = [{"start": "2026-08-01", "end": "2026-09-10"}, "2026-09", {"start": "2026-09-10", "end": "2026-10-31"}]

    race(company.sales, *(september(period=period) for period in periods))

    assert sum(each.net for each in company.rows(tables.documents)) == 720
    assert all(each.billed_in for each in company.rows(tables.charges, account="acme"))
