import re

import pytest

from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.wording import phrases, say


def blanks(language):
    return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in phrases(language).items()}


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_every_language_has_every_phrase_with_the_same_blanks(language):
    assert blanks(language) == blanks("en")


def test_values_are_put_in_as_they_stand():
    assert say("en", "credit_for_invoice", number="{A}") == "Credit on invoice {A}"
