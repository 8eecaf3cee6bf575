"""Access tokens. Only their hashes are stored; they are random, so a fast hash is enough."""

import hashlib
import secrets
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select, update

from clerkwell.callers import Caller
from clerkwell.errors import InvalidInput, NotFound
from clerkwell.store.tables import accounts, tokens

PREFIX = "cw_"

_CALLER = select(*(tokens.c[name] for name in Caller.model_fields)).where(
    tokens.c.digest == bindparam("digest"), tokens.c.revoked_at.is_(None)
)


def create_token(connection: Connection, caller: Caller) -> str:
    if caller.account is not None:
        if caller.role != "requester":
            raise InvalidInput("Only a requester's token can be bound to an account.")
        known = select(accounts.c.id).where(accounts.c.seller == caller.seller, accounts.c.id == caller.account)
        if connection.scalar(known) is None:
            raise NotFound(f"There is no account {caller.account!r}.")
    token = PREFIX + secrets.token_urlsafe(32)
    connection.execute(insert(tokens).values(id=secrets.token_hex(6), digest=_digest(token), **caller.model_dump()))
    return token


def caller_with(connection: Connection, token: str) -> Caller | None:
    row = connection.execute(_CALLER, {"digest": _digest(token)}).first()
    return Caller(**row._mapping) if row else None


def list_tokens(connection: Connection, seller: str) -> list[dict[str, Any]]:
    shown = (column for column in tokens.c if column.name not in ("seller", "digest"))
    rows = connection.execute(select(*shown).where(tokens.c.seller == seller).order_by(tokens.c.created_at))
    return [dict(row) for row in rows.mappings()]


def revoke_tokens(connection: Connection, seller: str, name_or_id: str) -> int:
    chosen = (tokens.c.name == name_or_id) | (tokens.c.id == name_or_id)
    live = update(tokens).where(tokens.c.seller == seller, chosen, tokens.c.revoked_at.is_(None))
    count = connection.execute(live.values(revoked_at=func.now())).rowcount
    if not count:
        raise NotFound(f"No token in use has the name or id {name_or_id!r}.")
    return count


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
