"""Tools that total, check, render and sign documents."""

from functools import cache, lru_cache

from pydantic import ConfigDict

from clerkwell.billing.document import Document
from clerkwell.billing.fields import EInvoiceFormat, Model
from clerkwell.billing.totals import Figures, Totals, totals_for
from clerkwell.keys import read_key
from clerkwell.settings import home, seller_named
from clerkwell.store.database import reading, transaction
from clerkwell.store.files import read_file, save_file
from tools_mcp import einvoice
from tools_mcp.rendering.renderer import Renderer
from tools_mcp.signing import PdfSigner


class Rendered(Model):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    pdf: bytes
    xml: bytes | None = None  # In the format that was asked for. Factur-X is inside the PDF whichever that is.


def calculate_totals(document: Figures) -> Totals:
    """Net, VAT for each rate, and gross, by the rules of EN 16931. Call this instead of adding amounts."""
    return totals_for(document)


def get_logo(seller: str) -> str | None:
    """Store the seller's logo, so that a snapshot can name it by its hash."""
    return _stored_logo(seller)


def check_document(seller: str, document: Document) -> None:
    """Fail now, before a number is taken, if the document could not be printed, signed or validated."""
    renderer().check(document, _logo(seller, document.logo))
    if document.preview:
        return
    _signer(seller)
    for format in _formats(document):
        stand_in = seller_named(seller).numbering[document.kind].number(1, document.issue_date)
        einvoice.validate(einvoice.xml_for(document.but(number=stand_in), format), format)


def render_document(seller: str, document: Document) -> Rendered:
    """A document's files, from its snapshot alone. The PDF is not signed yet."""
    xml = {format: einvoice.xml_for(document, format) for format in _formats(document)}
    logo, tagged = _logo(seller, document.logo), seller_named(seller).accessible_pdf
    pdf = renderer().render(document, logo=logo, factur_x=xml.get("factur-x"), tagged=tagged)
    return Rendered(pdf=pdf, xml=xml.get(document.e_invoice or "factur-x"))


def sign_document(seller: str, files: Rendered) -> Rendered:
    """Add the seller's PAdES signature to the PDF."""
    return files.but(pdf=_signer(seller).sign(files.pdf))


@cache
def renderer() -> Renderer:
    return Renderer(home() / "fonts")


def _formats(document: Document) -> list[EInvoiceFormat]:
    return list(dict.fromkeys(("factur-x", document.e_invoice))) if document.e_invoice and not document.preview else []


@cache
def _stored_logo(seller: str) -> str | None:
    if (path := seller_named(seller).logo) is None:
        return None
    with transaction() as connection:
        return save_file(connection, seller, path.read_bytes())


@lru_cache(maxsize=32)
def _logo(seller: str, sha256: str | None) -> bytes | None:
    if sha256 is None:
        return None
    with reading() as connection:
        return read_file(connection, seller, sha256)


@cache
def _signer(seller: str) -> PdfSigner:
    signing = seller_named(seller).signing
    identity = signing.certificate.read_bytes() if signing.certificate else read_key("signing.p12")
    password = signing.password.get_secret_value() if signing.password else None
    return PdfSigner(identity, password, signing.timestamp_url)


TOOLS = (calculate_totals, get_logo, check_document, render_document, sign_document)
