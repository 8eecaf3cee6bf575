"""A sentence in, a signed invoice out."""

import hashlib
from datetime import timedelta

import pytest

from clerkwell.store import tables
from tests.clients import HTTP, Task, message
from tests.companies import IRISH_VAT_ID, seats, september
from tests.pdfs import attachment_of, pages_of, signature_is_intact, text_of


def test_a_sentence_becomes_a_signed_invoice(company):
    task = company.sales.send("Produce the September 2026 invoice for Acme")

    summary, today = task.summary, company.seller.today()
    assert (summary["kind"], summary["number"], summary["existing"]) == ("invoice", company.number(1), False)
    assert (summary["net"], summary["tax"], summary["total"], summary["payable"]) == (
        "640.00",
        "121.60",
        "761.60",
        "761.60",
    )
    assert (summary["issue_date"], summary["due_date"]) == (str(today), str(today + timedelta(30)))
    assert [(line["sku"], line["quantity"], line["net"]) for line in summary["lines"]] == [
        ("team", "10", "400.00"),
        ("support", "2", "240.00"),
    ]
    assert {each["topic"] for each in summary["decisions"]} >= {"reading", "price", "vat", "footer", "legal"}
    assert signature_is_intact(task.pdf)
    assert hashlib.sha256(task.pdf).hexdigest() == summary["sha256"]
    assert HTTP.get(summary["pdf_url"]).content == task.pdf
    for printed in (company.number(1), "Acme Werke GmbH", "761.60", "HRB 000000", "DE89 3704 0044 0532 0130 00"):
        assert printed in text_of(task.pdf)
    assert company.number(1).encode() in attachment_of(task.pdf, "factur-x.xml")


def test_the_plan_and_its_jobs_are_stored(company):
    task = company.sales.send(september())

    plan = company.sales.get(task)["metadata"]["plan"]
    assert plan["requests"][0]["period"] == {"start": "2026-09-01", "end": "2026-09-30"}
    jobs = sorted(company.rows(tables.jobs), key=lambda job: job.id)
    assert [job.step for job in jobs] == plan["steps"] == ["understand", "draft", "issue", "publish"]
    assert all(job.finished_at for job in jobs)


@pytest.mark.parametrize(
    ("account", "sku", "category", "tax", "printed"),
    [
        ("acme", "manual", "S", "1.40", "7"),
        ("verre", "team", "AE", "0.00", "Autoliquidation"),
        ("verre", "sensor", "K", "0.00", "FR11123456782"),
        ("harbor", "team", "O", "0.00", "subject to VAT"),
        ("harbor", "sensor", "G", "0.00", "xport"),
    ],
)
def test_vat_follows_the_buyer_and_the_supply(company, account, sku, category, tax, printed):
    task = company.sales.send({"kind": "invoice", "account": account, "lines": [{"sku": sku}]})

    assert (task.summary["lines"][0]["vat_category"], task.summary["tax"]) == (category, tax)
    assert printed in text_of(task.pdf)


@pytest.mark.parametrize("answer", [{"vat_id": IRISH_VAT_ID}, "Sure, their VAT number is ie 1234567 t, thanks"])
def test_a_missing_vat_id_is_asked_for_and_saved(company, answer):
    paused = company.sales.send(september("quay"))
    assert paused.asks_for == {"vat_id"}
    assert "Quay Labs" in paused.text
    assert company.rows(tables.documents) == []

    done = company.sales.answer(paused, answer)

    assert done.id == paused.id
    assert (done.summary["number"], done.summary["tax"]) == (company.number(1), "0.00")
    assert company.rows(tables.accounts, id="quay")[0].vat_id == IRISH_VAT_ID
    assert company.sales.send(seats(1, "quay")).state == "completed"


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ({"vat_id": "IE1234567A"}, "check"),
        ("It is FR11123456782", "FR"),
        ({"vat_id": 1234567}, "string"),
        ({"iban": "IE1234567T"}, "iban was not asked for"),
        ("I will find out", "gave no vat_id"),
    ],
)
def test_a_wrong_answer_leaves_the_task_paused_and_says_why(company, answer, why):
    paused = company.sales.send(september("quay"))

    again = company.sales.answer(paused, answer)

    assert again.asks_for == {"vat_id"}
    assert why in again.data["problem"]
    assert again.text.startswith(again.data["problem"])
    assert company.rows(tables.accounts, id="quay")[0].vat_id is None
    assert company.sales.answer(paused, {"vat_id": IRISH_VAT_ID}).summary["number"] == company.number(1)


