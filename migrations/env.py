"""Runs on the connection that `clerkwell.store.schema` hands over."""

from alembic import context

from clerkwell.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
