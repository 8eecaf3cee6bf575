"""Spans of days."""

import calendar
import re
from collections.abc import Iterable
from datetime import date
from typing import Any, Self

from pydantic import GetJsonSchemaHandler, model_validator
from pydantic_core import CoreSchema

from clerkwell.billing.fields import Day, Model

_MONTH = r"(\d{4})-(0[1-9]|1[0-2])"


class Period(Model):
    """Both ends count. "2026-09" stands for that whole month."""

    start: Day
    end: Day

    @model_validator(mode="before")
    @classmethod
    def _from_month(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if not (found := re.fullmatch(_MONTH, value)):
            raise ValueError('write a month as "2026-09", or give a start and an end')
        return cls.month(int(found[1]), int(found[2])).model_dump()

    @classmethod
    def __get_pydantic_json_schema__(cls, core: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [handler(core), {"type": "string", "pattern": f"^{_MONTH}$"}]}

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"it ends on {self.end}, before it starts on {self.start}")
        return self

    @classmethod
    def month(cls, year: int, month: int) -> Self:
        return cls(start=date(year, month, 1), end=date(year, month, calendar.monthrange(year, month)[1]))

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(start=day, end=day)

    @classmethod
    def covering(cls, periods: Iterable["Period"]) -> Self:
        days = [day for period in periods for day in (period.start, period.end)]
        return cls(start=min(days), end=max(days))

    def __str__(self) -> str:
        if self == Period.month(self.start.year, self.start.month):
            return f"{self.start:%B %Y}"
        return str(self.start) if self.start == self.end else f"{self.start} to {self.end}"
