"""The sheets of an XLSX file. Calamine reads the values; what it leaves out, the cells' formats, is read here."""

import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from agent.importing.sheets import Exact, Row, Sheet
from clerkwell.errors import InvalidInput

MOST_UNPACKED_BYTES = 200 * 2**20
MOST_CELLS = 10_000_000
UNCALCULATED = "#FORMULA!"

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^]]*]')
_PARSER = etree.XMLParser(resolve_entities=False)
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, etree.XMLSyntaxError, CalamineError)

Formats = dict[tuple[int, int], str]


def workbook_sheets(path: Path, wanted: str | None) -> list[Sheet]:
    """The sheet of that name, or else all that are visible."""
    try:
        with ZipFile(path) as archive, path.open("rb") as file:
            _check_size(archive)
            workbook = CalamineWorkbook.from_filelike(file)
            names = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            if wanted is not None:
                if wanted not in workbook.sheet_names:
                    raise InvalidInput(f"It has no sheet {wanted!r}, only {', '.join(workbook.sheet_names)}.")
                names = [wanted]
            parts, styles, sheets = _sheet_parts(archive), _styles(archive), []
            for name in names:
                formats = _survey(archive, parts[name], styles)
                values = workbook.get_sheet_by_name(name, load_merged_cells=True)
                sheets.append(Sheet(partial(_rows, values, formats), values.total_height + 1, name=name))
            return sheets
    except _DAMAGE:
        raise InvalidInput("It is damaged, or no XLSX workbook. Save it again as XLSX or CSV.") from None


def _check_size(archive: ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise InvalidInput(f"It unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
    if archive.testzip():  # Also shows that no part is larger than it claims.
        raise BadZipFile


def _xml(archive: ZipFile, part: str) -> etree._Element:
    return etree.fromstring(archive.read(part), _PARSER)


def _sheet_parts(archive: ZipFile) -> dict[str | None, str]:
    targets = {link.get("Id"): link.get("Target", "") for link in _xml(archive, "xl/_rels/workbook.xml.rels")}
    return {
        sheet.get("name"): "xl/" + targets[value].removeprefix("/").removeprefix("xl/")
        for sheet in _xml(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }


def _styles(archive: ZipFile) -> dict[str | None, str]:
    """The styles that change what a number means: a percentage, or an id that is padded with zeros."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = _xml(archive, "xl/styles.xml")
    custom = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = (_BUILT_IN_FORMATS | custom).get
    used = (_LITERALS.sub("", codes(each.get("numFmtId"), "")) for each in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): code for index, code in enumerate(used) if "%" in code or re.fullmatch("00+", code)}


def _survey(archive: ZipFile, part: str, styles: dict[str | None, str]) -> Formats:
    """Find the cells that need care. Calamine allots the whole rectangle, so its size is checked first."""
    formats: Formats = {}
    row = width = 0
    with archive.open(part) as source:
        for _, cells in etree.iterparse(source, tag="{*}row", resolve_entities=False):
            row, column = int(cells.get("r", row + 1)), -1
            for cell in cells:
                place = cell.get("r")
                column = _column_index(place.rstrip("0123456789")) if place else column + 1
                if not len(cell):
                    continue
                width = max(width, column + 1)
                if row * width > MOST_CELLS:
                    raise InvalidInput(f"Cell {place} takes a sheet past the limit of {MOST_CELLS:,} cells.")
                if str(cell[0].tag).endswith("}f") and not cell.findtext("{*}v") and cell.get("t") != "str":
                    formats[row, column] = UNCALCULATED
                elif code := styles.get(cell.get("s")):
                    formats[row, column] = code
            cells.clear()
    return formats


@cache
def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _rows(sheet: CalamineSheet, formats: Formats) -> Iterator[Row]:
    if sheet.start is None:
        return
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    left = sheet.start[1]
    above: list[str] = []
    merged = {(top + 1, at): bottom + 1 for (top, at), (bottom, _) in sheet.merged_cell_ranges}
    reach: dict[int, int] = {}
    for row, cells in enumerate(rows, 1):
        # A cell that is merged down a column holds for each of its rows.
        above = [
            above[at - left] if row <= reach.get(at, 0) else _text(cell, formats.get((row, at), ""))
            for at, cell in enumerate(cells, left)
        ]
        if merged:
            reach |= {at: merged[row, at] for at in range(left, left + len(cells)) if (row, at) in merged}
        yield row, above


def _text(value: object, code: str) -> str:
    match value:
        case _ if code == UNCALCULATED:
            return code
        case CellError():
            return value.value
        case bool():
            return str(value)
        case int() | float():
            # A spreadsheet keeps 15 digits; what lies beyond them is noise from binary fractions.
            number = Decimal(f"{value:.15g}")
            if "%" in code:
                return Exact(f"{number.scaleb(2):f}%")
            return Exact(f"{number:f}".zfill(len(code)) if abs(number) < 10**15 else f"{number:E}")
        case date():
            return Exact(value.isoformat())
    return str(value)
