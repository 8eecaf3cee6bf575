"""The customers and products in a model's form. Our own look-up says what a name is, and a near miss is none."""

from agent.planner.model.form import Unusable
from agent.planner.model.tracing import Tracer
from agent.planner.reading.jobs import Job
from agent.planner.reading.mentions import Fit, Mention
from agent.planner.reading.message import Message
from agent.planner.reading.parties import read_account
from agent.planner.reading.spans import Span, having, unused, use
from clerkwell.billing.names import LEGAL_FORMS
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import EVERY_ACCOUNT


def customer(tracer: Tracer, quote: str | None) -> Json:
    message = tracer.message
    own = message.situation.caller.account
    if not quote:
        return {"account": own} if own else {}
    spans = tracer.find("customer", quote)
    named = having(spans, "account")
    if named and not any(_is_part_of_longer(message, span) for span in named):
        job = Job()
        job.add(spans)
        if account := read_account(message, job):
            return {"account": account.id}
    elif not own and use(having(spans, "every")):
        return {"account": EVERY_ACCOUNT}
    elif not own and _is_new_name(message, spans):
        message.doubt("new_customer", *spans)
        use(having(spans, "unknown", "trade", "noun", "account"))
        return {"buyer": {"name": message.quote(spans)}}
    raise Unusable("its customer is not on file")


def _could_name(message: Message, span: Span) -> bool:
    is_word = span.has("unknown", "trade") and "product" not in span
    return (is_word or span.key in LEGAL_FORMS) and message.is_capital(span)


def _is_part_of_longer(message: Message, name: Span) -> bool:
    """ "Acme Logistics" is not Acme. A sentence's first word has its capital anyway."""
    at = message.spans.index(name)
    before, after = message.spans[at - 1], message.spans[at + 1]
    opens = at < 2 or message.spans[at - 2].has("newline", "stop")
    return _could_name(message, after) or (_could_name(message, before) and not opens)


def _is_new_name(message: Message, spans: list[Span]) -> bool:
    is_misspelt = any(span["maybe_account"].fit == Fit.TYPO for span in having(spans, "maybe_account"))
    return not is_misspelt and message.is_capital(spans[0]) and _could_name(message, spans[-1])


def product(span: Span) -> Mention:
    mention: Mention = span["item"][0] if "item" in span else span["product"]
    if mention.fit < Fit.PART:
        raise Unusable("one of its products is not on file")
    return mention


def selection(tracer: Tracer, field: str, quotes: list[str], *markers: str) -> list[str]:
    """The skus to leave out or keep to. One marker can serve a whole list."""
    places = [tracer.find(field, quote, "product") for quote in quotes]
    if not places:
        return []
    tracer.cue(field, [span for spans in places for span in _beside_product(spans, markers)], *markers)
    named = use(span for spans in places for span in unused(spans, "product"))
    return list(dict.fromkeys(tracer.message.resolve(product(span), span).id for span in named))


def _beside_product(spans: list[Span], markers: tuple[str, ...]) -> list[Span]:
    """Only the nearest marker is about the product: "do not skip travel" has a negation left over."""
    at = spans.index(having(spans, "product")[0])
    near = spans[max(0, at - 3) : at][::-1] + [span for span in spans[at + 1 : at + 3] if "not" not in span]
    return having(near, *markers)[:1] or near
