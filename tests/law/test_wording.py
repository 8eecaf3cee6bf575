import re
from decimal import Decimal

import pytest

from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.wording import money, percent, phrases, say


def blanks(language):
    return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in phrases(language).items()}


def plain(text):
    return " ".join(text.split())


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_every_language_has_every_phrase_with_the_same_blanks(language):
    assert blanks(language) == blanks("en")


def test_values_are_put_in_as_they_stand():
    assert say("en", "credit_for_invoice", number="{A}") == "Credit on invoice {A}"


@pytest.mark.parametrize(
    ("amount", "currency", "language", "expected"),
    [
        ("1234.5", "EUR", "en", "€1,234.50"),
        ("1234.5", "EUR", "de", "1.234,50 €"),
        ("0.125", "EUR", "fr", "0,13 €"),
        ("-5", "EUR", "en", "-€5.00"),
        ("1234.5", "JPY", "en", "¥1,235"),
        ("1.2345", "IQD", "de", "1,235 IQD"),
    ],
)
def test_money_is_local_and_rounded_to_iso_places(amount, currency, language, expected):
    assert plain(money(Decimal(amount), currency, language)) == expected


@pytest.mark.parametrize(
    ("value", "language", "expected"), [("10", "en", "10%"), ("7.50", "de", "7,5 %"), ("8.875", "it", "8,875%")]
)
def test_a_percentage_keeps_its_digits(value, language, expected):
    assert plain(percent(Decimal(value), language)) == expected
