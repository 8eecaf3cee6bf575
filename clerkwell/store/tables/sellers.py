"""Sellers and their tokens, and the shorthand for a table that belongs to a seller."""

from typing import Any

from sqlalchemy import Column, DateTime, ForeignKey, ForeignKeyConstraint, MetaData, Table, Text, func
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_N_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
        "ix": "%(table_name)s_%(column_0_N_name)s_index",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)
Moment = DateTime(timezone=True)

# A seller's details are settings. This row is only what other rows point to.
sellers = Table("sellers", metadata, Column("id", Text, primary_key=True))


def seller_table(name: str, *items: SchemaItem, keyed: bool = True) -> Table:
    seller = Column("seller", Text, ForeignKey("sellers.id"), primary_key=keyed, nullable=False)
    return Table(name, metadata, seller, *items)


def key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: Any, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def stamp(name: str) -> Column[Any]:
    return Column(name, Moment, nullable=False, server_default=func.now())


def refers(column: str, target: str, **options: Any) -> ForeignKeyConstraint:
    """A reference that cannot cross from one seller to another."""
    return ForeignKeyConstraint(["seller", column], [f"{target.partition('.')[0]}.seller", target], **options)


tokens = seller_table(
    "tokens",
    key("id", Text),
    Column("digest", Text, nullable=False, unique=True),
    required("name", Text),
    required("role", Text),
    Column("kinds", ARRAY(Text)),
    Column("account", Text),
    stamp("created_at"),
    Column("revoked_at", Moment),
    refers("account", "accounts.id"),
)
