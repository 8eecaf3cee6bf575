"""How documents are numbered."""

import re
from datetime import date
from typing import Annotated, Self

from pydantic import Field, model_validator

from clerkwell.billing.fields import Kind, Model

_PATTERN = re.compile(r"(?:[A-Za-z0-9+_/-]|\{year\})*\{number(?::0[1-9])?\}(?:[A-Za-z0-9+_/-]|\{year\})*")
_LONGEST = 35  # France's limit, as is the choice of characters.


class Series(Model):
    """A pattern with `{year}` starts again each year; one without it runs on."""

    pattern: str
    first_number: Annotated[int, Field(ge=1, lt=10**9)] = 1

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not _PATTERN.fullmatch(self.pattern):
            raise ValueError("pattern needs one {number} or {number:04}, and may have {year}, letters, digits and +-_/")
        if len(self.number(10**8, date.max)) > _LONGEST:
            raise ValueError(f"pattern would make numbers longer than {_LONGEST} characters")
        return self

    def number(self, count: int, day: date) -> str:
        return self.pattern.format(number=count, year=day.year)

    def regex(self, day: date) -> str:
        """Matches this series' numbers of that year, with the count as its one group."""
        before, after = re.split(r"\{number.*?\}", self.pattern.replace("{year}", str(day.year)))
        return f"^{re.escape(before)}([0-9]{{1,15}}){re.escape(after)}$"

    def year(self, day: date) -> int:
        """Which counter a document of that day draws on."""
        return day.year if "{year}" in self.pattern else 0


class Numbering(Model):
    invoice: Series = Series(pattern="INV-{year}-{number:04}")
    credit_note: Series = Series(pattern="CRN-{year}-{number:04}")
    quote: Series = Series(pattern="QUO-{year}-{number:04}")
    bill_run: Series | None = None

    @model_validator(mode="before")
    @classmethod
    def _keep_default_patterns(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        defaults = {name: field.default for name, field in cls.model_fields.items() if field.default}
        return {
            name: defaults[name].model_dump() | series if name in defaults and isinstance(series, dict) else series
            for name, series in given.items()
        }

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        shapes = [re.sub(r":0\d", "", series.pattern) for _, series in self if series]
        if len(set(shapes)) < len(shapes):
            raise ValueError("two series have the same pattern, so their numbers would collide")
        return self

    def series_name(self, kind: Kind, *, in_bill_run: bool = False) -> str | None:
        """None for statements and reminders, which have no number."""
        if kind == "invoice" and in_bill_run and self.bill_run:
            return "bill_run"
        return kind if kind in type(self).model_fields else None

    def __getitem__(self, name: str) -> Series:
        series: Series = getattr(self, name)
        return series
