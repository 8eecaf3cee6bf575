"""Commands that move a seller's data in and out."""

import click

COMMANDS: list[click.Command] = []
