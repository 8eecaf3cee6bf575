"""Finds the invoice or quote that a request is about, by its number or by what is said of it."""

from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use
from clerkwell.billing.document import Line
from clerkwell.billing.fields import Kind
from clerkwell.billing.periods import Period
from clerkwell.store.documents import Heading
from clerkwell.tasks.questions import Option
from tools_mcp.lookups.ledger import get_document, list_documents

_MOST_OPTIONS = 10


def numbers(spans: list[Span], kind: Kind) -> list[str]:
    named = use(span for span in having(spans, "document") if span["document"][0] == kind)
    return list(dict.fromkeys(span["document"][1] for span in named))


def find_document(message: Message, spans: list[Span], kind: Kind, account: str | None) -> str | None:
    """None leaves a gap or a problem in the message."""
    dates = [span for span in unused(spans, "period", "day") if "passing" not in span]
    if named := numbers(spans, kind):
        if len(named) > 1:
            message.problem("contradiction", *having(spans, "document"))
        # Beside its number, "the July invoice" only describes it.
        described = {span.clause for span in having(spans, "document", "about")}
        use(span for span in dates if span.clause in described)
        return named[0]
    if not dates and (earlier := _just_made(message, kind, account)):
        return earlier
    if account is None:
        message.lack("from_quote" if kind == "quote" else "corrects", "document")
        return None
    situation = message.situation
    headings = situation.toolbox(list_documents, situation.seller.id, account, kind)
    for span in use(dates):
        headings = _of_period(headings, span.tags.get("period") or span["day"])
    if use(having(spans, "latest")):
        headings = sorted(headings, key=lambda each: (each.issue_date, each.number))[-1:]
    words = message.quote([*having(spans, "about", "account")[:2], *dates] or having(spans, "kind") or spans)
    if not headings:
        message.problems.append(message.language.say(f"no_such_{kind}", words=words))
        return None
    options = [Option(id=each.number, label=_label(each)) for each in headings[:_MOST_OPTIONS]]
    number = message.choose(words, options)
    if not dates and not having(spans, "about", "told"):
        message.doubts.append(message.language.say("taken_document", number=number))
    message.notes.append(message.language.say("found_document", words=words, number=number))
    return number


def issued_lines(message: Message, number: str | None) -> list[Line]:
    """Empty for a document that does not exist or is another customer's."""
    situation = message.situation
    issued = situation.toolbox(get_document, situation.seller.id, number) if number else None
    return issued.document.lines if issued and situation.caller.account in (None, issued.document.buyer.id) else []


def _just_made(message: Message, kind: Kind, account: str | None) -> str | None:
    earlier = [
        each
        for each in message.situation.precedents
        if each.request.kind == kind and account in (None, each.request.account)
    ]
    message.build_on(earlier)
    made = [number for each in earlier for number in each.numbers[:1]]
    return message.choose(kind, [Option(id=each, label=each) for each in made]) if made else None


def _of_period(headings: list[Heading], named: Period) -> list[Heading]:
    """ "The July invoice" is the one for July, or failing that the one issued in July."""
    issued = [each for each in headings if named.start <= each.issue_date <= named.end]
    if named.start == named.end:
        return issued
    covering = [
        each for each in headings if each.period and each.period.start <= named.end and named.start <= each.period.end
    ]
    return covering or [each for each in issued if not each.period or each.kind == "quote"]


def _label(heading: Heading) -> str:
    return f"{heading.number}, {heading.issue_date}, {heading.total} {heading.currency}"
