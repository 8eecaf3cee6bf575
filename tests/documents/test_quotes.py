"""Quotes, for customers on file and for prospects."""

from clerkwell.store import tables
from tests.companies import seats
from tests.documents.asking import figures, product, race, reason, refusal
from tests.pdfs import attachment_of, signature_is_intact, text_of


def accepting(number, **fields):
    return {"kind": "invoice", "from_quote": number} | fields


def for_prospect(**buyer):
    return {"kind": "quote", "buyer": buyer, "lines": [product("team", 5)]}


def test_a_quote_becomes_one_invoice_at_its_own_prices(company):
    quote = company.approved(company.sales.send(seats(10, kind="quote", discount_percent="20")))
    number = quote.summary["number"]
    assert number == company.number(1, "QUO")
    assert signature_is_intact(quote.pdf)
    assert attachment_of(quote.pdf, "factur-x.xml") is None
    company.load("products", {"sku": "team", "price": "99"})
    assert refusal(company.sales.send(accepting(number, discount_percent="30"))) == "quote_changed"
    assert reason(company.sales.send(accepting(number, account="verre"))) == "unclear"
    assert refusal(company.sales.send(accepting(number), accepting(number, language="de"))) == "used_twice"

    tasks = race(company.sales, *[accepting(number)] * 3)

    assert sorted(task.summary["existing"] for task in tasks) == [False, True, True]
    assert {figures(task.summary) for task in tasks} == {figures(quote.summary)} == {("320.00", "60.80", "380.80")}
    assert number in text_of(tasks[0].pdf)
    assert len(company.rows(tables.documents, kind="invoice")) == 1


def test_only_the_seller_can_revive_an_expired_quote(company):
    quote = company.sales.send(seats(1, kind="quote", issue_date="2026-01-05")).summary
    assert quote["due_date"] == "2026-02-04"

    theirs = company.client("acme-agent", account="acme").send(accepting(quote["number"]))
    ours = company.sales.send(accepting(quote["number"]))

    assert (reason(theirs), reason(ours)) == ("approval", "confirm")
    assert company.sales.answer(ours, {"confirm": True}).summary["from_quote"] == quote["number"]


def test_a_prospect_is_added_once_and_only_when_its_quote_is_issued(company):
    address = {"street": "Probeweg 3", "city": "Kiel"}
    request = for_prospect(name="Zenith Werft GmbH", country="Germany")

    paused = company.sales.send(request)
    assert paused.asks_for == set(address)
    assert company.sales.answer(company.sales.preview(request), address).state == "completed"
    assert len(company.rows(tables.accounts)) == 4

    account = company.sales.answer(paused, address).summary["account"]
    again = company.sales.preview(for_prospect(**request["buyer"], **address)).summary["account"]

    assert account == again == "zenith-werft-gmbh"
    assert company.rows(tables.accounts, id=account)[0].city == "Kiel"


def test_a_prospect_that_looks_like_a_customer_is_asked_about(company):
    place = {"street": "Probeweg 3", "city": "Kiel", "country": "DE"}
    by_name = company.sales.send(for_prospect(name="ACME Werke", **place))
    by_email = company.sales.preview(for_prospect(name="Zenith", email="ap@acme.example", **place))

    for paused in (by_name, by_email):
        assert [each["id"] for each in paused.data["options"]] == ["acme", "new"]
    assert company.sales.answer(by_email, {"choice": "acme"}).summary["account"] == "acme"
    assert company.sales.answer(by_name, {"choice": "new"}).summary["account"] == "acme-werke"
