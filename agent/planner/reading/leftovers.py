"""The words that no reading accounts for, and that could bear on the result.

A tag bears unless it is listed here, so a new one in a language file can cause a question but never a wrong document.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent.planner.reading import neighbours
from agent.planner.reading.kinds import pieces
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, tag_set

_HARMLESS = tag_set("""
    letters sign newline bullet stop comma pause dash colon open close mark times row sku number_word suffix and but
    because also plus with the that them us owns one single of out_of for on at as is be auxiliary each please wish yes
    correction greeting closing narration past already plural customer order draft together charges full total net
    flat only including away nothing_else no_discount list_price supplied accepted convert unpaid latest adjective
    crowd event noun unit in_language language_word language_code quarter_sign year_word note_word quantity_word
    roughly to maybe_account maybe_product numbered_account numbered_product for_all listed dated written how_many
    another make_that during open_ended title week_sign nowadays everyday taken received sender awaiting
    habit demanded wondering slight
""")
# These bear where a document is spoken of, and not in small talk.
_NEARBY = tag_set("""
    unknown trade later done asking or country town month elsewhere about told leave per relative edge outdated
    payment within since between ago address both fact ordinal numeral today yesterday other at_once again oneself
    rest_stands weekday touchy
""")
# What went wrong is told in these words, and cannot change a statement, a reminder or a credit of stated size.
_REASONS = tag_set("risk favour fault due excess alter omit")
# These may as well lead up to a discount, or to leaving something out.
_COMPLAINTS = tag_set("fault excess disputed")
_TELLS = ("narration", "account", "greeting", "closing", "past")
_LOOKING_BACK = ("passing", "done", "told", "or", "relative", "since", "ago", "ordinal")
_SPEAKS_OF_IT = ("wish", "please", "price_word", "total", "payment", "charges", "plus", "only", "including", "flat")


@dataclass(frozen=True)
class _Reading:
    """What was read from the spans as a whole."""

    message: Message
    harmless: frozenset[str]
    kinds: list[Span]
    gives_reasons: bool  # Why someone wants a statement, a reminder or a credit cannot change it.
    is_sized: bool  # It is no credit, or the words say how much to credit.
    concedes: bool  # It gives a discount, or leaves something out.
    has_period: bool
    refers_back: bool  # With "each" or "for those", a number anywhere may count.
    selling: set[int]  # The sentences that hold an item.


@dataclass(frozen=True)
class _Clause:
    spans: list[Span]
    is_request: bool
    is_story: bool
    is_signed_off: bool
    is_before: bool  # The request comes after it, and so is the writer's last word.


def leftovers(message: Message, spans: list[Span], *, is_answer: bool = False) -> list[str]:
    """Each clause's stretch of such words, as it was written. In an answer, the request has begun before them."""
    reading, quotes = _reading(message, spans), []
    for clause in _clauses(reading, spans, has_begun=is_answer):
        if bearing := [span for at, span in enumerate(clause.spans) if not span.used and _bears(reading, clause, at)]:
            # A negation or condition makes no sense without the rest of its clause.
            tail = clause.spans[-1:] if having(bearing, "not", "condition", "without") else []
            quotes.append(message.quote(bearing + tail))
    return quotes


def _reading(message: Message, spans: list[Span]) -> _Reading:
    used = [span for span in spans if span.used]
    kinds = having(used, "kind")
    names = {span["kind"] for span in kinds}
    gives_reasons = bool(names) and names.isdisjoint(("invoice", "quote"))
    # "At the agreed price" and "as a gesture" ask for something, unless the price or the discount is there too.
    harmless = _HARMLESS | ({"price_word"} if having(spans, "money", "list_price", "full", "asking") else set())
    concedes = bool(having(used, "reduction", "percent", "without", "omit", "away", "not"))
    harmless |= {"favour"} if gives_reasons or concedes or having(used, "money") else set()
    is_sized = "credit_note" not in names or bool(having(used, "item", "money", "product"))
    is_sized |= any("filler" not in span for span in having(spans, "full"))
    has_period = not gives_reasons and bool(having(used, "period"))
    selling = {span.sentence for span in having(used, "item", "money")}
    refers_back = any("each" in span or ("for" in before and "that" in span) for before, span in pairwise(spans))
    return _Reading(message, harmless, kinds, gives_reasons, is_sized, concedes, has_period, refers_back, selling)


