"""E-invoices: EN 16931 XML from a document, what a format still needs, and the official checks."""

from clerkwell.billing.document import Document
from clerkwell.billing.fields import EInvoiceFormat
from tools_mcp.einvoice import cii, ubl
from tools_mcp.einvoice.markup import serialized
from tools_mcp.einvoice.needs import can_carry, missing_for
from tools_mcp.einvoice.terms import Terms
from tools_mcp.einvoice.validation import validate, warm_up

__all__ = ["can_carry", "missing_for", "validate", "warm_up", "xml_for"]


def xml_for(document: Document, format: EInvoiceFormat) -> bytes:
    """An invoice or credit note as XML. The same document always gives the same bytes."""
    syntax = cii if format == "factur-x" else ubl
    return serialized(syntax.root(Terms(document, format)))
