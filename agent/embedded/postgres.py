"""The home's own PostgreSQL."""

import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

import psycopg

from agent.embedded.server import Server, programs, write_private
from clerkwell.errors import Unavailable


class Postgres(Server):
    name = "postgres"
    stop_signal = signal.SIGINT  # A fast shutdown: it does not wait for clients.

    @property
    def url(self) -> str:
        return (
            f"postgresql://clerkwell:{self.password}@127.0.0.1:{self.port}/postgres?sslmode=disable&gssencmode=disable"
        )

    def launch(self) -> subprocess.Popen[bytes]:
        data = self.folder / "data"
        if not data.exists():
            self._initialise(data)
        options = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "max_connections": 300,
        }
        return self._run_in(data, "postgres", *(f"--{name}={value}" for name, value in options.items()))

    def answers(self) -> bool:
        try:
            psycopg.connect(self.url, connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True

    def _initialise(self, data: Path) -> None:
        """Build it aside, so that an interrupted first run leaves no half-made database."""
        draft = data.with_name("data.new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        options = (
            "--username=clerkwell",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--pwfile=/dev/fd/0",
        )
        password = self.folder / "password"
        write_private(password, self.password.encode())
        _hand_over(password)
        with password.open("rb") as source:
            initdb = self._run_in(draft, "initdb", *options, stdin=source)
        failed = initdb.wait()
        password.unlink()
        if failed:
            raise Unavailable(f"Could not create the database in {data}:\n{self.log_tail()}")
        draft.rename(data)

    def _run_in(self, data: Path, program: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        path = data
        if user := _hand_over(data):
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            # That user cannot pass through a private folder such as root's home, but can stay where it was started.
            path = Path("/proc/self/cwd") if Path("/proc/self").exists() else data
        return self.spawn(programs() / program, "-D", path, *arguments, cwd=data, env={"LC_ALL": "C"}, **options)


def _hand_over(path: Path) -> pwd.struct_passwd | None:
    """Postgres refuses to run as root. Under root, give the path to the user that it runs as instead."""
    if os.geteuid() != 0:
        return None
    user = pwd.getpwnam("nobody")
    os.chown(path, user.pw_uid, user.pw_gid)
    return user
