"""The files themselves: formats, languages, archive rules and signatures."""

import re
from decimal import Decimal
from uuid import uuid4

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from lxml import etree

from agent.embedded.server import free_port
from clerkwell.store import tables
from tests.clients import Client
from tests.companies import seats, september
from tests.documents.asking import column, credit_note, customer, invoice, line, product, refusal
from tests.homes import Service, run, write_settings
from tests.mocks.timestamps import self_signed, timestamp_service
from tests.pdfs import attachment_of, signature_is_intact, signature_status, text_of, verapdf_failures
from tests.samples import SELLER
from tools_mcp import einvoice


def test_every_kind_and_vat_category_passes_verapdf_and_the_schematron(trusting, company_of):
    trusting.load("products", {"sku": "course", "name": "Course", "price": "50", "tax_class": "exempt"})
    task = trusting.sales.send(
        invoice(product("team"), product("course"), line("Panel", 9, tax_class="zero"), issue_date="2026-01-05"),
        invoice(product("team"), product("sensor"), account="verre"),
        invoice(product("team"), product("sensor"), account="harbor"),
        seats(1, "harbor"),
        seats(1, kind="quote"),
    )
    numbers = [each["number"] for each in task.summaries]
    later = trusting.sales.send(
        *(credit_note(number, product("team")) for number in numbers[:4]),
        *({"kind": kind, "account": "acme"} for kind in ("statement", "reminder")),
    )
    branded = company_of("branded").sales.send(september())

    categories = [column(each, "vat_category") for each in task.summaries[:4]]
    assert categories == [["S", "E", "Z"], ["AE", "K"], ["E", "G"], ["O"]]
    assert "place of supply is abroad" in text_of(task.files("application/pdf")[2])
    pdfs = {}
    for each in (task, later, branded):
        for summary, pdf in zip(each.summaries, each.files("application/pdf"), strict=True):
            pdfs[f"{summary['kind']} {len(pdfs)}"] = pdf
            assert signature_is_intact(pdf)
            if summary["kind"] in ("invoice", "credit_note"):
                einvoice.validate(attachment_of(pdf, "factur-x.xml"), "factur-x")
    assert verapdf_failures(pdfs, "0") == {}
    assert [b"pdfuaid:part" in pdf for pdf in (later.files("application/pdf")[0], branded.pdf)] == [False, True]
    assert [b"pdfaid:part" in pdf for pdf in pdfs.values()] == [True] * 12


def test_the_logo_is_stored_with_the_document(company_of):
    company = company_of("branded")

    company.sales.send(seats(1))

    [document] = company.rows(tables.documents)
    assert company.rows(tables.files, sha256=document.snapshot["logo"])[0].content == company.seller.logo.read_bytes()


amounts = st.decimals("0.01", "9999", places=2).map(str)
some_lines = st.builds(
    line,
    unit_price=amounts,
    quantity=st.decimals("0.25", "40", places=2),
    tax_class=st.sampled_from(["standard", "reduced"]),
    discount_percent=st.sampled_from(["0", "3", "12.5"]),
)


@settings(max_examples=6, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(some_lines, min_size=1, max_size=5), st.booleans(), st.sampled_from(["0", "7.5"]))
def test_pdf_xml_and_summary_agree(trusting, lines, gross, discount):
    request = invoice(*lines, prices_include_tax=gross, discount_percent=discount)
    task = trusting.sales.send(request | {"external_id": str(uuid4())})

    summary, xml = task.summary, etree.fromstring(attachment_of(task.pdf, "factur-x.xml"))
    sums = xml.find(".//{*}SpecifiedTradeSettlementHeaderMonetarySummation")
    terms = {"net": "TaxBasisTotal", "tax": "TaxTotal", "total": "GrandTotal", "payable": "DuePayable"}
    assert {name: sums.findtext(f"{{*}}{term}Amount") for name, term in terms.items()} == {
        name: summary[name] for name in terms
    }
    nets = [each.text for each in xml.iterfind(".//{*}SpecifiedTradeSettlementLineMonetarySummation/*")]
    assert nets == column(summary, "net")
    printed = {Decimal(each.replace(",", "")) for each in re.findall(r"€([\d,]+\.\d+)", text_of(task.pdf))}
    taxes = [each["tax"] for each in summary["vat_breakdown"]]
    assert {Decimal(each) for each in (*nets, *taxes, *(summary[name] for name in terms))} <= printed


