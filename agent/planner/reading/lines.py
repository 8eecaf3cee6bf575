"""A document's lines: products and free lines, with their quantities, prices and discounts."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from agent.planner.reading.amounts import Count, Money
from agent.planner.reading.message import Message
from agent.planner.reading.scanning import word_tags
from agent.planner.reading.spans import Span, having, tokenize, unused, use
from agent.planner.reading.terms import doubt_if_told
from clerkwell.tasks.questions import Json
from tools_mcp.lookups.names import Candidate

_DESCRIBING = ("unknown", "noun", "trade", "quoted", "adjective", "crowd", "event")
_JOINING = ("product", "unit", "charges")  # Words that describe only beside others.
BESIDE = (
    "filler",
    "comma",
    "pause",
    "colon",
    "open",
    "close",
    "times",
    "net",
    "gross",
    "each",
    "price_word",
    "is",
    "one",
    "adjective",
)
_MEASURES = {"minute", "hour", "day", "week", "month", "quarter", "year", "kg", "gram", "tonne", "km", "metre", "litre"}
_FACTORS: dict[tuple[str | None, str | None], tuple[int, int]] = {
    ("minute", "hour"): (1, 60),
    ("hour", "minute"): (60, 1),
    ("gram", "kg"): (1, 1000),
    ("tonne", "kg"): (1000, 1),
    ("kg", "tonne"): (1, 1000),
    ("year", "month"): (12, 1),
    ("pair", "piece"): (2, 1),
}
REACH = 12
_LOWEST_LIKELY_PRICE = 20


@dataclass(eq=False)
class Line:
    span: Span  # Where it is named.
    product: Candidate | None = None
    description: str | None = None
    count: Count | None = None
    price: Money | None = None
    discount: Decimal | None = None
    is_closed: bool = False  # Said to be at the full price.

    def stated(self, message: Message) -> Json:
        quantity = self.count.quantity if self.count else Decimal(1)
        fields = {
            "sku": self.product and self.product.id,
            "description": self.description,
            "quantity": quantity,
            "unit": self.count.unit if self.count and self.count.unit != "piece" and not self.product else None,
            "unit_price": self.price and _unit_price(message, self, self.price, quantity),
            "discount_percent": self.discount,
        }
        return {name: value for name, value in fields.items() if value is not None}


def read_lines(message: Message, spans: list[Span], *, is_all: bool) -> list[Line]:
    """`is_all` says that nothing but lines can make up the document, so that mere words may describe one."""
    lines = [_item(message, span) for span in _ordered(spans)]
    by_span = {line.span: line for line in lines}
    for at, span in enumerate(spans):
        if span in by_span:
            _add_duration(message, by_span[span], spans[at + 1 : at + 3])
        # A total after several items is not the price of the last.
        if "money" in span and not span.used and (span["money"].basis != "total" or "flat" in span or len(lines) < 2):
            nearby = spans[max(0, at - REACH) : at][::-1], spans[at + 1 : at + REACH]
            before, after = ([each for each in side if each.sentence == span.sentence] for side in nearby)
            has_unpriced = len(lines) == 1 and not lines[0].price and lines[0].span.sentence != span.sentence
            line = (
                _priced(message, span, before, after, by_span)
                or _free(message, span, before, after, is_alone=is_all and not lines, has_unpriced=has_unpriced)
                or _priced_below(span, nearby[0], by_span)
            )
            if line and line.span not in by_span:
                by_span[line.span] = line
                lines.append(line)
    if len(named := [line.product.id for line in lines if line.product and not line.price]) > len(set(named)):
        message.doubt("twice", *(line.span for line in lines))
    for line in lines:
        if line.product and line.count and line.count.is_article and unit_of(message, line.product) in _MEASURES:
            message.doubt("taken_as_one", line.span, unit=line.product.unit)
    take_loose_price(message, lines, spans)
    return sorted(lines, key=lambda line: line.span.start)


def take_loose_price(message: Message, lines: list[Line], spans: list[Span]) -> None:
    """With one line and one price, they belong together wherever they stand."""
    if len(lines) == len(loose := unused(spans, "money")) == 1 and "priced" in loose[0] and not lines[0].price:
        lines[0].price = use(loose)[0]["money"]
        doubt_if_told(message, spans, loose[0], "habit", "demanded", "unknown")
        # In "offer it at 900, along with two books" the price is that of something else.
        first, last = sorted((loose[0].start, lines[0].span.start))
        links = having(spans, "and", "plus", "with", "also", *(["stop"] if "flat" in loose[0] else []))
        if any(first < span.start < last for span in links):
            message.doubt("two_values", loose[0], lines[0].span)


def _ordered(spans: list[Span]) -> list[Span]:
    """The items, without those that are only told of beside the ones asked for: "they have 20 seats; quote 30"."""
    asking, telling, hinted = (
        {span.clause for span in having(spans, *tags)}
        for tags in (("kind", "wish", "excess"), ("narration", "account", "past", "done", "told"), ("kind",))
    )
    telling -= {span.clause for span in having(spans, "colon")} - {span.clause for span in having(spans, "past")}
    items = [span for span in unused(spans, "item") if "passing" not in span or span.clause in hinted]
    if having(spans, "plus", "also") or not any(span.clause in asking for span in items):
        return items
    return [span for span in items if span.clause in asking or span.clause not in telling]


def _priced_below(price: Span, before: list[Span], lines: dict[Span, Line]) -> Line | None:
    """ "Unit price: 400" on a line of its own is that of the item above."""
    line = lines.get(next_word(before, *BESIDE, "newline", "stop") or price)
    if line and line.price is None and "priced" in price:
        line.price = use([price])[0]["money"]
    return line


def _item(message: Message, span: Span) -> Line:
    mention, count = use([span])[0]["item"]
    product = message.resolve(mention, span)
    if product.price is None and count.is_trailing:
        if count.quantity == int(count.quantity) and count.quantity < _LOWEST_LIKELY_PRICE:
            message.doubt("price_or_quantity", span)
        return Line(span, product, price=Money(count.quantity))
    packs = [Decimal(re.sub(r"\D", "", each)) for each in re.findall(r"\((\d[\d.,]*\d)[^)]*\)", product.name)]
    if not count.unit and any(count.quantity >= size for size in packs):
        message.doubt("other_unit", span, name=product.name, unit=product.unit)  # "2,000 cups" of "Cups (1,000)"
    own = unit_of(message, product)
    if factor := _FACTORS.get((count.unit, own)):
        converted = count.quantity * factor[0] / factor[1]
        count = Count(Decimal(f"{converted.normalize():f}"), own) if converted == round(converted, 4) else count
    check_unit(message, span, product, count.unit)
    return Line(span, product, count=count)


def _add_duration(message: Message, line: Line, after: list[Span]) -> None:
    """ "A digger for 3 days" is three of what is sold by the day, and two diggers are six."""
    duration = next_word(after, "for", "with")
    if not (duration and "count" in duration and line.product and line.count) or line.count.unit not in (None, "piece"):
        return
    if duration["count"].unit not in (None, "piece") and duration["count"].unit == unit_of(message, line.product):
        if line.count.quantity != 1:
            message.doubt("two_values", line.span, duration)
        line.count = Count(line.count.quantity * use([duration])[0]["count"].quantity, duration["count"].unit)


def unit_of(message: Message, product: Candidate) -> str | None:
    tokens = tokenize(product.unit or "")
    whole = message.language.phrases.get(tuple(token.key for token in tokens), {})
    units = (tags.get("unit") for tags in (whole, *(word_tags(token, message.language) for token in tokens)))
    return next(filter(None, units), product.unit and product.unit.lower())


def check_unit(message: Message, span: Span, product: Candidate, unit: str | None) -> None:
    """Hours are not days, and nothing here says how many of one make the other."""
    own = unit_of(message, product)
    if unit in (None, own) or own is None or (unit == "piece" and own not in _MEASURES):
        return
    if {unit, own} <= _MEASURES:
        message.problem("other_unit", span, name=product.name, unit=product.unit)
    else:
        message.doubt("other_unit", span, name=product.name, unit=product.unit)


def next_word(spans: list[Span], *skipped: str) -> Span | None:
    return next((span for span in spans if span.has("item", "product") or not span.has(*skipped)), None)


def _priced(
    message: Message, price: Span, before: list[Span], after: list[Span], lines: dict[Span, Line]
) -> Line | None:
    """The product that a price stands beside, as a line with that price."""
    ahead = next_word(list(takewhile(_is_no_link, after)), "filler", "net", "gross", "per")
    for owner in (next_word(before, *BESIDE, "account", "kind", "reduction", "full", "unit"), ahead):
        if owner is None or (line := lines.get(owner)) is None:
            if owner is None or owner.used or "product" not in owner or _is_described(owner, before + after):
                continue
            product = message.resolve(owner["product"], use([owner])[0])
            if counted := next((each for each in lines.values() if each.product == product and not each.price), None):
                message.doubt("may_not_hold", owner, price)
            line = counted or Line(owner, product)
        if line.price is None:
            line.price = use([price])[0]["money"]
            if line.product and line.price:
                check_unit(message, price, line.product, line.price.unit)
                if not line.count and line.price.basis != "total":
                    _check_single(message, line, line.product, line.price)
            return line
    return None


def _is_no_link(span: Span) -> bool:
    return "item" in span or not span.has("with", "and", "also")


def _check_single(message: Message, line: Line, product: Candidate, price: Money) -> None:
    """A price without a quantity is plain for travel costs, but not for what has a price of its own."""
    if price.unit or (price.basis and unit_of(message, product) in _MEASURES):
        message.lack(f"quantity_{product.id}", "number", (line.span.start, line.span.start), name=product.name)
    elif product.price is not None:
        message.doubt("taken_as_one", line.span, unit=product.unit or product.name)


def _is_described(product: Span, nearby: list[Span]) -> bool:
    """In "gateway installation" the product is only a word of a free line."""
    return any(
        span.has("unknown", "trade") and min(abs(span.start - product.end), abs(product.start - span.end)) < 2
        for span in nearby
    )


def _describes(span: Span) -> bool:
    return span.has(*_DESCRIBING) and "adjective" not in span


def description(spans: list[Span]) -> list[Span]:
    """The words at the head of the spans that describe something, with the small words between them."""
    run: list[Span] = []
    for span in spans:
        if span.used or not (span.has(*_DESCRIBING, *_JOINING) or (run and span.has("of", "the"))):
            break
        run.append(span)
    while run and not run[-1].has(*_DESCRIBING, *_JOINING):
        run.pop()
    return run if any(map(_describes, run)) else []


def _free(
    message: Message, price: Span, before: list[Span], after: list[Span], *, is_alone: bool, has_unpriced: bool
) -> Line | None:
    """A line of the words before a price, or of those after "500 for"."""
    skipped = (*BESIDE, "account", "kind", "number", "count", "one", "wish", "done", "past", "flat", "be")
    start = next((at for at, span in enumerate(before) if _describes(span) or not span.has(*skipped)), len(before))
    lead = next(
        (at for at, span in enumerate(after) if span.has(*_DESCRIBING) or not span.has("filler", "one", "net")), 0
    )
    behind, ahead = description(before[start:]), description(after[lead:])
    is_ahead = ahead and (not behind or (start > 0 and having(after[:lead], "for")))
    run = ahead if is_ahead else behind[::-1]
    if not run or (price["money"].unit and has_unpriced and not having(before[:REACH], "number", "count")):
        return None
    outside = before if is_ahead else before[start + len(run) :]
    counts = (
        []
        if is_ahead
        else unused([*before[:start], *leading(outside, "of", "times", "number", "count")], "number", "count")
    )
    line = Line(run[0], description=wording(message, run), price=price["money"])
    if len(counts) == 1:
        line.count = use(counts)[0].tags.get("count") or Count(counts[0]["number"])
    opener = next_word(outside, "the", "one", "number", "count", "of", "times", "for", "filler", "colon", "flat")
    is_listed = opener is None or opener.has("and", "plus", "newline", "kind", "account", "with")
    is_listed |= opener is not None and opener.has("comma", "pause") and ("flat" in price or line.count is not None)
    clause = [span for span in before if span.clause == run[0].clause]
    is_told = having(clause, "narration") and not having([*clause, price], "flat", "kind")
    if not (is_alone or is_listed) or is_told or (line.count and having(run, "product")):
        message.doubt("free_line", *run, price)
    if price["money"].unit and not line.count:
        message.lack("quantity", "number", (run[0].start, run[0].start), name=line.description)
    use([price, *run])
    return line


def leading(spans: list[Span], *tags: str) -> list[Span]:
    return spans[: next((at for at, span in enumerate(spans) if not span.has(*tags)), len(spans))]


def wording(message: Message, run: list[Span]) -> str:
    words = run[0]["quoted"] if len(run) == 1 and "quoted" in run[0] else message.quote(run)
    return str(words[0].upper() + words[1:])


def _unit_price(message: Message, line: Line, price: Money, quantity: Decimal) -> Decimal:
    if quantity in (0, 1) or price.basis == "each":
        return price.amount
    share = price.amount / quantity
    if price.basis is None:
        message.doubt("each_or_total", line.span, amount=price.amount)
        return price.amount
    if share != round(share, 4):
        message.problem("uneven", line.span, amount=price.amount)
    return round(share, 4) if share != round(share, 2) else round(share, 2)
