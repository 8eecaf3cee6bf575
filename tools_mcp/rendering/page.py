"""A document as HTML, with the pictures that it shows."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from clerkwell.billing.document import Document
from clerkwell.billing.formats import formats_for
from tools_mcp.rendering import payment
from tools_mcp.rendering.images import Picture
from tools_mcp.rendering.palette import Palette
from tools_mcp.rendering.wording import labels_in, tax_labels, unit_name

LOGO_URL = "picture:logo"

# These follow the type sizes in document.css, and err on the wide side.
_FOOTER_CHARACTERS_A_LINE = 100
_UNBROKEN_CHARACTERS = 45  # A footer's statement up to this long moves to the next line as a whole.
_FIGURE_MM = 1.95
_COLUMN_GAP_MM = 4

templates = Environment(
    loader=PackageLoader("tools_mcp.rendering"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    extensions=["jinja2.ext.do"],
)


def _is_short(statement: str) -> bool:
    return len(statement) <= _UNBROKEN_CHARACTERS


templates.filters["money"] = lambda amount, formats: formats.money(amount)
templates.tests["short"] = _is_short


@dataclass(frozen=True)
class Page:
    html: str
    pictures: dict[str, Picture]  # By the URL that the HTML has for them.


def page_for(document: Document, logo: Picture | None) -> Page:
    labels = labels_in(document.language)
    formats = formats_for(document.language, document.buyer, document.seller, document.currency)
    slip = payment.swiss_slip(document)
    code = None if slip else payment.epc_code(document)
    drawings = {"picture:slip": slip, "picture:code": code}
    pictures = {url: Picture.svg(svg) for url, svg in drawings.items() if svg} | ({LOGO_URL: logo} if logo else {})
    footer = " · ".join(document.footer) or document.seller.name
    html = templates.get_template(f"{document.kind}.html").render(
        document=document,
        title=labels["titles"][document.kind],
        number=None if document.preview else document.number,
        seller=document.seller,
        buyer=document.buyer,
        labels=labels,
        tax=tax_labels(document),
        formats=formats,
        unit_name=partial(unit_name, locale=formats.locale, labels=labels),
        palette=Palette.of(document.seller.brand_color),
        monogram=_monogram(document.seller.name),
        pictures=pictures,
        footer=footer,
        footer_lines=_footer_lines(document.footer or [footer]),
        column_width=_column_width,
        asks_for_payment=payment.asks_for_payment(document),
        payment_reference=payment.payment_reference(document),
        iban=payment.account_to_pay(document),
    )
    # Text pasted from word processors has these for line breaks. Pango would draw a sign for them.
    return Page(html.replace("\u2028", "\n").replace("\u2029", "\n"), pictures)


def _column_width(cells: Iterable[str], least: int, most: int = 42) -> int:
    """In millimetres. Counting characters spares WeasyPrint from laying out every cell twice to measure it."""
    needed = math.ceil(max(map(len, cells), default=0) * _FIGURE_MM) + _COLUMN_GAP_MM
    return min(max(needed, least), most)


def _footer_lines(statements: list[str]) -> int:
    """The page's margin must be set before the footer is laid out in it."""
    footer = " · ".join(each.replace(" ", "\u00a0") if _is_short(each) else each for each in statements)
    average_breadth = sum(map(_breadth, footer)) / len(footer)
    return len(textwrap.wrap(footer, int(_FOOTER_CHARACTERS_A_LINE / average_breadth)))


def _breadth(character: str) -> float:
    if character in "MWmw@%—" or unicodedata.east_asian_width(character) in ("W", "F"):
        return 1.8
    return 1.2 if character.isupper() or not character.isascii() else 1


def _monogram(name: str) -> str:
    initial = next(filter(str.isalnum, name), name[0])
    return initial.upper() if initial.isascii() else initial  # A font need not have a rarer letter's capital.
