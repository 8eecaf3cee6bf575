from datetime import date

import pytest

from clerkwell.billing.document import LocalTax, Note
from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.law.content import check_seller, local_currency, missing_facts, with_legal_content
from clerkwell.billing.records import ExchangeRate
from clerkwell.errors import InvalidInput, Lacking
from tests.law.cases import LAW, SELLER_COUNTRIES, VAT_IDS, business, consumer, seller_in, treated
from tests.samples import account, document, line

BARE = {"registration": None, "directors": []}


def completed(seller, buyer=None, **changes):
    fields = {"seller": seller.issuer, "buyer": buyer or business(seller.country), "e_invoice": "factur-x"}
    return with_legal_content(LAW, seller, document(**fields | changes))


def decision(document, topic):
    (text,) = [each.text for each in document.decisions if each.topic == topic]
    return text


def test_an_address_needs_no_postal_code():
    assert missing_facts(account(postal_code=None)) == {}
    assert list(missing_facts(account(street=None, city=None, country=None))) == ["street", "city", "country"]


@pytest.mark.parametrize("country", SELLER_COUNTRIES)
def test_the_plainest_settings_suffice_in_every_country_and_language(country):
    seller = seller_in(country)
    check_seller(LAW, seller)
    for language in LANGUAGES:
        invoice = completed(seller, language=language)
        assert seller.registration in invoice.footer
        assert [each.topic for each in invoice.decisions] == ["footer", "legal"]
        assert invoice.tax_name == ("sales_tax" if country == "US" else "vat")
        assert with_legal_content(LAW, seller, invoice) == invoice


@pytest.mark.parametrize(
    ("seller", "language", "footer"),
    [
        (
            seller_in("DE", vat_id="de 136 695 976", footer=["WEEE 12345678"]),
            "de",
            [
                "Sitz: Leipzig",
                "Amtsgericht Leipzig, HRB 000000",
                "Geschäftsführung: Erika Mustermann",
                "USt-IdNr.: DE136695976",
                "WEEE 12345678",
            ],
        ),
        (
            seller_in("FR", **BARE, legal_form="SAS", share_capital="€10,000", registered_office="Lyon"),
            "en",
            [
                "Legal form: SAS",
                "Share capital: €10,000",
                "Registered office: Lyon",
                "SIREN: 684482565",
                "VAT ID: FR96684482565",
            ],
        ),
        (seller_in("NL", **BARE, company_id="12345678"), "nl", ["KvK: 12345678", "Btw-nummer: NL181079525B01"]),
        (seller_in("CH", **BARE), "de", ["UID: CHE-123.456.788 MWST"]),
        (seller_in("CH", **BARE), "it", ["IDI: CHE-123.456.788 IVA"]),
        (seller_in("CH", **BARE, small_business=True), "de", ["UID: CHE-123.456.788"]),
        (seller_in("US", **BARE, vat_registrations={"GB": VAT_IDS["GB"]}), "en", ["VAT ID (GB): GB123456782"]),
    ],
)
def test_the_footer_follows_the_seller(seller, language, footer):
    assert completed(seller, business("GB"), language=language).footer == footer


@pytest.mark.parametrize(
    ("seller", "lacking"),
    [
        (seller_in("DE"), None),
        (seller_in("DE", **BARE), "registered_office, registration, directors."),
        (seller_in("FR", name="Exemple S.A.S."), "share_capital."),
        (seller_in("FR", name="Exemple"), "legal_form, share_capital."),
        (seller_in("NL", **BARE), "company_id."),
        (seller_in("NL", registration="KvK 12345678"), None),
    ],
)
def test_the_decision_names_what_the_footer_lacks(seller, lacking):
    assert decision(completed(seller), "footer").partition("settings hold: ")[2] == (lacking or "")


def test_a_french_invoice_to_a_business_states_its_late_payment_terms():
    seller = seller_in("FR", early_payment_terms="Escompte de 2 % sous 10 jours.", vat_on_debits=True)
    lines = [line(), line(supply="goods")]
    notes = completed(seller, language="fr", lines=lines, notes=[Note(text="Merci.")]).notes

    assert [note.subject for note in notes] == [None, "PMD", "PMT", "AAB", None, None, None]
    assert [note.text.replace("\u00a0", " ") for note in notes[3:]] == [
        "Escompte de 2 % sous 10 jours.",
        "SIREN du client : 684482565",
        "Nature de l’opération : livraison de biens et prestation de services.",
        "Option pour le paiement de la taxe d’après les débits.",
    ]
    assert completed(seller_in("FR"), consumer("FR"), issue_date=date(2026, 8, 31)).notes == []


def test_a_note_is_left_out_while_its_value_is_unknown():
    notes = completed(seller_in("FR"), business("FR", vat_id=None)).notes
    assert not [note for note in notes if "SIREN" in note.text]


@pytest.mark.parametrize("kind", ["quote", "statement", "reminder"])
def test_other_kinds_get_the_footer_alone(kind):
    other = completed(seller_in("FR"), kind=kind)
    assert (other.footer, other.notes) == (completed(seller_in("FR")).footer, [])
    assert [each.topic for each in other.decisions] == ["footer"]


def test_a_small_business_shows_no_tax_unless_it_charges_some():
    small = seller_in("DE", small_business=True)
    assert completed(small, lines=[line(vat_category="E", vat_rate=0)]).tax_name is None
    assert completed(small, consumer("FR"), lines=[line(vat_rate=20)]).tax_name == "vat"


