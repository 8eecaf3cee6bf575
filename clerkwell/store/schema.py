"""Brings a database up to this version's schema, and tells whether it is."""

from functools import cache

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from clerkwell.errors import Conflict
from clerkwell.settings import settings
from clerkwell.store.database import transaction
from clerkwell.store.tables import sellers

_MIGRATION_LOCK = 0x636C65726B


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "migrations:.")
    return config


def migrate() -> None:
    with transaction(patient=True) as connection:
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))  # Replicas may start together.
        if not is_current(connection):
            command.upgrade(alembic_config(connection), "head")
        register_sellers(connection)


def register_sellers(connection: Connection) -> None:
    if ids := [{"id": seller} for seller in settings().sellers]:
        connection.execute(insert(sellers).on_conflict_do_nothing(), ids)


def is_current(connection: Connection) -> bool:
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None and revision not in _revisions():
        raise Conflict(f"The database has schema {revision}, from a newer Clerkwell. Upgrade this one.")
    return revision == _revisions()[0]


@cache
def _revisions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()]
