"""A document's dates, terms of payment, reference, language and note."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from agent.planner.reading.dates import Calendar, days_of
from agent.planner.reading.kinds import pieces
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use
from clerkwell.billing.fields import Kind
from clerkwell.tasks.questions import Json

_TERMS: dict[Kind, tuple[str, ...]] = {
    "invoice": ("due_date", "payment_days", "issue_date", "buyer_reference", "e_invoice"),
    "quote": ("due_date", "payment_days", "issue_date", "buyer_reference"),
    "credit_note": ("issue_date", "buyer_reference", "e_invoice"),
    "statement": (),
    "reminder": ("due_date", "payment_days"),
}
_CODE = re.compile(r"\b(?:[A-Z]{1,6}[-/]?|\d{2,6}[-/])[A-Z\d/-]{0,20}\d{3}\b")
_MOST_CODES = 10


def read_terms(message: Message, spans: list[Span], kind: Kind) -> Json:
    if kind in ("invoice", "quote"):
        _join_roles(message, spans)
        _join_reference(message, spans)
    fields: Json = {}
    for tag in (*_TERMS[kind], "written_in", "note"):
        if stated := use(having(spans, tag)):
            doubt_if_told(message, spans, stated[0], "habit")
            fields["language" if tag == "written_in" else tag] = stated[0][tag]
            if any(span[tag] != stated[0][tag] for span in stated):
                message.problem("contradiction", *stated)
    if "buyer_reference" in fields:
        use(having(spans, "reference"))
    if "language" in fields:
        _use_reason(spans, fields["language"])
    if fields.keys() & {"due_date", "payment_days"}:
        use(having(spans, "due", "payment"))
    if {"due_date", "payment_days"} <= fields.keys():
        start = fields.get("issue_date", message.situation.today)
        if (fields["due_date"] - start).days != fields.pop("payment_days"):
            message.problem("contradiction", *having(spans, "due_date", "payment_days"))
    return fields


def doubt_if_told(message: Message, spans: list[Span], value: Span, *tags: str) -> None:
    """ "They used to get it in Italian" and "they asked for 10 %" may not hold for this document."""
    clause = [span for span in spans if span.clause == value.clause]
    is_past = any("passing" in span for span in having(clause, "period")) and having(clause, "past")
    if not having(clause, "kind") and (is_past or having(clause, *tags)):
        message.doubt("may_not_hold", value)


def _use_reason(spans: list[Span], language: str) -> None:
    """ "In English, as their accountant has no French": which other language someone lacks only says why."""
    for before, span in _pairs(spans):
        if span.tags.get("language", language) != language and "not" in before:
            use([before, span])
        elif span.tags.get("language") == language and "not" not in before:
            use(having([before, span], "only", "language"))


def _pairs(spans: list[Span]) -> Iterator[tuple[Span, Span]]:
    return pairwise(span for span in spans if span.has("not", "language") or not span.has("filler", "everyday"))


def _join_reference(message: Message, spans: list[Span]) -> None:
    """ "They need their PO on it. It is TV-9921": the word, and the one code that stands apart from it."""
    if not unused(spans, "reference") or having(spans, "buyer_reference"):
        return
    codes = [
        (found[0], inside)
        for found in islice(_CODE.finditer(message.text), _MOST_CODES)
        if (inside := [span for span in spans if found.start() <= span.start < found.end()])
        and not any(span.used or span.has("document", "period", "day") for span in inside)
    ]
    if len(codes) == 1:
        code, inside = codes[0]
        use(inside)[0].tags = {"buyer_reference": code}
        before = [span for span in spans if span.clause == inside[0].clause and span.start < inside[0].start]
        if not (having(before, "reference") and having(before[-1:], "is")):
            message.doubt("two_values", *inside)


def _join_roles(message: Message, spans: list[Span]) -> None:
    """ "Date the invoice 30 September", "allow 20 days for payment": a role and its value, apart in one piece."""
    calendar = Calendar(message.situation.today, message.language.day_first)
    for piece in pieces(spans):
        values, roles = unused(piece, "day", "count"), having(piece, "due", "payment", "dated")
        if len(values) != 1 or len({"dated" in span for span in roles}) != 1 or having(piece, "past", "done"):
            continue
        value, is_issue = values[0], "dated" in roles[0]
        if "count" in value:
            terms = None if is_issue else days_of(value["count"].quantity, value["count"].unit or "")
        else:
            terms = {"issue_date": value["day"].end} if is_issue else calendar.due_on(value["written"])
        if terms:
            value.tags = terms
            use(roles)
