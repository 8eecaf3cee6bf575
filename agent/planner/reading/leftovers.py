"""The words that no reading accounts for, and that could bear on the result."""

from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, clauses, having
from clerkwell.billing.names import LEGAL_FORMS

_VALUES = {"number", "count", "money", "percent", "reduction", "item", "period", "day", "point", "calendar", "ordinal"}
_VALUES |= {"due_date", "payment_days", "issue_date", "buyer_reference", "written_in", "e_invoice", "document", "note"}
_ALWAYS = _VALUES | {"not", "condition", "risk", "vague", "minus", "account", "product", "kind", "quoted", "email"}
_ALWAYS |= {"without", "omit", "instead_of", "discount", "reference", "due", "currency", "gross", "language", "half"}
_ALWAYS |= {"alter", "replace", "same", "every", "separate", "disputed", "partial", "rest", "stop_it", "never_mind"}
_ALWAYS |= {"percent_sign", "make_that", "excess", "either_date", "multiplier", "new_customer"}
# These bear where a document is spoken of, and not in small talk.
_NEARBY = {"unknown", "trade", "passing", "later", "done", "asking", "or", "country", "town", "month", "elsewhere"}
_NEARBY |= {"about", "told", "leave"}
_SPEAKS_OF_IT = ("wish", "please", "price_word", "total", "payment", "charges", "plus", "only", "including", "flat")


def leftovers(message: Message, spans: list[Span]) -> list[str]:
    """Each clause's stretch of such words, as it was written."""
    quotes, is_signed_off = [], False
    for clause in clauses(spans):
        is_business = any(span.used and "account" not in span for span in clause) or bool(
            having(clause, *_SPEAKS_OF_IT)
        )
        is_chat = not is_business and bool(having(clause, "narration", "account", "greeting", "closing", "past"))
        is_signed_off = not is_business and (is_signed_off or bool(having(clause, "closing")))
        bearing = [
            span
            for at, span in enumerate(clause)
            if not span.used and _bears(message, clause, at, is_chat, is_signed_off)
        ]
        if bearing:
            # A negation or condition makes no sense without the rest of its clause.
            quotes.append(
                message.quote([*bearing, clause[-1]] if having(bearing, "not", "condition", "without") else bearing)
            )
    return quotes


def _bears(message: Message, clause: list[Span], at: int, is_chat: bool, is_signed_off: bool) -> bool:
    span, neighbours = clause[at], clause[max(0, at - 1) : at + 2]
    is_capital = message.text[span.start : span.start + 1].isupper()
    if "filler" in span and "product" not in span:
        return False
    if is_signed_off and (span.has("email") or (is_capital and span.has("unknown", "trade", "town", "country"))):
        return False
    if not span.has("passing", "unknown") and not _ALWAYS.isdisjoint(span.tags):
        return True
    # "Acme Logistics" and "Acme AG" may be other companies than Acme GmbH.
    if having(neighbours, "account") and (
        span.key in LEGAL_FORMS
        or span.has("unknown", "trade")
        or ("noun" in span and is_capital and at and "account" in clause[at - 1] and not message.language.compounds)
    ):
        return True
    if span.has("noun", "unit") and not is_chat:
        # "3 gateways and the meeting" orders something.
        before = [each for each in clause[max(0, at - 3) : at] if not each.has("the", "one", "adjective")]
        return bool(having(before[-1:], "and", "plus", "only", "including", "bullet")) or (
            "unit" in span and bool(having(before[-1:], "per", "each"))
        )
    if not _NEARBY.isdisjoint(span.tags):
        return not is_chat and not (span.has("later", "passing", "done", "told", "or") and _is_bare(clause))
    return False


def _is_bare(clause: list[Span]) -> bool:
    """Whether the clause only looks back: "closed last week"."""
    return not having(clause, "later", *_SPEAKS_OF_IT) and not any(span.used for span in clause)
