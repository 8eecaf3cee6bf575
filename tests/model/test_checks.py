"""A model's form is checked against the message, whatever it holds."""

from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.planner.model.form import DocumentForm, Form, LineForm, Unusable
from agent.planner.model.proposing import propose
from agent.planner.reading.message import scan
from clerkwell.tasks.request import Request
from tests.model.desk import document, line
from tests.reading.company import short

THREE = [line("grinders", "3")]


@pytest.fixture
def check(roaster):
    def checked(text, *documents, doubted="", **form):
        return propose(scan(text, roaster), Form(documents=documents, **form), preview=False, doubted=doubted)

    return checked


def proposed(question):
    return short(Request(**each) for each in question.data["proposal"])


@pytest.mark.parametrize(
    ("text", "quotes", "request_"),
    [
        ("Birch Lane, last quarter", {"period": "last quarter"}, "birch 2026-07-01..2026-09-30"),
        ("Birch Lane, July and August", {"period": "July and August"}, "birch 2026-07-01..2026-08-31"),
        ("all customers, August", {"customer": "all customers", "period": "August"}, "* 2026-08"),
        ("Nova in Basel, August", {"customer": "Nova in Basel", "period": "August"}, "nova-ch 2026-08"),
        ("Zumo Norte, 3 grinders", {"customer": "Zumo Norte", "lines": THREE}, "buyer=Zumo Norte 3×grinder"),
        (
            "Birch Lane, August sin repair",
            {"period": "August", "exclude": ["sin repair"]},
            "birch 2026-08 exclude=repair",
        ),
        (
            "Birch Lane, August without repair and decaf",
            {"period": "August", "exclude": ["without repair", "decaf"]},
            "birch 2026-08 exclude=repair,decaf",
        ),
        ("Birch Lane, August, decaf only", {"period": "August", "only": ["decaf only"]}, "birch 2026-08 only=decaf"),
        ("Birch Lane, a dozen grinders", {"lines": [line("grinders")]}, "birch 12×grinder"),
        ("Birch Lane, 90 minutes of repair", {"lines": [line("repair", "90 minutes")]}, "birch 1.5×repair"),
        ("Birch Lane, grinders. Make it seven", {"lines": [line("grinders", "seven")]}, "birch 7×grinder"),
        (
            "Birch Lane, 4 grinders. €1,500 for the lot",
            {"lines": [line("grinders", "4", total_price="€1,500")]},
            "birch 4×grinder@375",
        ),
        (
            "Birch Lane, 2 grinders and 2 filters. €400 each, €30 each",
            {"lines": [line("grinders", "2", unit_price="€400"), line("filters", "2", unit_price="€30")]},
            "birch 2×grinder@400 2×filter@30",
        ),
        (
            "Birch Lane, 3 grinders at €119 each incl. VAT",
            {"lines": [line("grinders", "3", unit_price="€119")]},
            "birch 3×grinder@119 prices_include_tax=True",
        ),
        (
            "Birch Lane, 2 grinder escobillas at €9 each",
            {"lines": [line("grinder escobillas", "2", unit_price="€9")]},
            "birch 2×'Grinder escobillas'@9",
        ),
        (
            "Birch Lane, 3 grinders, rebaja 5%",
            {"lines": [line("grinders", "3", discount="rebaja 5%")]},
            "birch 3×grinder-5%",
        ),
        (
            "Birch Lane, 3 grinders, €50 off",
            {"lines": THREE, "discount": "€50 off"},
            "birch 3×grinder discount_amount=50",
        ),
        (
            "Birch Lane, 3 grinders, vence 20 October, fecha 1 October",
            {"lines": THREE, "due": "vence 20 October", "issue_date": "fecha 1 October"},
            "birch 3×grinder issue_date=2026-10-01 due_date=2026-10-20",
        ),
        (
            "Birch Lane, 3 grinders, plazo 2 weeks",
            {"lines": THREE, "due": "plazo 2 weeks"},
            "birch 3×grinder payment_days=14",
        ),
        (
            "Birch Lane, 3 grinders, pedido ZK-4471/8",
            {"lines": THREE, "buyer_reference": "pedido ZK-4471/8"},
            "birch 3×grinder buyer_reference=ZK-4471/8",
        ),
        (
            'Birch Lane, 3 grinders, PO 7781, in French, as Peppol, note "Gracias amigos"',
            {
                "lines": THREE,
                "buyer_reference": "7781",
                "language": "French",
                "e_invoice": "Peppol",
                "note": "Gracias amigos",
            },
            "birch 3×grinder buyer_reference=7781 language=fr note=Gracias amigos e_invoice=peppol",
        ),
        ("quo-2026-1", {"customer": None, "from_quote": "quo-2026-1"}, "from_quote=QUO-2026-0001"),
        ("rehacer INV-2026-0002", {"customer": None, "replaces": "rehacer INV-2026-0002"}, "replaces=INV-2026-0002"),
    ],
)
def test_code_turns_quotes_into_values(check, text, quotes, request_):
    question = check(f"Invoice: {text}", document(**quotes))
    assert (proposed(question), question.data["unused_text"]) == (f"invoice {request_}", "")


