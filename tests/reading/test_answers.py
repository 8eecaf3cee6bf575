import pytest

from agent.planner.reading import bearing_words, read_answer
from clerkwell.tasks import questions
from clerkwell.tasks.request import Request

REQUEST = Request(kind="invoice", account="obrien", lines=[{"sku": "callout"}, {"description": "Menu design"}])
ADDRESS = "street postal_code city country"
PRICES = "unit_price_callout unit_price_2"


@pytest.mark.parametrize(
    ("fields", "text", "values"),
    [
        ("vat_id", "Sure, their VAT number is IE6388047V. Thanks!", ["IE6388047V"]),
        ("vat_id", "IE6388047X", ["IE6388047X"]),
        ("vat_id", "NO 974760673 MVA", ["NO 974760673 MVA"]),
        ("vat_id", "it is 6388047V", ["6388047V"]),
        ("vat_id", "it is not IE6388047V", []),
        ("vat_id", "IE6388047V or IE8473625E", []),
        ("vat_id", "IE6388047V, IE8473625E", []),
        ("vat_id", "Not IE8473625E, it's IE6388047V", ["IE6388047V"]),
        ("vat_id", "maybe IE6388047V", []),
        ("vat_id", "IE6388047V, but do not issue it yet", []),
        ("vat_id", "IE6388047V, and make it 30 hours", []),
        ("vat_id", "I'll ask them in 2 days", []),
        ("vat_id email", "IE6388047V, ap@pantry.example", ["IE6388047V", "ap@pantry.example"]),
        (ADDRESS, "5 Sample Quay, Galway, H91 X285, Ireland", ["5 Sample Quay", "H91 X285", "Galway", "IE"]),
        (ADDRESS, "Die Adresse ist Am Markt 4, 89073 Ulm, Deutschland", ["Am Markt 4", "89073", "Ulm", "DE"]),
        (ADDRESS, "18 rue des Exemples\n44000 Nantes\nFrance\nmerci", ["18 rue des Exemples", "44000", "Nantes", "FR"]),
        (ADDRESS, "Am Markt 4, 89073 Ulm, DE", ["Am Markt 4", "89073", "Ulm", "DE"]),
        ("street postal_code city region", "4 Main St, Salem, OR 97301", ["4 Main St", "97301", "Salem", "OR"]),
        ("city postal_code", "city: Galway, postcode: H91 X285", ["Galway", "H91 X285"]),
        ("country", "They are in Ireland", ["IE"]),
        ("city", "Galway", ["Galway"]),
        ("city", "I don't know", []),
        ("city", "let me ask", []),
        ("buyer_reference", "Die Leitweg-ID ist 991-12345-67", ["991-12345-67"]),
        ("company_id", "552 100 554", ["552 100 554"]),
        ("electronic_address", "use 0204:991-12345-67", ["0204:991-12345-67"]),
        ("issue_date", "today then", ["2026-10-05"]),
        ("issue_date", "2 October", ["2026-10-02"]),
        ("due_date", "15 November", ["2026-11-15"]),
        ("due_date", "net 10", ["2026-10-15"]),
        ("due_date", "3/4", []),
        ("exchange_rate", "1 USD = 0.9215 EUR", ["0.9215"]),
        ("exchange_rate", "Der Kurs ist 1,0850", ["1.0850"]),
        ("unit_price_callout", "45,50 € bitte", ["45.50"]),
        ("unit_price_callout", "1,200", ["1200"]),
        ("unit_price_callout", "45 or 50", []),
        ("unit_price_callout", "45 including VAT", []),
        ("unit_price_callout", "45 dollars", []),
        ("unit_price_callout", "ask me in 3 days", []),
        (PRICES, "call-out 45, menu design 700", ["45", "700"]),
        (PRICES, "45 and 700", ["45", "700"]),
        (PRICES, "700 for the menu design and 45 for the call-out", ["45", "700"]),
        (PRICES, "45", []),
    ],
)
def test_missing_facts_are_picked_out(shop, fields, text, values):
    question = questions.missing("?", dict.fromkeys(fields.split(), "needed"))
    assert read_answer(question, text, REQUEST, shop) == dict(zip(fields.split(), values, strict=False))


