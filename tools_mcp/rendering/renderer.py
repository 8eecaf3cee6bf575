"""A document in, a PDF/A-3 out."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

from clerkwell.billing.document import Document
from clerkwell.errors import Fault
from tools_mcp.rendering.archive import finish
from tools_mcp.rendering.fonts import Fonts, unprintable
from tools_mcp.rendering.images import Picture, bad_logo
from tools_mcp.rendering.page import LOGO_URL, Page, page_for
from tools_mcp.rendering.pango import load_pango

_LOGOS_KEPT = 64


class Renderer:
    """Make one for each process, after any fork, and keep it. Threads may share it."""

    def __init__(self, extra_fonts: Path | None = None) -> None:
        self._fonts = Fonts(extra_fonts)
        load_pango()
        with self._fonts.shown_to_fontconfig():
            from tools_mcp.rendering.press import Press  # WeasyPrint looks for Pango and fonts as it is imported.

            self._press = Press()
        self._logo = lru_cache(_LOGOS_KEPT)(self._proven_logo)

    def check(self, document: Document, logo: bytes | None = None) -> None:
        """Raise the Fault that `render` would raise, at a small part of its cost."""
        picture = self._logo(logo)
        # Most documents hold no rare character at all. For the rest, the template knows which fields are printed.
        if self._fonts.lacking("".join(text for _, text in _texts_of(document))):
            self._printable_page(document, picture)

    def render(
        self, document: Document, *, logo: bytes | None = None, factur_x: bytes | None = None, tagged: bool = False
    ) -> bytes:
        """PDF/A-3b or, if tagged, PDF/A-3a and PDF/UA-1. `factur_x` is the CII XML to embed."""
        page = self._printable_page(document, self._logo(logo))
        finisher = partial(finish, factur_x=factur_x, tagged=tagged, issued=document.issue_date)
        proof = self._press.print(page, tagged=tagged, finisher=finisher)
        _refuse(proof.lacking, document)
        if proof.errors:
            raise Fault(f"The document could not be drawn: {proof.errors[0]}")
        return proof.pdf

    def _printable_page(self, document: Document, logo: Picture | None) -> Page:
        page = page_for(document, logo)
        _refuse(self._fonts.lacking(page.html), document)
        return page

    def _proven_logo(self, content: bytes | None) -> Picture | None:
        """Only drawing an SVG shows whether it can be drawn."""
        if content is None:
            return None
        logo = Picture.logo(content)
        try:
            proof = self._press.print(Page(f'<img class="logo" src="{LOGO_URL}">', {LOGO_URL: logo}))
        except Exception as error:  # Such as a size that is no number.
            raise bad_logo("it cannot be drawn") from error
        if proof.lacking:
            raise bad_logo("no font has the characters of its text; convert the text to outlines")
        if proof.errors:
            raise bad_logo("it is damaged, or it refers to other files")
        return logo


def _refuse(characters: set[str], document: Document) -> None:
    if characters:
        raise unprintable(characters, [field for field, text in _texts_of(document) if characters & set(text)])


def _texts_of(document: Document) -> Iterator[tuple[str, str]]:
    """Each text that might be printed, after the name of its field."""
    return _texts(document.model_dump(exclude={"decisions": True, "buyer": {"aliases"}}))


def _texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(part, f"{field}.{key}".lstrip("."))
