"""Finds the header among a sheet's rows, and each field's column in it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from shlex import quote

from agent.importing.sheets import Sheet
from agent.importing.vocabulary import Layout, squeezed, vocabulary
from clerkwell.errors import InvalidInput
from clerkwell.store.writing import WRITERS
from clerkwell.store.writing.currencies import currencies_meant

_SEARCHED_ROWS = 50
_WIDEST = 1000
_UNIT = re.compile(r"(.+?)[ _]*(?:\bin )?[ _(\[]((?i:utc|cents)|[A-Z]{3}|[$€£¥])[)\]]?")


def split_unit(header: str) -> tuple[str, str | None]:
    """ "Price (EUR)", "amount_cents" and "Created (UTC)" name a field, and say how its values are meant."""
    found = _UNIT.fullmatch(header[:200].replace("(in ", "("))
    if found and (found[2].lower() in ("utc", "cents") or currencies_meant(found[2])):
        return found[1], found[2].upper()
    return header, None


def fields_of(kind: str) -> list[str]:
    """A file of amounts may say their currency, to be checked, though the records have no such field."""
    return list(dict.fromkeys([*WRITERS[kind].model.model_fields, "currency"]))


class Header:
    """One row taken as the header. `columns` has the places of each field's cells."""

    def __init__(
        self, sheet: Sheet, row: int, cells: list[str], kind: str, mapping: Mapping[str, str], ignore: Sequence[str]
    ) -> None:
        self.sheet, self.row, self.kind, self.mapping = sheet, row, kind, mapping
        self.names = [" ".join(cell.split()) for cell in cells]
        self._ignore = set(map(squeezed, ignore))
        self._spellings = [{squeezed(name[:200]), squeezed(split_unit(name)[0][:200])} - {""} for name in self.names]
        self.layout = next(filter(self._fits, vocabulary().layouts), None)
        self.columns = {field: found for field, name in mapping.items() if (found := self._mapped(name))}
        self._assign()

    @property
    def score(self) -> tuple[int, int]:
        return len(self.columns), sum(map(bool, self.names))

    @property
    def unused(self) -> list[int]:
        used = {index for indexes in self.columns.values() for index in indexes}
        if self.layout:
            used.update(index for name in self.layout.keep | self.layout.gross for index in self.find(name))
        return [index for index in range(len(self.names)) if index not in used]

    @property
    def listed(self) -> str:
        return ", ".join(repr(name[:40]) for name in islice(filter(None, self.names), 40))

    def find(self, name: str) -> list[int]:
        wanted = squeezed(name)
        return [
            i for i, spellings in enumerate(self._spellings) if wanted in spellings and not spellings & self._ignore
        ]

    def faults(self) -> Iterator[str]:
        for field, name in self.mapping.items():
            if field not in self.columns:
                yield f"--map {field}: there is no column {name!r}. The columns are {self.listed}."
        writer = WRITERS[self.kind]
        for field in fields_of(self.kind):
            if field in self.columns:
                yield from self._repeated(field)
            elif field in self.mapping:
                continue
            elif like := self._nearly(field):
                yield (
                    f"Row {self.row}, column {like}: is this {field}? If so, add --map {quote(f'{field}={like}')}. "
                    f"If not, add --ignore {quote(like)}."
                )
            elif field in writer.key and writer.model.model_fields[field].is_required():
                yield self.lacking(field)

    def lacking(self, field: str) -> str:
        return f"No column holds {field}. Add one, or use --map {field}=COLUMN. Row {self.row} has {self.listed}."

    def _fits(self, layout: Layout) -> bool:
        return layout.kind == self.kind and all(map(self.find, layout.known_by))

    def _mapped(self, name: str) -> list[int]:
        return [index for index, each in enumerate(self.names) if each == name] or self.find(name)

    def _assign(self) -> None:
        """--map goes first, then a known export's layout, the fields' own names, and their other names."""
        for field, names in (self.layout.columns if self.layout else {}).items():
            if field not in self.mapping and (found := [index for name in names for index in self.find(name)]):
                self.columns[field] = found
        for field in fields_of(self.kind):
            self._take(field, [field])
        for field, names in vocabulary().names[self.kind].items():
            self._take(field, names)
        for field, names in vocabulary().continued.items():
            if field in self.columns and field not in self.mapping:
                self.columns[field] += [index for name in names for index in self.find(name) if index in self.unused]

    def _take(self, field: str, names: list[str]) -> None:
        """A required field may share a column: with --map id=name, that column is still the name."""
        spec = WRITERS[self.kind].model.model_fields.get(field)
        for name in names if field not in self.mapping else ():
            found = [index for index in self.find(name) if (spec and spec.is_required()) or index in self.unused]
            if found:
                self.columns.setdefault(field, found)

    def _repeated(self, field: str) -> Iterator[str]:
        places = self.columns[field]
        if any(self._spellings[one] & self._spellings[other] for one in places for other in places if one < other):
            both = " and ".join(repr(self.names[index]) for index in places)
            yield f"Row {self.row}: the columns {both} could each be {field}. Rename or remove one."

    def _nearly(self, field: str) -> str | None:
        doubtful = [squeezed(name) for name in vocabulary().doubtful.get(self.kind, {}).get(field, [])]
        others = [squeezed(name) for name in vocabulary().names[self.kind].get(field, [])]

        def resembles(spelling: str) -> bool:
            return bool(
                any(name == spelling or (len(name) > 5 and name in spelling) for name in doubtful)
                or get_close_matches(spelling, [squeezed(field)], cutoff=0.8)
                or get_close_matches(spelling, [*doubtful, *others], cutoff=0.87)
            )

        candidates = (index for index in self.unused if not self._spellings[index] & self._ignore)
        return next((self.names[index] for index in candidates if any(map(resembles, self._spellings[index]))), None)


def find_header(sheets: list[Sheet], kind: str, mapping: Mapping[str, str], ignore: Sequence[str]) -> Header:
    """The row that names the most fields, which also settles the separator or the sheet."""
    if strange := [field for field in mapping if field not in fields_of(kind)]:
        raise InvalidInput(f"--map: {kind} have no field {strange[0]!r}. They have {', '.join(fields_of(kind))}.")
    headers = [header for sheet in sheets if (header := _best_row(sheet, kind, mapping, ignore))]
    if not headers:
        raise InvalidInput("It has no header row: it is empty, or a quotation mark in its first row is not closed.")
    headers = [each for each in headers if squeezed(each.sheet.name or "") == kind] or headers
    usable = [each for each in headers if each.sheet.name and not any(each.faults())]
    if len(usable) > 1:
        names = ", ".join(quote(str(each.sheet.name)) for each in usable)
        raise InvalidInput(f"Several sheets could hold {kind}. Choose one with --sheet: {names}.")
    header = max(usable or headers, key=lambda each: each.score)
    if faults := list(header.faults()):
        raise InvalidInput("\n".join(faults))
    return header


def _best_row(sheet: Sheet, kind: str, mapping: Mapping[str, str], ignore: Sequence[str]) -> Header | None:
    rows = []
    with suppress(InvalidInput):  # The wrong separator makes sound quoting look broken.
        for row, cells in islice(sheet.rows(), _SEARCHED_ROWS):
            if len(cells) > _WIDEST and any(cells[_WIDEST:]):
                break
            rows.append(Header(sheet, row, cells[:_WIDEST], kind, mapping, ignore))
    named = (each for each in rows if any(each.names))
    return max(named, key=lambda each: (each.score[0], min(each.score[1], 2)), default=None)
