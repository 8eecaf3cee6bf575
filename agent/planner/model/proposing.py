"""Checks a model's form, and makes a question of it.

Checks show that each value is in the message, but not that the model gave it the right role, nor that the words
which it passed over are harmless. So its reading is never acted on before the sender has seen it.
"""

import tomllib
from functools import cache
from importlib.resources import files

from agent.planner.model.documents import trace_request
from agent.planner.model.form import Form, Unusable
from agent.planner.model.tracing import Tracer
from agent.planner.reading.leftovers import leftovers
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use
from agent.planner.reading.verdict import judge
from clerkwell.tasks.questions import Pause, Question
from clerkwell.tasks.request import Request

_MOST_REMARKS = 8  # A question shows no more.
# Quoted back wherever they stand, even where the grammar would take them for part of a story.
_ALWAYS_BEARING = ("not", "condition", "number", "count", "money", "percent", "item", "only", "list_price")


def propose(message: Message, form: Form, *, preview: bool, doubted: str) -> Question:
    """`doubted` is what the grammar's own proposal left over, if it had one. Raises Unusable."""
    tracer = Tracer(message)
    requests = _requests(tracer, form)
    if form.draft:
        tracer.cue("draft", next(tracer.places(form.draft), []), "draft")
    if message.problems or message.gaps:
        raise Unusable("it contradicts the message, or leaves a gap")
    unexplained = _unexplained(tracer, doubted)
    if doubted and len(" … ".join(unexplained)) >= len(doubted):
        raise Unusable("it explains no more than the grammar does")
    pointed_at = (message.quote(spans) for quote in form.unexpressed for spans in list(tracer.places(quote))[:1])
    unexplained = _merged(unexplained, list(pointed_at))

    glossed = " … ".join(dict.fromkeys(message.quote([span]) for span in tracer.glossed))
    message.doubts.insert(0, say(message.language.code, "glossed" if glossed else "helped", words=glossed))
    if len({*message.doubts}) + len(unexplained) > _MOST_REMARKS:
        raise Unusable("it leaves more open than one question can show")
    try:
        judge(message, requests, unexplained, preview or bool(form.draft or having(message.spans, "draft")))
    except Pause as pause:
        return pause.question
    raise AssertionError("A reading with a doubt is always asked about.")


def _requests(tracer: Tracer, form: Form) -> list[Request]:
    """Documents can share words, such as a month, but within one document a number counts once."""
    spans, requests = tracer.message.spans, []
    taken: list[Span] = []
    for document in form.documents:
        for span in spans:
            span.used = False
        requests.append(trace_request(tracer, document))
        taken += (span for span in spans if span.used)
    use(taken)
    if not requests:
        raise Unusable("it finds no document asked for")
    if any(requests.count(each) > 1 for each in requests):
        raise Unusable("it has the same document twice")
    return requests


def _unexplained(tracer: Tracer, doubted: str) -> list[str]:
    """What the grammar would quote back beside this reading, and what it quoted beside its own and still stands."""
    message = tracer.message
    before = {span for quote in doubted.split("…") for spans in tracer.places(quote) for span in spans}
    bearing = [span for span in unused(message.spans, *_ALWAYS_BEARING, "unknown") if span in before or _bears(span)]
    return _merged(leftovers(message, message.spans), [message.quote([span]) for span in bearing])


def _bears(span: Span) -> bool:
    return span.has(*_ALWAYS_BEARING) and "filler" not in span


def _merged(quotes: list[str], more: list[str]) -> list[str]:
    """Without those that are whole words of another."""
    every = list(dict.fromkeys(quotes + more))[: _MOST_REMARKS * 10]
    return [each for each in every if not any(each != other and f" {each} " in f" {other} " for other in every)]


def say(language: str, sentence: str, **values: object) -> str:
    return _sentences().get(language, _sentences()["en"])[sentence].format(**values)


@cache
def _sentences() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "sentences.toml").read_text("utf-8"))
