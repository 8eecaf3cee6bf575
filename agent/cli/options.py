"""Options that many commands share."""

import os
from pathlib import Path

import click


def _use_home(context: click.Context, option: click.Parameter, home: Path | None) -> None:
    if home is not None:
        os.environ["CLERKWELL_HOME"] = str(home.absolute())


home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_use_home,
    expose_value=False,
    help="The folder for settings, keys and data. Default: CLERKWELL_HOME, else the platform's data folder.",
)
seller_option = click.option("--seller", metavar="ID", help="Needed only when there are several sellers.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
