"""The only fonts that a document may use, ours and the operator's, and the characters that they can print."""

import os
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools.ttLib import TTCollection, TTFont
from jinja2 import Template

from clerkwell.errors import Fault

_VENDORED = Path(__file__).resolve().with_name("fonts")
_COLLECTIONS = {".ttc", ".otc"}
_SUFFIXES = {".ttf", ".otf"} | _COLLECTIONS

# Line breaks, and the soft hyphen, joiners, direction marks and variation selectors: they steer layout unseen.
_NEED_NO_GLYPH = frozenset(
    "\t\n\r\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)

_FONTCONFIG = Template(
    """<fontconfig>
      {% for folder in folders %}<dir>{{ folder }}</dir>{% endfor %}
      <cachedir>{{ cache }}</cachedir>
      <config><rescan><int>0</int></rescan></config>
      <match><edit name="family" mode="append" binding="weak"><string>Inter</string></edit></match>
    </fontconfig>""",
    autoescape=True,
)
_environment_lock = threading.Lock()


class Fonts:
    def __init__(self, extra: Path | None) -> None:
        self._folders = [_VENDORED, extra.resolve()] if extra else [_VENDORED]
        found = (file for folder in self._folders for file in folder.rglob("*"))
        files = [file for file in found if file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")]
        self._printable = _NEED_NO_GLYPH.union(*map(_characters_in, files))

    @contextmanager
    def shown_to_fontconfig(self) -> Iterator[None]:
        """A font map made in here knows no system font, so every node prints the same and `lacking` is right."""
        with _environment_lock, TemporaryDirectory() as folder:
            config = Path(folder, "fonts.conf")
            config.write_text(_FONTCONFIG.render(folders=self._folders, cache=folder), encoding="utf-8")
            earlier = os.environ.get("FONTCONFIG_FILE")
            os.environ["FONTCONFIG_FILE"] = str(config)
            try:
                yield
            finally:
                if earlier is None:
                    del os.environ["FONTCONFIG_FILE"]
                else:
                    os.environ["FONTCONFIG_FILE"] = earlier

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
