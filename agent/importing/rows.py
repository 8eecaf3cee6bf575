"""Turns a file's rows into patches for the store."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import Any

from agent.importing.body import Body
from agent.importing.cells import MONEY, NUMBERS, Column
from agent.importing.columns import Header, split_unit
from agent.importing.options import Options
from agent.importing.vocabulary import Lists, squeezed, vocabulary
from clerkwell.billing.money import MINOR_UNITS
from clerkwell.billing.seller import Seller
from clerkwell.errors import InvalidInput
from clerkwell.store.writing import WRITERS
from clerkwell.store.writing.currencies import currencies_meant
from clerkwell.store.writing.patches import Patch, Problem

_STRIPE_ID = re.compile(r"(ch|py|pi|in|ii|il|cn|txn|price|prod)_\w+")
_REPORT_EVERY = 2048


class Rows:
    def __init__(self, header: Header, seller: Seller, options: Options) -> None:
        self.header, self.seller, self.options = header, seller, options
        self.body = Body(header)
        self.left_out = 0
        self._fields = WRITERS[header.kind].model.model_fields
        prefers_point = cache(self._prefers_point)
        self._columns = [
            (index, self._column(field, index, prefers_point))
            for field, indexes in header.columns.items()
            for index in indexes
        ]
        self._readers = [(index, column.field, column.reader()) for index, column in self._columns]
        self._money = [column for _, column in self._columns if column.field in MONEY]
        self._keep = self._conditions(header.layout.keep if header.layout else {})
        self._gross = self._conditions(header.layout.gross if header.layout else {})
        self._check_stripe_amounts()

    def patches(self, progress: Callable[[float], None]) -> Iterator[Patch | Problem]:
        width = len(self.header.names)
        for number, cells in self.body:
            if number % _REPORT_EVERY == 0:
                progress(number / self.header.sheet.height)
            if len(cells) > width and not self._evenly_padded:
                cause = (
                    f"has {len(cells)} cells, but the header has {width}. Put quotes around a cell with a separator."
                )
                yield Problem(number, None, None, cause)
                continue
            cells += [""] * (width - len(cells))
            if self._keep and not all(squeezed(cells[index]) in words for index, words in self._keep):
                self.left_out += 1
            elif self._gross and any(squeezed(cells[index]) in words for index, words in self._gross):
                yield Problem(number, "price", None, "includes tax. Prices must be net.")
            else:
                yield from self._read(number, cells)
        progress(1)

    def _read(self, number: int, cells: list[str]) -> list[Patch] | list[Problem]:
        values: dict[str, Any] = {}
        problems = []
        for index, field, read in self._readers:
            try:
                if (value := read(cells[index])) is None:
                    continue
                if field not in values:
                    values[field] = value
                elif field in vocabulary().continued:
                    values[field] += f", {value}"
            except ValueError as error:
                problems.append(Problem(number, field, cells[index], str(error)))
        try:
            currency = self._settle_money(values)
        except ValueError as error:
            field = self._money[0].field
            problems.append(Problem(number, field, cells[self.header.columns[field][0]], str(error)))
        return problems or [Patch(number, values, currency)]

    def _settle_money(self, values: dict[str, Any]) -> str | None:
        """Leave bare amounts in `values`, and return the currency that the row says they are in."""
        stated: str | None = values.get("currency") if "currency" in self._fields else values.pop("currency", None)
        priced = False
        for column in self._money:
            if column.field not in values:
                continue
            priced = True
            amount, sign = values[column.field]
            for unit in (sign, None if column.unit in ("CENTS", "UTC") else column.unit):
                if unit and stated and not currencies_meant(unit) & currencies_meant(stated):
                    raise ValueError(f"is in {unit}, but the row's currency is {stated}.")
                stated = stated or unit
            if (self.options.amounts or column.unit or "").lower() == "cents":
                stated = stated or self.seller.currency
                amount = amount.scaleb(-MINOR_UNITS.get(stated.upper(), 2))
            values[column.field] = amount
        return stated if priced else None

    def _column(self, field: str, index: int, prefers_point: Callable[[], bool]) -> Column:
        unit = split_unit(self.header.names[index])[1]
        optional = field not in self._fields or not self._fields[field].is_required()
        cells = partial(self.body.column, index)
        return Column(field, unit, optional, self.options, self.seller.timezone, cells, prefers_point)

    def _conditions(self, words_by_column: Lists) -> list[tuple[int, list[str]]]:
        return [(index, words) for name, words in words_by_column.items() for index in self.header.find(name)]

    def _prefers_point(self) -> bool:
        """1.250 is one and a quarter if commas separate the cells or another column has decimal points."""
        marks = [column.decimal_marks for _, column in self._columns if column.field in NUMBERS]
        return all("point" in each for each in marks) and (self.header.sheet.separator == "," or {"point"} in marks)

    @cached_property
    def _evenly_padded(self) -> bool:
        """Some programs end every row with a separator. If only some rows are too long, their cells have shifted."""
        width = len(self.header.names)
        return len({len(cells) for _, cells in self.body}) == 1 and not any(
            "".join(cells[width:]).strip() for _, cells in self.body
        )

    def _check_stripe_amounts(self) -> None:
        """Stripe's dashboard, which marks its times as UTC, exports whole units. Its API and Sigma give cents."""
        if self.options.amounts or any(split_unit(name)[1] == "UTC" for name in self.header.names):
            return
        number, cells = next(iter(self.body), (0, []))
        if not any(_STRIPE_ID.fullmatch(cell) for cell in cells):
            return
        for index, column in self._columns:
            if column.field in MONEY and not column.unit and any(column.cells()) and column.all_whole:
                cause = "could be in cents, as Stripe often has it. Add --amounts cents or --amounts units."
                value = next(column.cells())
                raise InvalidInput(Problem(number, column.field, value, cause).describe(self.header.names[index]))
