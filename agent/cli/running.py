"""Commands that set Clerkwell up and run it."""

import os
import signal
import sys
from pathlib import Path

import click

from agent.cli.options import home_option
from agent.cli.output import tell

_PORT = click.IntRange(1, 65535)
_host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
_workers_option = click.option(
    "--workers",
    "processes",
    type=click.IntRange(min=1),
    default=min(os.cpu_count() or 1, 4),
    help="How many documents to work on at once. Default: one for each core, up to 4.",
)


def _begin_service() -> None:
    from agent.embedded.supervisor import follow_parent
    from clerkwell.logs import log_to_stderr

    log_to_stderr()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # For a service, being asked to stop is no failure.
    follow_parent()


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=".", help="Where to put the PDF.")
def demo(out: Path) -> None:
    """Make an invoice for a sample company, in a home that is thrown away."""
    from agent.cli.demo import run_demo

    _begin_service()
    run_demo(out)


@click.command()
@home_option
def init() -> None:
    """Write a commented clerkwell.toml and the signing keys."""
    from agent.embedded.home import make_missing_keys, write_settings
    from clerkwell.settings import FILE_NAME, home

    written = write_settings()
    make_missing_keys()
    click.echo(home() / FILE_NAME)
    tell("Put your company's details in that file, then run `clerkwell up`." if written else "It was there already.")


@click.command()
@click.option("--port", type=_PORT, default=8000, show_default=True)
@_workers_option
@click.option("--demo", is_flag=True, help="Start with a sample company.")
@home_option
def up(port: int, processes: int, demo: bool) -> None:
    """Run everything on this machine, until Ctrl-C."""
    from agent.embedded import up

    _begin_service()
    up.up(port, processes, demo=demo)


@click.command()
@_host_option
@click.option("--port", type=_PORT, default=8000, show_default=True)
@click.option("--grpc-port", type=_PORT, help="Default: the port plus 10000.")
@home_option
def serve(host: str, port: int, grpc_port: int | None) -> None:
    """Run only the front door: A2A, REST and downloads."""
    _begin_service()
    from agent import front_door
    from agent.embedded.address import require_free, use_address
    from agent.embedded.services import services
    from clerkwell.keys import read_key

    read_key("card.pem")
    use_address(host, port)
    require_free(host, port)
    with services():
        front_door.serve(host, port, grpc_port)


@click.command()
@_workers_option
@click.option("--queue", type=click.Choice(["documents", "webhooks"]), help="Only this kind of work. Default: both.")
@home_option
def worker(processes: int, queue: str | None) -> None:
    """Run only workers, each with a sweeper."""
    from agent.embedded.services import services
    from agent.embedded.supervisor import supervise, workers
    from clerkwell.keys import read_key
    from clerkwell.settings import settings
    from tools_mcp.rendering.pango import ensure_pango

    _begin_service()
    read_key("secret")
    if queue != "webhooks" and settings().toolbox_url is None:
        ensure_pango()
    with services():
        supervise(workers(processes, [queue]) if queue else workers(processes))


@click.command()
@_host_option
@click.option("--port", type=_PORT, default=8001, show_default=True)
@home_option
def toolbox(host: str, port: int) -> None:
    """Run only the MCP toolbox, for workers whose toolbox_url is http://HOST:PORT/mcp."""
    from agent.embedded.address import require_free
    from agent.embedded.services import database
    from agent.listening import run_http
    from tools_mcp.server import toolbox_app, toolbox_token, warm_up

    _begin_service()
    toolbox_token()
    require_free(host, port)
    with database():
        warm_up()
        run_http(toolbox_app(), host, port, tls=None)


@click.command()
@home_option
def migrate() -> None:
    """Bring the database up to this version's schema, and make any missing keys."""
    from agent.embedded.home import make_missing_keys
    from agent.embedded.services import database

    with database(upgrade=True):
        make_missing_keys()
    tell("The database is up to date.")


COMMANDS = [demo, init, up, serve, worker, toolbox, migrate]
