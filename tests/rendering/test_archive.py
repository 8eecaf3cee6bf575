import base64
import io

import pytest
from lxml import etree
from pyhanko.pdf_utils.reader import PdfFileReader

from tests.mocks.timestamps import timestamp_service
from tests.pdfs import attachment_of, verapdf_failures
from tests.rendering.documents import EVERY_KIND, QR_IBAN, numbered_lines, raster_logo, svg_logo, swiss_invoice
from tests.samples import account, document, line, seller
from tools_mcp.signing import PdfSigner, make_identity

XML = "<?xml version='1.0'?><Invoice>Größe</Invoice>".encode()


def signed_batch(renderer, signer, tagged):
    photo = base64.b64encode(raster_logo("CMYK", "JPEG")).decode()
    odd = "Ελλάδα Россия <&> a\u00adb c\u200bd e\u200ef\ufeffg\th\u2028i"
    cases = {make.__name__: (make(), None) for make in EVERY_KIND} | {
        "several pages": (document(numbered_lines(16), preview=True), raster_logo()),
        "slip": (swiss_invoice(QR_IBAN), raster_logo("CMYK", "JPEG")),
        "odd text": (
            document([line(description=odd)], seller=seller(name=odd).issuer, buyer=account(name=odd)),
            svg_logo(f'<image width="40" height="40" href="data:image/jpeg;base64,{photo}"/><text y="9">Mark</text>'),
        ),
    }
    return {
        name: signer.sign(renderer.render(each, logo=logo, factur_x=XML if each.number else None, tagged=tagged))
        for name, (each, logo) in cases.items()
    }


def test_every_kind_is_pdf_a_3b_once_signed_and_stamped(renderer):
    with timestamp_service() as service:
        pdfs = signed_batch(renderer, PdfSigner(make_identity("Lindenhof"), timestamp_url=service.url), tagged=False)
    pdfs["spoilt"] = pdfs["quote"].replace(b"pdfaid:part", b"pdfaid:port")

    failures = verapdf_failures(pdfs, "3b")

    assert failures.pop("spoilt")
    assert failures == {}


@pytest.fixture(scope="module")
def tagged_pdfs(renderer, signer):
    return signed_batch(renderer, signer, tagged=True)


@pytest.mark.parametrize("flavour", ["3a", "ua1"])
def test_every_kind_is_accessible_when_tagged(tagged_pdfs, flavour):
    assert verapdf_failures(tagged_pdfs, flavour) == {}


def test_factur_x_is_embedded_and_declared_once(renderer, signer):
    pdf = signer.sign(renderer.render(document(), factur_x=XML))

    catalog = PdfFileReader(io.BytesIO(pdf)).root
    xmp = etree.fromstring(catalog["/Metadata"].data)
    declared = xmp.xpath("//*[starts-with(name(), 'fx:')]")
    assert attachment_of(pdf, "factur-x.xml") == XML
    assert [file.get_object()["/AFRelationship"] for file in catalog["/AF"]] == ["/Alternative"]
    assert etree.QName(declared[0]).namespace == "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#"
    assert len(xmp.findall(".//{*}RDF")) == 1
    assert {etree.QName(each).localname: each.text for each in declared} == {
        "DocumentType": "INVOICE",
        "DocumentFileName": "factur-x.xml",
        "Version": "1.0",
        "ConformanceLevel": "EN 16931",
    }


def test_a_plain_pdf_claims_no_e_invoice(renderer):
    pdf = renderer.render(document())

    assert attachment_of(pdf, "factur-x.xml") is None
    assert b"factur-x" not in PdfFileReader(io.BytesIO(pdf)).root["/Metadata"].data
