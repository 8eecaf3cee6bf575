"""Accounts and products by what people call them."""

from sqlalchemy import Text, any_, bindparam, literal, null, select
from sqlalchemy.dialects.postgresql import ARRAY

from clerkwell.billing.fields import Model, Number
from clerkwell.store import names
from clerkwell.store.database import reading
from clerkwell.store.names import Match, NameKind
from clerkwell.store.tables import accounts, products


class Candidate(Model):
    """An account or product that a text may mean, with what tells it from others."""

    kind: NameKind
    id: str
    name: str
    aliases: list[str]
    currency: str | None = None
    city: str | None = None
    country: str | None = None
    unit: str | None = None
    price: Number | None = None


class Candidates(Model):
    found: list[Candidate]
    crowded: list[str]  # The words and phrases that fit too many names to list them.


_CANDIDATES = (
    select(
        literal("account").label("kind"),
        *accounts.c["id", "name", "aliases", "currency", "city", "country"],
        null().label("unit"),
        null().label("price"),
    )
    .where(accounts.c.seller == bindparam("seller"), accounts.c.id == any_(bindparam("account", type_=ARRAY(Text))))
    .union_all(
        select(
            literal("product"),
            *products.c["sku", "name", "aliases", "currency"],
            null(),
            null(),
            *products.c["unit", "price"],
        ).where(
            products.c.seller == bindparam("seller"), products.c.sku == any_(bindparam("product", type_=ARRAY(Text)))
        )
    )
)


def find_names(seller: str, phrases: list[str]) -> list[Match]:
    """The accounts and products whose names are, or begin with, these folded phrases."""
    with reading() as connection:
        return names.find_names(connection, seller, phrases)


def find_candidates(
    seller: str, phrases: list[str], words: list[str], misspelt: list[str], account: str | None = None
) -> Candidates:
    """The accounts and products that these folded phrases and words may name. With `account`, that one and no other."""
    with reading() as connection:
        found, crowded = names.find_candidates(connection, seller, phrases, words, misspelt)
        ids = {wanted: [id for kind, id in found if kind == wanted] for wanted in ("account", "product")}
        if account:
            ids["account"], crowded = [account], []
        rows = connection.execute(_CANDIDATES, {"seller": seller} | ids)
        return Candidates(found=[Candidate(**row._mapping) for row in rows], crowded=crowded)


TOOLS = (find_names, find_candidates)
