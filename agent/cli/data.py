"""Commands that move a seller's data in and out."""

from pathlib import Path

import click

from agent.cli.options import home_option, json_option, seller_option
from agent.cli.output import print_json

KINDS = ("accounts", "products", "prices", "charges", "credits", "payments", "rates")


@click.command("import")
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--map", "mapping", multiple=True, metavar="FIELD=COLUMN", help="Read a field from that column.")
@click.option("--dry-run", is_flag=True, help="Show the changes and store nothing.")
@home_option
@seller_option
@json_option
def import_(kind: str, file: Path, mapping: list[str], dry_run: bool, seller: str | None, as_json: bool) -> None:
    """Load a file, whole or not at all."""
    from agent.embedded.services import database
    from agent.importing import import_file
    from clerkwell.settings import seller_named

    chosen = seller_named(seller)
    with database():
        done = import_file(chosen, kind, file, mapping=dict(pair.split("=", 1) for pair in mapping), dry_run=dry_run)
    if as_json:
        print_json(done)
    else:
        click.echo(f"{kind.capitalize()}: {done.added} added, {done.changed} changed, {done.unchanged} unchanged.")


COMMANDS: list[click.Command] = [import_]