def _clauses(reading: _Reading, spans: list[Span], *, has_begun: bool) -> Iterator[_Clause]:
    is_story = is_signed_off = False
    for clause in pieces(spans, at_colon=True):
        is_request = bool(having(clause, "kind", *_SPEAKS_OF_IT))
        is_before = bool(reading.kinds) and clause[-1].end < reading.kinds[-1].start
        has_begun |= is_request or any(span.used for span in clause)
        goes_on = is_story and "and" in clause[0] and not having(clause[1:2], "the", "one", "headcount")
        is_story = not is_request and (not has_begun or goes_on or bool(having(clause, *_TELLS)))
        is_story |= reading.gives_reasons and (
            is_before or (not is_request and bool(having(clause[:2], "open", "the")) and bool(reading.selling))
        )
        is_signed_off = not is_request and (is_signed_off or bool(having(clause, "closing")))
        yield _Clause(clause, is_request, is_story, is_signed_off, is_before)


def _bears(reading: _Reading, clause: _Clause, at: int) -> bool:
    spans, span = clause.spans, clause.spans[at]
    if span.has("filler", "pause") and not span.has("product", "minus"):
        return "favour" in span and "favour" not in reading.harmless
    if clause.is_signed_off and _signs(reading.message, span):
        return False
    if neighbours.extends_name(reading.message, spans, at):
        return True
    if "headcount" in span:  # "3 grinders for 4 shops" may be twelve.
        is_beside = span.sentence in reading.selling and (not clause.is_story or having(spans, "item"))
        return bool(is_beside or (reading.selling and reading.refers_back))
    tags = span.tags.keys() - reading.harmless - ({"price_word"} if "charges" in span else set())
    tags -= {"unknown"} if "everyday" in span else set()
    is_reason = reading.gives_reasons and (clause.is_story or _is_reason(spans, at, reading.kinds[-1]))
    tags -= {"puzzled"} if clause.is_before else set()
    if is_reason and reading.is_sized and not having(spans, "wish", "kind"):
        tags -= _REASONS
    elif reading.concedes and clause.is_story and clause.is_before:
        tags -= _COMPLAINTS
    if not span.has("passing", "unknown") and not tags <= _NEARBY:
        return True
    if is_reason:
        return False
    if "told" in span and any(each.used for each in having(spans, "item", "money")):
        # "They would also like 9 grinders quoted" asks for another document.
        return not having(spans, "past") or all(kind["kind"] != span["told"] for kind in reading.kinds)
    if clause.is_story:
        is_news = bool(reading.kinds) and not clause.is_before and neighbours.is_strange_news(spans, at)
        return is_news or neighbours.changes_customer(spans, at) or neighbours.qualifies_item(spans, at)
    return _bears_beside_request(reading, clause, at, tags)


def _bears_beside_request(reading: _Reading, clause: _Clause, at: int, tags: set[str]) -> bool:
    spans, span = clause.spans, clause.spans[at]
    has_values = any(each.used and "account" not in each for each in spans)
    if tags and not neighbours.names_occasion(spans, at, has_period=reading.has_period):
        return clause.is_request or has_values or "later" in span or not span.has(*_LOOKING_BACK) or _asks(spans, at)
    return _asks(spans, at) or (reading.has_period and neighbours.narrows_period(spans, at))


def _asks(spans: list[Span], at: int) -> bool:
    """Whether a word that is harmless in itself asks for something by where it stands."""
    is_thing = spans[at].has(*neighbours.THINGS)
    return neighbours.is_ordered(spans, at) or (
        is_thing and (neighbours.qualifies_item(spans, at) or neighbours.acts_on_document(spans, at))
    )


def _is_reason(clause: list[Span], at: int, kind: Span) -> bool:
    """What leads up to the request, or follows it with "for" or "as"."""
    links = having(clause[max(0, at - 6) : at], "for", "as", "about", "with", "and", "to", "kind")[-1:]
    is_linked = bool(having(links, "for", "as", "about"))
    return "later" not in clause[at] and (clause[at].start < kind.start or is_linked)


def _signs(message: Message, span: Span) -> bool:
    return "email" in span or (message.is_capital(span) and span.has("unknown", "trade", "town", "country"))
