"""Which documents a text asks for, and which it only talks about."""

from itertools import pairwise, takewhile

from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, clauses, having, use
from clerkwell.errors import Refusal

_FOLLOWING_AN_INVOICE = {"credit_note", "reminder", "statement"}


def pieces(spans: list[Span], *, at_colon: bool = False) -> list[list[Span]]:
    """Clauses, cut once more before each "and", and if wished before each colon."""
    result: list[list[Span]] = []
    for span in spans:
        has_words = result and not all(each.has("comma", "stop", "newline", "and") for each in result[-1][-3:])
        if (
            not result
            or span.clause != result[-1][-1].clause
            or ("and" in span and has_words)
            or (at_colon and "colon" in span)
        ):
            result.append([])
        result[-1].append(span)
    return result


def settle_kinds(message: Message) -> None:
    """Leave the tag `kind` on the words that ask for a document. Those that refer to one get `about` instead."""
    spans = message.spans
    for clause in clauses(spans):
        for piece in pieces(clause):
            _settle_participles(piece, is_wish=bool(having(clause, "wish")))
        if having(clause, "kind") and not _is_asking(clause):
            use(having(clause, "asking"))
    _settle_pending(message)
    _refuse_alteration(message)
    _settle_denied(message)
    named = [clause for clause in clauses(spans) if having(clause, "kind")]
    is_reported = all(map(_is_reported, named)) and not having(spans, "wish", "accepted")
    if named and (is_reported or (not message.situation.caller.account and any(map(_is_theirs, named)))):
        message.doubt("only_told", *named[0])
    cut = pieces(spans)
    kinds = {span["kind"] for span in having(spans, "kind")}
    if kinds & _FOLLOWING_AN_INVOICE:
        others = [piece for piece in cut if _kinds(piece) & _FOLLOWING_AN_INVOICE][:20]
        for piece in cut:
            if "invoice" in _kinds(piece) and _refers_to_invoice(piece, others):
                _demote(piece, "invoice")
    if {"invoice", "quote"} <= kinds:
        is_taken_up = having(spans, "accepted") and not having(spans, "item", "money")
        is_conversion = having(spans, "accepted", "convert") or not having(spans, "item", "money", "count")
        for piece in cut:
            if having(piece, "document") or is_taken_up or (is_conversion and not _is_new(piece, "quote")):
                _demote(piece, "quote")


def _kinds(spans: list[Span]) -> set[str]:
    return {span["kind"] for span in having(spans, "kind")}


def _demote(spans: list[Span], kind: str | None = None) -> None:
    for span in having(spans, "kind"):
        if kind in (None, span["kind"]):
            span.tags["about"] = span.tags.pop("kind")


def _settle_participles(clause: list[Span], *, is_wish: bool) -> None:
    """ "Should be billed" asks for an invoice, and "was billed" tells of one."""
    is_past = bool(having(clause, "past"))
    for at, span in enumerate(clause):
        if "billed" in span:
            is_asked = (is_wish or having(clause[max(0, at - 3) : at + 2], "be")) and not is_past
            span.tags["kind" if is_asked else "told"] = span.tags.pop("billed")


def _settle_pending(message: Message) -> None:
    """What has not been done is asked for, if nothing else is and the words around it do not forbid it."""
    asked = _kinds(message.spans)
    for clause in clauses(message.spans):
        _settle_awaited(message, clause)
        for span in having(clause, "pending"):
            if having(clause, "wish", "be") and not having(clause, "kind"):
                span.tags = {"kind": span["pending"], "not": True}
            elif asked <= {span["pending"]}:
                span.tags = {"kind": span["pending"]}
                if not asked and not having(message.spans, "wish"):
                    message.doubt("only_told", *clause[1:])


