"""Gives a command the servers that it needs: those in the settings, or else the home's own."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from agent.embedded.postgres import Postgres
from agent.embedded.server import Server
from clerkwell.errors import Conflict
from clerkwell.settings import home, override, seller_named, settings
from clerkwell.store.database import transaction
from clerkwell.store.schema import is_current, migrate, register_sellers


@contextmanager
def database(*, upgrade: bool = False) -> Iterator[list[Server]]:
    """A database with the current schema. An operator's own is migrated only if `upgrade` says so."""
    if settings().database_url is None:
        with Postgres(home()).shared() as server:
            override(database_url=server.url)
            migrate()
            yield [server]
        return
    if upgrade:
        migrate()
    with transaction() as connection:
        if not is_current(connection):
            raise Conflict("The database's schema is missing or out of date. Run `clerkwell migrate`.")
        register_sellers(connection)
    yield []


@contextmanager
def books_of(seller: str | None) -> Iterator[tuple[Connection, str]]:
    """A transaction for a command about one seller, with that seller's id."""
    seller_id = seller_named(seller).id
    with database(), transaction() as connection:
        yield connection, seller_id


@contextmanager
def services(*, upgrade: bool = False) -> Iterator[list[Server]]:
    """The database and Redis. Yields those of them that are the home's own."""
    from agent.embedded.valkey import Valkey

    with database(upgrade=upgrade) as servers:
        if settings().redis_url is not None:
            yield servers
            return
        with Valkey(home()).shared() as server:
            override(redis_url=server.url)
            yield [*servers, server]
