"""Homes for tests, and the `clerkwell` command run in them."""

import json
import os
import subprocess
import sys
from pathlib import Path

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
