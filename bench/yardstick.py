"""The yardstick: WeasyPrint as tutorials call it, printing the very HTML that Clerkwell printed and nothing more."""

from functools import cache
from importlib.resources import files

from sqlalchemy import select

from bench.agent import timed
from clerkwell.billing.document import Document
from clerkwell.store.database import reading
from clerkwell.store.tables import documents
from tools_mcp.rendering.fonts import Fonts
from tools_mcp.rendering.page import page_for
from tools_mcp.rendering.pango import load_pango

_CSS = files("tools_mcp.rendering").joinpath("templates", "document.css").read_text("utf-8")


def stock_seconds(number: str) -> float:
    """For the issued document with this number."""
    with reading() as connection:
        snapshot = connection.scalar(select(documents.c.snapshot).where(documents.c.number == number))
    html = f"<style>{_CSS}</style>{page_for(Document.model_validate(snapshot), None).html}"
    with _fonts().shown_to_fontconfig():
        from weasyprint import HTML

        return timed(lambda: HTML(string=html).write_pdf())[0]


@cache
def _fonts() -> Fonts:
    load_pango()
    return Fonts(None)
