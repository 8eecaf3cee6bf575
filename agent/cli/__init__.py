"""The `clerkwell` command. Each command imports what it needs when it runs, so that help comes at once."""

import signal
import sys

import click

from agent.cli import access, data, running, tasks, webhooks
from agent.cli.options import home_option


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="clerkwell")
@home_option
def clerkwell() -> None:
    """A documents agent: a sentence in over A2A, a signed invoice out.

    Try `clerkwell demo` first.
    """


for module in (running, data, access, tasks, webhooks):
    for command in module.COMMANDS:
        clerkwell.add_command(command)


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # Unwind as Ctrl-C does, so that servers we started are stopped.
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        clerkwell(prog_name="clerkwell")
    except Exception as error:
        from clerkwell.errors import ClerkwellError

        if not isinstance(error, ClerkwellError | OSError):
            raise
        sys.exit(f"Error: {error}")
