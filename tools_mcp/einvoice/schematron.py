"""Compiled Schematron, run by Saxon in a child process.

Saxon holds the GIL for a whole call, which would stop a worker's heartbeat, and it does not survive a fork.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tools_mcp.einvoice.artefacts import unavailable

# -P keeps this folder's module names from hiding others.
COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("saxon.py"))]
PATIENCE = 300.0  # Seconds.


class Saxon:
    """Starts at the first call and again after any failure. Calls from several threads take turns."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """After a fork, the child process and the lock are the parent's."""
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def report(self, stylesheet: Path, xml: str) -> str:
        with self._turn:
            try:
                return self._ask(stylesheet, xml)
            except BaseException as error:
                # Even on an interruption: a late answer must never be taken for the next document's.
                self.stop()
                if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                    raise unavailable("Saxon gave no answer (its own message is in the log)") from error
                raise

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()

    def _ask(self, stylesheet: Path, xml: str) -> str:
        if not self._child or self._child.poll() is not None:
            self.stop()
            # Its own session, so that Ctrl-C lets a worker finish the document in hand.
            self._child = subprocess.Popen(
                COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        child = self._child
        assert child.stdin and child.stdout
        watchdog = threading.Timer(PATIENCE, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump((str(stylesheet), xml), child.stdin)
            child.stdin.flush()
            return str(pickle.load(child.stdout))
        finally:
            watchdog.cancel()


saxon = Saxon()
os.register_at_fork(after_in_child=saxon.forget)
atexit.register(saxon.stop)
