"""Accounts and products by what people call them."""

from clerkwell.store import names
from clerkwell.store.database import reading
from clerkwell.store.names import Match


def find_names(seller: str, phrases: list[str]) -> list[Match]:
    """The accounts and products whose names are, or begin with, these folded phrases."""
    with reading() as connection:
        return names.find_names(connection, seller, phrases)


TOOLS = (find_names,)
