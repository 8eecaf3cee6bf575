"""Which price applies, and what comes off it."""

import pytest

from tests.companies import seats, september
from tests.documents.asking import charge, column, customer, figures, invoice, line, product, reason, refusal
from tests.pdfs import attachment_of, text_of


def test_the_price_is_the_requests_then_the_charges_then_the_accounts_then_the_lists(company):
    company.load(
        "prices",
        {"account": "acme", "sku": "team", "price": "35", "valid_from": "2026-08-10", "valid_to": "2026-08-20"},
        {"account": "verre", "sku": "team", "price": "1"},
    )
    days = ("2026-08-09", "2026-08-10", "2026-08-20", "2026-08-21")
    company.load("charges", *(charge(day, day) for day in days), charge("own", "2026-08-15", unit_price="37"))
    on_the_15th = {"service_start": "2026-08-15"}
    lines = [product("team", unit_price="39", **on_the_15th), product("team", **on_the_15th)]

    task = company.sales.preview(invoice(*lines, period="2026-08"))

    assert column(task.summary, "net") == ["40.00", "35.00", "37.00", "35.00", "40.00", "39.00", "35.00"]
    for source in ("2 lines at the list price", "3 lines at the account's", "1 line from the charge", "1 line stated"):
        assert source in task.decided("price")


def test_a_list_price_in_another_currency_is_asked_about(company):
    company.load("accounts", customer("dollar", "US", region="MA", currency="USD"))

    paused = company.sales.send(seats(3, "dollar"))

    assert paused.asks_for == {"unit_price_team"}
    assert "listed in EUR" in paused.text
    assert "will not do" in company.sales.answer(paused, {"unit_price_team": "-1"}).text
    done = company.sales.answer(paused, {"unit_price": "44"})
    assert (done.summary["currency"], done.summary["total"]) == ("USD", "132.00")


def test_an_order_discount_is_shared_among_the_rates_after_the_lines_own(company):
    lines = product("team", 10, discount_percent="5"), product("manual", 6)

    by_percent = company.sales.preview(invoice(*lines, discount_percent="10")).summary
    by_amount = company.sales.preview(invoice(*lines, discount_amount="0.05")).summary

    assert [(each["vat_rate"], each["amount"]) for each in by_percent["allowances"]] == [
        ("19", "38.00"),
        ("7", "12.00"),
    ]
    assert figures(by_percent) == ("450.00", "72.54", "522.54")
    assert [each["amount"] for each in by_amount["allowances"]] == ["0.04", "0.01"]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (seats(1, discount_amount="40.01"), "discount_exceeds_total"),
        (invoice(product("team"), line("Refund", 50, -1)), "negative_total"),
    ],
)
def test_an_invoice_never_comes_to_less_than_nothing(company, request_, code):
    assert refusal(company.sales.send(request_)) == code


def test_a_gross_price_is_met_to_the_cent_although_no_net_gives_it(company):
    task = company.sales.send(invoice(line("Ticket", "9.99"), prices_include_tax=True))

    assert figures(task.summary) == ("8.39", "1.60", "9.99")
    assert "agreed including VAT" in text_of(task.pdf)
    assert b">9.99<" in attachment_of(task.pdf, "factur-x.xml")


def test_gross_prices_stand_beside_net_charges_but_not_under_one_discount(company):
    request = september(lines=[line("Ticket", "119")], prices_include_tax=True)

    assert figures(company.sales.preview(request).summary) == ("740.00", "140.60", "880.60")
    assert reason(company.sales.preview(request | {"discount_amount": "10"})) == "unclear"
    assert "no price is stated" in company.sales.preview(seats(1, prices_include_tax=True)).text


def test_a_gross_price_that_holds_no_vat_is_not_said_to(company):
    task = company.sales.preview(invoice(line("Ticket", "119"), account="harbor", prices_include_tax=True))

    assert task.summary["total"] == "119.00"
    assert "including VAT" not in text_of(task.pdf)


@pytest.mark.parametrize(
    ("currency", "price", "expected", "has_xml"),
    [("JPY", "333.5", ("1001", "190", "1191"), True), ("KWD", "0.3335", ("1.001", "0.190", "1.191"), False)],
)
def test_amounts_have_their_currencys_places(company, currency, price, expected, has_xml):
    company.load("accounts", customer("exotic", "DE", currency=currency))
    request = invoice(line("Part", price, 3), account="exotic")

    task = company.sales.send(request)

    assert figures(task.summary) == expected
    assert bool(attachment_of(task.pdf, "factur-x.xml")) == has_xml
    if not has_xml:
        assert "holds no XML" in task.decided("legal")
        assert refusal(company.sales.send(request | {"e_invoice": "peppol", "external_id": "2"})) == "unfit_format"
