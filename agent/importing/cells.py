"""Turns the cells of one column into values. Where a cell has two readings, the rest of the column decides."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from agent.importing.dates import ORDERS, parse_date
from agent.importing.numbers import parse_number
from agent.importing.options import Options
from agent.importing.sheets import Exact
from agent.importing.vocabulary import squeezed, vocabulary
from agent.importing.workbooks import UNCALCULATED

T = TypeVar("T")

MONEY = ("price", "unit_price", "amount", "net", "open_amount")
PERCENTAGES = ("discount_percent", "vat_rate", "reduced_rate")
NUMBERS = (*MONEY, *PERCENTAGES, "quantity", "rate")
_DATES = ("date", "issue_date", "due_date", "valid_from", "valid_to", "service_start", "service_end")
_CODES = ("id", "sku", "account", "invoice", "number", "postal_code", "vat_id", "company_id", "buyer_reference")

_NULLS = {"", "NULL", "null", "\\N"}
_PLACEHOLDERS = {"N/A", "n/a", "NaN", "nan", "-", "–", "—"}
_INVISIBLE = re.compile("[\u200b\ufeff]")
_BREAKS = re.compile(r"[\t\r\n]+")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([\d=+@-][^']*)""")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|NAME\?|DIV/0!|[A-Z]+!|###+)")
_TERMS = re.compile(r"\bnet(to)?|(days?|tage|jours|días|giorni|dagen)\b", re.IGNORECASE)


def tidy(cell: str) -> str:
    """Without the padding and the guards that keep a spreadsheet from taking text for a number or formula."""
    if isinstance(cell, Exact):
        return cell
    text = _INVISIBLE.sub("", cell).replace("\xa0", " ").strip()
    guarded = _KEPT_AS_TEXT.fullmatch(text)
    return (guarded[1] or guarded[2] or "") if guarded else text


