"""Finds accounts and products by what people call them."""

from collections.abc import Iterable
from typing import Literal

from rapidfuzz.distance import OSA
from sqlalchemy import Connection, Text, any_, bindparam, delete, func, insert, literal, select, true
from sqlalchemy.dialects.postgresql import ARRAY

from clerkwell.billing.fields import Model
from clerkwell.billing.names import ROOT, spellings, stem, stems
from clerkwell.store.tables import names

NameKind = Literal["account", "product"]
MOST_MATCHES = 12

# Beside whole names, the index holds the stem of each word in them, behind a mark that no folded name has.
_STEM = "~"
_LAST_LETTER = "\U0010ffff"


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
    rows = {(id, key) for id, all_names in called.items() for key in _keys(id, list(all_names))}
    if rows:
        columns = (func.unnest(literal(list(column), ARRAY(Text))) for column in zip(*rows, strict=True))
        source = select(literal(seller), literal(kind), *columns)
        connection.execute(insert(names).from_select(["seller", "kind", "id", "folded"], source))


def _keys(id: str, all_names: list[str]) -> set[str]:
    return spellings(id).union(*map(spellings, all_names), (_STEM + each for name in all_names for each in stems(name)))


# One string is far quicker to send than an array of them.
_bounds = (func.string_to_array(bindparam(name, type_=Text), "\n") for name in ("starts", "ends"))
_ranges = func.unnest(*_bounds).table_valued("start", "end").render_derived()
_found = (
    select(names)
    .where(names.c.seller == bindparam("seller"), names.c.folded >= _ranges.c.start, names.c.folded < _ranges.c.end)
    .order_by(names.c.folded)
    .limit(MOST_MATCHES)
    .lateral()
)
_PROBE = select(_ranges.c.start, _ranges.c.end, *_found.c["folded", "kind", "id"]).join_from(_ranges, _found, true())

_Range = tuple[str, str]
_Entry = tuple[str, NameKind, str]


def find_names(connection: Connection, seller: str, phrases: Iterable[str]) -> list[Match]:
    """Look up folded phrases, with one probe of the index for each."""
    return [
        Match(phrase=phrase, kind=kind, id=id, whole=folded == phrase)
        for (phrase, _), entries in _probe(connection, seller, map(_beginning_with, phrases)).items()
        for folded, kind, id in entries
    ]


def find_candidates(
    connection: Connection, seller: str, phrases: list[str], words: list[str], misspelt: list[str]
) -> tuple[set[tuple[NameKind, str]], list[str]]:
    """Whatever has a name that begins with a phrase, holds a word, or holds something close to a misspelt word.

    A phrase or word that fits too many names finds only those that it spells in full, and is returned as crowded.
    """
    sought = [(_beginning_with(phrase), phrase, False) for phrase in phrases]
    sought += [(_beginning_with(_STEM + stem(word)), word, False) for word in words]
    sought += [
        ((_STEM + start, _STEM + start + _LAST_LETTER), word, True) for word in misspelt for start in _starts(word)
    ]
    probed = _probe(connection, seller, (where for where, _, _ in sought))
    found: set[tuple[NameKind, str]] = set()
    crowded = []
    for where, text, roughly in sought:
        entries = probed.get(where, [])
        if roughly:
            entries = [entry for entry in entries if _is_close(entry[0].removeprefix(_STEM), text)]
        elif len(entries) == MOST_MATCHES:
            crowded.append(text)
            entries = [entry for entry in entries if entry[0] == text]
        found.update((kind, id) for _, kind, id in entries)
    return found, crowded


def _is_close(known: str, word: str) -> bool:
    return OSA.distance(known, stem(word)) <= 2 or (len(word) > ROOT and known[:ROOT] == word[:ROOT])


def _beginning_with(phrase: str) -> _Range:
    # "!" sorts right after the space, so the range holds the phrase itself and the phrase with more words.
    return phrase, phrase + "!"


def _starts(word: str) -> set[str]:
    """How the word that was meant may begin: as typed, or with two of its first letters swapped."""
    return {word[:3], word[:5], word[0] + word[2] + word[1], word[:2] + word[3] + word[2]}


def _probe(connection: Connection, seller: str, ranges: Iterable[_Range]) -> dict[_Range, list[_Entry]]:
    distinct = [each for each in dict.fromkeys(ranges) if "\n" not in each[0]]
    bounds = {"starts": "\n".join(start for start, _ in distinct), "ends": "\n".join(end for _, end in distinct)}
    found: dict[_Range, list[_Entry]] = {}
    for start, end, folded, kind, id in connection.execute(_PROBE, {"seller": seller} | bounds):
        found.setdefault((start, end), []).append((folded, kind, id))
    return found
