import re
from datetime import date

import pytest
from pydantic import ValidationError

from clerkwell.billing.numbering import Numbering, Series


def test_a_series_knows_its_own_numbers_of_a_year():
    series, day = Series(pattern="A+{number:03}/{year}"), date(2026, 1, 1)

    assert re.match(series.regex(day), series.number(1234, day))[1] == "1234"
    assert not re.match(series.regex(day), "A+001/2025")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("INV-{year}", "needs one {number}"),
        ("{number}-{number}", "needs one {number}"),
        ("INV {number}", "letters, digits"),
        ("X" * 30 + "{number}", "longer than 35"),
        ("CRN-{year}-{number:05}", "would collide"),
    ],
)
def test_a_pattern_that_could_go_wrong_is_refused(pattern, cause):
    with pytest.raises(ValidationError, match=re.escape(cause)):
        Numbering(invoice={"pattern": pattern})


def test_a_first_number_alone_keeps_the_usual_pattern():
    assert Numbering(invoice={"first_number": 42}).invoice == Series(pattern="INV-{year}-{number:04}", first_number=42)
