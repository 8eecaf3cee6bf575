"""The only fonts that a document may use, ours and the operator's, and the characters that they can print."""

import os
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from fontTools.ttLib import TTCollection, TTFont

from clerkwell.errors import Fault

_VENDORED = Path(__file__).with_name("fonts")
_COLLECTIONS = {".ttc", ".otc"}
_SUFFIXES = {".ttf", ".otf"} | _COLLECTIONS

# Line breaks, and the soft hyphen, joiners, direction marks and variation selectors: they steer layout unseen.
_NEED_NO_GLYPH = frozenset(
    "\t\n\r\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)

_FONTCONFIG = """<fontconfig>
  <dir>{folder}/fonts</dir>
  <cachedir>{folder}/cache</cachedir>
  <config><rescan><int>0</int></rescan></config>
  <match><edit name="family" mode="append" binding="weak"><string>Inter</string></edit></match>
</fontconfig>
"""


class Fonts:
    def __init__(self, extra: Path | None) -> None:
        found = sorted(_VENDORED.iterdir()) + (sorted(extra.rglob("*")) if extra else [])
        self._files = [file for file in found if file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")]
        self._printable = _NEED_NO_GLYPH.union(*map(_characters_in, self._files))
        self._folder = TemporaryDirectory(prefix="clerkwell-fonts-")

    def show_to_fontconfig(self) -> None:
        """Hide the system's fonts, so that every node prints the same and `lacking` tells the truth."""
        folder = Path(self._folder.name)
        (folder / "fonts").mkdir()
        for place, file in enumerate(self._files):
            (folder / "fonts" / f"{place:04}{file.suffix}").symlink_to(file.resolve())
        (folder / "fonts.conf").write_text(_FONTCONFIG.format(folder=escape(str(folder))), encoding="utf-8")
        os.environ["FONTCONFIG_FILE"] = str(folder / "fonts.conf")

    def lacking(self, text: str) -> set[str]:
        """The characters of the text that no font has."""
        return set(text) - self._printable


def unprintable(characters: set[str], fields: list[str]) -> Fault:
    named = [f"{each} (U+{ord(each):04X})" if each.isprintable() else f"U+{ord(each):04X}" for each in characters]
    return Fault(
        f"No font can print {_some(sorted(named))} in {_some(fields) or 'the document'}. "
        "Put a font that has these characters in the home's `fonts` folder and restart, or change the text.",
        code="unprintable_text",
    )


def _some(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _characters_in(file: Path) -> set[str]:
    try:
        with file.open("rb") as stream:
            is_collection = file.suffix.lower() in _COLLECTIONS
            faces = TTCollection(stream, lazy=True).fonts if is_collection else [TTFont(stream, lazy=True)]
            characters = {chr(code) for face in faces for code in face.getBestCmap()}
    except Exception as error:  # A damaged font can fail anywhere in its parser.
        raise Fault(f"{file} is no usable font. Remove it or replace it.", code="bad_font") from error
    # Pango sets spaces and formatting characters in the font of the text before them, whichever font has them.
    if " " not in characters:
        raise Fault(f"{file} is no usable font: it has no space. Remove it or replace it.", code="bad_font")
    # A private-use character means something else in every font, and a control code nothing in any.
    return {each for each in characters if unicodedata.category(each) not in ("Cf", "Co", "Cc")}
