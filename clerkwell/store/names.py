"""Finds accounts and products by what people call them."""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import Connection, Text, any_, bindparam, delete, func, insert, literal, select, true
from sqlalchemy.dialects.postgresql import ARRAY

from clerkwell.billing.fields import Model
from clerkwell.billing.names import spellings
from clerkwell.store.tables import names

NameKind = Literal["account", "product"]
MOST_MATCHES = 12


class Match(Model):
    """`phrase` is one of the names of that account or product if `whole`, and else the first words of one."""

    phrase: str
    kind: NameKind
    id: str
    whole: bool


def index_names(connection: Connection, seller: str, kind: NameKind, called: dict[str, Iterable[str]]) -> None:
    """Record what each id is called. Whoever writes an account or product must call this."""
    mine = (names.c.seller == seller, names.c.kind == kind)
    connection.execute(delete(names).where(*mine, names.c.id == any_(literal(list(called), ARRAY(Text)))))
    rows = {(id, folded) for id, all_names in called.items() for name in (id, *all_names) for folded in spellings(name)}
    if rows:
        columns = (func.unnest(literal(list(column), ARRAY(Text))) for column in zip(*rows, strict=True))
        source = select(literal(seller), literal(kind), *columns)
        connection.execute(insert(names).from_select(["seller", "kind", "id", "folded"], source))


_phrases = func.unnest(bindparam("phrases", type_=ARRAY(Text))).table_valued("phrase").render_derived()
# "!" sorts right after the space, so the range holds the phrase itself and the phrase with more words.
_found = (
    select(names)
    .where(
        names.c.seller == bindparam("seller"),
        names.c.folded >= _phrases.c.phrase,
        names.c.folded < _phrases.c.phrase.concat("!"),
    )
    .order_by(names.c.folded)
    .limit(MOST_MATCHES)
    .lateral()
)
_MATCHES = select(
    _phrases.c.phrase, _found.c.kind, _found.c.id, (_found.c.folded == _phrases.c.phrase).label("whole")
).join_from(_phrases, _found, true())


def find_names(connection: Connection, seller: str, phrases: Iterable[str]) -> list[Match]:
    """Look up folded phrases, with one probe of the index for each."""
    rows = connection.execute(_MATCHES, {"seller": seller, "phrases": list(phrases)})
    return [Match(**row._mapping) for row in rows]
