from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pypdfium2
import pytest

from clerkwell.billing.document import Allowance, Note
from tests.pdfs import pages_of, text_of
from tests.rendering.documents import (
    FOOTER,
    credit_note,
    full_invoice,
    numbered_lines,
    quote,
    reminder,
    reverse_charged,
    statement,
)
from tests.samples import account, document, line, seller


def absent(text, *phrases):
    return [phrase for phrase in phrases if phrase not in text]


def test_an_invoice_shows_all_that_it_holds(renderer):
    [page] = pages_of(renderer.render(full_invoice(language="de")))

    assert not absent(
        page,
        "Rechnung INV-2026-0007",
        "Lindenhof Systems GmbH Musterallee 8 04109 Leipzig Deutschland USt-IdNr. DE136695976",
        "Acme Werke GmbH Beispielweg 1 20095 Hamburg Deutschland USt-IdNr. DE129273398",
        "Lieferanschrift Lagerstraße 5 28195 Bremen",
        "Ausstellungsdatum 5. Oktober 2026",
        "Leistungszeitraum 1.–30. Sept. 2026",
        "Ihre Referenz PO-4471",
        "Ersetzt Rechnung INV-2026-0003 vom 3. August 2026",
        "Gemäß Angebot QUO-2026-0002 vom 20. Juli 2026",
        "Zu zahlender Betrag 3.067,77 $ Fällig am 4. November 2026",
        "10 % Rabatt (−112,50 $)",
        "25 Plätze 45,00 $ 19 % 1.012,50 $",
        "184.200 call 0,000425 $",
        "Zwischensumme 2.635,49 $ Outage credit · USt. 19 % −50,00 $ Summe netto 2.585,49 $",
        "USt. 19 % auf 2.510,79 $ 477,05 $ USt. 7 % auf 74,70 $ 5,23 $ Umsatzsteuer gesamt 482,28 $",
        "Gesamtbetrag 3.067,77 $",
        "Umsatzsteuer in EUR: 411,69 € 1 USD = 0,8542 EUR (ECB, 30. Sept. 2026)",
        "Thank you for your business.",
        "IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFFXXX Verwendungszweck INV-2026-0007",
    )


def test_a_reverse_charge_has_both_vat_ids_and_its_wording(renderer):
    text = text_of(renderer.render(reverse_charged(language="fr")))

    assert not absent(text, "DE136695976", "FR40303265045", "Autoliquidation 0 % sur 90,00 €", "Steuerschuldnerschaft")


def test_an_invoice_without_supply_dates_gives_its_own_date_as_that_of_supply(renderer):
    assert "Date of supply 5 October 2026" in text_of(renderer.render(document([line(supplied=None)])))


def test_a_german_credit_note_is_no_gutschrift_and_asks_for_no_money(renderer):
    text = text_of(renderer.render(credit_note(language="de")))

    assert not absent(text, "Rechnungskorrektur CRN-2026-0001", "Korrektur zu Rechnung INV-2026-0003 vom 3. August")
    assert absent(text, "Gutschrift", "Fällig", "IBAN") == ["Gutschrift", "Fällig", "IBAN"]


def test_a_quote_says_how_long_it_holds_and_claims_no_supply(renderer):
    text = text_of(renderer.render(quote()))

    assert "Valid until 4 November 2026" in text
    assert "supply" not in text and "IBAN" not in text


def test_a_statement_runs_from_its_opening_to_its_closing_balance(renderer):
    assert not absent(
        text_of(renderer.render(statement())),
        "Opening balance €200.00",
        "3 Sept 2026 Invoice INV-2026-0004 3 Oct 2026 €1,190.00 €1,390.00",
        "Payment on invoice INV-2026-0004 −€1,000.00 €390.00",
        "Credit note CRN-2026-0001 −€59.50 €330.50",
        "Closing balance €330.50 As of 30 September 2026",
    )


def test_a_reminder_asks_politely_for_what_is_open(renderer):
    assert not absent(
        text_of(renderer.render(reminder())),
        "Amount outstanding €368.50",
        "the invoices below are still open",
        "Invoice INV-2026-0004 17 Sept 2026 €1,190.00 €130.50",
        "Reference INV-2026-0004, INV-2026-0005",
    )


