"""The home's keys. All nodes of one installation share them."""

import hmac
from functools import cache
from pathlib import Path
from typing import Literal

from clerkwell.errors import Fault
from clerkwell.settings import home

KeyName = Literal["secret", "signing.p12", "card.pem"]


def key_path(name: KeyName) -> Path:
    return home() / "keys" / name


@cache
def read_key(name: KeyName) -> bytes:
    try:
        return key_path(name).read_bytes()
    except FileNotFoundError:
        raise Fault(
            f"The key keys/{name} is missing from the home. Run `clerkwell init`, or copy keys/ from another node.",
            code="missing_key",
        ) from None


def secret_for(purpose: str) -> bytes:
    """32 bytes for one purpose, so that no secret serves two."""
    return hmac.digest(read_key("secret"), purpose.encode(), "sha256")
