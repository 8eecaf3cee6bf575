"""WeasyPrint, set up once and shut off from files and the network. Import it only after Pango is loaded."""

import gc
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any
from urllib.request import DataHandler, Request

from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcherResponse

from tools_mcp.rendering.images import Picture
from tools_mcp.rendering.page import Page


@dataclass
class Proof:
    """A PDF, with what WeasyPrint could not draw and would only have logged."""

    pdf: bytes = b""
    lacking: set[str] = field(default_factory=set)
    errors: list[str] = field(default_factory=list)


class Press:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # A Pango font map is for one thread at a time.
        self._fonts = FontConfiguration()
        css = files("tools_mcp.rendering").joinpath("templates", "document.css").read_text("utf-8")
        self._stylesheet = CSS(string=css, font_config=self._fonts, url_fetcher=_Fetcher({}))
        # Pango reads Fontconfig's settings in a thread of its own. Setting some text waits for that to end.
        self.print(Page("Ready", {}))

    def print(self, page: Page, *, tagged: bool = False, finisher: Callable[[Any, Any], None] | None = None) -> Proof:
        with self._lock, _collector_paused(), _proofread() as proof:
            proof.pdf = HTML(string=page.html, url_fetcher=_Fetcher(page.pictures)).write_pdf(
                stylesheets=[self._stylesheet],
                font_config=self._fonts,
                pdf_variant="pdf/a-3a" if tagged else "pdf/a-3b",
                finisher=finisher,
            )
        return proof


class _Fetcher:
    """Hands out a page's own pictures and those written into a data URL. It can open nothing else."""

    _fail_on_errors = False

    def __init__(self, pictures: dict[str, Picture]) -> None:
        self._pictures = pictures

    def __call__(self, url: str) -> URLFetcherResponse:
        if url.startswith("data:"):
            picture = Picture.within_logo(DataHandler().data_open(Request(url)).read())
        elif url in self._pictures:
            picture = self._pictures[url]
        else:
            raise PermissionError("a document takes in no other files")
        return URLFetcherResponse(url, picture.content, {"Content-Type": picture.media_type})


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Layout makes boxes by the million and frees few, so searching them for garbage wastes a sixth of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@contextmanager
def _proofread() -> Iterator[Proof]:
    proof, thread = Proof(), threading.get_ident()

    def note(record: logging.LogRecord) -> bool:
        if threading.get_ident() != thread:
            return True
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            proof.lacking.add(str(record.args[0]))
        elif record.levelno >= logging.ERROR:
            proof.errors.append(record.getMessage())
        else:
            return True
        return False

    logger = logging.getLogger("weasyprint")
    # However the process has set up its logging, these warnings must be heard.
    logger.disabled = False
    logger.setLevel(logging.WARNING)
    logger.addFilter(note)
    try:
        yield proof
    finally:
        logger.removeFilter(note)
