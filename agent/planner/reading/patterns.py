"""Patterns over spans, and rewriting a text's spans with them.

A pattern is a row of elements. An element is a tag, a word in single quotes, or several of these joined by `|`.
`?` after it makes it optional, `*` lets it repeat, and `~` alone stands for a few words that mean nothing.
`>` before it demands that the next span is such a thing and `!` that it is not, and neither takes that span.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agent.planner.reading.spans import Span, Tags, joined

_MOST_REPEATS = 4
_LOOKS = {">": True, "!": False}


@dataclass(frozen=True, slots=True)
class _Element:
    choices: tuple[str, ...]
    optional: bool
    ahead: bool | None  # Whether the next span must fit, for an element that only looks at it.

    def fit(self, span: Span) -> str | None:
        for choice in self.choices:
            if choice in span.tags or (choice[0] == "'" and choice[1:-1] == span.key):
                return choice
        return None


class Found(list[tuple[str, Span]]):
    """The spans that a pattern matched, each with the tag by which it did."""

    def all(self, *tags: str) -> list[Any]:
        return [span[tag] for tag, span in self if tag in tags]

    def get(self, *tags: str) -> Any:
        return next(iter(self.all(*tags)), None)

    def span(self, tag: str) -> Span:
        return next(span for each, span in self if each == tag)


class Pattern:
    def __init__(self, source: str) -> None:
        self.elements = [
            _Element(tuple(part.strip("!>?*").split("|")), part[-1] in "?*", _LOOKS.get(part[0]))
            for part in source.replace("~", "filler|colon|dash*").split()
            for _ in range(_MOST_REPEATS if part.endswith("*") else 1)
        ]
        self.needs = [set(each.choices) for each in self.elements if not each.optional and each.ahead is not False]
        first = next(index for index, each in enumerate(self.elements) if not each.optional)
        self.openers = {choice for each in self.elements[: first + 1] for choice in each.choices}

    def match(self, spans: Sequence[Span], start: int) -> Found | None:
        """The greediest match that begins at `start`."""
        dead_ends: set[tuple[int, int]] = set()

        def rest(element: int, at: int) -> list[tuple[str, Span]] | None:
            if element == len(self.elements):
                return []
            if (element, at) in dead_ends:
                return None
            dead_ends.add((element, at))
            wanted = self.elements[element]
            tag = wanted.fit(spans[at]) if at < len(spans) else None
            if wanted.ahead is not None:
                return rest(element + 1, at) if bool(tag) == wanted.ahead else None
            if tag and (tail := rest(element + 1, at + 1)) is not None:
                return [(tag, spans[at]), *tail]
            return rest(element + 1, at) if wanted.optional else None

        return Found(found) if (found := rest(0, start)) else None


def signs(spans: Sequence[Span]) -> set[str]:
    """All that patterns can ask of these spans, to pass over those that cannot match."""
    return {tag for span in spans for tag in span.tags} | {f"'{span.key}'" for span in spans}


def rewrite(spans: list[Span], patterns: Sequence[Pattern], build: Callable[[Found], Tags | None]) -> list[Span]:
    """From left to right, make one span of the first match that `build` accepts."""
    rewritten, at = [], 0
    while at < len(spans):
        span, length = spans[at], 1
        opening = {*span.tags, f"'{span.key}'"}
        for pattern in patterns:
            found = None if pattern.openers.isdisjoint(opening) else pattern.match(spans, at)
            if found and (tags := build(found)):
                length = len(found)
                span = joined(spans[at : at + length], tags)
                break
        rewritten.append(span)
        at += length
    return rewritten