def test_a_fact_imported_during_the_pause_is_picked_up(company):
    paused = company.sales.send(september("quay"))
    company.load("accounts", {"id": "quay", "vat_id": IRISH_VAT_ID})

    assert company.sales.answer(paused, "It is on file now").state == "completed"


def test_all_missing_facts_are_asked_for_at_once(company):
    company.load("accounts", {"id": "bare", "name": "Bare BV", "country": "NL"})

    paused = company.sales.send({"kind": "invoice", "account": "bare", "lines": [{"sku": "travel"}]})

    assert paused.asks_for == {"street", "city", "vat_id", "unit_price_1"}
    address = {"street": "Voorbeeldweg 1", "city": "Utrecht", "vat_id": "NL123456782B01"}
    assert company.sales.answer(paused, address).asks_for == {"unit_price_1"}
    assert company.sales.answer(paused, {"unit_price_1": "12.50"}).summary["net"] == "12.50"


def test_a_requester_cannot_overwrite_an_account_field(company):
    paused = company.sales.send(september("quay"))

    again = company.sales.answer(paused, {"vat_id": IRISH_VAT_ID, "city": "Cork"})

    assert "already has a city" in again.text
    assert company.rows(tables.accounts, id="quay")[0].city == "Dublin"


def test_a_preview_is_watermarked_and_changes_nothing(company):
    paused = company.sales.preview(september("quay"), as_of="2026-10-05")
    task = company.sales.answer(paused, {"vat_id": IRISH_VAT_ID})

    assert (task.summary["number"], task.summary["issue_date"], task.summary["net"]) == (None, "2026-10-05", "640.00")
    assert all("preview" in page.lower() or "draft" in page.lower() for page in pages_of(task.pdf))
    assert b"/ByteRange" not in task.pdf
    assert attachment_of(task.pdf, "factur-x.xml") is None
    assert company.rows(tables.accounts, id="quay")[0].vat_id is None
    assert not any(charge.billed_in for charge in company.rows(tables.charges))
    assert company.rows(tables.counters) == []


def test_a_draft_asked_for_in_words_stays_a_preview_through_its_questions(company):
    paused = company.sales.send("Make me a draft of the September 2026 invoice for Quay Labs")

    assert company.sales.answer(paused, {"vat_id": IRISH_VAT_ID}).summary["number"] is None


def test_a_draft_that_had_to_be_asked_for_again_stays_a_preview(company):
    paused = company.sales.send("Only a draft, please", seats("many"))
    assert paused.data["reason"] == "unclear"

    assert company.sales.answer(paused, seats(3)).summary["number"] is None


def test_what_was_issued_does_not_follow_later_changes(company):
    first = company.sales.send(september())
    company.load("accounts", {"id": "acme", "name": "Renamed AG"})
    company.load("products", {"sku": "team", "price": "99"})

    again = company.sales.send(september())

    assert again.pdf == first.pdf
    assert (again.summary["account_name"], again.summary["net"]) == ("Acme Werke GmbH", "640.00")


def test_a_preview_flag_counts_wherever_a_client_puts_it(company):
    flag = {"preview": True}
    calls = [
        {"message": message(seats(1), metadata={"preview": False}), "metadata": flag},
        {"message": message(parts=[{"data": seats(1), "metadata": flag}])},
    ]

    assert [Task(company.sales.rpc("SendMessage", **call)["task"]).summary["number"] for call in calls] == [None, None]


def test_a_real_task_does_not_become_a_preview_midway(company):
    paused = company.sales.send(september("quay"))

    again = company.sales.answer(paused, f"{IRISH_VAT_ID}, and only make a draft")

    assert (again.asks_for, "cannot become a preview" in again.text) == ({"vat_id"}, True)


def test_words_beside_an_answer_are_not_dropped(company):
    paused = company.sales.send(september("quay"))

    again = company.sales.answer(paused, {"vat_id": IRISH_VAT_ID}, "Do not issue this yet, wait for my go")

    assert again.asks_for == {"vat_id"}
    assert "not issue" in again.data["problem"]
    assert company.sales.answer(paused, {"vat_id": IRISH_VAT_ID}, "Here it is, thanks!").state == "completed"
