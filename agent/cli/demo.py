"""`clerkwell demo`: the main job from end to end, as a sales agent would do it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import httpx

from agent.cli.output import tell
from agent.embedded.server import free_port
from agent.embedded.supervisor import Child
from clerkwell.errors import ClerkwellError, Unavailable
from clerkwell.settings import override

_CONVERSATION = ("Produce the September invoice for Acme", "Their VAT id is IE 1234567T.")
_START_SECONDS = 900  # The first start downloads Postgres.


def run_demo(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    tell("Starting Postgres, Valkey, the front door and a worker, for a sample company.")
    with _sample_agent() as url:
        from agent.cli.client import Agent, local_token, said_in, state_of

        agent, task_id = Agent(url, local_token(None)), ""
        for sentence in _CONVERSATION:
            tell(f"\n> {sentence}")
            task = agent.send(sentence, task_id=task_id)
            task_id = task["id"]
            tell(f"< {state_of(task)}: {said_in(task['status']['message'])}")
        if state_of(task) != "completed":
            raise ClerkwellError(f"The task ended as {state_of(task)}.")
        tell("")
        for path in agent.save_files(task, out):
            click.echo(path)


@contextmanager
def _sample_agent() -> Iterator[str]:
    for name in [name for name in os.environ if name.upper().startswith("CLERKWELL_")]:
        del os.environ[name]  # The sample company must never land in a real database.
    with tempfile.TemporaryDirectory(prefix="clerkwell-demo-") as home:
        override(home=home)
        port = free_port()
        up = Child("agent", ["agent.cli", "up", "--demo", "--port", str(port), "--workers", "1"], dict(os.environ))
        up.keep_running()
        assert up.process is not None
        try:
            yield _when_ready(f"http://127.0.0.1:{port}", up.process)
        finally:
            up.process.terminate()
            up.process.wait()


def _when_ready(url: str, process: subprocess.Popen[bytes]) -> str:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(trust_env=False) as http:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if http.get(f"{url}/readyz").is_success:
                    return url
            time.sleep(0.1)
    raise Unavailable("Clerkwell did not start. The lines above say why.")
