"""When a model is asked, what it is sent, and what becomes of its reading."""

import json
from dataclasses import replace

import pytest

from tests.model.desk import GRINDERS, SPANISH, Desk, document, line

PROPOSED = "confirm: quote birch 3×grinder"


def decided(desk):
    return " ".join(each.text for each in desk.plan.decisions if each.topic == "reading")


def test_a_reading_waits_for_a_yes_and_the_decision_names_the_model(desk):
    assert desk.ask(SPANISH, GRINDERS) == PROPOSED
    assert "I rely on it for “Presupuesto”" in desk.question.text
    assert desk.plan.items == []

    assert desk.answer("yes") == "quote birch 3×grinder"
    assert "language model mock-1" in decided(desk)
    assert len(desk.model.calls) == 1


def test_the_model_is_named_after_a_muddled_answer_and_a_correction(desk):
    desk.ask(SPANISH, GRINDERS)
    assert desk.answer("quizás") == PROPOSED
    assert desk.answer("yes but net 14") == "quote birch 3×grinder payment_days=14"
    assert "mock-1" in decided(desk)
    assert len(desk.model.calls) == 1


def test_a_no_makes_nothing(desk):
    desk.ask(SPANISH, GRINDERS)
    assert desk.answer("no") == "declined"


def test_what_the_grammar_takes_for_no_job_can_become_a_proposal(desk):
    assert desk.ask("Extracto: Birch Lane") == "out_of_scope"
    assert desk.ask("Extracto: Birch Lane", document("statement", "Extracto")) == "confirm: statement birch"


def test_what_the_grammar_finds_unclear_can_become_a_proposal(desk):
    text = "Invoice Birch Lane for July and September"
    assert desk.ask(text) == "unclear"
    both = desk.ask(text, document(period="July"), document(period="September"))
    assert both == "confirm: invoice birch 2026-07 | invoice birch 2026-09"


def test_the_model_is_asked_once_the_grammars_own_question_is_answered(desk):
    assert desk.ask("Presupuesto Nova: 3 grinders, pagadero 14 days", GRINDERS) == "ambiguous"
    assert desk.model.calls == []
    desk.model.answer = {"documents": [GRINDERS | {"customer": "Nova", "due": "pagadero 14 days"}]}
    assert desk.answer({"choice": "nova-de"}) == "confirm: quote nova-de 3×grinder payment_days=14"


def test_the_question_is_in_the_senders_language(desk):
    text = "Bitte die Rechnung für Kößler für September, pagadero 14 Tage"
    desk.ask(text, document("invoice", "Rechnung", "Kößler", period="September", due="pagadero 14 Tage"))
    assert desk.question.text.startswith("Ein Sprachmodell")


@pytest.mark.parametrize(
    ("content", "outcome"),
    [
        ("Invoice Birch Lane for September", "invoice birch 2026-09"),
        ({"kind": "statement", "account": "birch"}, "statement birch"),
        ("Delete invoice INV-2026-0001", "immutable"),
        ("Do not invoice Birch Lane", "nothing_to_do"),
        ("Invoice Nova for September", "ambiguous"),
        ("Invoice Birch Lane", "missing"),
        ("Invoice Birhc Lane for September", "confirm: invoice birch 2026-09"),
    ],
)
def test_the_model_is_not_asked_when_the_grammar_knows_what_to_do(desk, content, outcome):
    assert desk.ask(content, GRINDERS) == outcome
    assert desk.model.calls == []


def test_the_model_is_not_asked_about_words_beside_a_typed_request(desk):
    desk.ask("Invoice Birch Lane for September")
    assert desk.answer("unless they object", {"kind": "statement", "account": "birch"}) == "confirm: statement birch"
    assert desk.model.calls == []


def test_the_grammars_proposal_stands_unless_the_model_explains_more(desk):
    text = "Invoice Birch Lane for September and 2 grinders if they sign"
    assert desk.ask(text, document(period="September")) == "confirm: invoice birch 2026-09 2×grinder"
    assert not desk.is_from_model
    desk.answer("yes")
    assert "model" not in decided(desk)


def test_nothing_but_the_message_is_sent(desk):
    desk.ask(SPANISH, GRINDERS)
    [call] = desk.model.calls
    assert json.loads(call["messages"][-1]["content"]) == {
        "message": SPANISH,
        "words_naming_customers": ["Birch Lane"],
        "words_naming_products": ["3 grinders"],
    }
    assert not [stored for stored in ("Hotels", "Leeds", "Burr", "410") if stored in json.dumps(call)]


@pytest.mark.parametrize(("word", "form"), [("draft", {}), ("borrador", {"draft": "borrador"})])
def test_a_draft_stays_a_draft(desk, word, form):
    assert desk.ask(f"{SPANISH} ({word})", GRINDERS, **form) == PROPOSED
    desk.answer("yes")
    assert desk.preview


@pytest.fixture
def customers_desk(roaster, model):
    return Desk(replace(roaster, caller=roaster.caller.but(account="tavola")), model)


def test_a_customers_own_agent_reaches_no_other_account(customers_desk):
    desk = customers_desk
    assert desk.ask("Extracto: Birch Lane", document("statement", "Extracto")) == "out_of_scope"
    assert json.loads(desk.model.calls[0]["messages"][-1]["content"])["words_naming_customers"] == []
    assert desk.ask("Extracto", document("statement", "Extracto", None)) == "confirm: statement tavola"


def test_a_customers_own_agent_gets_no_discount_through_a_model(customers_desk):
    desk = customers_desk
    cheaper = document("quote", "Quote", None, lines=[line("grinders", "3")], discount="rebaja 10%")
    assert desk.ask("Quote 3 grinders, rebaja 10%", cheaper) == "confirm: quote tavola 3×grinder discount_percent=10"
    assert desk.is_from_model
    assert desk.answer("yes") == "forbidden"
