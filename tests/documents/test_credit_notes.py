"""A credit note gives back what was paid, and never more."""

from clerkwell.store import tables
from tests.companies import seats, september
from tests.documents.asking import (
    column,
    credit,
    credit_note,
    figures,
    invoice,
    line,
    product,
    race,
    reason,
    refusal,
)
from tests.pdfs import attachment_of, text_of


def issued(company, request):
    return company.sales.send(request).summary["number"]


def test_a_whole_credit_note_is_type_381_with_positive_amounts(company):
    number = issued(company, invoice(line("Workshop", 300)))
    waiting = company.sales.send(credit_note(number, note="Workshop called off"))
    assert reason(company.sales.send(credit_note(number))) == "confirm"

    task = company.approved(waiting)

    assert (task.summary["number"], task.summary["corrects"]) == (company.number(1, "CRN"), number)
    assert figures(task.summary) == ("300.00", "57.00", "357.00")
    xml = attachment_of(task.pdf, "factur-x.xml")
    assert b"TypeCode>381<" in xml
    assert b"GrandTotalAmount>357.00<" in xml
    assert "Workshop called off" in text_of(task.pdf)
    again = company.sales.send(credit_note(number))
    assert refusal(again) == "exceeds_invoice"
    assert company.number(1, "CRN") in again.text


def test_a_part_keeps_the_invoices_price_rate_and_discounts(trusting):
    lines = product("team", 10, discount_percent="5"), product("manual", 6)
    number = issued(trusting, invoice(*lines, discount_percent="10", issue_date="2020-08-01"))
    trusting.load("products", {"sku": "team", "price": "99"})

    two_seats = trusting.sales.send(credit_note(number, product("team", 2))).summary
    rebate = trusting.sales.preview(credit_note(number, product("manual", 6, unit_price="1"))).summary
    rest = trusting.sales.send(credit_note(number)).summary

    assert figures(two_seats) == ("68.40", "10.94", "79.34")
    assert figures(rebate) == ("6.00", "0.30", "6.30")
    assert (column(rest, "vat_rate"), figures(rest)) == (["16", "5"], ("381.60", "49.18", "430.78"))


def test_the_last_credit_takes_the_last_cent(trusting):
    number = issued(trusting, invoice(line("Cable", "10.03", 2)))

    halves = trusting.sales.send(*(credit_note(number, line("Cable"), external_id=id) for id in "ab"))

    assert [each["tax"] for each in halves.summaries] == ["1.91", "1.90"]


def test_what_was_sold_gross_comes_back_gross(trusting):
    lines = line("Ticket", "9.99", 3), line("Book", "107", tax_class="reduced")
    number = issued(trusting, invoice(*lines, prices_include_tax=True))

    def total(*lines, **fields):
        return trusting.sales.preview(credit_note(number, *lines, **fields)).summary["total"]

    assert total(line("Ticket")) == total(line("Ticket", "9.99"), prices_include_tax=True) == "9.99"
    assert total(line("Ticket", "2", 3), prices_include_tax=True) == "6.00"
    assert total(line("Goodwill", "136.97"), prices_include_tax=True) == "136.97"


def test_no_request_gets_more_than_the_invoice_holds(trusting):
    trusting.load("credits", credit("goodwill", "300"))
    number = issued(trusting, september(lines=[line("Set-up", 10)]))
    too_much = [
        line("Goodwill", "350.01"),
        product("team", 10),  # The credit paid for part of it.
        product("support", 3, unit_price="1"),
        product("team", unit_price="40.01"),
        line("Set-up", quantity=2),
    ]

    for each in too_much:
        assert refusal(trusting.sales.send(credit_note(number, each))) == "exceeds_invoice", each
    assert refusal(trusting.sales.send(credit_note(number, line("Goodwill", 0)))) == "nothing_to_credit"
    assert figures(trusting.sales.preview(credit_note(number)).summary) == ("350.00", "66.50", "416.50")


def test_what_does_not_fit_the_invoice_is_asked_about(trusting):
    number = issued(trusting, invoice(product("team", 2), product("team", 3, unit_price="30")))
    unclear = [
        credit_note("INV-1999-0001"),
        credit_note(number, account="verre"),
        credit_note(number, product("sensor")),
        credit_note(number, product("team", -1)),
    ]

    assert {reason(trusting.sales.send(each)) for each in unclear} == {"unclear"}
    paused = trusting.sales.preview(credit_note(number, product("team"), line("Goodwill")))
    assert paused.asks_for == {"unit_price_1", "unit_price_2"}
    assert trusting.sales.answer(paused, {"unit_price_1": "30", "unit_price_2": "5"}).summary["net"] == "35.00"


def test_an_earlier_tools_invoice_can_be_credited_at_its_own_rates(trusting):
    old = {"number": "2020-77", "account": "acme", "issue_date": "2020-08-01"}
    abroad = {"number": "2020-78", "account": "quay", "issue_date": "2020-08-01", "net": "50", "vat_rate": "0"}
    trusting.load("invoices", old | {"net": "100", "vat_rate": "16"}, old | {"net": "300", "vat_rate": "5"}, abroad)

    part = trusting.sales.send(credit_note("2020-77", line("Rebate", 40))).summary
    assert (column(part, "net"), part["tax"]) == (["10.00", "30.00"], "3.10")

    for ask in (trusting.sales.preview, trusting.sales.send):
        whole = trusting.sales.answer(ask(credit_note("2020-78")), {"vat_id": "IE1234567T"}).summary
        assert (column(whole, "vat_category"), column(whole, "description")) == (["AE"], ["Credit on invoice 2020-78"])


def test_racing_credit_notes_cannot_exceed_the_invoice(trusting):
    number = issued(trusting, seats(5))

    tasks = race(trusting.sales, *(credit_note(number, product("team", 2), external_id=id) for id in "abcd"))

    assert sorted(task.state for task in tasks) == ["completed", "completed", "rejected", "rejected"]
    assert sum(each.net for each in trusting.rows(tables.documents, kind="credit_note")) == 160