def _settle_awaited(message: Message, clause: list[Span]) -> None:
    """ "They are waiting for their invoice" asks for it, and so does "they never got it" before "please see to it"."""
    words = [span for span in clause if not span.has("the", "one", "period", "on", "for")]
    for span, after in pairwise(words):
        if "awaiting" in span and "kind" in after and having(clause[: clause.index(span)], "account"):
            span.tags = {"wish": True, "filler": True}
    for span, verb, after in zip(words, words[1:], words[2:], strict=False):
        if "lacking" in span and "received" in verb and "kind" in after and not having(clause, "wish", "product"):
            span.tags = {"pending": after.tags.pop("kind")}
            after.tags = {"filler": True}


def _refuse_alteration(message: Message) -> None:
    spans = message.spans
    is_issued = any(span["document"][0] != "quote" for span in having(spans, "document")) or (
        having(spans, "already") and "invoice" in _kinds(spans)
    )
    denied = {span.clause for span in having(spans, "not", "without")}
    credits = any(span["kind"] == "credit_note" and span.clause not in denied for span in having(spans, "kind"))
    if is_issued and having(spans, "alter") and not credits and not having(spans, "replace"):
        raise Refusal(message.language.say("no_altering"), code="immutable")


def _settle_denied(message: Message) -> None:
    """A document that is denied, asked about or already made is not asked for, unless other words do ask for it."""
    denied, told, asked = [], [], set()
    for clause in (part for each in clauses(message.spans) for part in _halves(each)):
        if not having(clause, "kind"):
            continue
        if _keeps_off(clause):
            asked |= _kinds(clause)
            if not having(message.spans, "please") and len({span.clause for span in having(message.spans, "wish")}) < 2:
                message.doubt("only_told", *clause[1:] or clause)
        elif _is_denied(clause):
            denied.append(clause)
        elif _only_tells(clause):
            told.append(clause)
        else:
            asked |= _kinds(clause)
    is_called_off = having(message.spans, "never_mind")
    if not asked and (denied or told) and not having(message.spans, "condition"):
        is_wished = denied and any(span.sentence > denied[-1][-1].sentence for span in having(message.spans, "wish"))
        is_plain_no = denied and all(_is_plain_no(clause) for clause in denied) and not is_wished
        if is_called_off or is_plain_no or not (denied or having(message.spans, "wish")):
            raise Refusal(
                message.language.say("nothing_asked" if denied or is_called_off else "no_job"), code="nothing_to_do"
            )
    for clause in denied:
        if not asked:
            for span in having(clause, "not"):
                span.tags = {"risk": True}  # So that no product can take it for an exclusion.
        elif not _kinds(clause) & asked and _is_plain_no(clause):
            use(having(clause, "not", "never_mind", "later", "period"))
            for span in having(clause, "kind"):
                span.tags = {"filler": True}
    for clause in told if asked else []:
        use(having(clause, "past", "asking"))
        if not _kinds(clause) & asked or having(clause, "document"):
            _demote(clause)
    if not asked and told:
        message.doubt("only_told", *told[0][1:])


def _halves(clause: list[Span]) -> list[list[Span]]:
    """ "No invoice yet: quote them" says one thing of each."""
    at = next((at for at, span in enumerate(clause) if "colon" in span), 0)
    before, after = _kinds(clause[:at]), _kinds(clause[at:])
    return [clause[:at], clause[at:]] if before and after and before != after else [clause]


def _keeps_off(clause: list[Span]) -> bool:
    """ "Do not put the travel on the invoice" denies the product alone."""
    before = clause[: clause.index(having(clause, "kind")[0])]
    links = [span for span in before if not span.has("the", "account", "period")][-1:]
    return len(having(before, "not")) == 1 and bool(having(before, "product") and having(links, "on"))


def _is_denied(clause: list[Span]) -> bool:
    """In "the invoice but not the travel" the negation belongs to the product after it."""
    markers = having(clause, "not", "stop_it", "never_mind")
    if not markers or markers[0].start < having(clause, "kind")[-1].start:
        return bool(markers)
    ahead = (span for span in clause if span.start > markers[0].start and "filler" not in span)
    following = next(ahead, None)
    is_beside_verb = clause[clause.index(markers[0]) - 1].has("kind")
    return is_beside_verb or following is None or "product" not in following


