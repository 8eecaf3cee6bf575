"""A server that a home runs for itself. Commands share it: the first starts it, and the last to leave stops it."""

import json
import re
import secrets
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, Self

import psutil

from clerkwell.conda import installed
from clerkwell.errors import Unavailable
from clerkwell.locks import locked

_START_SECONDS = 120  # Crash recovery can take a while.
_RELAUNCH_SECONDS = 15


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def programs() -> Path:
    # Stored data depends on Postgres's major version: raising it needs an upgrade step.
    return installed("servers", "postgresql 18.6.*", "valkey-server 9.1.*") / "bin"


def write_private(path: Path, content: bytes) -> None:
    """Write whole or not at all, for the owner's eyes only."""
    draft = path.with_name(f".{path.name}.new")
    draft.touch(mode=0o600)
    draft.write_bytes(content)
    draft.replace(path)


class Server(ABC):
    """Listens on loopback only, and wants a password that only the home's owner can read."""

    name: ClassVar[str]
    stop_signal: ClassVar[signal.Signals]

    def __init__(self, home: Path) -> None:
        self.folder = home / self.name
        self.folder.mkdir(mode=0o711, parents=True, exist_ok=True)
        self.log = self.folder / "log"
        self._record = self.folder / "server.json"
        self.port = 0
        self.password = ""

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def launch(self) -> subprocess.Popen[bytes]: ...

    @abstractmethod
    def answers(self) -> bool: ...

    @contextmanager
    def shared(self) -> Iterator[Self]:
        users = self.folder / "users.lock"
        with ExitStack() as membership:
            try:
                with self._in_turn():
                    self._choose_address(alone=_is_free(users))
                    membership.enter_context(locked(users, shared=True))
                self.revive()
                yield self
            finally:
                with self._in_turn():
                    membership.close()
                    if _is_free(users):
                        self._stop()

    def revive(self) -> None:
        """Start the server unless it is running."""
        with self._in_turn():
            if self._process():
                return
            started = time.monotonic()
            process = self._start()
            while not self.answers():
                waited = time.monotonic() - started
                if waited > _START_SECONDS or (process.poll() is not None and waited > _RELAUNCH_SECONDS):
                    raise Unavailable(f"{self.name} did not start. The end of {self.log}:\n{self.log_tail()}")
                time.sleep(0.02 if process.returncode is None else 0.5)
                if process.poll() is not None:  # The children of a killed Postgres hold its memory for a moment.
                    process = self._start()

    def spawn(self, *command: str | Path, **options: Any) -> subprocess.Popen[bytes]:
        # In a session of its own, so that Ctrl-C reaches it only after the workers have finished with it.
        with self.log.open("ab") as log:
            self.log.chmod(0o600)
            options.setdefault("stdin", subprocess.DEVNULL)
            return subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)

    def log_tail(self) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])

    def _in_turn(self) -> AbstractContextManager[None]:
        return locked(self.folder / "turn.lock")

    def _recorded(self) -> dict[str, Any]:
        return json.loads(self._record.read_text()) if self._record.exists() else {}

    def _choose_address(self, *, alone: bool) -> None:
        record = self._recorded()
        self.password = record.get("password") or secrets.token_hex(24)
        # Those who use the server already know its port, so it keeps that through a restart.
        self.port = free_port() if alone and not self._process() else record["port"]
        self._remember()

    def _remember(self, **process: object) -> None:
        record = self._recorded() | process | {"port": self.port, "password": self.password}
        write_private(self._record, json.dumps(record).encode())

    def _start(self) -> subprocess.Popen[bytes]:
        process = self.launch()
        self._remember(pid=process.pid)
        return process

    def _process(self) -> psutil.Process | None:
        record = self._recorded()
        with suppress(KeyError, psutil.Error):
            process = psutil.Process(record["pid"])
            if process.status() == psutil.STATUS_ZOMBIE:
                process.wait(0)  # Postgres takes an unreaped postmaster for a living one.
            # After a reboot the id may be another process's, so know ours by its name and port.
            elif re.search(rf"{self.name}.*[=:]{record['port']}\b", " ".join(process.cmdline())):
                return process
        return None

    def _stop(self) -> None:
        if process := self._process():
            process.send_signal(self.stop_signal)
            with suppress(psutil.NoSuchProcess):
                while process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.02)
            self._process()


def _is_free(lock: Path) -> bool:
    try:
        with locked(lock, wait=False):
            return True
    except BlockingIOError:
        return False
