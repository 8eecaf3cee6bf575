"""Links that callers get. A download link is its own credential, so it is signed and expires."""

import hmac
import time
from urllib.parse import quote
from uuid import UUID

from clerkwell.errors import Forbidden
from clerkwell.keys import secret_for
from clerkwell.settings import settings

LIFETIME_SECONDS = 7 * 24 * 3600


def task_link(task_id: UUID) -> str:
    return f"{settings().public_url}/api/v1/tasks/{task_id}"


def download_link(seller: str, sha256: str, filename: str) -> str:
    expires = str(int(time.time()) + LIFETIME_SECONDS)
    signature = _signature(seller, sha256, filename, expires)
    path = f"/files/{seller}/{sha256}/{quote(filename)}"
    return f"{settings().public_url}{path}?expires={expires}&signature={signature}"


def check_download(seller: str, sha256: str, filename: str, expires: str, signature: str) -> None:
    if not hmac.compare_digest(signature.encode(), _signature(seller, sha256, filename, expires).encode()):
        raise Forbidden("This link is not one of ours, or it was cut short.")
    if int(expires) < time.time():
        raise Forbidden("This link has expired. Read the task again for a fresh one.")


def _signature(*parts: object) -> str:
    return hmac.new(secret_for("links"), repr(parts).encode(), "sha256").hexdigest()
