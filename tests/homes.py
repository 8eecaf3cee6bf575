"""Homes for tests, and the `clerkwell` command run in them."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psutil

from agent.embedded.address import listens

CLERKWELL = str(Path(sys.executable).with_name("clerkwell"))


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items() if each is not None) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def write_settings(home, **settings):
    home.mkdir(parents=True, exist_ok=True)
    lines = (f"{key} = {toml(value)}\n" for key, value in settings.items())
    (home / "clerkwell.toml").write_text("".join(lines), encoding="utf-8")
    return home


def environment(home, **settings):
    """This process's variables, without the settings of the home that the tests share."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CLERKWELL_")}
    return inherited | {f"CLERKWELL_{name.upper()}": str(value) for name, value in (settings | {"home": home}).items()}


def run(home, *words, check=True, **settings):
    command = [CLERKWELL, *map(str, words)]
    done = subprocess.run(command, env=environment(home, **settings), capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


def eventually(look, seconds=30):
    """The first true thing that `look` returns. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, f"still {seen!r} after {seconds} s"
        time.sleep(0.05)
    return seen


class Service:
    """A long-running command in a home, such as `up`, `serve` or `worker`."""

    def __init__(self, home, *words, port=None, command=(CLERKWELL,), **settings):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.log_path = home / f"{words[0]}-{uuid4().hex[:6]}.log"
        self._command = [*command, *map(str, words), *(["--port", str(port)] if port else [])]
        self._options = {"env": environment(home, **settings), "stdin": subprocess.DEVNULL}

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = psutil.Popen(self._command, stdout=log, stderr=log, **self._options)
        if self.port:
            eventually(self._listens, 180)
        return self

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return self.log_path.read_text()

    def descendants(self, holding=""):
        found = []
        for each in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [each] if holding in " ".join(each.cmdline()) else []
        return found

    def _listens(self):
        assert self.process.poll() is None, self.log
        return listens(self.port)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
