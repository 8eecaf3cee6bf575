"""Numbers have no gaps and follow dates, and days are the seller's."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from clerkwell import settings
from clerkwell.store import tables
from clerkwell.store.counters import take_number
from clerkwell.store.database import transaction
from tests.companies import seats, september
from tests.documents.asking import charge, column, credit_note, race
from tests.pdfs import text_of


def earlier(number, day):
    return {"number": number, "account": "acme", "issue_date": day, "net": "100", "vat_rate": "19"}


def test_an_issue_date_may_be_past_but_neither_future_nor_out_of_order(company):
    first = company.sales.send(seats(1, issue_date="2026-10-05", payment_days=10)).summary
    assert (first["number"], first["due_date"]) == ("INV-2026-0001", "2026-10-15")

    future = company.sales.send(seats(2, issue_date=str(company.seller.today() + timedelta(2))))
    assert future.asks_for == {"issue_date"}
    backdated = company.sales.answer(future, {"issue_date": "2026-10-04"})
    assert backdated.asks_for == {"issue_date"}
    assert "2026-10-05" in backdated.text
    assert company.sales.answer(future, {"issue_date": "2026-10-05"}).summary["number"] == "INV-2026-0002"

    assert company.sales.send(seats(3, issue_date="2026-10-06", due_date="2026-10-05")).asks_for == {"due_date"}
    assert company.sales.send(credit_note("INV-2026-0001", issue_date="2026-10-04")).asks_for == {"issue_date"}


def test_a_seller_sets_its_patterns_its_first_number_and_a_series_for_bill_runs(company_of):
    company = company_of("numbered")
    company.load("charges", charge("august", "2026-08-01"))

    both = company.sales.send(seats(1, issue_date="2026-10-05"), seats(1, kind="quote"))
    run = company.sales.send(september("*", period="2026-08", issue_date="2026-09-01")).summary

    assert [each["number"] for each in both.summaries] == ["R2026/00500", "Q-1"]
    assert run["accounts"][0]["documents"][0]["number"] == "RUN-2026-001"
    with transaction() as connection:
        new_year = [take_number(connection, company.seller, name, date(2099, 1, 1)) for name in ("invoice", "quote")]
    assert new_year == ["R2099/00001", "Q-2"]


def test_numbers_go_on_after_an_earlier_tools_and_never_meet_them(company):
    company.load("invoices", earlier("INV-2026-0041", "2026-06-30"), earlier("OLD-900", "2026-07-30"))

    paused = company.sales.send(seats(1, issue_date="2026-06-29"))
    assert company.sales.answer(paused, {"issue_date": "2026-07-01"}).summary["number"] == "INV-2026-0042"

    company.load("invoices", earlier("INV-2026-0043", "2026-07-01"))
    assert company.sales.send(seats(2, issue_date="2026-07-02")).summary["number"] == "INV-2026-0044"


def test_two_workers_take_200_consecutive_numbers_although_some_transactions_fail(company):
    def hundred(_):
        taken = []
        for attempt in range(110):
            with suppress(ZeroDivisionError), transaction() as connection:
                number = take_number(connection, company.seller, "invoice", date(2026, 10, 5))
                if attempt % 11 == 0:
                    raise ZeroDivisionError
                taken.append(number)
        return taken

    with ThreadPoolExecutor(2) as workers:
        one, other = workers.map(hundred, range(2))

    assert sorted(one + other) == [f"INV-2026-{count:04}" for count in range(1, 201)]


def test_parallel_requests_share_no_number(company):
    tasks = race(company.sales, *(seats(count, account) for count in (1, 2) for account in ("acme", "verre", "harbor")))

    assert sorted(task.summary["number"] for task in tasks) == [company.number(count) for count in range(1, 7)]


def test_the_first_invoice_of_the_sellers_new_year_is_number_1(company, monkeypatch):
    def number_at(hour):
        class Clock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime(2026, 12, 31, hour, 30, tzinfo=UTC).astimezone(zone)

        monkeypatch.setattr(settings, "datetime", Clock)
        with transaction() as connection:
            return take_number(connection, company.seller, "invoice", company.seller.today())

    assert [number_at(hour) for hour in (21, 22, 23)] == ["INV-2026-0001", "INV-2026-0002", "INV-2027-0001"]


def test_today_is_the_day_in_the_sellers_zone(company_of):
    early, late = (company_of(zone).sales.preview(seats(1)).summary["issue_date"] for zone in ("early", "late"))

    assert early > late  # They are 25 hours apart, so never on the same day.


def test_runs_before_and_after_local_midnight_make_one_invoice(company_of):
    company = company_of("french")
    company.load("charges", charge("august", "2026-08-31", account="verre"))
    run = september("*", period="2026-08")

    evening = company.sales.send(run | {"issue_date": str(company.seller.today() - timedelta(1))}).summary
    night = company.sales.send(run).summary

    assert (evening["counts"]["issued"], night["counts"]["issued"], night["counts"]["existing"]) == ("1", "0", "1")
    assert len(company.rows(tables.documents)) == 1


def test_february_in_sao_paulo_is_the_1st_to_the_28th(company_of):
    company = company_of("brazilian-time")
    moments = ("2025-02-01T02:59:00Z", "2025-02-01T03:00:00Z", "2025-03-01T02:59:00Z", "2025-03-01T03:00:00Z")
    company.load("charges", *(charge(moment, moment, quantity=count) for count, moment in enumerate(moments, 1)))

    task = company.sales.preview(september(period="2025-02"))

    assert task.summary["period"] == {"start": "2025-02-01", "end": "2025-02-28"}
    assert column(task.summary, "quantity") == ["2", "3"]
    assert "1 – 28 Feb 2025" in text_of(task.pdf)
