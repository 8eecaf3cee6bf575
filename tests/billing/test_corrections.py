"""Credits never exceed their invoice, and the last takes the remainder."""

from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clerkwell.billing.corrections import Creditable
from clerkwell.billing.money import percent_of
from clerkwell.billing.pricing import priced_line
from clerkwell.errors import Refusal
from tests.billing.sales import invoices, sold, totalled


def credited(left, lines, allowances=()):
    note = totalled(lines, allowances, left.currency, kind="credit_note")
    return Creditable(left.invoice, [*left.credit_notes, note.but(totals=left.capped(note.totals))])


def one_unit_back(left, line):
    same = line.model_dump(include={"description", "vat_category", "vat_rate", "gross_price"})
    unit = priced_line(Decimal(1), line.unit_price, line.discount_percent, left.currency, **same)
    return credited(left, *left.taking_back([unit]))


def remains(left):
    return [*left.bases.values(), *left.taxes.values()]


@settings(max_examples=60)
@given(invoices(), st.data())
def test_whatever_is_asked_credits_stay_within_the_invoice_and_the_rest_is_exact(invoice, data):
    left = Creditable(invoice, [])
    for wish in data.draw(st.lists(st.sampled_from(invoice.lines) | st.integers(1, 70), max_size=8)):
        with suppress(Refusal):
            if isinstance(wish, int):
                amount = percent_of(invoice.totals.tax_exclusive, Decimal(wish), invoice.currency)
                left = credited(left, left.lump_sum(amount, "Goodwill", gross=wish % 2 == 0))
            else:
                left = one_unit_back(left, wish)
        assert min(remains(left)) >= 0

    left = credited(left, *left.everything("The rest"))

    assert not any(remains(left))


@settings(max_examples=60)
@given(invoices().filter(lambda invoice: all(line.net >= 20 * line.quantity for line in invoice.lines)))
def test_crediting_unit_by_unit_gives_back_just_what_was_paid(invoice):
    left = Creditable(invoice, [])

    for line in invoice.lines:
        for _ in range(int(line.quantity)):
            left = one_unit_back(left, line)

    assert sum(note.totals.payable for note in left.credit_notes) == invoice.totals.payable
    with pytest.raises(Refusal):
        one_unit_back(left, invoice.lines[0])


def test_a_deduction_at_another_rate_lowers_what_can_be_credited():
    left = Creditable(totalled([sold(1, 100), sold(-1, 60, rate=7, description="Deposit")], [], "EUR"), [])

    with pytest.raises(Refusal, match=r"Only 54\.80 EUR including VAT"):
        credited(left, left.lump_sum(Decimal(50), "Goodwill"))
