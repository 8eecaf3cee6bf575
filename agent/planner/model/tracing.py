"""Traces a model's quotes to the spans of the message. Only those spans have values."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from agent.planner.model.form import Unusable
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use

_MOST_PLACES = 50
_MOST_GLOSSED = 3


class Tracer:
    """Marks no more as used than gives a value its meaning, so a long quote hides nothing."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.glossed: list[Span] = []  # Words that the grammar does not know, and the model gave a meaning.
        self._starts, self._ends = [span.start for span in message.spans], [span.end for span in message.spans]

    def places(self, quote: str) -> Iterator[list[Span]]:
        """The spans at each place where the quote stands. Half a span counts as all of it: "2" is no part of "2.5"."""
        if not (words := r"\s+".join(map(re.escape, quote.split()))):
            return
        for found in islice(re.finditer(rf"(?<!\w){words}(?!\w)", self.message.text, re.IGNORECASE), _MOST_PLACES):
            first, end = bisect_right(self._ends, found.start()), bisect_left(self._starts, found.end())
            if first < end:
                yield self.message.spans[first:end]

    def find(self, field: str, quote: str, *tags: str) -> list[Span]:
        """The first place that has a span with one of the tags to spare or, without tags, any span."""
        for spans in self.places(quote):
            if any(not span.used and (span.has(*tags) or not tags) for span in spans):
                return spans
        raise Unusable(f"the message does not bear out its {field}")

    def take(self, field: str, quote: str, *tags: str) -> tuple[Span, list[Span]]:
        """The one span that has the value, and the spans around it."""
        spans = self.find(field, quote, *tags)
        if len(values := unused(spans, *tags)) > 1:
            raise Unusable(f"its {field} has several values")
        if "unsure" in values[0]:
            self.message.doubt("unsure", values[0])
        return use(values)[0], spans

    def cue(self, field: str, spans: list[Span], *tags: str) -> None:
        """A bare value needs a word that gives it its role: one with such a tag, or one that only the model knows."""
        if not use(having(spans, *tags)) and not self.gloss(spans):
            raise Unusable(f"no word of the message asks for its {field}")

    def gloss(self, spans: list[Span]) -> bool:
        words = [span for span in having(spans, "unknown") if "product" not in span]
        if not 0 < len(words) <= _MOST_GLOSSED:
            return False
        self.glossed += use(words)
        return True
