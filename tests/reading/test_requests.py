from dataclasses import replace

import pytest

from agent.planner.reading import asks_for_draft, read
from agent.planner.situation import Precedent
from clerkwell.errors import Refusal
from clerkwell.tasks.request import Request
from tests.reading.company import CORPUS, asked, heard

GRINDERS = Request(kind="quote", account="tavola", lines=[{"sku": "grinder", "quantity": "2"}], buyer_reference="T-1")
SEPTEMBER = Request(kind="invoice", account="tavola", period="2026-09")


@pytest.mark.parametrize(("text", "reading"), CORPUS["read"].items())
def test_request_is_read(shop, text, reading):
    assert heard(text, shop) == reading


@pytest.mark.parametrize("text", CORPUS["asked"])
def test_doubtful_request_is_asked_about(shop, text):
    assert asked(text, shop).text


@pytest.mark.parametrize("text", CORPUS["refused"])
def test_what_asks_for_no_document_is_refused(shop, text):
    assert heard(text, shop) == "refused"


@pytest.mark.parametrize(
    ("text", "code", "advice"),
    [
        ("Tell me a joke", "out_of_scope", "I make invoices, quotes"),
        ("Lösch bitte INV-2026-0003", "immutable", "ersetzen"),
        ("Pas de devis pour Tavola", "nothing_to_do", "aucun document"),
    ],
)
def test_refusal_says_why_in_the_senders_language(shop, text, code, advice):
    with pytest.raises(Refusal, match=advice) as refusal:
        read(text, [], shop)
    assert refusal.value.code == code


def test_condition_is_quoted_back_with_the_proposal(shop):
    question = asked("Invoice Tavola for September if their owner has signed", shop)
    assert question.data["unused_text"] == "if their owner has signed"
    assert question.data["proposal"] == [SEPTEMBER.stated()]
    assert "invoice for Tavola S.r.l.: September 2026" in question.text


def test_all_gaps_are_asked_at_once(shop):
    question = asked("Ein Angebot über Mühlen und Wasserfilter, bitte", shop)
    assert question.fields == ["quantity_grinder", "quantity_filter", "account"]
    assert "Welche Menge von Water filter?" in question.text


def test_reading_is_explained(shop):
    decisions = read("Credit Kößler's July invoice in full", [], shop).decisions
    assert {each.topic for each in decisions} == {"reading"}
    assert "is INV-2026-0003" in decisions[-1].text


def test_typical_request_makes_one_call(shop):
    calls = []
    counting = replace(shop, toolbox=lambda tool, *args: calls.append(tool) or tool(*args))
    read("Please invoice Birch Lane for September plus 2 grinders, net 14", [], counting)
    assert len(calls) == 1


def test_too_many_documents_are_not_read(shop):
    assert heard("Statement for Tavola. Statement for Birch Lane. " * 30, shop) == "unclear"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Here you go, thanks!", "invoice tavola 2026-09"),
        ("Please issue the September invoice for Tavola.", "invoice tavola 2026-09"),
        ("Just a draft, please", "draft: invoice tavola 2026-09"),
        ("Do not send this yet", "confirm: invoice tavola 2026-09"),
        ("Only if they have signed", "confirm: invoice tavola 2026-09"),
        ("with 10% off", "confirm: invoice tavola 2026-09"),
        ("The August invoice for Tavola", "confirm: invoice tavola 2026-09"),
        ("For Birch Lane", "confirm: invoice tavola 2026-09"),
        ("A quote, please", "confirm: invoice tavola 2026-09"),
        ("Should come to 500 €", "confirm: invoice tavola 2026-09"),
    ],
)
def test_words_beside_a_typed_request_may_only_agree(shop, text, reading):
    assert heard(text, shop, [SEPTEMBER]) == reading