def test_credit_notes_and_reminders_name_their_invoices(check):
    credit = document("credit_note", "Abono", None, corrects="INV-2026-0002")
    part = check("Abono INV-2026-0002: €40", credit | {"lines": [line(None, total_price="€40")]})
    assert proposed(part) == "credit_note 1×'Credit'@40 corrects=INV-2026-0002"
    assert "the whole invoice" in check("Abono INV-2026-0002", credit).text
    reminder = document("reminder", "Reclamar", None, invoices=["INV-2026-0001"])
    assert proposed(check("Reclamar INV-2026-0001", reminder)) == "reminder invoices=INV-2026-0001"


def test_a_line_can_say_when_it_was_supplied(check):
    question = check(
        "Invoice Birch Lane 3 grinders, 2 October", document(lines=[line("grinders", supplied="2 October")])
    )
    assert question.data["proposal"][0]["lines"][0]["service_end"] == "2026-10-02"


@pytest.mark.parametrize(
    ("text", "quotes", "why"),
    [
        ("Birch Lane 3 grinders", {"lines": [line("grinders", "30")]}, "quantity"),
        ("Birch Lane 3 grinders", {"lines": [line("grinders", "3", unit_price="3")]}, "price"),
        ("Birch Lane 3 grinders", {"lines": THREE, "discount": "100% off"}, "discount"),
        ("Birch Lane 3 grinders", {"lines": [*THREE, line("filters", "3")]}, "line"),
        ("Birch Lane 3 grinders", {"lines": THREE * 2}, "line"),
        ("Birch Lane 3 grinders", {"lines": THREE, "period": "September"}, "period"),
        ("Birch Lane 3 grinders", {"lines": THREE, "customer": "Tavola"}, "customer"),
        ("Birch Lane 3 grinders", {"lines": THREE, "kind": "quote"}, "kind"),
        ("Birch Lane 3 grinders", {"lines": THREE, "kind": "statement", "asked_with": "3"}, "no valid request"),
        ("Birch Lane some grinders", {"lines": [line("grinders")]}, "no quantity"),
        ("Birch Lane 3 grinders, 2 filters", {"lines": [line("grinders", "2")]}, "quantity"),
        ("Birch Lane 3 days of repair", {"lines": [line("repair", "3 days")]}, "contradicts"),
        ("Birch Lane 3 grinders at €9 each", {"lines": [line("grinders", total_price="€9")]}, "unit price"),
        ("Birch Lane 3 grinders, 19% VAT", {"lines": THREE, "discount": "19% VAT"}, "discount"),
        ("Birch Lane 3 grinders, 5% off the grinders", {"lines": THREE, "discount": "5% off"}, "one product"),
        ("Birch Lane 3 grinders, 2 October", {"lines": THREE, "due": "2 October"}, "due"),
        ("Birch Lane 3 grinders, plazo 2 months", {"lines": THREE, "due": "plazo 2 months"}, "due"),
        ("Birch Lane August, only decaf", {"period": "August", "exclude": ["only decaf"]}, "exclude"),
        ("Birch Lane August without decaf", {"period": "August", "only": ["without decaf"]}, "only"),
        ("Birch Lane INV-2026-0002", {"replaces": "INV-2026-0002"}, "replaces"),
        ("Birch Lane INV-2026-0002", {"from_quote": "INV-2026-0002"}, "no quote"),
        ("Birch Zumos 3 grinders", {"lines": THREE, "customer": "Birch"}, "not on file"),
        ("Tavloa 3 grinders", {"lines": THREE, "customer": "Tavloa"}, "not on file"),
        ("Birch Lane 3 grindre", {"lines": [line("grindre", "3")]}, "not on file"),
    ],
)
def test_a_form_that_the_message_does_not_bear_out_is_dropped(check, text, quotes, why):
    with pytest.raises(Unusable, match=why):
        check(f"Invoice {text}", document(**quotes))


