"""Turns rows into models."""

from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection, Executable, Select, Table, select

M = TypeVar("M", bound=BaseModel)


def of_seller(table: Table, model: type[BaseModel], seller: str) -> Select[Any]:
    """Selects the columns that are named as the model's fields."""
    return select(*table.c[tuple(model.model_fields)]).where(table.c.seller == seller)


def fetch(connection: Connection, model: type[M], query: Executable) -> list[M]:
    return [model.model_validate(row._asdict()) for row in connection.execute(query)]


def fetch_one(connection: Connection, model: type[M], query: Executable) -> M | None:
    return next(iter(fetch(connection, model, query)), None)
