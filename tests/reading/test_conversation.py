import json

import pytest

from agent.planner.reading import read_on
from clerkwell.tasks.questions import Pause, Question
from tests.reading.company import asked, outcome

NOVA = "Invoice Nova for September"
CONDITION = "Quote Tavola 2 grinders if they are in stock"


def stored(question):
    return Question(**json.loads(question.model_dump_json()))


@pytest.mark.parametrize(
    ("text", "answer", "reading"),
    [
        (NOVA, {"choice": "nova-ch"}, "invoice nova-ch 2026-09"),
        (NOVA, "nova-de", "invoice nova-de 2026-09"),
        (NOVA, "the Swiss one", "invoice nova-ch 2026-09"),
        (NOVA, "die in Kassel", "invoice nova-de 2026-09"),
        (NOVA, "Nova Kantinen, thanks", "invoice nova-ch 2026-09"),
        (NOVA, "the GmbH", "invoice nova-de 2026-09"),
        (NOVA, "the second", "invoice nova-de 2026-09"),
        (NOVA, "not the Swiss one", "ambiguous"),
        (NOVA, "the Swiss one, but net 14", "ambiguous"),
        (NOVA, "Nova", "ambiguous"),
        (NOVA, {"choice": "tavola"}, "ambiguous"),
        (NOVA, "Sorry, invoice Tavola for August", "invoice tavola 2026-08"),
        (NOVA, "forget it", "refused"),
        ("Draft the September invoice for Nova", "Basel", "draft: invoice nova-ch 2026-09"),
        ("Draft an invoice for Nova", "Invoice Tavola for August", "draft: invoice tavola 2026-08"),
        ("Invoice Nova for September if they agree", "Basel", "confirm: invoice nova-ch 2026-09"),
        ("Quote Tavola 20 kg of beans", "decaf", "quote tavola 20×decaf"),
        ("Credit Birch Lane's invoice in full", "INV-2026-0001", "credit_note birch corrects=INV-2026-0001"),
        (CONDITION, {"confirm": True}, "quote tavola 2×grinder"),
        (CONDITION, "Yes, go ahead. Thanks!", "quote tavola 2×grinder"),
        (CONDITION, "oui", "quote tavola 2×grinder"),
        (CONDITION, "yes but net 14", "quote tavola 2×grinder payment_days=14"),
        (CONDITION, "ja, aber 3 Mühlen", "quote tavola 3×grinder"),
        (CONDITION, "yes, make it 5", "quote tavola 5×grinder"),
        (CONDITION, "yes, and add 4 water filters", "quote tavola 2×grinder 4×filter"),
        (CONDITION, "yes, as a draft", "draft: quote tavola 2×grinder"),
        (CONDITION, "no, for Birch Lane", "confirm: quote birch 2×grinder"),
        (CONDITION, "yes, if they pay first", "confirm: quote tavola 2×grinder"),
        (CONDITION, "yes, tomorrow", "confirm: quote tavola 2×grinder"),
        (CONDITION, "is that right?", "confirm: quote tavola 2×grinder"),
        (CONDITION, "that is not correct", "confirm: quote tavola 2×grinder"),
        (CONDITION, "no", "refused"),
        (CONDITION, {"confirm": False}, "refused"),
        ("Draft a quote for Tavolla, 2 grinders", "yes", "draft: quote tavola 2×grinder"),
        ("Quote Pinecrest Lodges 2 grinders", "yes", "quote buyer=Pinecrest Lodges 2×grinder"),
        ("Quote Pinecrest Lodges 2 grinders", "I meant Birch Lane", "quote birch 2×grinder"),
        ("Invoice Tavola", "September", "invoice tavola 2026-09"),
        ("Invoice Tavola", {"period": "2026-08"}, "invoice tavola 2026-08"),
        ("Invoice Tavola", "3 grinders, net 14", "invoice tavola 3×grinder payment_days=14"),
        ("Invoice September", "It's for Birch Lane", "invoice birch 2026-09"),
        ("Invoice September", {"account": "B-1007"}, "invoice B-1007 2026-09"),
        ("Quote Tavola a few grinders", "four", "quote tavola 4×grinder"),
        ("Quote Tavola a few grinders", "no idea", "missing"),
        ("Quote Tavola grinders and decaf", "5 kg of decaf and 2 grinders", "quote tavola 2×grinder 5×decaf"),
        ("Angebot für Kößler über Espresso", {"quantity_espresso": "1.125"}, "quote kessler 1.125×espresso"),
        ("Invoice Tavola for August, due 3/4", "3 April", "invoice tavola 2026-08 due_date=2027-04-03"),
        ("Partial credit on INV-2026-0002", "50 euros", "credit_note 1×'Credit'@50 corrects=INV-2026-0002"),
        ("Quote Tavola 3 days of repair", "Quote Tavola 24 hours of repair", "quote tavola 24×repair"),
    ],
)
def test_answer_is_taken(shop, text, answer, reading):
    words, data = ("", answer) if isinstance(answer, dict) else (answer, {})
    assert outcome(read_on, stored(asked(text, shop)), words, data, shop) == reading


@pytest.mark.parametrize(
    ("words", "data"), [("no", {"confirm": True}), ("nicht vor Montag", {"confirm": True}), ("", {})]
)
def test_answer_that_will_not_do_is_told_why_in_the_first_language(shop, words, data):
    question = asked("Angebot für Kößler über 2 Mühlen, falls lieferbar", shop)
    with pytest.raises(Pause) as pause:
        read_on(question, words, data, shop)
    assert "Antwort" in pause.value.question.data["problem"]
    assert pause.value.question.memo == question.memo


def test_two_choices_are_both_remembered(shop):
    with pytest.raises(Pause) as pause:
        read_on(asked("Quote Nova 20 kg of beans", shop), "Kassel", {}, shop)
    assert outcome(read_on, stored(pause.value.question), "espresso", {}, shop) == "quote nova-de 20×espresso"


@pytest.mark.parametrize(
    ("text", "words", "data", "reading"),
    [
        (CONDITION, "Thanks, as in the draft", {"confirm": True}, "quote tavola 2×grinder"),
        (CONDITION, "Yes, but make it 30", {"confirm": True}, "confirm: quote tavola 30×grinder"),
        (CONDITION, "", {"confirm": True, "changes": {"payment_days": 7}}, "quote tavola 2×grinder payment_days=7"),
        (CONDITION, "", {"payment_days": 7}, "confirm: quote tavola 2×grinder payment_days=7"),
        (CONDITION, "", {"confirm": True, "colour": "blue"}, "confirm: quote tavola 2×grinder"),
        (NOVA, "The Swiss one, thanks", {"choice": "nova-ch"}, "invoice nova-ch 2026-09"),
        (NOVA, "The one in Kassel", {"choice": "nova-ch"}, "ambiguous"),
        (NOVA, "Do not issue this yet", {"choice": "nova-ch"}, "confirm: invoice nova-ch 2026-09"),
        ("Invoice Tavola", "Do not issue this yet", {"period": "2026-08"}, "confirm: invoice tavola 2026-08"),
        ("Invoice Tavola", "Invoice Tavola for May", {"period": "2026-08"}, "unclear"),
        ("Invoice Tavola", "", {"period": "2026-08", "discount_percent": "10"}, "missing"),
    ],
)
def test_neither_the_words_nor_the_data_of_an_answer_are_dropped(shop, text, words, data, reading):
    assert outcome(read_on, stored(asked(text, shop)), words, data, shop) == reading
