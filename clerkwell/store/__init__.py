"""Postgres, the only truth. Callers own the transaction."""