def test_a_small_business_shows_no_tax(renderer):
    untaxed = document([line(vat_category="E", vat_rate="0")], tax_name=None, seller=seller(vat_id=None).issuer)

    text = text_of(renderer.render(untaxed))

    assert "Total €90.00" in text
    assert "VAT" not in text and "%" not in text


def test_an_american_invoice_has_sales_tax_on_letter_paper(renderer):
    american = document(
        [line(vat_rate="8.875")],
        currency="USD",
        tax_name="sales_tax",
        seller=seller(paper="Letter").issuer,
        buyer=account(city="Albany", region="NY", postal_code="12207", country="US"),
    )

    pdf = renderer.render(american)

    assert not absent(text_of(pdf), "Sales tax 8.875% on $90.00 $7.99", "October 5, 2026", "Albany, NY 12207")
    assert "VAT" not in text_of(pdf)
    assert pypdfium2.PdfDocument(pdf).get_page_size(0) == (612, 792)


def test_what_was_paid_ahead_is_taken_off_the_total(renderer):
    totals = document().totals.model_copy(update={"payable": Decimal("7.10")})

    text = text_of(renderer.render(document(totals=totals)))

    assert "Total €107.10 Prepayments and rounding −€100.00 Amount due €7.10" in text


def test_every_page_has_the_table_head_the_footer_and_its_number(renderer):
    pages = pages_of(renderer.render(document(numbered_lines(60), footer=FOOTER)))

    assert len(pages) > 2
    for place, page in enumerate(pages, 1):
        assert not absent(page, "Unit price", *FOOTER, f"INV-2026-0007 Page {place} of {len(pages)}")
    assert [" ".join(pages).count(f"Item {place:05}") for place in range(1, 61)] == [1] * 60


def test_totals_stay_whole_and_with_the_last_line(renderer):
    page_counts = set()
    for count in range(9, 16):
        pages = pages_of(renderer.render(document(numbered_lines(count))))
        page_counts.add(len(pages))

        assert not absent(pages[-1], "Unit price", f"Item {count:05}", "Total excluding VAT", "VAT 19% on", "IBAN")
    assert page_counts == {1, 2}


def test_what_is_taller_than_a_page_runs_on_and_loses_nothing(renderer):
    words = {kind: [f"{kind}{place:03}" for place in range(70)] for kind in ("row", "credit", "law")}
    tall = document(
        [line(description="\n".join(words["row"]))],
        [Allowance(amount=1, reason=word, vat_category="S", vat_rate=19) for word in words["credit"]],
        footer=[f"{word} {'and so on ' * 15}" for word in words["law"]],
    )

    text = text_of(renderer.render(tall))

    assert not absent(text, *words["row"], *words["credit"], *words["law"], "Total €23.80", "IBAN")


def test_long_words_and_a_long_footer_stay_on_the_page(renderer):
    word = "W" * 200
    wordy = document(
        [line(description=word, unit=word[:60])],
        seller=seller(name=word).issuer,
        buyer=account(street=word),
        footer=[word] * 5 + ["The end"],
    )

    pdf = renderer.render(wordy)

    for page in pypdfium2.PdfDocument(pdf):
        text = page.get_textpage()
        boxes = [text.get_rect(place) for place in range(text.count_rects())]
        assert max(right for _, _, right, _ in boxes) < page.get_width() - 45
        assert min(bottom for _, bottom, _, _ in boxes) > 20
    assert all("The end" in page for page in pages_of(pdf))


def test_a_preview_is_marked_on_every_page_and_has_no_number(renderer):
    pages = pages_of(renderer.render(document(numbered_lines(20), preview=True)))

    assert len(pages) == 2
    assert all("PREVIEW" in page and "INV-2026-0007" not in page for page in pages)


@pytest.mark.parametrize(
    "words", ['"; } p { display: none }', "</style><b>&amp;", "{{ 7 * 7 }} {x} \\41", "2x4 -> 1/2"]
)
def test_text_stays_text(renderer, words):
    marked_up = document([line(description=words)], buyer=account(name=words), footer=[words], notes=[Note(text=words)])

    assert text_of(renderer.render(marked_up)).count(words) == 4


def test_threads_share_a_renderer_and_each_gets_its_own_document(renderer):
    documents = [document(number=f"INV-{place}") for place in range(4)]

    with ThreadPoolExecutor(4) as threads:
        pdfs = list(threads.map(renderer.render, documents))

    assert pdfs == [renderer.render(each) for each in documents]