def _is_asking(clause: list[Span]) -> bool:
    """ "What did we bill" asks a question, and "bill what we did" does not."""
    first = having(clause, "asking", "kind")[0]
    is_subject = having(clause[clause.index(first) + 1 :][:1], "narration")  # "What we printed can be billed."
    return "asking" in first and not (is_subject and having(clause, "wish"))


def _is_reported(clause: list[Span]) -> bool:
    """ "They sent us an invoice", and "Tavola likes the quote"."""
    at = clause.index(having(clause, "kind")[0])
    words = [span for span in clause[:at] if not span.has("newline", "stop", "comma", "pause", "period")]
    if len(words) > 2 and "account" in words[0] and "the" in words[-1] and not having(words, "colon", "owns", "kind"):
        return not having(words, "full", "charges", "item")
    is_noun = having(clause[max(0, at - 3) : at], "the", "one") and not having(clause, "wish", "accepted", "document")
    return bool(is_noun and having(pieces(clause[:at])[-1], "past"))


def _is_theirs(clause: list[Span]) -> bool:
    """ "Tavola will invoice us", and "get a quote from Tavola"."""
    kind = having(clause, "kind")[0]
    before, after = clause[: clause.index(kind)], clause[clause.index(kind) + 1 :]
    if kind["kind"] not in ("invoice", "quote"):
        return False
    beside = [span for span in before if "one" not in span][-1:] + after[:1]
    is_sent = having(before[-1:], "one") and having(after[:1], "sender") and having(after[1:2], "account")
    return bool(is_sent or (having(before, "account") and having(beside, "us")))


def _only_tells(clause: list[Span]) -> bool:
    opens_question = "auxiliary" in next(
        span for span in clause if not span.has("newline", "stop", "comma", "pause") or span is clause[-1]
    )
    is_owed = having(clause, "unpaid") and _kinds(clause) == {"invoice"} and not having(clause, "charges", "item")
    return not having(clause, "wish") and (
        opens_question
        or bool(is_owed and not _is_new(clause, "invoice"))
        or bool(having(clause, "done"))
        or _is_asking(clause)
    )


def _is_plain_no(clause: list[Span]) -> bool:
    """The negation is about the document itself, not about a product or a detail of it."""
    marker = having(clause, "not", "stop_it", "never_mind")[0]
    ahead = (
        span
        for span in clause
        if span.start > marker.start and not span.has("filler", "one", "wish", "later", "account", "period")
    )
    following = next(ahead, None)
    is_lacking = "lacking" in marker and not having(clause, "wish")
    return not is_lacking and not having(clause, "product") and (following is None or "kind" in following)


def _is_new(piece: list[Span], kind: str) -> bool:
    """Whether the piece speaks of "an invoice" or uses the word as a verb, rather than of "the invoice"."""
    for at, span in enumerate(piece):
        if span.tags.get("kind") == kind and "plural" not in span:
            before = takewhile(lambda each: not each.has("one", "wish", "and"), reversed(piece[max(0, at - 5) : at]))
            if not having(before, "the", "on", "account") and not having(piece, "accepted"):
                return True
    return False


def _refers_to_invoice(piece: list[Span], others: list[list[Span]]) -> bool:
    if _kinds(piece) & _FOLLOWING_AN_INVOICE or having(piece, "unpaid", "document", "excess"):
        return True
    mine = {span["account"].ids for span in having(piece, "account")}
    theirs = {span["account"].ids for other in others for span in having(other, "account")}
    is_listed = any(having(each, "also", "bullet") or having(each[:2], "and") for each in (piece, *others))
    is_statement = all(_kinds(other) == {"statement"} for other in others) and having(piece, "period")
    is_apart = (mine and theirs and not mine & theirs) or (is_listed and having(piece, "period", "item"))
    return not (_is_new(piece, "invoice") or is_apart or is_statement)
