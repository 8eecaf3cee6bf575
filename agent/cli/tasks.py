"""Commands that talk to the agent over A2A."""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent.cli.options import home_option, json_option, seller_option
from agent.cli.output import print_json, print_rows, tell

if TYPE_CHECKING:
    from agent.cli.client import Agent, Json

_STATES = ["submitted", "working", "input-required", "auth-required", "completed", "rejected", "canceled", "failed"]
_EXIT_CODES = {"rejected": 1, "failed": 1, "canceled": 1, "input-required": 3, "auth-required": 3}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_out_option = click.option("--out", type=_FOLDER, default=".", help="Where to save documents. Default: here.")


def _with_agent(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--url", help="The agent's address. Default: this home's.")
    @click.option("--token", envvar="CLERKWELL_TOKEN", help="Default: CLERKWELL_TOKEN, else an admin's for this home.")
    @click.option("--ca", type=_FILE, help="The authority to trust for TLS.")
    @click.option("--certificate", type=_FILE, help="A client certificate with its key, for mutual TLS.")
    @home_option
    @seller_option
    @json_option
    @wraps(command)
    def connected(
        url: str | None, token: str | None, ca: Path, certificate: Path, seller: str | None, **rest: Any
    ) -> None:
        from agent.cli.client import Agent, local_token
        from agent.embedded.address import address_of_home

        if url and not token:
            raise click.UsageError("With --url, give --token or set CLERKWELL_TOKEN.")
        command(Agent((url or address_of_home()).rstrip("/"), token or local_token(seller), ca, certificate), **rest)

    return connected


def _converse(agent: "Agent", task: "Json", out: Path | None, as_json: bool) -> None:
    """At a terminal, put the agent's questions to the user. Then show the result, and exit with its code."""
    from agent.cli.client import said_in, state_of

    while state_of(task) == "input-required" and sys.stdin.isatty() and not as_json and not _awaits_approver(task):
        tell(said_in(task["status"]["message"]))
        if not (answer := click.prompt("Your answer (empty to leave it waiting)", "", show_default=False, err=True)):
            break
        task = agent.send(answer, task_id=task["id"])
    _show(agent, task, out, as_json)
    verb = {"input-required": "approve" if _awaits_approver(task) else "answer", "auth-required": "grant"}
    if state_of(task) in verb:
        tell(f"To go on: clerkwell tasks {verb[state_of(task)]} {task['id']}")
    sys.exit(_EXIT_CODES.get(state_of(task), 0))


def _awaits_approver(task: "Json") -> bool:
    return any(part.get("data", {}).get("reason") == "approval" for part in task["status"]["message"]["parts"])


def _show(agent: "Agent", task: "Json", out: Path | None, as_json: bool) -> None:
    from agent.cli.client import said_in, state_of

    saved = agent.save_files(task, out) if out else []
    if as_json:
        print_json(task)
        return
    message = task["status"]["message"]
    click.echo(f"{state_of(task)}: {said_in(message)}")
    for part in (part for each in task.get("artifacts", []) for part in each["parts"]):
        for decision in part.get("data", {}).get("decisions", []):
            click.echo(f"  {decision['topic']}: {decision['text']}")
        for row in part.get("data", {}).get("accounts", []):
            if row["status"] != "empty":
                what = row.get("text") or ", ".join(each["number"] or "preview" for each in row["documents"])
                click.echo(f"  {row['account']}: {row['status']}: {what} (task {row['task_id']})")
    for place in (*(part["url"] for part in message["parts"] if "url" in part), *saved):
        click.echo(place)


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--preview", is_flag=True, help="Make a watermarked draft, and change nothing.")
@_out_option
@_with_agent
def ask(agent: "Agent", text: tuple[str, ...], preview: bool, out: Path, as_json: bool) -> None:
    """Ask for a document, in words or as JSON.

    Exits with 0 when it is done, 1 when it was refused or failed, and 3 when it waits for an answer.
    """
    _converse(agent, agent.send(" ".join(text), preview=preview), out, as_json)


@click.group()
def tasks() -> None:
    """List, show, answer, approve and cancel tasks."""


@tasks.command("list")
@click.option("--state", type=click.Choice(_STATES))
@click.option("--limit", type=click.IntRange(1, 100), default=20, show_default=True)
@_with_agent
def list_(agent: "Agent", state: str | None, limit: int, as_json: bool) -> None:
    """List the latest tasks."""
    from datetime import datetime
    from textwrap import shorten

    from agent.cli.client import said_in, state_of

    found = agent.latest(state, limit)
    rows = [
        {
            "id": task["id"],
            "state": state_of(task),
            "changed": datetime.fromisoformat(task["status"]["timestamp"]),
            "status": shorten(said_in(task["status"]["message"]), 80),
        }
        for task in found
    ]
    print_rows(found if as_json else rows, as_json=as_json, empty="There are no tasks.")


@tasks.command()
@click.argument("id")
@click.option("--out", type=_FOLDER, help="Save its documents there.")
@_with_agent
def show(agent: "Agent", id: str, out: Path | None, as_json: bool) -> None:
    """Show a task: what was said, its plan, and where it stands."""
    from agent.cli.client import said_in

    task = agent.get(id)
    if not as_json:
        for message in task.get("history", []):
            click.echo(f"{'>' if message['role'] == 'ROLE_USER' else '<'} {said_in(message)}")
        click.echo(f"plan: {' > '.join(task['metadata']['plan']['steps'])}")
    _show(agent, task, out, as_json)


@tasks.command()
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@_out_option
@_with_agent
def answer(agent: "Agent", id: str, text: tuple[str, ...], out: Path, as_json: bool) -> None:
    """Answer a task's question, in words or as JSON."""
    _converse(agent, agent.send(" ".join(text), task_id=id), out, as_json)


def _decision(decision: str) -> click.Command:
    @click.command(decision, help=f"{decision.capitalize()} a task that waits for an approver.")
    @click.argument("id")
    @click.option("--comment", default="", help="Kept with the decision, and shown to the requester.")
    @_with_agent
    def decide(agent: "Agent", id: str, comment: str, as_json: bool) -> None:
        from agent.cli.client import state_of

        if not _awaits_approver(agent.get(id)):
            raise click.ClickException("That task does not wait for an approver.")
        task = agent.send({"decision": decision, "comment": comment}, task_id=id)
        _show(agent, task, None, as_json)
        sys.exit(0 if (decision, state_of(task)) == ("reject", "rejected") else _EXIT_CODES.get(state_of(task), 0))

    return decide


tasks.add_command(_decision("approve"))
tasks.add_command(_decision("reject"))


@tasks.command()
@click.argument("id")
@_with_agent
def cancel(agent: "Agent", id: str, as_json: bool) -> None:
    """Cancel a task, if it has taken no number yet."""
    _show(agent, agent.cancel(id), None, as_json)


@tasks.command()
@click.argument("id")
@_with_agent
def grant(agent: "Agent", id: str, as_json: bool) -> None:
    """As an admin, let a task make a kind of document that its owner's token does not cover."""
    _show(agent, agent.grant(id), None, as_json)


COMMANDS = [ask, tasks]
