"""Numbers as people write them."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from clerkwell.store.writing.currencies import currencies_meant

_PLAIN = str.maketrans({"−": "-", "–": "-", "’": "'", "‘": "'"})
# The point in "Fr. 50" belongs to the currency, and the one in "$.50" to the number.
_PARTS = re.compile(r"((?:[^\d.,]|(?<=[a-z])\.)*)([\d.,' ]*\d[.,]?)([eE][+-]?\d\d?)?(\D*)", re.ASCII)
_NO_CENTS = re.compile(r"(?<=\d)([.,])--?(?=\D*$)")


def _digits(decimal: str, thousands: str) -> re.Pattern[str]:
    """Groups of three, or the Indian groups of two before the last."""
    grouped = rf"[1-9]\d{{0,2}}([{thousands}' ])(?:(?:\d{{3}}\2)*|(?:\d\d\2)+)\d{{3}}"
    return re.compile(rf"(\d*|{grouped})(?:[{decimal}](\d*))?")


_CONVENTIONS = {"point": _digits(".", ","), "comma": _digits(",", ".")}


class Written(NamedTuple):
    """`readings` has the value under each decimal mark that the digits allow. `unit` is % or a currency."""

    readings: dict[str, Decimal]
    unit: str | None


def parse_number(text: str) -> Written | None:
    text = _NO_CENTS.sub(r"\g<1>00", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    if len(text) > 60 or not (parts := _PARTS.fullmatch(text)):
        return None
    before, digits, exponent, after = parts.groups("")
    signs = re.sub(r"[^-+()]", "", before + after)
    unit = re.sub(r"[-+() ]", "", before + after)
    if signs not in ("", "+", "-", "()") or (unit not in ("", "%") and not currencies_meant(unit)):
        return None
    sign = "-" if signs in ("-", "()") else ""
    readings = {
        mark: Decimal(f"{sign}0{re.sub('[^0-9]', '', found[1])}.{found[3] or ''}{exponent}")
        for mark, pattern in _CONVENTIONS.items()
        if (found := pattern.fullmatch(digits.strip()))
    }
    return Written(readings, unit or None) if readings else None
