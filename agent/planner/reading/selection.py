"""Which of an account's charges to bill: the period, and the products to leave out or keep to."""

from datetime import timedelta
from itertools import pairwise

from agent.planner.reading.mentions import Fit
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, clauses, having, unused, use
from clerkwell.billing.periods import Period
from clerkwell.tasks.questions import Json

_LONG_AGO = 270
_MOST_PRODUCTS = 40
_MARKERS = ("without", "omit", "not", "only", "including", "disputed")


def read_period(message: Message, spans: list[Span]) -> Period | None:
    """The one period that the spans name, perhaps as neighbouring months."""
    named = unused(spans, "period")
    done = {span.clause for span in having(spans, "done", "already")}
    asking = {span.clause for span in having(spans, "kind", "charges")}
    named = [span for span in named if "passing" not in span or span.clause in asking]
    if current := [span for span in named if span.clause not in done and "passing" not in span]:
        use(span for span in having(spans, "period", "done", "told") if span.clause in done)
        named = current
    # "They signed in August" tells a story.
    stories = {span.clause for before, span in pairwise(spans) if "during" in before and "period" in span} - asking
    stories &= {span.clause for span in having(spans, "past")} - {span.clause for span in having(spans, "supplied")}
    if not (named := [span for span in named if span.clause not in stories] or named):
        return None
    if named[0].clause in stories:
        message.doubt("story_period", *named)
    today = message.situation.today
    for before, span in pairwise(spans):
        # "Until September" has no start, and "in November", said in October, may be when to bill.
        if span in named[:12] and (
            "open_ended" in before
            or span["period"].start > today
            or ("during" in before and (today - span["period"].start).days > _LONG_AGO)
        ):
            message.doubt("two_values", before, span)
    use(having(spans, "both") if len(named) > 1 else [])
    periods: list[Period] = sorted({span["period"] for span in use(named)}, key=lambda each: (each.start, each.end))
    first = periods[0]
    if len(periods) == 2 and first.start == periods[1].start and first.end >= today:
        return first  # "This month, that is 1 to 5 October."
    if any(before.end + timedelta(days=1) != after.start for before, after in pairwise(periods)):
        narrowest = min(periods, key=lambda each: each.end - each.start)
        if Period.covering(periods) not in periods:
            message.problem("two_periods", *named)
        message.doubt("two_values", *named)
        return narrowest
    is_range = message.text[named[0].end : named[-1].start] == "-"
    between = [span for span in spans if named[0].end <= span.start < named[-1].start and "period" not in span]
    if len(periods) > 1 and not (having(between, "and", "plus", "pause") or having(spans, "together") or is_range):
        message.doubt("two_values", *named)
    return Period.covering(periods)


