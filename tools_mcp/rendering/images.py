"""Logos, made fit for PDF/A."""

import io
from dataclasses import dataclass
from typing import Self
from xml.etree import ElementTree

from PIL import Image, ImageOps

from clerkwell.errors import Fault

_PNG, _JPEG, _JPEG_SCAN, _JPEG_END = b"\x89PNG", b"\xff\xd8\xff", b"\xff\xda", b"\xff\xd9"
_SVG = "image/svg+xml"
_MOST_PIXELS = 50_000_000
_PRINTED_PIXELS = (1000, 280)  # The logo's box, at about 400 dpi.


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str

    @classmethod
    def svg(cls, markup: str) -> Self:
        return cls(markup.encode(), _SVG)

    @classmethod
    def logo(cls, content: bytes) -> Self:
        if not content.startswith((_PNG, _JPEG)):
            return cls(_checked_svg(content), _SVG)
        image = _decoded(content)
        image.thumbnail(_PRINTED_PIXELS, Image.Resampling.LANCZOS)
        # WeasyPrint copies an opaque PNG as it is, but encodes a transparent one anew for every document.
        paper = Image.new("RGB", image.size, "white")
        paper.paste(image, mask=image)
        return cls._png(paper)

    @classmethod
    def within_logo(cls, content: bytes) -> Self:
        """A picture inside an SVG keeps its size and its transparency."""
        return cls._png(_decoded(content)) if content.startswith((_PNG, _JPEG)) else cls(_checked_svg(content), _SVG)

    @classmethod
    def _png(cls, image: Image.Image) -> Self:
        png = io.BytesIO()
        image.save(png, "PNG", icc_profile=None)
        return cls(png.getvalue(), "image/png")


def bad_logo(reason: str) -> Fault:
    return Fault(
        f"The seller's logo cannot be printed: {reason}. Set `logo` to a PNG, a JPEG or a self-contained SVG.",
        code="bad_logo",
    )


def _decoded(content: bytes) -> Image.Image:
    """Upright and in RGBA: our PDF/A files may hold no CMYK."""
    # WeasyPrint tells Pillow to accept cut-off files. `verify` still finds a PNG's end; this finds a JPEG's.
    if content.startswith(_JPEG) and content.rfind(_JPEG_END) < content.rfind(_JPEG_SCAN):
        raise bad_logo("the file is cut off")
    try:
        Image.open(io.BytesIO(content)).verify()
        source = Image.open(io.BytesIO(content))
        if source.width * source.height > _MOST_PIXELS:
            raise bad_logo(f"it has more than {_MOST_PIXELS:,} pixels")
        image = ImageOps.exif_transpose(source)
        if image.mode == "I;16":  # Converting would clip every grey to white.
            image = image.point(lambda grey: grey / 256)
        return image.convert("RGBA")
    except (OSError, SyntaxError, ValueError, IndexError, Image.DecompressionBombError) as error:
        raise bad_logo("the file is damaged") from error


def _checked_svg(content: bytes) -> bytes:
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
    return content