@dataclass
class Column:
    """`cells` goes through the whole column. `prefers_point` says whether the file at large has decimal points."""

    field: str
    unit: str | None
    optional: bool
    options: Options
    zone: tzinfo
    cells: Callable[[], Iterator[str]]
    prefers_point: Callable[[], bool]

    def reader(self) -> Callable[[str], Any]:
        """Gives None for a blank, and raises ValueError with the cause. A money field gives (amount, currency)."""
        converters: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(NUMBERS, self._plain_number),
            **dict.fromkeys(MONEY, self._money),
            **dict.fromkeys(PERCENTAGES, self._percentage),
            **dict.fromkeys(_DATES, self._date),
            **dict.fromkeys(_CODES, self._code),
            **dict.fromkeys(vocabulary().words, self._word),
            **dict.fromkeys(("description", "reason"), lambda text: "\n".join(text.splitlines())),
            "street": lambda text: ", ".join(filter(None, (line.strip(" ,") for line in text.splitlines()))),
            "aliases": lambda text: [name for name in map(str.strip, re.split("[|\r\n]", text)) if name] or None,
            "payment_days": self._payment_days,
            "currency": lambda text: {"€": "EUR", "£": "GBP"}.get(text, text),
        }
        convert: Callable[[str], Any] = converters.get(self.field, lambda text: _BREAKS.sub(" ", text))
        # Among numbers, a dash may be a zero and NaN a failed sum. Taken as blank, either would bill the list price.
        blanks = (_NULLS if self.field in NUMBERS else _NULLS | _PLACEHOLDERS) if self.optional else {""}

        @lru_cache(maxsize=4096, typed=True)
        def read(cell: str) -> Any:
            text = tidy(cell)
            if text in blanks:
                return None
            if text == UNCALCULATED:
                raise ValueError("is a formula without a result. Open the file in a spreadsheet and save it again.")
            if text[0] == "#" and _SPREADSHEET_ERROR.fullmatch(text):
                raise ValueError("is a spreadsheet's error, not a value.")
            return convert(text)

        return read

    @cached_property
    def decimal_marks(self) -> set[str]:
        """Those that every number in the column allows."""
        numbers = (parse_number(text) for text in self._texts() if not isinstance(text, Exact))
        return _common({"point", "comma"}, (number.readings for number in numbers if number))

    @cached_property
    def all_whole(self) -> bool:
        return all(re.fullmatch(r"-?\d+", text) for text in self._texts())

    @cached_property
    def _date_orders(self) -> set[str]:
        return _common(set(ORDERS), map(self._date_readings, self._texts()))

    @cached_property
    def _all_fractions(self) -> bool:
        for text in self._texts():
            with suppress(ValueError):
                value, unit = self._number(text)
                if value > 1 and not unit:
                    return False
        return True

    @cached_property
    def _all_floats(self) -> bool:
        """Whether a program wrote every whole number of the column as 1001.0."""
        return all(re.fullmatch(r"\d+[.,]00?", text) for text in self._texts() if re.fullmatch(r"[\d.,]+", text))

    def _texts(self) -> Iterable[str]:
        return filter(None, map(tidy, self.cells()))

    def _number(self, text: str) -> tuple[Decimal, str | None]:
        if not (written := parse_number(text)):
            raise ValueError("is not a number. Write it as 1234.50.")
        readings, unit = written
        mark = "point" if isinstance(text, Exact) else self.options.decimal
        if mark:
            if mark not in readings:
                raise ValueError(f"is not a number with a decimal {mark}.")
            return readings[mark], unit
        if (value := _agreed(readings, lambda: self.decimal_marks)) is not None:
            return value, unit
        if "," not in text and len(self.decimal_marks) == 2 and self.prefers_point():
            return readings["point"], unit
        raise ValueError(
            f"could be {readings['point']} or {readings['comma']}. Add --decimal point or --decimal comma."
        )

    def _plain_number(self, text: str) -> Decimal:
        value, unit = self._number(text)
        if unit:
            raise ValueError(f"is in {unit}, but {self.field} is a plain number.")
        return value

    def _money(self, text: str) -> tuple[Decimal, str | None]:
        value, unit = self._number(text)
        if unit == "%":
            raise ValueError("is a percentage, not an amount.")
        return value, unit

    def _percentage(self, text: str) -> Decimal:
        value, unit = self._number(text)
        if unit not in (None, "%"):
            raise ValueError("is an amount, not a percentage.")
        if unit or self.options.percent == "points":
            return value
        if self.options.percent == "fractions":
            return value.scaleb(2)
        if 0 < value < 1 and self._all_fractions:
            raise ValueError(
                f"could be {value} % or {value.scaleb(2):f} %. Add --percent points or --percent fractions."
            )
        return value

    def _payment_days(self, text: str) -> Decimal:
        return Decimal(0) if squeezed(text) == "dueonreceipt" else self._plain_number(_TERMS.sub("", text).strip())

    def _date_readings(self, text: str) -> dict[str, date]:
        return parse_date(text, UTC if self.unit == "UTC" else self.zone, self.zone)

    def _date(self, text: str) -> date:
        readings, order = self._date_readings(text), self.options.dates
        if not readings:
            raise ValueError("is not a date. Write it as 2026-09-30.")
        if order:
            if order not in readings:
                raise ValueError(f"is not a date in the order {order}.")
            return readings[order]
        if day := _agreed(readings, lambda: self._date_orders):
            return day
        if re.match(r"\d+\.", text) and "dmy" in self._date_orders:  # Those who write points put the day first.
            return readings["dmy"]
        days = " or ".join(f"{each.day} {each:%B %Y}" for each in dict.fromkeys(readings.values()))
        raise ValueError(f"could be {days}. Add {' or '.join(f'--dates {order}' for order in readings)}.")

    def _code(self, text: str) -> str:
        if not text[0].isdigit():
            return text
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", text) or (isinstance(text, Exact) and "-" in text):
            raise ValueError("was garbled by a spreadsheet. Format the column as text and enter the values again.")
        if (whole := re.fullmatch(r"(\d+)[.,]00?", text)) and self._all_floats:
            return whole[1]
        return str(text)

    def _word(self, text: str) -> str:
        meanings = vocabulary().words[self.field]
        for meaning, words in meanings.items():
            if squeezed(text) in map(squeezed, (meaning, *words)):
                return meaning
        raise ValueError(f"should be one of {', '.join(meanings)}.")


def _common(conventions: set[str], all_readings: Iterable[Mapping[str, object]]) -> set[str]:
    for readings in filter(None, all_readings):
        conventions.intersection_update(readings)
    return conventions


def _agreed(readings: Mapping[str, T], allowed: Callable[[], set[str]]) -> T | None:
    """The one value that is left. The column is looked through only if the cell alone leaves several."""
    values = set(readings.values())
    if len(values) > 1:
        values = {value for convention, value in readings.items() if convention in allowed()}
    return values.pop() if len(values) == 1 else None
