"""Where a home's front door listens."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from clerkwell.errors import Conflict, Unavailable
from clerkwell.locks import locked
from clerkwell.settings import home, override, settings

LOOPBACK = "127.0.0.1"
_HANDOVER_SECONDS = 3  # The children of an `up` that was killed need a moment to notice.


def use_address(host: str, port: int) -> None:
    """Links point to where the front door listens, unless `public_url` says otherwise."""
    if "public_url" not in settings().model_fields_set:
        name = LOOPBACK if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        override(public_url=f"{'https' if settings().tls else 'http'}://{name}:{port}")


def require_free(host: str, port: int) -> None:
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while True:
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
            return
        except OSError as error:
            if time.monotonic() > deadline:
                raise Conflict(
                    f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port."
                ) from None
        time.sleep(0.1)


def address_of_home() -> str:
    """Where this home's `up` can be reached, or else its `public_url`. Never a guess: that could be another home."""
    if _address_file().exists():
        return _address_file().read_text()
    if "public_url" not in settings().model_fields_set:
        raise Unavailable(f"The home {home()} is not up. Start it with `clerkwell up`, or give --url.")
    return settings().public_url


def _address_file() -> Path:
    return home() / "up.url"


@contextmanager
def as_the_only_up(port: int) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(home() / "up.lock", wait=False))
        except BlockingIOError:
            raise Conflict(f"This home is up already, at {address_of_home()}. For another, use --home.") from None
        require_free(LOOPBACK, port)
        _address_file().write_text(settings().public_url)
        stack.callback(_address_file().unlink, missing_ok=True)
        yield


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=1):
        return True
    return False
