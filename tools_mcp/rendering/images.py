"""Logos, made fit for PDF/A."""

import io
from dataclasses import dataclass
from typing import Self
from xml.etree import ElementTree

from PIL import Image, ImageOps

from clerkwell.errors import Fault

_RASTER_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff")
_MOST_PIXELS = 50_000_000
_PRINTED_PIXELS = (1000, 280)  # The logo's box, at about 400 dpi.


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str

    @classmethod
    def svg(cls, markup: str) -> Self:
        return cls(markup.encode(), "image/svg+xml")

    @classmethod
    def read(cls, content: bytes) -> Self:
        if content.startswith(_RASTER_SIGNATURES):
            return cls(_flattened(content), "image/png")
        _check_svg(content)
        return cls(content, "image/svg+xml")


def bad_logo(reason: str) -> Fault:
    return Fault(
        f"The seller's logo cannot be printed: {reason}. Set `logo` to a PNG, a JPEG or a self-contained SVG.",
        code="bad_logo",
    )


def _flattened(content: bytes) -> bytes:
    """Plain RGB on white: PDF/A refuses CMYK here, and transparency would be encoded anew for every document."""
    try:
        # WeasyPrint tells Pillow to accept cut-off files, so their end is looked for here.
        if (b"IEND" if content.startswith(b"\x89PNG") else b"\xff\xd9") not in content:
            raise bad_logo("the file is cut off")
        Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]).verify()
        source = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
        if source.width * source.height > _MOST_PIXELS:
            raise bad_logo(f"it has more than {_MOST_PIXELS:,} pixels")
        image = ImageOps.exif_transpose(source)
        if image.mode == "I;16":  # Converting would clip every grey to white.
            image = image.point(lambda grey: grey / 256)
        image = image.convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise bad_logo("the file is damaged") from error
    image.thumbnail(_PRINTED_PIXELS, Image.Resampling.LANCZOS)
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    png = io.BytesIO()
    paper.save(png, "PNG")
    return png.getvalue()


def _check_svg(content: bytes) -> None:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise bad_logo("it is no PNG, JPEG or SVG") from error
    if root.tag.rpartition("}")[2] != "svg":
        raise bad_logo("it is no PNG, JPEG or SVG")
    if not (root.get("viewBox") or (root.get("width") and root.get("height"))):
        raise bad_logo("the SVG has neither a viewBox nor a width and height")
    # Its fonts would stay registered, and could change the text of every later document.
    if "@font-face" in "".join(root.itertext()).lower():
        raise bad_logo("the SVG brings fonts of its own; convert its text to outlines")
