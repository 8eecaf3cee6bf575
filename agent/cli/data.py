"""Commands that move a seller's data in and out."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from agent.cli.options import home_option, json_option, seller_option
from agent.cli.output import print_json, tell

if TYPE_CHECKING:
    from agent.importing import Imported
    from clerkwell.store.reports import Span

KINDS = ("accounts", "products", "prices", "charges", "credits", "payments", "invoices", "rates")
REPORTS = ("documents", "lines", "vat", "unbilled", "unpaid")

_DAY = click.DateTime(["%Y-%m-%d"])
_MARK = click.Choice(["point", "comma"])


def _mapping(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        field, _, column = map(str.strip, pair.partition("="))
        if not column:
            raise click.BadParameter(f"write {pair!r} as FIELD=COLUMN, such as id=customer_id.")
        if mapping.setdefault(field.lower(), column) != column:
            raise click.BadParameter(f"{field} is given twice.")
    return mapping


@click.command("import", short_help="Load accounts, charges and more from CSV or XLSX.")
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--map", "mapping", multiple=True, callback=_mapping, metavar="FIELD=COLUMN", help="Read a field from that column."
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave that column out.")
@click.option("--dry-run", is_flag=True, help="Show the changes and store nothing.")
@click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="The order in a date such as 01/02/2026.")
@click.option("--decimal", type=_MARK, help="The decimal mark, for a number such as 1,234.")
@click.option("--percent", type=click.Choice(["points", "fractions"]), help="Whether 15 % is written 15 or 0.15.")
@click.option("--amounts", type=click.Choice(["units", "cents"]), help="Whether 12.50 is written 12.50 or 1250.")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
@click.option("--encoding", metavar="NAME", help="For CSV that is not UTF-8, UTF-16 or Windows-1252.")
@home_option
@seller_option
@json_option
def import_(
    kind: str, file: Path, mapping: dict[str, str], dry_run: bool, seller: str | None, as_json: bool, **options: Any
) -> None:
    """Load a CSV or XLSX file, whole or not at all. Rows update by id; a blank cell keeps the stored value.

    KIND is accounts, products, prices, charges, credits, payments, invoices (an earlier tool's) or rates.
    """
    from agent.embedded.services import database
    from agent.importing import Options, import_file
    from clerkwell.settings import seller_named

    chosen = seller_named(seller)
    with database(), _progress_bar(file.name) as progress:
        imported = import_file(
            chosen, kind, file, mapping=mapping, dry_run=dry_run, options=Options(**options), progress=progress
        )
    if as_json:
        print_json(imported)
    else:
        click.echo("\n".join(_summary(imported)))


@contextmanager
def _progress_bar(name: str) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        reading = bar.add_task(f"Reading {escape(name)}", total=1)

        def show(share: float) -> None:
            bar.update(reading, completed=share)
            if share == 1:
                bar.add_task("Checking and storing", total=None)

        yield show


def _summary(imported: "Imported") -> Iterator[str]:
    def shown(value: object) -> str:
        return "|".join(value) if isinstance(value, list) else "(blank)" if value is None else str(value)

    for change in imported.changes:
        key = " ".join(str(part) for part in change.key.values() if part is not None)
        fields = (
            f"{name} {shown(change.old[name])} -> {shown(value)}" if change.old else f"{name} {shown(value)}"
            for name, value in change.new.items()
        )
        yield f"{'~' if change.old else '+'} {key}: {', '.join(fields)}"
    if imported.dry_run and (more := imported.added + imported.changed - len(imported.changes)):
        yield f"... and {more:,} more"
    counts = f"{imported.added:,} added, {imported.changed:,} changed, {imported.unchanged:,} unchanged"
    yield f"{imported.kind.capitalize()}: {counts}.{' A dry run: nothing was stored.' if imported.dry_run else ''}"
    if imported.ignored_columns:
        yield f"Ignored columns: {', '.join(imported.ignored_columns)}."
    yield from imported.notes


@click.command("export", short_help="Write a report for the accountant, as CSV.")
@click.argument("what", type=click.Choice(REPORTS), metavar="WHAT")
@click.option("--period", type=click.DateTime(["%Y-%m"]), metavar="YYYY-MM", help="One month.")
@click.option("--from", "start", type=_DAY, metavar="YYYY-MM-DD", help="The first day.")
@click.option("--to", "end", type=_DAY, metavar="YYYY-MM-DD", help="The last day.")
@click.option("--decimal", type=_MARK, default="point", help="With comma, semicolons separate the cells.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@home_option
@seller_option
def export_(what: str, decimal: str, out: Path | None, seller: str | None, **days: datetime | None) -> None:
    """Write a report as CSV. Credit notes count as negative.

    \b
    documents  Issued invoices and credit notes
    lines      Their lines and allowances
    vat        Their sums by currency, VAT category and rate
    unbilled   Charges that are not yet billed
    unpaid     Invoices with an open amount
    """
    from agent.embedded.services import database
    from agent.exporting import ENCODING, export
    from clerkwell.settings import seller_named

    span, chosen = _span(**days), seller_named(seller)
    with database(), _output(out, ENCODING) as file:
        count = export(chosen, what, span, file, decimal_comma=decimal == "comma")
    if out:
        tell(f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {out}.")


def _span(period: datetime | None, start: datetime | None, end: datetime | None) -> "Span":
    from calendar import monthrange

    from clerkwell.store.reports import Span

    if period:
        if start or end:
            raise click.UsageError("Give either --period, or --from and --to.")
        start, end = period, period.replace(day=monthrange(period.year, period.month)[1])
    if start and end and end < start:
        raise click.UsageError("--to lies before --from.")
    return Span(start.date() if start else None, end.date() if end else None)


@contextmanager
def _output(path: Path | None, encoding: str) -> Iterator[TextIO]:
    if path is None:
        stream = io.TextIOWrapper(sys.stdout.buffer, encoding, newline="")
        try:
            yield stream
        finally:
            stream.detach()
        return
    if path.exists() and not path.is_file():  # A device or a pipe, which must not be replaced.
        with path.open("w", encoding=encoding, newline="") as file:
            yield file
        return
    # Written aside, so that a failure leaves no report that looks whole and is not.
    draft = path.with_name(f"{path.name}.part")
    try:
        with draft.open("w", encoding=encoding, newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


COMMANDS: list[click.Command] = [import_, export_]
