"""Stretches of a text, each with the things that it may mean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from clerkwell.billing.names import fold_word

Tags = dict[str, Any]

EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
_TOKEN = re.compile(
    f"(?P<email>{EMAIL})"
    r"""
    |(?P<calendar>(?:\d{4}-\d\d(?:-\d\d)?|\d\d?[./]\d\d?[./](?:\d{4}|\d\d)|\d\d?[./]20\d\d|\d\d?/\d\d?)(?![.,]?\d)
        |(?:0?[1-9]|[12]\d|3[01])\.(?:0?[1-9]|1[0-2])\.(?![\d.]))
    |(?P<digits>\d+(?:[.,]\d+|['’\u00a0\u202f]\d{3}(?!\d))*)
    |(?P<letters>(?:[^\W\d_]|[\u0300-\u036f])+|&)
    |(?P<joint>(?<=[^\W\d_])['’`´‑-](?=[^\W\d_])|(?<=\d)[‑-](?=[^\W\d_]))
    |(?P<minus>(?<![^\s(])[−-](?=[\d€$£]))
    |(?P<newline>\n\s*)
    |(?P<sign>[=-]+>|\.{2,}|\S)""",
    re.VERBOSE,
)


@dataclass(eq=False, slots=True)
class Span:
    start: int
    end: int
    key: str  # Folded; empty once several tokens have become one span.
    tags: Tags = field(default_factory=dict)
    used: bool = False  # A reading accounts for it.
    sentence: int = 0
    clause: int = 0

    def __contains__(self, tag: str) -> bool:
        return tag in self.tags

    def __getitem__(self, tag: str) -> Any:
        return self.tags[tag]

    def has(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)


def tag_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


def tokenize(text: str) -> list[Span]:
    """A span for each word, number and sign, tagged with its shape. Hyphens and apostrophes only part words."""
    return [
        Span(found.start(), found.end(), fold_word(found[0]).replace("’", "'"), {str(found.lastgroup): found[0]})
        for found in _TOKEN.finditer(text)
        if found.lastgroup != "joint"
    ]


def joined(spans: Sequence[Span], tags: Tags) -> Span:
    first = spans[0]
    return Span(first.start, spans[-1].end, "", tags, sentence=first.sentence, clause=first.clause)


def number_clauses(spans: list[Span]) -> None:
    sentence = clause = 0
    for span in spans:
        sentence += span.has("stop", "newline")
        clause += span.has("stop", "newline", "comma", "pause")
        span.sentence, span.clause = sentence, clause


def clauses(spans: Iterable[Span]) -> list[list[Span]]:
    return [list(group) for _, group in groupby(spans, lambda span: span.clause)]


def sentences(spans: Iterable[Span]) -> list[list[Span]]:
    return [list(group) for _, group in groupby(spans, lambda span: span.sentence)]


def having(spans: Iterable[Span], *tags: str) -> list[Span]:
    return [span for span in spans if not span.tags.keys().isdisjoint(tags)]


def unused(spans: Iterable[Span], *tags: str) -> list[Span]:
    return [span for span in spans if not span.used and span.has(*tags)]


def use(spans: Iterable[Span]) -> list[Span]:
    taken = list(spans)
    for span in taken:
        span.used = True
    return taken