def test_xrechnung_on_request_asks_for_the_buyers_reference(trusting):
    paused = trusting.sales.send(september(e_invoice="xrechnung"))
    assert paused.asks_for == {"buyer_reference"}

    task = trusting.sales.answer(paused, {"buyer_reference": "04011000-12345-03"})
    note = trusting.sales.send(credit_note(task.summary["number"]))

    for each in (task, note):
        [xml] = each.files("application/xml")
        einvoice.validate(xml, "xrechnung")
        assert b"04011000-12345-03" in xml
        assert attachment_of(each.pdf, "factur-x.xml")


def test_peppol_by_account_asks_for_its_address_and_keeps_it(company_of):
    company = company_of("peppol")
    company.load("accounts", {"id": "acme", "e_invoice": "peppol", "buyer_reference": "PO-1"})

    paused = company.sales.send(september())
    assert paused.asks_for == {"electronic_address"}
    assert "no Peppol address" in company.sales.answer(paused, {"electronic_address": "0208:1"}).text
    task = company.sales.answer(paused, {"electronic_address": "0208:0123456749"})

    einvoice.validate(*task.files("application/xml"), "peppol")
    assert company.rows(tables.accounts, id="acme")[0].electronic_address == "0208:0123456749"


@pytest.mark.parametrize(
    ("language", "words"),
    [("de", "Rechnung"), ("es", "Factura"), ("it", "Fattura"), ("nl", "Factuur"), (None, "Facture")],
)
def test_the_language_is_the_requests_or_else_the_accounts(company, language, words):
    task = company.sales.preview(september("verre", language=language, discount_percent="2.5"))

    assert task.summary["language"] == (language or "fr")
    for printed in (words, "624,00", "2,5"):
        assert printed in text_of(task.pdf)


def test_a_name_that_cannot_be_printed_stops_the_task_before_a_number(company):
    company.load(
        "accounts", customer("tokyo", "JP", name="株式会社サンプル"), customer("sofia", "RS", name="Пример ДОО")
    )

    task = company.sales.send(seats(1), seats(1, "tokyo"))

    assert refusal(task, "failed") == "unprintable_text"
    assert "buyer.name" in task.text
    printable = company.sales.send(seats(1, "sofia"))
    assert printable.summary["number"] == company.number(1)
    assert "Пример ДОО" in text_of(printable.pdf)


def test_nothing_is_issued_unvalidated_and_the_operators_certificate_and_timestamps_sign(tmp_path, monkeypatch):
    """Both need an installation of their own, so they share one."""
    key = rsa.generate_private_key(65537, 2048)
    identity = pkcs12.serialize_key_and_certificates(b"", key, self_signed(key), None, BestAvailableEncryption(b"pw"))
    (tmp_path / "own.p12").write_bytes(identity)
    damage = tmp_path / "packages" / "saxonche.py"
    damage.parent.mkdir()
    damage.write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(damage.parent))
    request = {"kind": "invoice", "buyer": customer("zenith", "DE"), "lines": [line("Audit", 100)]}
    with timestamp_service() as stamps:
        signing = {"certificate": "own.p12", "password": "pw", "timestamp_url": stamps.url}
        write_settings(tmp_path, seller=[SELLER | {"signing": signing}])
        with Service(tmp_path, "up", "--workers", 1, port=free_port()) as up:
            sales = Client(up.url, run(tmp_path, "token", "create", "sales", "--role", "requester").stdout.strip())
            assert refusal(sales.send(request), "failed") == "validator_unavailable"
            damage.unlink()
            task = sales.send(request)

    status = signature_status(task.pdf)
    assert task.summary["number"].endswith("-0001")
    assert status.signing_cert.subject.native["common_name"] == "Test certificate"
    assert (status.intact, status.timestamp_validity.intact, stamps.requests) == (True, True, 1)
