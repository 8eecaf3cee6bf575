"""XML trees that have no empty elements (PEPPOL-EN16931-R008), so that writers need not test each optional term."""

from decimal import Decimal
from xml.etree.ElementTree import Element, indent, tostring

from clerkwell.billing.money import to_places
from tools_mcp.einvoice.identifiers import Identifier

Node = Element | None


def leaf(tag: str, value: str | Decimal | None, **attributes: str | None) -> Node:
    text = format(value, "f") if isinstance(value, Decimal) else value
    if not text or text.isspace():
        return None
    element = Element(tag, {name: setting for name, setting in attributes.items() if setting})
    element.text = text
    return element


def amount(tag: str, value: Decimal | None, currency: str | None = None) -> Node:
    """Zeros beyond two places are dropped (BR-DEC). Other digits stay, for the validator to refuse."""
    if value is not None and (short := to_places(value, 2)) == value:
        value = short
    return leaf(tag, value, currencyID=currency)


def identifier(tag: str, given: Identifier | None) -> Node:
    return leaf(tag, given.value, schemeID=given.scheme) if given else None


def branch(path: str, *children: Node) -> Node:
    """The children inside one element, or inside several that nest: "outer/inner"."""
    present = [child for child in children if child is not None]
    if not present:
        return None
    for tag in reversed(path.split("/")):
        parent = Element(tag)
        parent.extend(present)
        present = [parent]
    return present[0]


def tree(tag: str, namespaces: dict[str, str], *children: Node) -> Element:
    root = Element(tag, namespaces)
    root.extend(child for child in children if child is not None)
    return root


def serialized(root: Element) -> bytes:
    indent(root, space=" ")
    # A parser would read a bare carriage return as a line feed.
    body = tostring(root, encoding="unicode").replace("\r", "&#13;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()
