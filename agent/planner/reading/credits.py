"""What a credit note gives back: some lines, an amount, or the whole invoice."""

from itertools import pairwise

from agent.planner.reading.amounts import Count
from agent.planner.reading.guesses import counted_apart, recount
from agent.planner.reading.lines import Line, read_lines
from agent.planner.reading.message import Message
from agent.planner.reading.references import issued_lines
from agent.planner.reading.spans import Span, having, unused, use


def read_credit(message: Message, spans: list[Span], invoice: str | None) -> list[Line]:
    use(having(spans, "excess", "fault", "past", "done", "disputed", "rest_stands"))
    # A sum takes its description from its own clause: the others tell why.
    own = {span.clause for span in having(spans, "money")}
    is_sum = not having(spans, "item", "product")
    lines = read_lines(message, [span for span in spans if span.clause in own or not is_sum], is_all=is_sum)
    lines = lines or counted_apart(message, spans)
    if len(lines) == 1:
        recount(message, lines[0], spans)
    products = [span for span in unused(spans, "product") if "unknown" not in span or _beside(spans, span, "kind")]
    if not lines and len(amounts := unused(spans, "money")) == 1:
        lines = [Line(amounts[0], description=message.language.say("credit_line"), price=use(amounts)[0]["money"])]
        if products:
            message.doubt("two_values", *amounts, *products)
    if products:
        lines += _whole_lines(message, spans, products, lines, invoice)
    if lines:
        _check_part(message, spans, lines)
    return lines


def _beside(spans: list[Span], span: Span, *tags: str) -> list[Span]:
    return [each for each in having(spans, *tags) if each.clause == span.clause]


def _whole_lines(
    message: Message, spans: list[Span], products: list[Span], lines: list[Line], invoice: str | None
) -> list[Line]:
    """A product without a quantity stands for all of it that the invoice holds."""
    issued = issued_lines(message, invoice)
    whole: list[Line] = []
    for span in products:
        product = message.resolve(span["product"], span)
        if any(line.product == product for line in (*lines, *whole)):
            span.used = True
        elif quantity := sum(line.quantity for line in issued if line.sku == product.id):
            whole.append(Line(use([span])[0], product, count=Count(quantity)))
            is_verb = any("narration" in each and "the" not in each for each in spans[: spans.index(span)][-1:])
            if is_verb or (quantity != 1 and not _beside(spans, span, "full", "kind")):
                message.doubt("whole_line", span, quantity=quantity)
    return whole


def _check_part(message: Message, spans: list[Span], lines: list[Line]) -> None:
    """Doubt lines that only say what was billed, and any that stand beside a wish to credit everything."""
    told = {span.clause for span in having(spans, "told")} - {span.clause for span in having(spans, "excess", "not")}
    if billed := [line.span for line in lines if line.span.clause in told and "share" not in line.span]:
        message.doubt("two_values", *billed)
    # "Cancel 2 seats" and "the whole travel line" are parts, unlike "cancel the invoice, 41 €".
    own, is_sum = {line.span.clause for line in lines}, any(not line.product for line in lines)
    whole = [span for span in having(spans, "full") if "filler" not in span or _beside(spans, span, "kind")]
    if any(is_sum or (span.clause not in own and "kind" not in span) for span in whole):
        message.doubt("two_values", *whole, lines[0].span)
    use(having(spans, "partial", "unit"))
    if len(lines) == 1 and not _beside(spans, lines[0].span, "kind", "wish", "excess"):
        # "Two were never delivered" and "should not have been billed" give the reason, and retract nothing.
        denials = _beside(spans, lines[0].span, "not")
        if len(denials) == 1 and (denials[0].start > lines[0].span.start or having(spans, "told")):
            use(denials)


def check_whole(message: Message, spans: list[Span]) -> None:
    """With no lines, the whole invoice is credited. Any hint of a part is enough to ask."""
    whole = having(spans, "full") + use(span for span in having(spans, "percent") if span["percent"] == 100)
    is_part = use(having(spans, "partial")) or unused(spans, "percent", "reduction", "half")
    is_part = is_part or [span for span, after in pairwise(spans) if "slight" in span and "kind" in after]
    if is_part or having(spans, "rest_stands") or (not whole and having(spans, "excess")):
        message.lack("lines", "money")
    elif having(spans, "excess") or (not whole and having(spans, "unknown", "noun", "trade", "one_of", "only")):
        message.doubt("whole_invoice")
