import io
import logging
import subprocess
import sys

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pyhanko.pdf_utils.reader import PdfFileReader

from clerkwell.billing.document import Decision, Note
from clerkwell.errors import Fault
from tests.pdfs import text_of
from tests.samples import account, document, line
from tools_mcp.rendering.fonts import Fonts
from tools_mcp.rendering.renderer import Renderer


def write_font(path, characters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 700))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "sign"], pen.glyph()) | {"space": TTGlyphPen(None).glyph()}
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(each): "space" if each == " " else "sign" for each in characters})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One Sign", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)


def test_european_scripts_print_as_they_are(renderer):
    name = "Ελλάδα Україна Łódź Việt"

    assert name in text_of(renderer.render(document(buyer=account(name=name))))


@pytest.mark.parametrize("step", ["check", "render"])
def test_text_without_a_font_is_refused_by_field_and_character(renderer, step):
    foreign = document([line(), line(description="Tea 茶")], buyer=account(name="山 Ltd"))

    with pytest.raises(Fault) as refusal:
        getattr(renderer, step)(foreign)

    assert refusal.value.code == "unprintable_text"
    assert "山 (U+5C71), 茶 (U+8336) in buyer.name, lines.1.description" in str(refusal.value)
    assert "`fonts` folder" in str(refusal.value)


@pytest.mark.parametrize("character", ["\x07", "\ue000"])
def test_control_and_private_characters_are_refused(renderer, character):
    with pytest.raises(Fault, match=r"notes\.0\.text"):
        renderer.check(document(notes=[Note(text=character)]))


def test_text_that_is_not_printed_needs_no_font(renderer):
    buyer = account(id="山", aliases=["茶"])

    renderer.check(document(buyer=buyer, decisions=[Decision(topic="reading", text="茶")]))


def test_every_character_that_passes_the_check_prints(renderer):
    candidates = "".join(map(chr, range(0x20000)))
    accepted = "".join(sorted(set(candidates) - Fonts(None).lacking(candidates)))
    everything = document(notes=[Note(text=accepted[start : start + 50]) for start in range(0, len(accepted), 50)])

    renderer.check(everything)

    assert "ABCDEFG" in text_of(renderer.render(everything))


def test_a_missing_glyph_stops_the_render_even_if_the_check_missed_it(renderer, monkeypatch):
    monkeypatch.setattr(Fonts, "lacking", lambda *_: set())
    monkeypatch.setattr(logging.getLogger("weasyprint"), "disabled", True)

    # Most systems have a font with Arabic, which must not be used.
    with pytest.raises(Fault, match=r"U\+0634\) in buyer\.name"):
        renderer.render(document(buyer=account(name="ش")))


def test_the_operators_fonts_fill_the_gaps(tmp_path):
    write_font(tmp_path / "sign.ttf", "山 ")
    (tmp_path / "LICENSE.txt").write_text("No font.")

    pdf = Renderer(tmp_path).render(document(buyer=account(name="山 Ltd")))

    fonts = PdfFileReader(io.BytesIO(pdf)).root["/Pages"]["/Kids"][0]["/Resources"]["/Font"]
    assert "山 Ltd" in text_of(pdf)
    assert {fonts[key]["/BaseFont"].partition("+")[2] for key in fonts} == {"Inter", "Inter-Semi-Bold", "One-Sign"}


def test_a_damaged_font_is_named(tmp_path):
    (tmp_path / "broken.ttf").write_bytes(b"no font")

    with pytest.raises(Fault, match=r"broken\.ttf is no usable font"):
        Renderer(tmp_path)


def test_a_font_without_a_space_is_refused_before_it_can_spoil_a_document(tmp_path):
    write_font(tmp_path / "sign.ttf", "山")

    with pytest.raises(Fault, match="it has no space"):
        Renderer(tmp_path)


def test_weasyprint_is_loaded_late_and_our_pango_owes_nothing_to_the_systems(tmp_path):
    script = f"""
import ctypes.util, pathlib, re, sys
ctypes.util.find_library = lambda name: None  # As on a machine without Pango.
import psutil
from tests.samples import document
from tools_mcp.rendering.pango import ensure_pango
from tools_mcp.rendering.renderer import Renderer

def loaded():
    paths = (each.path for each in psutil.Process().memory_maps())
    names = re.compile("/lib(pango|harfbuzz|fontconfig|freetype|fribidi|glib|gobject|gio)")
    return [path for path in paths if names.search(path)]

prefix = ensure_pango().resolve()
assert "weasyprint" not in sys.modules and not loaded()
Renderer(pathlib.Path({str(tmp_path / "no such folder")!r})).render(document())
assert any("subset" in path for path in loaded())
foreign = [path for path in loaded() if not path.startswith(str(prefix)) and "pillow" not in path]
assert not foreign, foreign
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)

    assert run.returncode == 0, run.stderr
    assert "Fontconfig" not in run.stderr
