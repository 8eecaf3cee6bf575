"""Connections and transactions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Engine, create_engine, make_url
from sqlalchemy.exc import DBAPIError, OperationalError, TimeoutError

from clerkwell.errors import InvalidInput, Unavailable
from clerkwell.settings import settings

# A frozen process that holds a counter row would otherwise stop everyone's numbering.
_SESSION_OPTIONS = "-c idle_in_transaction_session_timeout=8s -c timezone=UTC -c jit=off"


def database_url() -> str:
    """In the form that libpq takes."""
    url = settings().database_url
    if url is None:
        raise InvalidInput("Set database_url, or start with `clerkwell up`.")
    return make_url(url).set(drivername="postgresql").render_as_string(hide_password=False)


@cache
def _engine(url: str) -> Engine:
    return create_engine(
        make_url(url).set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 5, "options": _SESSION_OPTIONS},
        json_serializer=to_json,
        json_deserializer=from_json,
        pool_size=8,
        max_overflow=8,
        pool_pre_ping=True,
        hide_parameters=True,
    )


@contextmanager
def transaction(*, patient: bool = False) -> Iterator[Connection]:
    """Commit on success. A `patient` one may sit idle between statements, as a long import does."""
    followers: list[Callable[[], None]] = []
    with _connection() as connection, connection.begin():
        connection.info["after_commit"] = followers
        if patient:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield connection
    for follow in followers:
        follow()


@contextmanager
def reading() -> Iterator[Connection]:
    """For reads that need no transaction, which saves two round trips."""
    with _connection() as connection:
        yield connection.execution_options(isolation_level="AUTOCOMMIT")


def after_commit(connection: Connection, follow: Callable[[], None]) -> None:
    """A crash can skip `follow`, so it may only hasten what the sweeper would do anyway."""
    connection.info["after_commit"].append(follow)


@contextmanager
def _connection() -> Iterator[Connection]:
    try:
        with _engine(settings().database_url or database_url()).connect() as connection:
            yield connection
    except (DBAPIError, TimeoutError) as error:
        if not isinstance(error, OperationalError | TimeoutError) and not error.connection_invalidated:
            raise
        raise Unavailable("The database is not available. Try again shortly.") from error