def in_dollars(rate):
    exchange = ExchangeRate(currency="USD", local_currency="EUR", date="2026-10-05", rate=rate)
    return {"currency": "USD", "local_tax": LocalTax(exchange=exchange, amount=0)}


@pytest.mark.parametrize(
    ("country", "price", "changes", "field"),
    [
        ("AT", "8333.33", {}, None),
        ("AT", "8333.34", {}, "vat_id"),
        ("AT", "9000", in_dollars("0.9"), None),
        ("AT", "9000", in_dollars("0.95"), "vat_id"),
        ("AT", "9000", {"kind": "quote"}, None),
        ("DE", "9000", {}, None),
        ("ES", "1", {}, "vat_id"),
        ("FR", "1", {"issue_date": date(2027, 8, 31)}, None),
        ("FR", "1", {"issue_date": date(2027, 9, 1)}, "company_id"),
    ],
)
def test_a_buyers_id_is_asked_for_where_the_law_wants_it(country, price, changes, field):
    changes = changes | {"lines": [line("1", price, vat_rate=20)]}
    completed(seller_in(country), consumer(country), **changes)
    completed(seller_in(country), business(country), **changes)
    asked = []
    try:
        completed(seller_in(country), business(country, vat_id=None), **changes)
    except Lacking as lacking:
        asked = list(lacking.fields)
    assert asked == ([field] if field else [])


@pytest.mark.parametrize(
    ("country", "buyer", "day", "e_invoice", "legal", "step"),
    [
        ("DE", business("DE"), "2028-01-01", "factur-x", True, None),
        ("DE", business("DE"), "2026-12-31", None, True, None),
        ("DE", business("DE"), "2027-01-01", None, True, "800,000"),
        ("DE", business("DE"), "2028-01-01", None, False, "EN 16931"),
        ("DE", consumer("DE"), "2028-01-01", None, True, None),
        ("FR", business("FR"), "2027-01-01", "factur-x", True, "large or mid-size"),
        ("FR", business("FR"), "2027-09-01", "factur-x", False, "approved platform"),
        ("FR", business("MC"), "2027-09-01", "factur-x", True, None),
        ("BE", business("BE"), "2025-12-31", "factur-x", True, None),
        ("BE", business("BE"), "2026-01-01", "peppol", False, "access point"),
        ("IT", consumer("IT"), "2026-01-01", "factur-x", False, "FatturaPA"),
        ("ES", business("ES"), "2027-01-01", "factur-x", True, "Verifactu"),
        ("NL", business("NL"), "2027-01-01", None, True, None),
    ],
)
def test_the_decision_says_whether_the_file_is_an_invoice_by_itself(country, buyer, day, e_invoice, legal, step):
    changes = {"issue_date": date.fromisoformat(day), "e_invoice": e_invoice, "lines": [line("10")]}
    text = decision(completed(seller_in(country), buyer, **changes), "legal")
    assert ("not by itself" not in text) == legal
    assert step in text if step else text.endswith("is by itself a legal invoice.")


@pytest.mark.parametrize(
    ("seller", "buyer", "currency", "expected"),
    [
        (seller_in("FR"), business("FR"), "USD", "EUR"),
        (seller_in("FR"), business("FR"), "EUR", None),
        (seller_in("FR"), business("DE"), "USD", None),
        (seller_in("DE"), business("DE"), "USD", None),
        (seller_in("GB"), business("GB"), "EUR", "GBP"),
        (seller_in("FR", oss=True), consumer("SE"), "SEK", "EUR"),
        (seller_in("FR", oss=True), consumer("SE"), "EUR", None),
        (seller_in("GB", oss=True), consumer("DE"), "EUR", None),
        (seller_in("DE", vat_registrations={"GB": VAT_IDS["GB"]}), consumer("GB"), "EUR", "GBP"),
    ],
)
def test_vat_is_repeated_in_the_currency_that_the_law_wants(seller, buyer, currency, expected):
    assert local_currency(LAW, seller, [treated(seller, buyer, "digital")], currency) == expected


@pytest.mark.parametrize(
    ("seller", "words"),
    [
        (seller_in("DE", vat_id="DE136695977"), "vat_id: .* checksum"),
        (seller_in("DE", vat_id=VAT_IDS["FR"]), "vat_id: .* of FR"),
        (seller_in("DE", vat_id=None), "vat_id: .* tax_number"),
        (seller_in("PL"), "countries/pl.toml"),
        (seller_in("ES", postal_code="35001"), "Canary Islands"),
        (seller_in("ES", small_business=True), "no such scheme in Spain"),
        (seller_in("DE", small_business_until="2026-01-01"), "needs small_business"),
        (seller_in("DE", oss_since="2026-01-01"), "needs oss"),
        (seller_in("DE", reduced_rates={"FR": 7}), "reduced_rates.FR"),
        (seller_in("DE", vat_registrations={"FR": VAT_IDS["FR"]}), "oss for consumers"),
        (seller_in("DE", vat_registrations={"JP": "1"}), "no VAT rates"),
        (seller_in("DE", sales_tax=[{"region": "*", "rate": 1}]), "not sales tax"),
        (seller_in("US", sales_tax=[{"region": "Narnia", "rate": 1}]), "no state"),
        (seller_in("US", sales_tax=[{"region": "NY", "rate": 1}, {"region": "New York", "rate": 2}]), "2 rates"),
    ],
)
def test_plainly_wrong_settings_stop_the_start(seller, words):
    with pytest.raises(InvalidInput, match=words):
        check_seller(LAW, seller)
