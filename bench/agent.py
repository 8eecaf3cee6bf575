"""A real `clerkwell up` in a throw-away home, and a client that adds as little time of its own as it can."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import httpx

from agent.embedded.address import listens
from agent.embedded.server import free_port
from agent.embedded.services import database
from clerkwell.settings import override

Json = dict[str, Any]
R = TypeVar("R")


def timed(call: Callable[[], R]) -> tuple[float, R]:
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def command(*words: object) -> str:
    line = [sys.executable, "-m", "agent.cli", *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


def message(content: str | Json, **fields: object) -> Json:
    part = {"text": content} if isinstance(content, str) else {"data": content}
    return {"message": {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": [part]} | fields}


def data_of(holder: Json) -> Json:
    return next((part["data"] for part in holder["parts"] if "data" in part), {})


class Agent:
    def __init__(self, url: str, name: str) -> None:
        self.url = url
        self.token = command("token", "create", name, "--role", "admin")
        headers = {"Authorization": f"Bearer {self.token}", "A2A-Version": "1.0"}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=None, trust_env=False)

    def call(self, method: str, params: Json) -> Json:
        reply = self.http.post("/a2a", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).json()
        return dict(reply["result"])

    def send(self, content: str | Json, **fields: object) -> Json:
        return dict(self.call("SendMessage", message(content, **fields))["task"])


@contextmanager
def running(settings: str) -> Iterator[Agent]:
    for name in [name for name in os.environ if name.startswith("CLERKWELL_")]:
        del os.environ[name]  # A benchmark must never reach a real database.
    with tempfile.TemporaryDirectory() as home:
        Path(home, "clerkwell.toml").write_text(settings, encoding="utf-8")
        override(home=home)
        port = free_port()
        process = subprocess.Popen([sys.executable, "-m", "agent.cli", "up", "--port", str(port)])
        try:
            while not listens(port) and process.poll() is None:
                time.sleep(0.05)
            with database():
                yield Agent(f"http://127.0.0.1:{port}", "sales")
        finally:
            process.terminate()
            process.wait()
