"""The law as the running product applies it. tests/law has the rules themselves."""

import pytest

from clerkwell.store import tables
from tests.companies import seats, september
from tests.documents.asking import column, credit_note, customer, figures, invoice, line, product, reason
from tests.pdfs import attachment_of, pages_of, text_of


def test_a_line_that_spans_a_change_of_rate_is_split_by_its_days(company):
    licence = line("Licence", 610, service_start="2020-06-01", service_end="2020-07-31")

    task = company.sales.preview(invoice(licence))

    assert (column(task.summary, "net"), column(task.summary, "vat_rate")) == (["300.00", "310.00"], ["19", "16"])
    assert "split by its days" in task.decided("vat")


def test_vat_is_repeated_in_the_local_currency_at_an_asked_for_or_imported_rate(company_of):
    company = company_of("french")
    company.load("accounts", customer("dollar", "FR", currency="USD", company_id="123456782"))
    request = invoice(line("Audit", 1000), account="dollar", issue_date="2026-10-05")

    paused = company.sales.send(request)
    assert paused.asks_for == {"exchange_rate"}
    assert "cannot be 0" in company.sales.answer(paused, {"exchange_rate": "0"}).text
    done = company.sales.answer(paused, {"exchange_rate": "0.9"})
    assert done.summary["local_tax"]["amount"] == "180.00"
    assert "180,00 €" in text_of(done.pdf)

    company.load("rates", {"currency": "USD", "local_currency": "EUR", "date": "2026-10-02", "rate": "0.8"})
    assert company.sales.preview(request).summary["local_tax"]["amount"] == "160.00"
    assert company.sales.send(credit_note("INV-2026-0001")).summary["local_tax"]["amount"] == "180.00"


def test_a_french_seller_charges_french_vat_in_monaco_and_on_goods_that_stay(company_of):
    company = company_of("french")
    company.load("accounts", customer("rocher", "MC"), customer("alpin", "CH"))
    in_lille = {"street": "4 rue des Exemples", "postal_code": "59000", "city": "Lille", "country": "FR"}

    monaco = invoice(line("Conseil", 100), account="rocher")
    delivered = invoice(line("Capteur", 100, supply="goods"), account="alpin", delivery=in_lille)
    task = company.sales.preview(monaco, delivered)

    assert [each["tax"] for each in task.summaries] == ["20.00", "20.00"]


def test_a_french_invoice_states_its_terms_and_the_step_that_it_lacks(company_of):
    task = company_of("french").sales.send(september("verre"))

    assert figures(task.summary) == ("640.00", "128.00", "768.00")
    for printed in ("Facture", "RCS Lyon", "40 €", "768,00 €"):
        assert printed in text_of(task.pdf)
    assert "platform" in task.decided("legal")


def test_a_swiss_invoice_has_its_qr_bill_and_one_way_to_write_amounts(company_of):
    company = company_of("swiss")
    company.load("accounts", customer("alpin", "CH"))
    company.load("credits", {"id": "big", "account": "alpin", "date": "2026-08-01", "amount": "2234.50"})
    request = invoice(line("Beratung", 1000), account="alpin")

    task = company.sales.send(request)
    carried = text_of(company.sales.preview(request | {"period": "2026-08"}).pdf)

    assert (task.summary["currency"], *figures(task.summary)) == ("CHF", "1000.00", "81.00", "1081.00")
    assert "CHE-123.456.788 MWST" in text_of(task.pdf)
    assert "Zahlteil" in pages_of(task.pdf)[-1]
    in_the_table, in_a_sentence = (carried.partition(digits)[0][-6:] for digits in ("000.00", "234.50"))
    assert in_a_sentence == in_the_table


def test_an_american_seller_adds_sales_tax_where_its_rates_say(company_of):
    task = company_of("american").sales.send(invoice(product("sensor", 2), product("team"), account="harbor"))

    assert (task.summary["currency"], *figures(task.summary)) == ("USD", "218.00", "11.13", "229.13")
    assert "Sales tax 6.25%" in text_of(task.pdf)
    assert "on $40.00 · No sales tax is charged." in text_of(task.pdf)
    assert "VAT" not in text_of(task.pdf)