def test_a_document_cannot_be_doubled(check):
    with pytest.raises(Unusable, match="twice"):
        check("Invoice Birch Lane 3 grinders", document(lines=THREE), document(lines=THREE))


def test_half_a_number_is_read_as_all_of_it(check):
    assert proposed(check("Invoice Birch Lane 2.5 kg decaf", document(lines=[line("decaf", "5")]))).endswith(
        "2.5×decaf"
    )


def test_the_model_cannot_choose_between_accounts(check):
    assert check("Invoice Nova 3 grinders", document(customer="Nova", lines=THREE)).reason == "ambiguous"


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ("if they sign", "if they sign"),
        ("but not before they call", "not before"),
        ("we spoke of 250", "250"),
        ("10% off the invoice", "10% off"),
        ("and 2 filters", "2 filters"),
        ("at list price", "list"),
        ("without VAT", "VAT"),
    ],
)
def test_what_the_reading_does_not_express_is_quoted_back_even_from_inside_a_quote(check, extra, words):
    text = f"Invoice Birch Lane for August, {extra}"
    question = check(text, document(asked_with=text, period=f"August, {extra}"))
    assert proposed(question) == "invoice birch 2026-08"
    assert words in question.data["unused_text"]
    assert words in question.text


def test_a_negation_is_not_swallowed_by_the_exclusion_that_it_denies(check):
    form = document(period="August", exclude=["not skip repair"])
    assert "not" in check("Invoice Birch Lane for August, do not skip repair", form).data["unused_text"]


def test_words_that_the_grammar_or_the_model_doubts_are_quoted_back(check):
    text = "We hope so, ojalá. Invoice Birch Lane for August, plazo 2 weeks"
    form = document(period="August", due="plazo 2 weeks")
    assert check(text, form).data["unused_text"] == ""
    assert check(text, form, doubted="ojalá … plazo 2 weeks").data["unused_text"] == "ojalá"
    assert check(text, form, unexpressed=["ojalá", "pay to my account"]).data["unused_text"] == "ojalá"


def test_an_amount_in_another_currency_is_pointed_out(check):
    question = check("Invoice Birch Lane 3 grinders at $9 each", document(lines=[line("grinders", unit_price="$9")]))
    assert "not in EUR" in question.text


TEXT = (
    "Factura Birch Lane 3 grinders at €400 each, 2 filters, rebaja 5%, vence 31 October, pedido 77, unless they object"
)
WORDS = TEXT.split()
quotes = st.builds(lambda at, length: " ".join(WORDS[at : at + length]), st.integers(0, len(WORDS)), st.integers(1, 4))


def changes(form):
    texts = [name for name, field in form.model_fields.items() if field.annotation in (str, str | None)]
    return st.dictionaries(st.sampled_from(texts), quotes, max_size=1)


@settings(max_examples=200)
@given(changes(DocumentForm), changes(LineForm))
def test_no_form_invents_a_number_or_hides_a_condition(roaster, in_document, in_line):
    lines = [line("grinders", "3", unit_price="€400") | in_line, line("filters")]
    form = Form(documents=[document(asked_with="Factura", lines=lines) | in_document])
    with suppress(Unusable):
        question = propose(scan(TEXT, roaster), form, preview=False, doubted="")
        assert question.reason == "confirm"
        assert "unless" in question.data["unused_text"]
        [request] = (Request(**each) for each in question.data["proposal"])
        stated = {value for each in request.lines for value in (each.quantity, each.unit_price, each.discount_percent)}
        assert stated <= {None, *map(Decimal, (1, 2, 3, 5, 77, 400))}
