"""Writes reports as CSV that a spreadsheet opens without mistaking text for anything else."""

import csv
import re
from decimal import Decimal
from typing import TextIO

from clerkwell.settings import SellerSettings
from clerkwell.store.database import transaction
from clerkwell.store.reports import REPORTS, Span

# Excel reads a file without a byte-order mark in the local code page.
ENCODING = "utf-8-sig"

_BATCH = 2000
# What a spreadsheet would run as a formula, and digits whose leading zeros or last places it would drop.
_NOT_KEPT_AS_TEXT = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]|(0\d+|\d{12,}|\d+[eE]\+?\d+)$")
# An Excel that splits rows at the other separator starts a new cell in the middle of this text.
_FORMULA_INSIDE = re.compile(r"(?<=[;,\t\r\n])(?=[=@]|[-+]\S)")


def export(seller: SellerSettings, report: str, span: Span, out: TextIO, *, decimal_comma: bool = False) -> int:
    """Return the number of rows. With `decimal_comma`, semicolons separate the cells."""
    writer = csv.writer(out, delimiter=";" if decimal_comma else ",")
    mark, count = "," if decimal_comma else ".", 0
    with transaction(patient=True) as connection:
        rows = connection.execute(REPORTS[report](seller, span).execution_options(yield_per=_BATCH))
        writer.writerow(rows.keys())
        for batch in rows.partitions():
            writer.writerows([_cell(value, mark) for value in row] for row in batch)
            count += len(batch)
    return count


def _cell(value: object, mark: str) -> object:
    if isinstance(value, Decimal):
        return f"{value:f}".replace(".", mark)
    if isinstance(value, str):
        text = _FORMULA_INSIDE.sub("'", value)
        return f"'{text}" if _NOT_KEPT_AS_TEXT.match(text) else text
    return value
