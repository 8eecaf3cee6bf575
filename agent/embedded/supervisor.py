"""Keeps child processes running, and leaves none behind however it ends."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

_SUPERVISED = "CLERKWELL_SUPERVISED"
_DRAIN_SECONDS = 15

log = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    arguments: Sequence[str]  # For `python -m`.
    environment: Mapping[str, str]
    process: subprocess.Popen[bytes] | None = None
    started: float = 0
    wait: float = 0

    def keep_running(self) -> None:
        if self.process and self.process.poll() is not None:
            log.warning("The %s ended with code %s, and is started again.", self.name, self.process.returncode)
            self.kill()
            short_lived = time.monotonic() - self.started < 10
            self.started, self.wait = time.monotonic(), min(2 * self.wait + 0.25, 10) if short_lived else 0
        if self.process is None and time.monotonic() >= self.started + self.wait:
            # A group of its own, so that its children can be ended with it. -P keeps the working folder off the path.
            command, environment = [sys.executable, "-P", "-m", *self.arguments], {**self.environment, _SUPERVISED: "1"}
            self.process = subprocess.Popen(
                command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0
            )
            self.started = time.monotonic()

    def kill(self) -> None:
        if process := self.process:
            with suppress(ProcessLookupError, PermissionError), process:
                os.killpg(process.pid, signal.SIGKILL)
        self.process = None


def workers(processes: int, queues: Sequence[str] = ("documents", "webhooks")) -> list[Child]:
    return [Child(f"{queue} worker", ["workers", queue, str(processes)], dict(os.environ)) for queue in queues]


def supervise(children: Sequence[Child], each_moment: Callable[[], None] = lambda: None) -> None:
    """Returns after SIGTERM, Ctrl-C or a hang-up, when the children have finished what they were doing."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    try:
        while not stopping.is_set():
            for child in children:
                child.keep_running()
            each_moment()
            time.sleep(0.1)
    finally:
        running = [child.process for child in children if child.process]
        for process in running:
            process.terminate()
        deadline = time.monotonic() + _DRAIN_SECONDS
        for process in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())
        for child in children:
            child.kill()


def follow_parent() -> None:
    """In a supervised child: stop when the supervisor is gone, even by `kill -9`. That closes our standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_DRAIN_SECONDS)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=watch, name="parent watch", daemon=True).start()
