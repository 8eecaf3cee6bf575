"""Files, kept under their SHA-256 and checked against it when read."""

import hashlib

from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from clerkwell.errors import Fault, NotFound
from clerkwell.store.tables import files


def save_file(connection: Connection, seller: str, content: bytes) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    connection.execute(insert(files).on_conflict_do_nothing(), {"seller": seller, "sha256": sha256, "content": content})
    return sha256


def read_file(connection: Connection, seller: str, sha256: str) -> bytes:
    content: bytes | None = connection.scalar(
        select(files.c.content).where(files.c.seller == seller, files.c.sha256 == sha256)
    )
    if content is None:
        raise NotFound(f"There is no file {sha256}.")
    if hashlib.sha256(content).hexdigest() != sha256:
        raise Fault(f"The stored file {sha256} has been altered. Restore it from a backup.", code="altered_file")
    return content
