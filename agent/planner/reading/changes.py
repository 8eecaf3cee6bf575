"""Words that change a request which already stands: "yes, but net 14", and "the same for Globex"."""

from agent.planner.reading.jobs import Job
from agent.planner.reading.message import Message
from agent.planner.reading.orders import Order
from agent.planner.reading.spans import Span, having, unused, use
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import Request


def changes_in(answer: Json) -> Json:
    """The fields that a confirmation in data changes. They may stand beside `confirm`, or under `changes`."""
    nested = answer.get("changes")
    beside = {name: value for name, value in answer.items() if name != "confirm"}
    return nested | {name: beside[name] for name in beside.keys() - {"changes"}} if isinstance(nested, dict) else beside


def read_changes(message: Message, spans: list[Span], request: Request) -> Json:
    """The fields that the spans state, with their lines worked into the request's own."""
    job = Job()
    job.add(spans)
    earlier = request.stated()
    changes = Order(message, job, request.kind, earlier).read()
    use(having(spans, "make_that", "same", "alter"))
    use(having(spans, "only") if "lines" in changes else [])
    lines = [line.model_dump(mode="json", exclude_defaults=True) for line in request.lines]
    if "lines" in changes:
        changes["lines"] = _merged(message, spans, lines, changes["lines"])
    elif len(lines) == 1 and len(figures := unused(spans, "number", "money")) == 1:
        # With one line, "make it 12" and "at 300 each" can only be about that.
        if "number" in figures[0]:
            changes["lines"] = [lines[0] | {"quantity": use(figures)[0]["number"]}]
        elif figures[0]["money"].basis == "each":
            changes["lines"] = [lines[0] | {"unit_price": use(figures)[0]["money"].amount}]
    if "exclude" in changes:
        changes["exclude"] = list(dict.fromkeys([*request.exclude, *changes["exclude"]]))
        if request.only:
            message.problem("contradiction", *having(spans, "product"))
    if having(spans, "no_discount") and not changes.keys() & {"discount_percent", "discount_amount"}:
        if request.discount_percent or request.discount_amount:
            changes["discount_percent"] = None
        if any(line.discount_percent for line in request.lines):
            changes["lines"] = [line | {"discount_percent": None} for line in changes.get("lines", lines)]
    return changes


def _merged(message: Message, spans: list[Span], old: list[Json], new: list[Json]) -> list[Json]:
    if having(spans, "plus", "also"):
        return old + new
    if having(spans, "only"):
        return new
    by_sku = {line.get("sku"): line for line in new}
    kept = [line | by_sku.pop(line["sku"], {}) if "sku" in line else line for line in old]
    if by_sku and old:
        message.doubt("added_lines", *having(spans, "item", "money"))
    return kept + [line for line in new if line.get("sku") in by_sku]