def read_selection(message: Message, spans: list[Span]) -> Json:
    """`exclude` or `only`, from the products that are named without a quantity."""
    chosen: dict[str, list[str]] = {"exclude": [], "only": [], "keep": []}
    if len(having(spans, "product")) > _MOST_PRODUCTS:
        return {}  # They stay unused, and so are asked about.
    _resolve_pronoun(spans)
    rest = having(spans, "rest")
    marked = {span.clause for span in having(spans, *_MARKERS, "leave")}
    is_dangling = any(having(each, "without") and not having(each, "product") for each in clauses(spans))
    settled = {span["product"].ids for span in having(spans, "product") if span.clause in marked}
    last = None
    for clause in clauses(spans):
        products = [
            span for span in unused(clause, "product") if "unknown" not in span or having(clause, *_MARKERS, "kind")
        ]
        for product in products:
            role, markers = _role(clause, product)
            is_list = all(
                span.has("product", "filler", "and", "or", "comma", "unit", "charges", "newline") for span in clause
            )
            is_put_off = having(clause, "leave") and having(clause, "rest_later", "later")
            if product.clause not in marked and product["product"].ids in settled:
                product.used = True  # It is only talked of here, and ruled on elsewhere.
                continue
            if not markers and is_list and last:
                role = last
            elif having(markers, "disputed") or (not markers and (rest or is_dangling or is_put_off)):
                role = "exclude"
                if not (markers and rest):
                    message.doubt("left_out", product)
            elif not markers:
                role = "only"
                if (
                    product["product"].fit < Fit.WHOLE
                    or not having(clause, "period")
                    or having(clause, "with", "plus", "also")
                    or _is_added(clause, product)
                ):
                    message.doubt("kept_to", product)
            if role:
                use([product, *markers, *having(clause, "unit", "or", "leave", "both")])
                chosen[role] += _skus(message, product)
            last = role
        last = last if products else None
    if chosen["exclude"]:
        use(rest)
        about = {span.clause for span in having(spans, "product")} - {span.clause for span in having(spans, "kind")}
        use(span for span in having(spans, "told", "separate", "disputed", "fault") if span.clause in about)
    if chosen["exclude"] or chosen["only"]:
        use(having(spans, "rest_later"))
    if chosen["only"]:
        use(having(spans, "nothing_else"))
    only = [sku for sku in chosen["only"] if sku not in chosen["exclude"]]
    if only != chosen["only"] or (chosen["keep"] and only) or set(chosen["keep"]) & set(chosen["exclude"]):
        message.problem("contradiction", *having(spans, "product"))
    field, skus = ("only", only) if only else ("exclude", chosen["exclude"])
    return {field: list(dict.fromkeys(skus))} if skus else {}


def _resolve_pronoun(spans: list[Span]) -> None:
    """ "Without it" and "leave them out" are about the product, if only one was named before."""
    products = unused(spans, "product")
    if len({span["product"].ids for span in products}) != 1:
        return
    for before, span, after in zip(spans, spans[1:], spans[2:], strict=False):
        is_object = before.has("without", "omit", "leave") and after.has(
            "stop", "comma", "away", "kind", "please", "pause"
        )
        if is_object and "them" in span and span.start > products[-1].start:
            span.tags = {"product": products[0]["product"]}


def _skus(message: Message, product: Span) -> list[str]:
    """ "Without the gloves" most likely means those of every sort."""
    mention = product["product"]
    if len(mention.ids) == 1:
        return [message.resolve(mention, product).id]
    message.doubt("two_values", product)
    return sorted(mention.ids)


def _is_added(clause: list[Span], product: Span) -> bool:
    """ "The September invoice and the travel costs"."""
    before = [span for span in clause if span.start < product.start and "filler" not in span]
    return len(before) > 1 and "and" in before[-1] and not having(before, "product")


def _role(clause: list[Span], product: Span) -> tuple[str | None, list[Span]]:
    """What the nearest marker says of a product. None for words that cut both ways, such as "not only"."""
    markers = having(clause, *_MARKERS, *(["away"] if having(clause, "leave") else []))
    before = [span for span in markers if span.start < product.start]
    # "Just invoice the travel" says little, unlike "invoice just the travel".
    after = [span for span in markers if span.start > product.start and "without" not in span]
    if after and any(span.start > after[0].start for span in having(clause, "product")):
        after = []
    if before:
        earlier = [span.start for span in having(clause, "product") if span.start < before[-1].start]
        before = [span for span in before if span.start > max(earlier, default=-1)]
    own = before + after
    denials, outs = having(own, "not"), having(own, "without", "omit", "away", "disputed")
    if len(denials) == len(outs) == 1 and "omit" in outs[0] and denials[0].start < outs[0].start < product.start:
        return "keep", own
    if denials and (outs or having(own, "only") or len(denials) > 1):
        return None, own
    if denials and having(clause, "narration") and not having(clause, "kind", "including", "on"):
        return None, own
    if denials or outs:
        return "exclude", own
    return ("only" if having(own, "only") else "keep"), own
