"""The words that no reading accounts for, and that could bear on the result.

A tag bears unless it is listed here, so a new one in a language file can cause a question but never a wrong document.
"""

from agent.planner.reading.kinds import pieces
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, tag_set
from clerkwell.billing.names import LEGAL_FORMS

_HARMLESS = tag_set("""
    letters sign newline bullet stop comma pause dash colon open close mark times row sku number_word suffix and but
    because also plus with the that them owns one single of out_of for on at as is be auxiliary each please wish yes
    correction greeting closing narration past already plural customer order draft together charges full total net
    flat only including away nothing_else no_discount list_price supplied accepted convert unpaid latest adjective
    crowd event noun unit in_language language_word language_code quarter_sign year_word note_word quantity_word
    roughly to maybe_account maybe_product numbered_account numbered_product for_all listed dated written how_many
    another make_that during open_ended title week_sign nowadays
""")
# These bear where a document is spoken of, and not in small talk.
_NEARBY = tag_set("""
    unknown trade later done asking or country town month elsewhere about told leave per relative edge outdated
    payment within since between ago address both fact ordinal today yesterday other at_once again oneself rest_stands
    weekday
""")
_TELLS = ("narration", "account", "greeting", "closing", "past")
_LOOKING_BACK = ("passing", "done", "told", "or", "relative", "since", "ago", "ordinal")
_SPEAKS_OF_IT = ("wish", "please", "price_word", "total", "payment", "charges", "plus", "only", "including", "flat")


def leftovers(message: Message, spans: list[Span], *, is_answer: bool = False) -> list[str]:
    """Each clause's stretch of such words, as it was written. In an answer, the request has begun before them."""
    # "At the agreed price" asks for something, unless the price is there too.
    harmless = _HARMLESS | ({"price_word"} if having(spans, "money", "list_price", "full", "asking") else set())
    kinds = [span for span in having(spans, "kind") if span.used]
    # Why someone wants a statement, a reminder or a credit cannot change it.
    gives_reasons = bool(kinds) and all(span["kind"] not in ("invoice", "quote") for span in kinds)
    quotes, has_begun, is_story, is_signed_off = [], is_answer, False, False
    for clause in pieces(spans, at_colon=True):
        is_request = bool(having(clause, "kind", *_SPEAKS_OF_IT))
        has_begun |= is_request or any(span.used for span in clause)
        goes_on = is_story and "and" in clause[0] and not having(clause[1:2], "the", "one")
        is_story = not is_request and (not has_begun or goes_on or bool(having(clause, *_TELLS)))
        is_story |= gives_reasons and clause[-1].end < kinds[-1].start
        is_signed_off = not is_request and (is_signed_off or bool(having(clause, "closing")))
        has_values = any(span.used and "account" not in span for span in clause)
        bearing = []
        for at, span in enumerate(clause):
            if span.used or _is_empty(span) or (is_signed_off and _signs(message, span)):
                continue
            tags = span.tags.keys() - harmless - ({"price_word"} if "charges" in span else set())
            if not span.has("passing", "unknown") and not tags <= _NEARBY:
                bears = True
            elif is_story or (gives_reasons and _is_reason(clause, at, kinds[-1])):
                bears = (_qualifies_item(clause, at) and not gives_reasons) or _is_news(clause, at)
            else:
                bears = (
                    bool(tags)
                    and not _names_occasion(clause, at)
                    and (is_request or has_values or "later" in span or not span.has(*_LOOKING_BACK))
                )
                bears = bears or _is_ordered(clause, at) or ("noun" in span and _qualifies_item(clause, at))
            bearing += [span] if bears or _extends_name(message, clause, at) else []
        if bearing:
            # A negation or condition makes no sense without the rest of its clause.
            tail = clause[-1:] if having(bearing, "not", "condition", "without") else []
            quotes.append(message.quote(bearing + tail))
    return quotes


def _is_empty(span: Span) -> bool:
    return span.has("filler", "pause") and not span.has("product", "minus")


def _is_reason(clause: list[Span], at: int, kind: Span) -> bool:
    """What leads up to the request, or follows it with "for" or "as"."""
    links = having(clause[max(0, at - 6) : at], "for", "as", "about", "with", "and", "to", "kind")[-1:]
    return "later" not in clause[at] and (clause[at].start < kind.start or bool(having(links, "for", "as", "about")))


def _names_occasion(clause: list[Span], at: int) -> bool:
    """ "For their dealer conference": the unknown word only says what sort of harmless thing."""
    before = [
        span for span in clause[max(0, at - 4) : at] if not span.has("the", "one", "owns", "adjective", "account")
    ]
    return "unknown" in clause[at] and bool(having(clause[at + 1 : at + 2], "noun") and having(before[-1:], "for"))


def _is_news(clause: list[Span], at: int) -> bool:
    """ "They are in Milan now": a story that says what has become of the customer."""
    before, span = clause[:at], clause[at]
    if not span.has("unknown", "trade", "country") or not having(before, "them", "account"):
        return False
    is_state = having(before[-4:], "is", "address")
    return bool(is_state and (having(clause, "nowadays", "address") or having(before[-1:], "during", "at")))


def _qualifies_item(clause: list[Span], at: int) -> bool:
    """ "They took 3 gateways on loan"."""
    nearby = [span for span in clause[max(0, at - 2) : at + 2] if span.used]
    if "noun" in clause[at] and "unknown" not in clause[at]:  # "14 delivery notes" are no deliveries.
        return any(span.used for span in having(clause[at - 1 : at], "item"))
    return clause[at].has("unknown", "trade") and bool(having(nearby, "item", "money", "reduction", "product"))


def _signs(message: Message, span: Span) -> bool:
    return "email" in span or (message.is_capital(span) and span.has("unknown", "trade", "town", "country"))


def _extends_name(message: Message, clause: list[Span], at: int) -> bool:
    """ "Acme Logistics" and "Acme AG" may be other companies than Acme GmbH."""
    span, before, after = clause[at], having(clause[at - 1 : at], "account"), having(clause[at + 1 : at + 2], "account")
    if span.key in LEGAL_FORMS and not message.language.phrases.get((span.key,)):
        return bool(before)
    if span.has("unknown", "trade"):
        # Beside a name that has its capital, a word without one is no part of it.
        return any(message.is_capital(span) or not message.is_capital(name) for name in before + after)
    return bool(before) and "noun" in span and message.is_capital(span) and not message.language.compounds


def _is_ordered(clause: list[Span], at: int) -> bool:
    """Whether an everyday noun asks for something: "and the delivery", "to their accountant", "with a letter"."""
    before = [each for each in clause[max(0, at - 3) : at] if not each.has("the", "one", "adjective", "noun")][-1:]
    if clause[at].has("noun", "unit") and having(before, "and", "plus", "only", "including", "bullet"):
        return True
    is_subject = having(clause[at + 1 : at + 12], "kind", "wish")
    return "noun" in clause[at] and not is_subject and bool(having(before, "to", "with", "on", "of", "account"))
