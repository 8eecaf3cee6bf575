"""Numbers and dates, one cell at a time."""

from datetime import UTC, date
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from agent.importing.dates import parse_date
from agent.importing.numbers import parse_number

BERLIN = ZoneInfo("Europe/Berlin")
LOCALES = st.sampled_from(["en_US", "en_GB", "de_DE", "de_CH", "de_AT", "fr_FR", "es_ES", "it_IT", "nl_NL"])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,234.50", ["1234.5"]),
        ("1.234,50 €", ["1234.5"]),
        ("CHF 1'234.–", ["1234"]),
        ("Fr. 50", ["50"]),
        ("$.50", ["0.5"]),
        ("(1 200,00)", ["-1200"]),
        ("12-", ["-12"]),
        ("−0,125", ["-0.125"]),
        ("1,25,000", ["125000"]),
        ("1.5E+3", ["1500"]),
        ("1,234", ["1234", "1.234"]),
    ],
)
def test_a_number_has_these_readings(text, values):
    assert set(parse_number(text).readings.values()) == set(map(Decimal, values))


@pytest.mark.parametrize(
    "text", ["5k", "3 pcs", "1-2", "1.2.3", "1,23,4", "12 34", "--5", "(5", "NaN", "inf", ".", "1_0"]
)
def test_no_number_is_made_of_this(text):
    assert parse_number(text) is None


@given(st.decimals(-(10**9), 10**9, places=2), LOCALES, st.sampled_from(["EUR", "GBP", "CHF"]))
def test_an_amount_in_any_locale_has_one_reading(amount, locale, currency):
    text = format_currency(amount, currency, locale=locale).replace("£GB", "£")

    assert set(parse_number(text).readings.values()) == {amount}


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), LOCALES, st.sampled_from(["short", "medium", "long", "full"]))
def test_a_date_in_any_locale_reads_in_that_locales_order(day, locale, length):
    readings = parse_date(format_date(day, length, locale=locale), BERLIN, BERLIN)

    assert readings["mdy" if locale == "en_US" else "dmy"] == day


@pytest.mark.parametrize(
    "text",
    [
        "20261001",
        "2026/10/1",
        "1-Oct-26",
        "October 1st, 2026 at 11:59 PM",
        "46296",
        "2026-10-01 23:59:59.5",
        "2026-09-30T22:30:00Z",
        "2026-09-30 18:30 -0400",
        "2026-10-02T01:00+09:00",
        "9/30/2026 10:30 pm UTC",
        "1790807400",
    ],
)
def test_this_is_the_first_of_october_in_berlin(text):
    assert set(parse_date(text, BERLIN, BERLIN).values()) == {date(2026, 10, 1)}


def test_a_time_without_an_offset_is_in_the_zone_that_it_was_written_in():
    assert parse_date("2026-09-30 22:30", UTC, BERLIN)["ymd"] == date(2026, 10, 1)


@pytest.mark.parametrize(
    "text", ["2026-09", "September 2026", "31/31/2026", "2026-13-01", "1/2/026", "2026-09-01 25:00", "7"]
)
def test_no_date_is_made_of_this(text):
    assert parse_date(text, BERLIN, BERLIN) == {}
