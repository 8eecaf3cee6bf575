"""The parts add up to the total, and a gross price is met exactly."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clerkwell.billing.gross import to_net
from clerkwell.billing.money import allocate, minor_unit, rounded
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import split_price
from clerkwell.billing.totals import Figures, extended, totals_for
from tests.billing.sales import currencies, invoices, sales, sold, totalled


@pytest.mark.parametrize(
    ("amount", "currency", "expected"),
    [("0.125", "EUR", "0.13"), ("-0.125", "EUR", "-0.13"), ("2.5", "JPY", "3"), ("1.0005", "KWD", "1.001")],
)
def test_halves_round_away_from_zero(amount, currency, expected):
    assert str(rounded(Decimal(amount), currency)) == expected


def test_vat_is_rounded_once_and_not_line_by_line():
    assert totalled([sold(1, "241.67", rate=20)] * 50, [], "EUR").totals.tax_total == Decimal("2416.70")


def test_prepayments_and_rounding_change_what_is_payable_but_not_the_vat():
    line = {"quantity": 500, "unit_price": "2", "base_quantity": 10, "vat_category": "S", "vat_rate": 19}
    freight = {"amount": "10", "vat_category": "S", "vat_rate": 7}

    totals = totals_for(Figures(currency="EUR", lines=[line], charges=[freight], prepaid="50", rounding="0.30"))

    assert (str(totals.tax_total), str(totals.tax_inclusive), str(totals.payable)) == ("19.70", "129.70", "80.00")


@pytest.mark.parametrize(
    ("currency", "prices", "rate", "net", "tax"),
    [
        pytest.param("EUR", ["379.00"] * 2, 21, "626.45", "131.55", id="gross prices whose parts miss the total"),
        pytest.param("JPY", ["50000"], 10, "45455", "4545", id="rounding twice with no decimals"),
        pytest.param("JPY", ["13582"] * 2, 10, "24695", "2469", id="included tax split by line"),
    ],
)
def test_included_tax_is_taken_out_once(currency, prices, rate, net, tax):
    lines = [sold(1, price, rate=rate, currency=currency) for price in prices]

    totals = totalled(*to_net(lines, [], currency), currency).totals

    assert (str(totals.tax_exclusive), str(totals.tax_total)) == (net, tax)


@given(invoices())
def test_the_parts_add_up_to_the_total(invoice):
    totals, currency = invoice.totals, invoice.currency

    for line in invoice.lines:
        assert line.net == extended(line.quantity, line.unit_price, currency) - line.discount
    assert totals.line_total == sum(line.net for line in invoice.lines)
    assert totals.tax_exclusive == totals.line_total - sum(each.amount for each in invoice.allowances)
    assert totals.tax_inclusive == sum(each.base + each.tax for each in totals.vat_breakdown)
    assert all(abs(each.tax - each.base * each.rate / 100) < minor_unit(currency) for each in totals.vat_breakdown)


@given(sales())
def test_gross_prices_are_met_exactly(sale):
    lines, allowances, currency = sale
    agreed = sum(line.net for line in lines) - sum(each.amount for each in allowances)

    assert totalled(*to_net(*sale), currency).totals.payable == agreed


@given(st.integers(-(10**6), 10**6), st.lists(st.integers(1, 10**6), min_size=1, max_size=9), currencies)
def test_an_allocation_loses_nothing_and_is_fair_to_the_cent(units, weights, currency):
    amount = units * minor_unit(currency)

    shares = allocate(amount, list(map(Decimal, weights)), currency)

    assert sum(shares) == amount
    for share, weight in zip(shares, weights, strict=True):
        assert abs(Fraction(share) - Fraction(amount) * weight / sum(weights)) < minor_unit(currency)


@given(st.decimals("0.001", "999", places=3), st.decimals("0", "999", places=4), st.integers(1, 30), currencies)
def test_the_parts_of_a_split_line_come_to_the_whole(quantity, price, day, currency):
    parts = [Period(start=date(2020, 6, day), end=date(2020, 6, 30)), Period.month(2020, 7)]

    prices = split_price(quantity, price, parts, currency)

    assert sum(extended(quantity, each, currency) for each in prices) == extended(quantity, price, currency)
