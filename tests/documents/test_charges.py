"""Each charge is billed once, and a retry makes no second document."""

from datetime import timedelta

from clerkwell.store import repeats, tables
from clerkwell.store.database import reading
from tests.companies import seats, september
from tests.documents.asking import charge, column, invoice, line, reason, refusal
from tests.pdfs import text_of


def test_what_is_left_out_or_comes_late_makes_a_further_invoice(company):
    first = company.sales.send(september(exclude=["support"]))
    assert column(first.summary, "sku") == ["team"]
    assert "support are left out" in first.decided("billing")
    assert "adds to" not in text_of(first.pdf)

    again = company.sales.send(september(only=["team"]))
    assert (again.summary["existing"], again.pdf) == (True, first.pdf)

    second = company.sales.send(september(only=["support"]))
    assert column(second.summary, "sku") == ["support"]
    assert f"adds to {company.number(1)}" in text_of(second.pdf)

    company.load("charges", charge("late", "2026-09-30"), charge("october", "2026-10-01"))
    third = company.sales.send(september())
    assert (third.summary["net"], third.summary["number"]) == ("40.00", company.number(3))
    assert "further invoice" in third.decided("billing")

    everything = company.sales.send(september()).summaries
    assert [(each["number"], each["existing"]) for each in everything] == [(company.number(n), True) for n in (1, 2, 3)]


def test_a_misspelt_product_to_leave_out_is_not_billed_anyway(company):
    paused = company.sales.send(september(exclude=["suport"]))

    assert reason(paused) == "unclear"
    assert column(company.sales.answer(paused, {"exclude": ["support"]}).summary, "sku") == ["team"]


def test_lines_without_a_period_leave_the_charges_alone(company):
    assert company.sales.send(seats(1)).summary["net"] == "40.00"
    assert not any(each.billed_in for each in company.rows(tables.charges))


def test_charges_from_before_the_move_are_never_billed(company_of):
    company = company_of("moved")
    company.load("charges", charge("august", "2026-08-31"))

    assert column(company.sales.preview(september()).summary, "sku") == ["support"]
    august = company.sales.send(september(period="2026-08"))
    assert refusal(august) == "nothing_to_bill"
    assert "before 2026-09-10 are never billed" in august.text


def test_an_external_id_returns_its_document_however_the_request_is_reworded(company):
    first = company.sales.send(seats(1, external_id="deal-1")).summary

    again = company.sales.send(invoice(line("One seat", 40), external_id="deal-1")).summary
    assert (again["number"], again["existing"], again["external_id"]) == (first["number"], True, "deal-1")
    assert company.sales.send(seats(1, external_id="deal-2")).summary["number"] == company.number(2)
    assert company.sales.send(seats(1, kind="quote", external_id="deal-1")).summary["existing"] is False
    assert refusal(company.sales.send(seats(1, "verre", external_id="deal-1"))) == "external_id_in_use"


def test_an_external_id_does_not_hand_a_customer_anothers_document(company):
    company.sales.send(seats(1, external_id="deal-1"))
    theirs = company.client("verre-agent", account="verre")

    task = theirs.send({"kind": "invoice", "from_quote": "any", "external_id": "deal-1"})

    assert refusal(task) == "external_id_in_use"


def test_the_same_lines_within_a_week_must_be_confirmed(company, monkeypatch):
    company.sales.send(september(lines=[line("Set-up", 500)]))

    retry, meant = (company.sales.send(september(lines=[line("Setting up", "500.00")])) for _ in range(2))

    assert reason(retry) == "confirm"
    assert company.number(1) in retry.text
    assert refusal(company.sales.answer(retry, {"confirm": False})) == "declined"
    assert company.sales.answer(meant, {"confirm": True}).summary["net"] == "500.00"
    twin = (company.seller.id, retry.id, "invoice", None, company.rows(tables.documents)[0].fingerprint)
    with reading() as connection:
        assert repeats.repeat_of(connection, *twin)
        monkeypatch.setattr(repeats, "RECENT", timedelta(0))
        assert not repeats.repeat_of(connection, *twin)


def test_a_request_that_waits_for_approval_is_a_twin_until_it_ends(company):
    waiting = company.sales.send(seats(300))

    retry = company.sales.send(seats(300))

    assert (reason(waiting), reason(retry)) == ("approval", "confirm")
    assert "waiting for approval" in retry.text
    company.sales.cancel(waiting)
    assert reason(company.sales.send(seats(300))) == "approval"


def test_one_message_is_asked_all_its_questions_before_anything_is_issued(company):
    paused = company.sales.send(september(), september("quay"), seats(2, "harbor", kind="quote"))
    assert paused.asks_for == {"vat_id"}
    assert company.rows(tables.documents) == []

    done = company.sales.answer(paused, {"vat_id": "IE1234567T"})

    numbers = [company.number(1), company.number(2), company.number(1, "QUO")]
    assert [each["number"] for each in done.summaries] == numbers
    assert sorted(numbers, key=done.text.index) == numbers
    vat = [" ".join(one["text"] for one in each["decisions"] if one["topic"] == "vat") for each in done.summaries]
    assert ["19 %" in text for text in vat] == [True, False, False]


def test_one_message_does_not_bill_the_same_thing_twice(company):
    assert refusal(company.sales.send(september(), september(language="de"))) == "used_twice"
    assert reason(company.sales.send(seats(1), seats(1, language="de"))) == "confirm"
    assert company.rows(tables.documents) == []