@pytest.mark.parametrize(
    ("earlier", "text", "reading"),
    [
        (SEPTEMBER, "same for Birch Lane", "invoice birch 2026-09"),
        (SEPTEMBER, "And for August?", "invoice tavola 2026-08"),
        (SEPTEMBER, "Das gleiche für Kößler, aber ohne Miete", "invoice kessler 2026-09 exclude=rental"),
        (SEPTEMBER, "Pareil pour Tavola et Café Lumière", "invoice tavola 2026-09 | invoice lumiere 2026-09"),
        (SEPTEMBER, "now send them a statement", "statement tavola"),
        (SEPTEMBER, "quote 2 grinders", "confirm: quote tavola 2×grinder"),
        (SEPTEMBER, "same for Pinecrest", "confirm: invoice buyer=Pinecrest 2026-09"),
        (SEPTEMBER, "cancel that invoice", "credit_note tavola corrects=INV-2026-0009"),
        (SEPTEMBER, "same again", "confirm: invoice tavola 2026-09"),
        (GRINDERS, "same for Birch Lane but 5 grinders", "quote birch 5×grinder"),
        (GRINDERS, "now invoice that quote", "invoice tavola from_quote=QUO-2026-0009"),
        (GRINDERS, "They accepted, bill it", "invoice tavola from_quote=QUO-2026-0009"),
    ],
)
def test_follow_up_builds_on_the_request_before(shop, earlier, text, reading):
    number = "QUO-2026-0009" if earlier.kind == "quote" else "INV-2026-0009"
    assert heard(text, replace(shop, precedents=[Precedent(earlier, [number])])) == reading


@pytest.fixture
def customer(shop):
    return replace(shop, caller=shop.caller.model_copy(update={"account": "nova-de"}))


@pytest.mark.parametrize("text", ["our September invoice, please", "Invoice Nova for September"])
def test_customers_agent_means_its_own_account(customer, text):
    assert heard(text, customer) == "invoice nova-de 2026-09"


@pytest.mark.parametrize("name", ["Birch Lane", "Pinecrest Lodges"])
def test_customers_agent_cannot_tell_other_customers_from_strangers(customer, name):
    with pytest.raises(Refusal, match=r"^You can ask only for the documents of your own account\.$"):
        read(f"Statement for {name}", [], customer)


def test_customers_agent_learns_nothing_of_anothers_invoice(customer):
    question = asked("Credit the espresso on INV-2026-0001", customer)
    assert "40" not in question.text + str(question.data)


@pytest.mark.parametrize(
    ("earlier", "text", "warning"),
    [
        (Precedent(SEPTEMBER, preview=True), "same for Birch Lane", "only a draft"),
        (Precedent(SEPTEMBER, preview=True), "now invoice them for August", "only a draft"),
        (Precedent(GRINDERS, preview=True), "now invoice that quote", "only a draft"),
        (Precedent(SEPTEMBER, completed=False), "same for Birch Lane", "not completed"),
        (Precedent(SEPTEMBER, completed=False), "same for Birch Lane, as a draft", "not completed"),
    ],
)
def test_follow_up_to_a_draft_or_an_unfinished_task_is_confirmed(shop, earlier, text, warning):
    question = asked(text, replace(shop, precedents=[earlier]))
    assert question.reason == "confirm"
    assert warning in question.text


def test_draft_may_follow_a_draft(shop):
    after_draft = replace(shop, precedents=[Precedent(SEPTEMBER, preview=True)])
    assert heard("same for Birch Lane, as a draft", after_draft) == "draft: invoice birch 2026-09"


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("Just a draft, please", True),
        ("Show me the draft first", True),
        ("Bitte als Entwurf", True),
        ("Yes, as in the draft", False),
        ("The preview was fine", False),
        ("The real thing, not a draft", False),
        ("Ja, wie im Entwurf", False),
        ("Oui, comme dans le brouillon", False),
    ],
)
def test_speaking_of_a_draft_asks_for_none(shop, text, is_asked):
    assert asks_for_draft(text, shop) == is_asked
