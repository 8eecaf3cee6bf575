import socket

import pypdfium2
import pytest

from clerkwell.errors import Fault
from tests.rendering.documents import raster_logo, svg_logo
from tests.samples import document

GREEN = (0x0B, 0x7A, 0x5C)


@pytest.mark.parametrize(
    "logo",
    [raster_logo(), raster_logo("P"), raster_logo("RGB", "JPEG"), raster_logo("CMYK", "JPEG"), svg_logo()],
    ids=["PNG", "PNG with a palette", "JPEG", "CMYK JPEG", "SVG"],
)
def test_the_logo_is_printed_in_its_colour_on_its_own_document_only(renderer, logo):
    def has_green(pdf):
        corner = pypdfium2.PdfDocument(pdf)[0].render().to_pil().convert("RGB").getpixel((70, 68))
        return corner == pytest.approx(GREEN, abs=45)

    assert has_green(renderer.render(document(), logo=logo))
    assert not has_green(renderer.render(document(), logo=svg_logo('<rect width="99" height="40" fill="red"/>')))


@pytest.mark.parametrize(
    ("logo", "cause"),
    [
        (b"", "no PNG, JPEG or SVG"),
        (raster_logo("RGB", "GIF"), "no PNG, JPEG or SVG"),
        (b"<html></html>", "no PNG, JPEG or SVG"),
        (raster_logo()[:-200], "damaged"),
        (raster_logo("RGB", "JPEG")[:-200], "cut off"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "neither a viewBox"),
        (b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="wide"/>', "cannot be drawn"),
        (svg_logo('<g transform="rotate()"><rect width="9" height="9"/></g>'), "damaged"),
        (svg_logo('<text y="20">山</text>'), "no font has"),
        (svg_logo("<style>@font-face { font-family: Inter; src: local(Other) }</style>"), "fonts of its own"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_logo_is_refused_by_the_check(renderer, logo, cause):
    with pytest.raises(Fault, match=cause) as refusal:
        renderer.check(document(), logo)

    assert refusal.value.code == "bad_logo"


def test_a_logo_cannot_take_in_a_file(renderer, tmp_path):
    private = tmp_path / "private.png"
    private.write_bytes(raster_logo())

    with pytest.raises(Fault, match="refers to other files"):
        renderer.render(document(), logo=svg_logo(f'<image width="40" height="40" href="{private.as_uri()}"/>'))


@pytest.mark.parametrize("markup", ['<image width="9" height="9" href="{}"/>', "<style>@import url({});</style>"])
def test_a_logo_cannot_reach_the_network(renderer, markup):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)

        with pytest.raises(Fault, match="logo"):
            renderer.check(document(), svg_logo(markup.format(f"http://127.0.0.1:{listener.getsockname()[1]}/")))
        with pytest.raises(BlockingIOError):
            listener.accept()
