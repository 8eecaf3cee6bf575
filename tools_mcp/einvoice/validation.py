"""The official checks: first the XML schema, then the Schematron rules of EN 16931."""

import re
import threading
from functools import cache

from lxml import etree

from clerkwell.billing.fields import EInvoiceFormat
from clerkwell.errors import Fault
from tools_mcp.einvoice.artefacts import artefact, unavailable
from tools_mcp.einvoice.needs import NAMES
from tools_mcp.einvoice.schematron import saxon
from tools_mcp.einvoice.ubl import SPECIFICATIONS

_CII_SCHEMA = "facturx-en16931/Factur-X_EN16931.xsd"
_CII_RULES = "facturx-en16931/FACTUR-X_EN16931.xslt"
_UBL_RULES = "ubl-2.1/EN16931-UBL-validation.xslt"
_SVRL = "{http://purl.oclc.org/dsdl/svrl}"
_MOST_SHOWN = 10

_schema_turn = threading.Lock()  # A schema has one error log.


def validate(xml: bytes, format: EInvoiceFormat) -> None:
    """Returns only if the schema and the rules have both run and found nothing wrong."""
    if findings := list(dict.fromkeys(_findings(xml, format))):
        more = f" And {len(findings) - _MOST_SHOWN} more." if len(findings) > _MOST_SHOWN else ""
        shown = " ".join(findings[:_MOST_SHOWN])
        raise Fault(f"The {NAMES[format]} XML is not valid. {shown}{more}", code="invalid_einvoice")


def warm_up() -> None:
    """Compile the Factur-X checks now, so that the first invoice does not wait for them."""
    _schema(_CII_SCHEMA)
    saxon.report(artefact(_CII_RULES), "<nothing/>")


def _findings(xml: bytes, format: EInvoiceFormat) -> list[str]:
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_blank_text=True))
    except etree.XMLSyntaxError as error:
        return [f"[XML] {error.msg}."]
    if root.getroottree().docinfo.doctype:
        return ["[XML] An e-invoice has no DOCTYPE."]
    if format == "factur-x":
        return _against_schema(root, _CII_SCHEMA) or _against_rules(root, _CII_RULES)
    # The EN 16931 rules accept any specification, so they would pass one format as the other.
    if root.findtext("{*}CustomizationID") != SPECIFICATIONS[format]:
        return [f"[BT-24] The specification identifier is not {SPECIFICATIONS[format]}."]
    kind = "CreditNote" if etree.QName(root).localname == "CreditNote" else "Invoice"
    return _against_schema(root, f"ubl-2.1/maindoc/UBL-{kind}-2.1.xsd") or _against_rules(root, _UBL_RULES)


@cache
def _schema(name: str) -> etree.XMLSchema:
    try:
        return etree.XMLSchema(file=str(artefact(name)))
    except etree.LxmlError as error:
        raise unavailable(f"{name} cannot be read") from error


def _against_schema(root: etree._Element, name: str) -> list[str]:
    with _schema_turn:
        schema = _schema(name)
        if schema.validate(root):
            return []
        return ["[XSD] " + re.sub(r"\{urn:[^}]*\}", "", entry.message) for entry in schema.error_log]


def _against_rules(root: etree._Element, name: str) -> list[str]:
    text = saxon.report(artefact(name), etree.tostring(root, encoding="unicode"))
    if "fired-rule" not in text:
        raise unavailable(f"{name} applied no rule")
    broken = etree.fromstring(text.encode()).iter(f"{_SVRL}failed-assert", f"{_SVRL}successful-report")
    return [_explained(rule) for rule in broken if rule.get("flag") != "warning"]


def _explained(rule: etree._Element) -> str:
    text = " ".join(rule.findtext(f"{_SVRL}text", "").split()).removesuffix(".")
    found = re.fullmatch(r"\[([\w-]+)\][ -]*(.*)", text)
    return f"[{found[1]}] {found[2]}." if found else f"[{rule.get('id', 'Factur-X')}] {text}."
