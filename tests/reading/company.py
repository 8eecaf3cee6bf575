"""A made-up coffee roaster, and short forms of what is read for it."""

import tomllib
from datetime import date
from pathlib import Path
from uuid import uuid4

from sqlalchemy import insert

from agent.importing import import_file
from agent.planner.reading import read
from agent.planner.situation import Situation
from clerkwell.billing.periods import Period
from clerkwell.callers import Caller
from clerkwell.errors import Refusal
from clerkwell.store.database import transaction
from clerkwell.store.documents import document_columns
from clerkwell.store.tables import documents
from clerkwell.tasks.questions import Pause
from clerkwell.tasks.request import Request
from tests import samples

TODAY = date(2026, 10, 5)
CORPUS = tomllib.loads((Path(__file__).parent / "corpus.toml").read_text("utf-8"))
_HISTORY = [
    (
        "invoice",
        "INV-2026-0001",
        "birch",
        date(2026, 7, 2),
        "2026-06",
        {"espresso": "40", "repair": "3", "callout": "1"},
    ),
    ("invoice", "INV-2026-0002", "birch", date(2026, 8, 3), "2026-07", {"espresso": "35", "filter": "4"}),
    ("invoice", "INV-2026-0003", "kessler", date(2026, 8, 3), "2026-07", {"decaf": "12", "repair": "5"}),
    ("invoice", "INV-2026-0004", "lumiere", date(2026, 8, 3), "2026-07", {"rental": "1", "cups": "6"}),
    ("quote", "QUO-2026-0001", "tavola", date(2026, 9, 18), None, {"grinder": "2"}),
]


def open_shop(seller):
    """Store the roaster's records for this seller, and return the situation of its sales agent."""
    for kind in ("accounts", "products", "prices"):
        import_file(seller, kind, Path(__file__).parent / "records" / f"{kind}.csv")
    with transaction() as connection:
        for kind, number, account, issued, period, sold in _HISTORY:
            lines = [samples.line(quantity, sku=sku) for sku, quantity in sold.items()]
            heading = {"kind": kind, "number": number, "issue_date": issued, "period": period}
            document = samples.document(lines, buyer=samples.account(id=account), **heading)
            connection.execute(insert(documents).values(seller=seller.id, id=uuid4(), **document_columns(document)))
    return situation_of(seller)


def situation_of(seller):
    caller = Caller(seller=seller.id, name="sales", role="requester")
    return Situation(seller, caller, TODAY, lambda tool, *args, **kwargs: tool(*args, **kwargs))


def short(requests):
    """Requests in the short form that corpus.toml uses."""
    return " | ".join(" ".join(_words(request)) for request in requests)


def _words(request):
    for name, value in request.stated().items():
        if name in ("kind", "account"):
            yield value
        elif name == "period":
            start, end = request.period.start, request.period.end
            yield f"{start:%Y-%m}" if request.period == Period.month(start.year, start.month) else f"{start}..{end}"
        elif name == "lines":
            for line in request.lines:
                price = f"@{line.unit_price.normalize():f}" if line.unit_price is not None else ""
                discount = f"-{line.discount_percent}%" if line.discount_percent else ""
                yield f"{line.quantity.normalize():f}×{line.sku or repr(line.description)}{price}{discount}"
        elif name == "buyer":
            yield f"buyer={request.buyer.name}"
        else:
            yield f"{name}={','.join(value) if isinstance(value, list) else value}"


def outcome(step, *args):
    """What a step understood or proposed, in short form; or else its question's reason, or "refused"."""
    try:
        understood = step(*args)
    except Refusal:
        return "refused"
    except Pause as pause:
        question = pause.question
        proposal = [Request(**each) for each in question.data.get("proposal", [])]
        return f"confirm: {short(proposal)}" if proposal else question.reason
    return "draft: " * understood.preview + short(understood.requests)


def heard(text, situation, typed=()):
    return outcome(read, text, typed, situation)


def asked(text, situation, typed=()):
    try:
        understood = read(text, typed, situation)
    except Pause as pause:
        return pause.question
    raise AssertionError(f"No question, but {short(understood.requests)}")
