"""Plain answers: yes or no, and one of some options."""

from collections.abc import Sequence

from agent.planner.reading.leftovers import leftovers
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, tokenize, unused, use
from clerkwell.billing.names import LEGAL_FORMS, fold
from clerkwell.tasks.questions import Option


def stance(message: Message) -> bool | None:
    """True for a yes and False for a no, whose words are then accounted for. None for neither, or both."""
    spans = message.spans
    words = [span for span in spans if not span.has("newline", "greeting", "comma", "correction", "stop")]
    is_no = (
        bool(words)
        and "no" in words[0]
        and all(
            span.has("comma", "stop", "pause", "closing", "newline") for span in spans[spans.index(words[0]) + 1 :][:1]
        )
    )
    noes = having(spans, "refuse", "never_mind", "stop_it") + words[:is_no]
    yeses = having(spans, "yes")
    if bool(noes) == bool(yeses) or any(span.key == "?" for span in spans):
        return None
    use(noes + yeses)
    return bool(yeses)


def is_all_said(message: Message) -> bool:
    """Whether nothing is left that could qualify an answer. In so few words, none passes for small talk."""
    loose = [span for span in having(message.spans, "unknown", "later", "trade", "only", "or") if not span.used]
    is_signed = bool(loose) and any(span.start < loose[0].start for span in having(message.spans, "closing"))
    return not remarks(message) and (not loose or is_signed)


def remarks(message: Message) -> list[str]:
    """What is left of an answer that could qualify it, apart from small talk."""
    use(having(message.spans, "earlier_draft"))
    loose = [message.quote([span]) for span in unused(message.spans, "later", "only") if "filler" not in span]
    return leftovers(message, message.spans, is_answer=True) or loose


def pick(message: Message, options: Sequence[Option]) -> str | None:
    """The option named by its id, by words of its label, by its country or by its place in the list."""
    spans, said = message.spans, fold(message.text)
    if exact := [each.id for each in options if said in (fold(each.id), fold(each.label))]:
        return exact[0] if len(exact) == 1 else None
    if having(spans, "not", "condition", "or", "both", "vague", "instead_of", "without", "refuse"):
        return None
    named = [each for each in options if f" {fold(each.id)} " in f" {said} " and not each.id.isdigit()]
    named = [each for each in named if not any(fold(each.id) in fold(other.id) for other in named if other != each)]
    labels = _labels(options)
    fitting = set(labels) if len(named) != 1 else {named[0].id}
    for span in spans:
        meant = _meant(message, span, options, labels)
        if meant:
            fitting &= meant
            span.used = True
    return fitting.pop() if len(fitting) == 1 and any(span.used for span in spans) and is_all_said(message) else None


def is_of(message: Message, options: Sequence[Option], choice: object) -> bool:
    """Whether all words that point to an option fit the chosen one. They are then accounted for."""
    labels = _labels(options)
    pointing = {span: meant for span in message.spans if (meant := _meant(message, span, options, labels))}
    use([*pointing, *having(message.spans, "new_customer")])
    return all(choice in meant for meant in pointing.values())


def _labels(options: Sequence[Option]) -> dict[str, set[str]]:
    return {each.id: {token.key for token in tokenize(f"{each.id} {each.label}")} for each in options}


def _meant(message: Message, span: Span, options: Sequence[Option], labels: dict[str, set[str]]) -> set[str]:
    if "country" in span:
        return {each.id for each in options if each.label.endswith(f", {span['country']}")}
    place = str(span.tags.get("ordinal") or span.tags.get("number") or "")
    if place.isdigit() and 0 < int(place) <= len(options):
        return {options[int(place) - 1].id}
    keys = [token.key for token in tokenize(message.quote([span])) if "sign" not in token]
    if not keys or (span.has("filler", "one", "yes") and span.key not in LEGAL_FORMS and len(message.spans) > 2):
        return set()
    return {id for id, words in labels.items() if all(message.language.singulars(key) & words for key in keys)}
