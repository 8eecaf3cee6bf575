from string import Formatter

import pytest

from agent.planner.reading.language import languages


def blanks(sentences):
    return {name: {field for _, field, _, _ in Formatter().parse(text)} - {None} for name, text in sentences.items()}


@pytest.mark.parametrize("code", ["de", "fr"])
def test_every_language_has_every_sentence_with_the_same_blanks(code):
    assert blanks(languages()[code].sentences) == blanks(languages()["en"].sentences)


@pytest.mark.parametrize("code", ["en", "de", "fr"])
def test_no_word_is_both_a_negation_or_condition_and_nothing(code):
    phrases = languages()[code].phrases
    assert [
        key for key, tags in phrases.items() if "filler" in tags and tags.keys() & {"not", "condition", "risk"}
    ] == []
