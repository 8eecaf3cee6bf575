"""Which line a discount is on, or whether it is on the whole document."""

from agent.planner.reading.amounts import Discount
from agent.planner.reading.lines import BESIDE, REACH, Line, next_word
from agent.planner.reading.message import Message
from agent.planner.reading.spans import Span, having, unused, use
from agent.planner.reading.terms import doubt_if_told
from clerkwell.tasks.questions import Json


def read_discounts(message: Message, spans: list[Span], lines: list[Line], *, has_charges: bool) -> Json:
    """Put each line's discount on it, and return the whole document's."""
    by_span = {line.span: line for line in lines}
    words = having(spans, "discount")
    stated = set(unused(spans, "reduction", "percent"))
    whole: list[tuple[Span, Discount]] = []
    denials = []
    # "Their error rate is down to 0.3 %."
    about_other_things = {span.clause for span in having(spans, "unknown", "noun")}
    about_other_things -= {span.clause for span in having(spans, "kind", "item", "wish", "off", "less")}
    for at, span in enumerate(spans):
        before = spans[max(0, at - REACH) : at][::-1]
        if span.has("no_discount", "list_price"):
            if (line := by_span.get(next_word(before, *BESIDE, "money") or span)) and (len(lines) > 1 or not whole):
                line.is_closed = True
            else:
                denials += having([span], "no_discount")
        if span not in stated or ("percent" in span and not words and span.clause in about_other_things):
            continue
        discount = use([span])[0].tags.get("reduction") or Discount(span["percent"], None, False, None)
        doubt_if_told(message, spans[max(0, at - REACH) : at + REACH], span, "habit", "demanded")
        if "percent" in span and not words:
            message.doubt("as_discount", span)
        if discount.money and ("at" in span or having(spans[at + 1 : at + 2], "each")):
            message.doubt("two_values", *spans[at : at + 2])  # Off each unit, or off the total?
        line = _discounted(message, span, discount, before, spans[at + 1 : at + 4], by_span, len(stated), has_charges)
        if line and discount.percent is not None and line.discount is None:
            line.discount = discount.percent
        elif line or discount.product or ("cut" in span and (has_charges or len(lines) > 1 or discount.percent == 100)):
            span.used = False
        else:
            whole.append((span, discount))
    if stated:
        use(words)
    if not whole:
        return {}
    if denials and whole[-1][0].clause < denials[0].clause:  # "The 10 % promotion is over, so no discount."
        message.doubt("two_values", whole[0][0], *denials)
        return {}
    values = [(each.percent, each.money and each.money.amount) for _, each in whole]
    is_turned = any(whole[0][0].start < span.start < whole[-1][0].start for span in having(spans, "but", "only"))
    if (len(set(values)) > 1 and not is_turned) or denials or any(line.is_closed for line in lines[:-1]):
        message.problem("contradiction", *(span for span, _ in whole), *denials)
    elif len(set(values)) > 1:  # "They asked for 20 %, but got 7 %."
        message.doubt("two_values", *(span for span, _ in whole))
    percent, amount = values[-1]
    return {"discount_amount": amount} if percent is None else {"discount_percent": percent}


def _discounted(
    message: Message,
    span: Span,
    discount: Discount,
    before: list[Span],
    after: list[Span],
    lines: dict[Span, Line],
    discounts: int,
    has_charges: bool,
) -> Line | None:
    """The line that a discount is for, or None when it is for the whole document."""
    if discount.product:
        return next((line for line in lines.values() if line.product in discount.product.candidates), None)
    if discount.on_total or "for_all" in span:
        return None
    if having(after[:2], "on") and (named := lines.get(next_word(after, "filler") or span)):
        return named
    owner = next_word(before, *BESIDE, "money", "with", *(() if not lines else ("unknown", "noun")))
    between = before[: before.index(owner)] if owner else []
    line = lines.get(owner or span) or next((lines[each] for each in between if each in lines), None)
    if line is None or (len(lines) == 1 and not has_charges):
        return None
    is_last = line.span.start == max(each.start for each in lines)
    if not is_last or discounts > 1 or "at" in span or having(between, "open") or having(before, "bullet"):
        return line
    if not having(between, "comma", "pause"):
        message.doubt("on_total", span)
    return None
