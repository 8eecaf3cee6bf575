"""A wrong invoice is credited in full and made again, all or nothing."""

from clerkwell.store import tables
from tests.companies import seats, september
from tests.documents.asking import credit, credit_note, customer, figures, product, race, reason, refusal, said, topics
from tests.pdfs import text_of


def replacing(number, **fields):
    return {"kind": "invoice", "replaces": number} | fields


def test_a_replacement_bills_the_same_charges_and_credits_with_todays_data(company):
    company.load("credits", credit("goodwill", "40"))
    old = company.sales.send(september()).summary
    company.load("accounts", {"id": "acme", "street": "Neuer Weg 2"})

    paused = company.sales.send(replacing(old["number"], buyer_reference="PO-7"))
    assert len(company.rows(tables.documents)) == 1
    task = company.approved(paused)

    note, new = task.summaries
    assert (note["corrects"], new["replaces"], new["number"]) == (old["number"], old["number"], company.number(2))
    assert figures(note) == figures(new) == figures(old) == ("600.00", "114.00", "714.00")
    assert (note["buyer_reference"], new["buyer_reference"]) == (None, "PO-7")
    assert ["Neuer Weg 2" in text_of(pdf) for pdf in task.files("application/pdf")] == [False, True]
    assert not topics(note) & {"vat", "billing"}
    assert "Approved by controller" in said(note)
    assert company.rows(tables.credits)[0].used == 40
    for repeat in (september(), replacing(old["number"])):
        assert company.sales.send(repeat).summary["number"] == new["number"]
    assert f"replaced by {new['number']}" in company.sales.send(credit_note(old["number"])).text


def test_what_a_replacement_leaves_out_can_be_billed_again(trusting):
    number = trusting.sales.send(september()).summary["number"]

    _, new = trusting.sales.send(replacing(number, exclude=["support"])).summaries

    assert (new["net"], trusting.sales.preview(september()).summary["net"]) == ("400.00", "240.00")


def test_an_invoice_to_the_wrong_customer_moves_to_a_new_one_and_keeps_its_day_of_supply(trusting):
    old = trusting.sales.send(seats(1, issue_date="2020-08-01", buyer_reference="PO-1")).summary

    note, new = trusting.sales.send(replacing(old["number"], buyer=customer("zenith", "DE"))).summaries

    assert (note["account"], new["account"], new["buyer_reference"]) == ("acme", "zenith", None)
    assert new["lines"][0]["vat_rate"] == "16"
    assert trusting.rows(tables.accounts, id="zenith")


def test_a_replacement_that_cannot_be_issued_credits_nothing(trusting):
    trusting.sales.send(seats(1, issue_date="2026-10-01"), seats(2, issue_date="2026-10-09"))

    backdated = trusting.sales.send(replacing("INV-2026-0001", issue_date="2026-10-05"))
    negative = trusting.sales.send(replacing("INV-2026-0001", discount_amount="41"))

    assert (backdated.asks_for, refusal(negative)) == ({"issue_date"}, "discount_exceeds_total")
    assert [each.series for each in trusting.rows(tables.counters)] == ["invoice"]
    assert trusting.rows(tables.documents, kind="credit_note") == []


def test_replacing_a_partly_credited_invoice_must_be_confirmed(trusting):
    number = trusting.sales.send(seats(5)).summary["number"]
    trusting.sales.send(credit_note(number, product("team")))

    paused = trusting.sales.send(replacing(number, lines=[product("team", 3)]))

    assert reason(paused) == "confirm"
    assert [each["net"] for each in trusting.sales.answer(paused, {"confirm": True}).summaries] == ["160.00", "120.00"]


def test_racing_replacements_make_one(trusting):
    number = trusting.sales.send(september()).summary["number"]

    tasks = race(trusting.sales, *[replacing(number)] * 3)

    assert {task.summaries[-1]["number"] for task in tasks} == {trusting.number(2)}
    assert len(trusting.rows(tables.documents)) == 3
