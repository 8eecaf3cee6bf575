"""Results go to standard output; progress goes to standard error."""

from collections.abc import Mapping, Sequence

import click


def tell(text: str) -> None:
    click.echo(text, err=True)


def print_json(value: object) -> None:
    from pydantic_core import to_json

    click.echo(to_json(value, indent=2))


def print_rows(rows: Sequence[Mapping[str, object]], *, as_json: bool, empty: str) -> None:
    if as_json:
        print_json(rows)
    elif not rows:
        tell(empty)
    else:
        cells = [[name.upper() for name in rows[0]], *([_cell(value) for value in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _cell(value: object) -> str:
    from datetime import datetime

    match value:
        case None:
            return "-"
        case list():
            return ",".join(map(str, value))
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return " ".join(str(value).split())
