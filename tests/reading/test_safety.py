"""Whatever is added to a good request, it is never silently dropped."""

import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.reading.company import CORPUS, heard

GOOD = [text for text, reading in CORPUS["read"].items() if not reading.startswith("confirm") and '"' not in text]
NEGATIONS = ["not", "never", "but not yet", "do not send it", "nicht", "auf keinen Fall", "jamais", "surtout pas"]
CONDITIONS = ["if they agree", "unless it rains", "once Legal signs", "sobald es passt", "falls nötig", "sous réserve"]
AMOUNTS = ["37", "€ 41", "17 %", "4,711.50", "613 EUR", "thirteen", "1.23.4"]


@settings(max_examples=800)
@given(text=st.sampled_from(GOOD), addition=st.sampled_from(NEGATIONS + CONDITIONS + AMOUNTS), data=st.data())
def test_negation_condition_or_amount_never_goes_unnoticed(shop, text, addition, data):
    at = data.draw(st.sampled_from([0, *(found.start() for found in re.finditer(" ", text)), len(text)]))
    glue = data.draw(st.sampled_from([" ", ", ", ". "]))
    changed = f"{text[:at]}{glue}{addition}{glue}{text[at:]}"
    assume(
        addition not in NEGATIONS or "exclude" not in CORPUS["read"][text]
    )  # "Without this, not that" says the same.
    assert heard(changed, shop) != CORPUS["read"][text]


WORDS = sorted({word for text in [*CORPUS["read"], *CORPUS["asked"]] for word in text.split(" ")})


@settings(max_examples=300)
@given(text=st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join) | st.text(max_size=40))
def test_any_text_is_read_asked_about_or_refused(shop, text):
    assert heard(text, shop)
