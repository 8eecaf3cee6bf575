"""Loads a seller's records from files as people save them."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from agent.importing.columns import Header, find_header
from agent.importing.options import Options
from agent.importing.rows import Rows
from agent.importing.sheets import Sheet, text_sheets
from agent.importing.workbooks import workbook_sheets
from clerkwell.errors import InvalidInput
from clerkwell.settings import SellerSettings
from clerkwell.store.database import transaction
from clerkwell.store.writing import WRITERS, write_records
from clerkwell.store.writing.patches import MOST_PROBLEMS, REQUIRED, BadRecords, Outcome, Problem

__all__ = ["Imported", "Options", "import_file"]

MOST_BYTES = 200 * 2**20

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class Imported(Outcome):
    kind: str
    dry_run: bool
    ignored_columns: list[str]


def import_file(
    seller: SellerSettings,
    kind: str,
    path: Path,
    *,
    mapping: Mapping[str, str] = {},
    dry_run: bool = False,
    options: Options = Options(),  # noqa: B008
    progress: Callable[[float], None] = lambda share: None,
) -> Imported:
    """Store the whole file or, raising InvalidInput, none of it. `progress` hears what share has been read."""
    if kind not in WRITERS:
        raise InvalidInput(f"There is no kind {kind!r}. Choose one of {', '.join(WRITERS)}.")
    try:
        header = find_header(_sheets(path, options), kind, mapping, options.ignore)
        rows = Rows(header, seller, options)
        try:
            with transaction(patient=True) as connection:
                outcome = write_records(connection, seller, kind, rows.patches(progress), dry_run=dry_run)
        except BadRecords as error:
            raise InvalidInput("\n".join(dict.fromkeys(_described(error.problems, header)))) from None
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was imported from {path.name}.\n{error}") from None
    return Imported(
        **dict(outcome) | {"notes": [*_notes(rows), *outcome.notes]},
        kind=kind,
        dry_run=dry_run,
        ignored_columns=rows.body.ignored_columns(),
    )


def _sheets(path: Path, options: Options) -> list[Sheet]:
    if not path.is_file():
        raise InvalidInput("It is not a file on disk.")
    if path.stat().st_size > MOST_BYTES:
        raise InvalidInput(f"It is larger than the limit of {MOST_BYTES >> 20} MB. Split it.")
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == _OLD_OFFICE:
        raise InvalidInput("It is an XLS workbook, or one with a password. Save it as plain XLSX or CSV.")
    return workbook_sheets(path, options.sheet) if signature == _ZIP else text_sheets(path, options.encoding)


def _described(problems: list[Problem], header: Header) -> Iterator[str]:
    for problem in problems:
        if places := header.columns.get(problem.field or ""):
            yield problem.describe(header.names[places[0]])
        elif problem.field and problem.cause == REQUIRED:
            yield header.lacking(problem.field)
        else:
            yield problem.describe()
    if len(problems) >= MOST_PROBLEMS:
        yield "There may be more."


def _notes(rows: Rows) -> Iterator[str]:
    """What was assumed, for a person to check."""
    header = rows.header
    if header.sheet.encoding == "cp1252":
        yield "Read as Windows-1252. If names look wrong, import again with --encoding."
    if header.layout:
        yield f"Read as an export of {header.layout.title}."
        for field in header.layout.columns.keys() & set(WRITERS[header.kind].key) - header.mapping.keys():
            yield f"Each {field} is the row's {', or else its '.join(header.names[i] for i in header.columns[field])}."
        if rows.left_out:
            yield f"Rows left out for their {', '.join(header.layout.keep)}: {rows.left_out}."
    if rows.body.footer:
        yield f"Left out as totals or a footnote: row {', '.join(map(str, rows.body.footer))}."
