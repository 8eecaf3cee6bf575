"""Rows of text, whatever kind of file they are in."""

import codecs
import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path

from charset_normalizer import from_path

from clerkwell.errors import InvalidInput

MOST_ROWS = 2_000_000
SEPARATORS = ",;\t|"

# Given a free choice, the detector takes Western European names for Central European or Asian text.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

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
        first = file.readline()
        height = 1 + sum(1 for _ in file)
    if "\0" in first:
        raise InvalidInput("It is not text. If it is UTF-16 without a byte-order mark, add --encoding utf-16-le.")
    declared = re.match(r'"?sep=(.)', first, re.IGNORECASE)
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
    # Codes and figures look like noise to the detector, so no amount of it rules an encoding out.
    fitting = [
        each.encoding for each in from_path(path, cp_isolation=allowed, threshold=inf, preemptive_behaviour=False)
    ]
    if not fitting:
        raise InvalidInput(
            f"It is not text in {stated or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as XLSX or as CSV UTF-8, or name its encoding with --encoding."
        )
    # Its own ranking can put garbled Windows text above sound UTF-8.
    best = min(fitting, key=lambda name: name == "cp1252")
    return "utf_8_sig" if best == "utf_8" else best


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
