"""What a word may mean by the words around it. Each function judges the span at `at` of a clause."""

from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having
from clerkwell.billing.names import LEGAL_FORMS

THINGS = ("noun", "everyday")
_STRANGE = ("unknown", "trade", "country")


def _link(clause: list[Span], at: int, *skipped: str) -> list[Span]:
    """The word that leads to this one, past articles and adjectives. Empty if none is near."""
    return [span for span in clause[max(0, at - 4) : at] if not span.has("the", "one", "adjective", *skipped)][-1:]


def extends_name(message: Message, clause: list[Span], at: int) -> bool:
    """ "Acme Logistics" and "Acme AG" may be other companies than Acme GmbH."""
    span, before, after = clause[at], having(clause[at - 1 : at], "account"), having(clause[at + 1 : at + 2], "account")
    if span.key in LEGAL_FORMS and not message.language.phrases.get((span.key,)):
        return bool(before)
    if span.has("unknown", "trade"):
        # Beside a name that has its capital, a word without one is no part of it.
        return any(message.is_capital(span) or not message.is_capital(name) for name in before + after)
    return bool(before) and "noun" in span and message.is_capital(span) and not message.language.compounds


def changes_customer(clause: list[Span], at: int) -> bool:
    """ "They are in Milan now"."""
    before = clause[:at]
    if not clause[at].has(*_STRANGE) or not having(before, "them", "account"):
        return False
    is_state = having(before[-4:], "is", "address") or "country" in clause[at]
    return bool(is_state and (having(clause, "nowadays", "address") or having(before[-1:], "during", "at")))


def is_strange_news(clause: list[Span], at: int) -> bool:
    """ "They went bust": words that are not known to be harmless, about the customer or the document."""
    span = clause[at]
    is_strange = span.has("unknown", "country", "ordinal", "oneself", "touchy") and "everyday" not in span
    return is_strange and bool(having(clause, "them", "account")) and not having(clause, "closing", "greeting")


def qualifies_item(clause: list[Span], at: int) -> bool:
    """ "They took 3 gateways on loan"."""
    span = clause[at]
    if "noun" in span and "unknown" not in span:  # "14 delivery notes" are no deliveries.
        return any(each.used for each in having(clause[at - 1 : at], "item"))
    nearby = [each for each in clause[max(0, at - (1 if "everyday" in span else 2)) : at + 2] if each.used]
    return span.has("unknown", "trade") and bool(having(nearby, "item", "money", "reduction", "product"))


def names_occasion(clause: list[Span], at: int, *, has_period: bool) -> bool:
    """ "For their dealer conference", "for the next exhibition": the word only says what sort of harmless thing."""
    if not clause[at].has("unknown", "relative", "trade") or has_period:
        return False
    is_theirs = "trade" in clause[at] or having(clause[at + 1 : at + 2], *THINGS, "trade")
    return bool(is_theirs and having(_link(clause, at, "owns", "account", "unknown"), "for"))


def narrows_period(clause: list[Span], at: int) -> bool:
    """ "The September gala" and "September, for the terrace" may be only some of the month's charges."""
    return clause[at].tags.get("everyday") in ("places", "things", "occasions") and bool(
        having(_link(clause, at), "period", "for", "at", "during") and having(clause, "kind", "period")
    )


def acts_on_document(clause: list[Span], at: int) -> bool:
    """ "Discuss the invoice", "review it" and "it would be silly to invoice" ask for none."""
    span, words = clause[at], [each for each in clause if not each.has("newline", "stop", "comma", "and", "please")]
    if not (kinds := having(clause, "kind")):
        return span.tags.get("everyday") == "doings" and span is words[0]
    after = clause[at + 1 : at + 2]
    is_command = span is words[0] and having(after, "the", "account") and not having(after, "of", "owns")
    is_wished = any(span.start < wish.start < kinds[0].start for wish in having(clause, "wish"))
    is_judged = span.start < kinds[0].start and having(after, "to") and span.tags.get("everyday") == "qualities"
    return not is_wished and bool(is_command or is_judged or span.tags.get("everyday") == "doings")


def is_ordered(clause: list[Span], at: int) -> bool:
    """Whether an everyday noun asks for something: "and the delivery", "to their accountant", "with a letter"."""
    span, link = clause[at], _link(clause, at, *THINGS)
    if span.tags.get("everyday") in ("qualities", "doings"):
        return False
    is_listed = having(link, "comma") and having(clause[at - 1 : at], "one") and span is clause[-1]
    if span.has("unit", *THINGS) and (is_listed or having(link, "and", "plus", "only", "including", "bullet")):
        return True
    is_subject = having(clause[at + 1 : at + 12], "kind", "wish")
    is_theirs = having(clause[at + 1 : at + 2], "of") and having(clause[at + 2 : at + 3], "account")
    is_linked = having(link, "to", "with", "on", "of", "account") or (is_theirs and having(link, "kind"))
    return span.has(*THINGS) and not is_subject and bool(is_linked)
