"""The rows under a header that hold records: not empty ones, repeated headers, totals or footnotes."""

import re
from collections.abc import Iterator

from agent.importing.cells import NUMBERS
from agent.importing.columns import Header
from agent.importing.numbers import parse_number
from agent.importing.sheets import Row

_TOTAL = re.compile(
    r"\s*((grand |sub)?totals?|totaal|totale|total g[eé]n[eé]ral|sum|summe|gesamt(summe)?)\b(?![-_])", re.I
)


class Body:
    """Each pass goes through the file again. After one, `footer` has the numbers of the rows left out at the end."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.footer: list[int] = []
        self._figures = {index for field in NUMBERS for index in header.columns.get(field, ())}

    def __iter__(self) -> Iterator[Row]:
        held: list[Row] = []
        names, last = self.header.names, self.header.row
        for number, cells in self.header.sheet.rows():
            first = next(filter(str.strip, cells), None)
            if number <= self.header.row or first is None:
                continue
            if first.strip() in names and [cell.strip() for cell in cells] == names:
                continue
            if self._may_be_footer(cells, first, set_apart=number > last + 1):
                held.append((number, cells))
                continue
            yield from held  # They were not at the end after all.
            held.clear()
            last = number
            yield number, cells
        self.footer = [number for number, _ in held]

    def column(self, index: int) -> Iterator[str]:
        return (cells[index] for _, cells in self if index < len(cells))

    def ignored_columns(self) -> list[str]:
        """Those that no field is read from, unless they have neither a name nor a value."""
        names, unused = self.header.names, self.header.unused
        empty = {index for index in unused if not names[index]}
        for _, cells in self if empty else ():
            empty.difference_update(index for index, cell in enumerate(cells) if cell.strip())
        return [names[index] or f"column {index + 1}" for index in unused if index not in empty]

    def _may_be_footer(self, cells: list[str], first: str, *, set_apart: bool) -> bool:
        labelled = _TOTAL.match(first)
        if not (labelled or set_apart or cells.index(first) in self._figures):
            return False
        filled = [index for index, cell in enumerate(cells) if cell.strip()]
        if labelled:
            return all(parse_number(cells[index].strip()) for index in filled[1:])
        return self._figures.issuperset(filled) or (set_apart and len(filled) == 1 and " " in first.strip())
