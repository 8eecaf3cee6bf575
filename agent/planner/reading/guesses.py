"""Likely lines for a text in which none stands plainly. Unless one is beyond doubt, the sender is asked."""

from agent.planner.reading.amounts import Count
from agent.planner.reading.lines import (
    REACH,
    Line,
    check_unit,
    description,
    leading,
    take_loose_price,
    unit_of,
    wording,
)
from agent.planner.reading.mentions import Fit
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use

_MOST_WORDS = 200


def guess_lines(message: Message, spans: list[Span]) -> list[Line]:
    return counted_apart(message, spans) or _unpriced(message, spans) or _priced_apart(message, spans)


def counted_apart(message: Message, spans: list[Span]) -> list[Line]:
    """ "They love the handbook, and bought seven more": the one product, with the number nearest to it."""
    products = {span: span["product"] for span in unused(spans, "product") if "unknown" not in span}
    products = products or {
        span: span.tags.get("product") or span["maybe_product"]
        for span in unused(spans, "product", "maybe_product")
        if "unknown" in span
    }
    if (
        len({mention.ids for mention in products.values()}) != 1
        or having(spans, "vague", "or")
        or len(spans) > _MOST_WORDS
    ):
        return []
    named, mention = next(iter(products.items()))
    counts = [span for span in unused(spans, "number", "count") if _is_bare(spans, span)]
    counts = [span for span in counts if "passing" not in span] or counts
    counts = [span for span in counts if span.clause == named.clause] or counts
    if len(counts) != 1:
        return []
    product = message.resolve(mention, named)
    count = counts[0].tags.get("count") or Count(counts[0]["number"])
    # "Mowing for Acme, 26 visits" is plain, as the unit is the product's own and nothing else is counted.
    is_plain = count.unit == unit_of(message, product) and mention.fit == Fit.WHOLE and "passing" not in counts[0]
    is_plain &= counts[0].sentence == named.sentence and len(having(spans, "number", "count", "headcount")) == 1
    if not is_plain or count.unit in (None, "month") or counts[0].start < named.start:
        message.doubt("quantity_apart", counts[0], name=product.name)
    use([*counts, *products])
    check_unit(message, counts[0], product, count.unit)
    lines = [Line(named, product, count=count)]
    take_loose_price(message, lines, spans)
    return lines


def recount(message: Message, line: Line, spans: list[Span]) -> None:
    """ "They ordered 50 boxes, but we delivered only 32", and "we billed 5 hours; credit 2"."""
    turns = {span.clause for span in having(spans, "but", "only", "kind")} - {line.span.clause}
    later = [span for span in unused(spans, "number", "count") if span.clause in turns and span.start > line.span.start]
    if not (line.product and line.count and later) or "passing" in later[-1] or not _is_bare(spans, later[-1]):
        return
    count = later[-1].tags.get("count") or Count(later[-1]["number"], line.count.unit)
    if count.unit in (None, line.count.unit, line.product.unit):
        line.count = count
        message.doubt("quantity_apart", *use(later[-1:]), name=line.product.name)


def _is_bare(spans: list[Span], count: Span) -> bool:
    """Whether it counts nothing else."""
    after = [span for span in spans[spans.index(count) + 1 :][:1] if not span.has("product", "maybe_product")]
    if "count" in count:
        return count["count"].unit not in ("week", "year")
    return "year" not in count and not having(after, "unknown", "noun", "trade")


def _unpriced(message: Message, spans: list[Span]) -> list[Line]:
    """ "2 backup servers": nothing on file, so drafting will ask for its price."""
    for at, span in enumerate(spans):
        if span.has("number", "count") and not span.used and "passing" not in span:
            ahead = spans[at + 1 : at + REACH]
            if run := description(ahead[len(leading(ahead, "of", "times")) :]):
                if having(use([span, *run]), "product"):
                    message.doubt("free_line", span, *run)
                count = span.tags.get("count") or Count(span["number"])
                return [Line(span, description=wording(message, run), count=count)]
    return []


def _priced_apart(message: Message, spans: list[Span]) -> list[Line]:
    """ "We repainted their sign. Our fee is 275 €": the one amount, for the longest description."""
    amounts = unused(spans, "money") if len(spans) <= _MOST_WORDS else []
    run = max((description(spans[at : at + REACH]) for at in range(len(spans[:_MOST_WORDS]))), key=len, default=[])
    if len(amounts) != 1 or amounts[0]["money"].unit or not run or having(spans, "product"):
        return []
    message.doubt("free_line", *use(run))
    return [Line(run[0], description=wording(message, run), price=use(amounts)[0]["money"])]