@pytest.mark.parametrize(
    ("text", "choice"),
    [("obrien", "obrien"), ("the first one", "obrien"), ("2", "new"), ("a new customer", "new"), ("either", None)],
)
def test_option_is_chosen(shop, text, choice):
    options = [
        questions.Option(id="obrien", label="O'Brien's Pantry"),
        questions.Option(id="new", label="A new customer"),
    ]
    assert read_answer(questions.ambiguous("?", options), text, REQUEST, shop).get("choice") == choice


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("yes please", {"confirm": True}),
        ("Ja, passt so.", {"confirm": True}),
        ("yes, issue the invoice again", {"confirm": True}),
        ("No, thanks", {"confirm": False}),
        ("yes but net 14", {"confirm": True, "changes": {"payment_days": 14}}),
        ("ok, due 20 November", {"confirm": True, "changes": {"due_date": "2026-11-20"}}),
        ("yes, but in blue", {}),
        ("yes, as a draft", {}),
        ("yes and no", {}),
        ("don't go ahead", {}),
        ("hmm", {}),
    ],
)
def test_confirmation_is_read(shop, text, answer):
    assert read_answer(questions.confirm("?", [REQUEST]), text, REQUEST, shop) == answer


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("Approved", "approve"),
        ("Freigegeben, danke", "approve"),
        ("I approve the discount because they are loyal", "approve"),
        ("Rejected: 30% is too much", "reject"),
        ("not approved", "reject"),
        ("Non, trop cher", "reject"),
        ("approved if the owner agrees", None),
        ("approve, but only 10%", None),
        ("I would never approve this", None),
        ("approve tomorrow", None),
        ("do not reject", None),
        ("approved?", None),
    ],
)
def test_only_a_plain_approval_approves(shop, text, decision):
    answer = read_answer(questions.approval("?", ["large"]), text, REQUEST, shop)
    assert answer == ({"decision": decision, "comment": text} if decision else {})


VAT_ID = questions.missing("?", {"vat_id": "needed"}), {"vat_id": "IE6388047V"}
PRICE = questions.missing("?", {"unit_price_callout": "needed"}), {"unit_price_callout": "45.00"}
DUE = questions.missing("?", {"due_date": "needed"}), {"due_date": "2026-11-15"}
YES = questions.confirm("?", [REQUEST]), {"confirm": True}
NET_14 = YES[0], {"confirm": True, "changes": {"payment_days": 14}}
NO = YES[0], {"confirm": False}
APPROVE = questions.approval("?", ["large"]), {"decision": "approve"}
NOVAS = [questions.Option(id="nova-de", label="Nova, Kassel, DE"), questions.Option(id="nova-ch", label="Nova, CH")]
SWISS = questions.ambiguous("?", NOVAS), {"choice": "nova-ch"}


@pytest.mark.parametrize(
    ("given", "text", "bears"),
    [
        (VAT_ID, "", False),
        (VAT_ID, "Here is their VAT number, thanks!", False),
        (VAT_ID, "VAT: IE 6388047 V. I got it from their bookkeeper.", False),
        (VAT_ID, "do not issue this yet", True),
        (VAT_ID, "It is IE8473625E", True),
        (VAT_ID, "It is not IE6388047V", True),
        (VAT_ID, "And give them 10% off", True),
        (VAT_ID, "Issue it tomorrow", True),
        (PRICE, "45 € for the call-out", False),
        (PRICE, "54 € for the call-out", True),
        (DUE, "15 November, please", False),
        (DUE, "16 November, please", True),
        (YES, "Yes, go ahead with the invoice for O'Brien's Pantry", False),
        (YES, "As in the draft, thanks", False),
        (YES, "Yes, but make it 30 hours", True),
        (YES, "Yes, but net 14", True),
        (YES, "For Tavola", True),
        (YES, "No", True),
        (NET_14, "Yes, but net 14", False),
        (NET_14, "Yes, but net 30", True),
        (NO, "They have not signed, and 30% is too much", False),
        (NO, "Yes, go ahead", True),
        (APPROVE, "Approved, the draft looks good", False),
        (APPROVE, "only if the owner agrees", True),
        (SWISS, "The Swiss one, thanks", False),
        (SWISS, "the one in Kassel", True),
        (SWISS, "and net 14", True),
    ],
)
def test_words_beside_an_answer_in_data_may_only_agree(shop, given, text, bears):
    question, answer = given
    assert bool(bearing_words(question, text, answer, REQUEST, shop)) == bears