def test_a_small_business_shows_no_vat_and_says_why(company_of):
    task = company_of("small").sales.send(september(language="de"))

    assert (figures(task.summary), column(task.summary, "vat_category")) == (("640.00", "0.00", "640.00"), ["E", "E"])
    assert "§ 19" in text_of(task.pdf)
    assert attachment_of(task.pdf, "factur-x.xml")


def test_a_customer_without_a_vat_id_may_be_a_consumer_if_an_admin_says_so(company):
    paused, preview = company.sales.send(september("quay")), company.sales.preview(september("quay"))

    assert company.sales.answer(preview, {"business": False}).summary["tax"] == "121.60"
    assert "is on file as a business" in company.sales.answer(paused, {"business": False}).text
    assert company.admin.answer(paused, {"business": False}).summary["tax"] == "121.60"


@pytest.fixture
def checking(company_of, vies, monkeypatch):
    """A company that checks ids with VIES, and a function to set what VIES answers."""
    return company_of("vies"), lambda vat_id, answer: monkeypatch.setitem(vies.answers, vat_id, answer)


def evidence(company):
    checks = sorted(company.rows(tables.vat_checks), key=lambda each: each.checked_at)
    return [each.evidence["result"] for each in checks]


def test_a_brief_vies_outage_is_waited_out_and_the_confirmation_kept(checking):
    company, answer = checking
    answer("FR11123456782", ["MS_UNAVAILABLE", "valid"])

    task = company.sales.send(september("verre"))
    company.sales.preview(seats(1, "verre"), seats(1))

    assert "consultation number WAPI" in task.decided("vat")
    assert evidence(company) == ["unavailable", "valid"]


def test_a_long_vies_outage_goes_to_an_approver_and_is_never_stored_as_invalid(checking):
    company, answer = checking
    answer("FR11123456782", "MS_UNAVAILABLE")

    paused = company.sales.send(september("verre"))

    assert reason(paused) == "approval"
    assert len(evidence(company)) > 1
    assert "checksum only. Approved by controller" in company.approved(paused).decided("approval")
    assert set(evidence(company)) == {"unavailable"}


def test_an_id_that_vies_does_not_know_is_not_relied_on(checking):
    company, answer = checking
    answer("FR11123456782", "invalid")
    answer("IE1234567T", "invalid")

    stored = company.sales.send(september("verre"))
    given = company.sales.answer(company.sales.send(september("quay")), {"vat_id": "IE1234567T"})

    assert stored.asks_for == given.asks_for == {"vat_id"}
    assert "VIES does not know" in stored.text
    assert "VIES does not know" in given.text
    assert company.rows(tables.accounts, id="quay")[0].vat_id is None
    assert "VIES confirmed FR96684482565" in company.admin.answer(stored, {"vat_id": "FR96684482565"}).decided("vat")


def test_a_service_to_a_consumer_abroad_is_asked_about(company):
    company.load("accounts", {"id": "harbor", "business": "no"})
    outcomes = []
    for answer in ("taxed", {"consumer_services_abroad": "outside_scope"}):
        paused = company.sales.preview(seats(1, "harbor"))
        assert paused.asks_for == {"consumer_services_abroad"}
        outcomes.append(company.sales.answer(paused, answer).summary["tax"])

    assert outcomes == ["7.60", "0.00"]


def test_a_reduced_rate_that_the_settings_leave_open_is_asked_for(company_of):
    company = company_of("french")
    paused = company.sales.preview({"kind": "quote", "account": "verre", "lines": [{"sku": "manual"}]})

    assert paused.asks_for == {"reduced_rate_FR"}
    assert "no VAT rate of 7 %" in company.sales.answer(paused, {"reduced_rate_FR": "7"}).text
    assert company.sales.answer(paused, "5,5 %").summary["tax"] == "1.10"
