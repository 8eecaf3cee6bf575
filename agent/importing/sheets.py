"""Rows of text, whatever kind of file they are in."""

import codecs
import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from charset_normalizer import from_path

from clerkwell.errors import InvalidInput

MOST_ROWS = 2_000_000
SEPARATORS = ",;\t|"

# Given a free choice, the detector takes Western European names for Central European or Asian text.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

Row = tuple[int, list[str]]


class Exact(str):
    """A number or date that a workbook held as such, so its spelling is beyond doubt."""


@dataclass(frozen=True)
class Sheet:
    """`rows` starts from the top at each call, and numbers the rows as a spreadsheet does."""

    rows: Callable[[], Iterator[Row]]
    height: int
    name: str | None = None
    separator: str | None = None
    encoding: str | None = None


def text_sheets(path: Path, encoding: str | None) -> list[Sheet]:
    """The file as each separator would split it."""
    encoding = _encoding(path, encoding)
    with path.open(encoding=encoding) as file:
        declared = re.match(r'"?sep=(.)', file.readline(), re.IGNORECASE)
        height = 1 + sum(1 for _ in file)
    if height > MOST_ROWS:
        raise InvalidInput(f"It has {height:,} lines, and the limit is {MOST_ROWS:,}. Split it.")
    return [
        Sheet(partial(_split, path, encoding, separator), height, separator=separator, encoding=encoding)
        for separator in (declared[1] if declared else SEPARATORS)
    ]


def _encoding(path: Path, stated: str | None) -> str:
    try:
        allowed = [codecs.lookup(stated).name] if stated else _USUAL_ENCODINGS
    except LookupError:
        raise InvalidInput(f"There is no encoding {stated!r}. Windows-1250 is called cp1250, for example.") from None
    found = from_path(path, cp_isolation=allowed, threshold=1.1, preemptive_behaviour=False).best()
    if found is None:
        raise InvalidInput(
            f"It is not text in {stated or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as XLSX or as CSV UTF-8, or name its encoding with --encoding."
        )
    return "utf_8_sig" if found.encoding == "utf_8" else found.encoding


def _split(path: Path, encoding: str, separator: str) -> Iterator[Row]:
    number = 0
    with path.open(encoding=encoding, newline="") as file:
        # Strict, because a quote that is never closed would swallow the rows after it.
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for number, cells in enumerate(reader, 1):
                yield number, cells
        except csv.Error as error:
            raise InvalidInput(
                f"Row {number + 1} is not valid CSV ({error}). Look for a quotation mark that is not closed, "
                "or one inside a cell that is not doubled."
            ) from None
