"""A second person agrees to what is large, deeply discounted or gives money back."""

import pytest

from clerkwell.store import tables
from tests.clients import HTTP
from tests.companies import seats, september
from tests.documents.asking import charge, customer, invoice, line, product, reason, refusal
from tests.pdfs import text_of


@pytest.mark.parametrize(
    ("request_", "why"),
    [
        (seats(250), None),
        (invoice(line("Project", "10000.01")), "above the limit of 10000 EUR"),
        (invoice(line("Project", "33.33"), discount_percent="15"), None),
        (invoice(product("team", discount_percent="10"), discount_percent="10"), "discount of 19 %"),
        (invoice(product("support", 50), product("team", unit_price="30")), "discount of 25 %"),
        (invoice(product("team"), line("Rebate", 10, -1)), "discount of 25 %"),
    ],
)
def test_a_preview_tells_whether_a_limit_is_passed(company, request_, why):
    decided = company.sales.preview(request_).decided("approval")

    assert why in decided if why else decided == "It needs no approval."


def test_a_foreign_amount_counts_at_the_rate_on_file(company):
    company.load("accounts", customer("yen", "JP", currency="JPY"))
    request = invoice(line("Project", 50000), account="yen", issue_date="2026-10-05")
    assert "at face value" in company.sales.preview(request).decided("approval")

    company.load("rates", {"currency": "JPY", "local_currency": "EUR", "date": "2026-10-05", "rate": "0.006"})

    assert company.sales.preview(request).decided("approval") == "It needs no approval."


def test_the_approver_sees_the_preview_and_is_never_the_one_who_asked(company):
    paused = company.approver.send(seats(300))
    [preview] = paused.data["preview"]
    assert "14,280.00" in text_of(HTTP.get(preview["pdf_url"]).content)

    for own_eyes in (company.approver, company.client("controller", "admin")):
        assert "someone else must decide" in own_eyes.answer(paused, {"decision": "approve"}).text
    assert company.rows(tables.documents) == []

    done = company.admin.answer(paused, {"decision": "approve", "comment": "Framework deal"})
    assert "Approved by operator. Comment: Framework deal" in done.decided("approval")


def test_whoever_set_a_price_does_not_approve_it(company):
    priced = company.approver.answer(company.sales.send(invoice(product("travel"))), {"unit_price": "20000"})

    assert reason(company.approved(priced)) == "approval"
    assert "Only an approver" in company.sales.answer(priced, {"decision": "approve"}).text
    rejected = company.admin.answer(priced, {"decision": "reject", "comment": "Too far"})
    assert refusal(rejected) == "not_approved"
    assert "Too far" in rejected.text
    assert company.rows(tables.counters) == []


def test_an_approval_holds_only_for_the_figures_that_were_seen(company):
    paused = company.sales.send(september(discount_percent="50"))
    company.load("charges", charge("late", "2026-09-30"))

    again = company.approved(paused)

    assert again.text.startswith("The figures changed")
    assert (paused.data["preview"][0]["net"], again.data["preview"][0]["net"]) == ("320.00", "340.00")
    assert company.approved(again).summary["net"] == "340.00"


def test_taxing_a_product_otherwise_than_on_file_needs_an_approver(company):
    line = {"sku": "sensor", "tax_class": "reduced"}

    paused = company.sales.send({"kind": "invoice", "account": "acme", "lines": [line]})

    assert paused.data["why"] == ["Door sensor is to be taxed as reduced goods, unlike on file."]
    assert company.approved(paused).summary["tax"] == "6.23"
