"""The guards against a retry that would make a second document. Issuing checks them again, under its lock."""

import hashlib
from collections.abc import Sequence
from typing import Any

from agent.planner.drafting.case import Case
from clerkwell.billing.document import Line
from clerkwell.billing.names import fold
from clerkwell.errors import Refusal
from clerkwell.store.repeats import RECENT, Repeat
from clerkwell.tasks.drafts import Existing
from tools_mcp.lookups.ledger import find_repeat

_DOUBT = "repeat"


def issued_before(case: Case) -> list[Existing]:
    """The document that already has the request's external id."""
    request = case.request
    if not request.external_id or case.preview:
        return []
    repeat = case.toolbox(find_repeat, case.seller.id, case.task_id, request.kind, request.external_id)
    twice = any((each.external_id, each.document.kind) == (request.external_id, request.kind) for each in case.earlier)
    if twice or (repeat and _is_about_another(case, repeat)):
        text = f"The external_id {request.external_id!r} belongs to another document. Give each its own."
        raise Refusal(text, code="external_id_in_use")
    return [Existing(id=repeat.id, why="This document has that external_id.")] if repeat and repeat.id else []


def _is_about_another(case: Case, repeat: Repeat) -> bool:
    """A retry may be reworded, but it is for the same customer and about the same document."""
    request = case.request
    return (
        (request.account or case.situation.caller.account) not in (None, repeat.account)
        or (request.corrects or request.replaces or request.from_quote) not in (None, repeat.source)
        or bool(request.buyer and fold(request.buyer.name) != fold(repeat.buyer or ""))
    )


def guard(case: Case, account: str, stated: Sequence[Line], corrects: str | None = None) -> dict[str, Any]:
    """Pause if the lines that the request states were asked for lately. Returns what issuing needs to check again.

    Charges need no such guard: each is billed once. A line counts by its product, or else only by its figures, since
    a retry may well word a description differently.
    """
    if not stated:
        return {}
    lines = sorted(f"{line.sku} {line.quantity.normalize()} {line.net} {line.supplied}" for line in stated)
    fingerprint = hashlib.sha256(repr((case.request.kind, account, corrects, lines)).encode()).hexdigest()
    exempt = bool(case.request.external_id or case.request.replaces or case.request.from_quote)
    if not exempt and (twin := _twin(case, fingerprint)):
        case.confirm(_DOUBT, f"{twin}, for the same account and with the same lines.")
    return {"fingerprint": fingerprint, "may_repeat": exempt or _DOUBT in case.item.confirmed}


def _twin(case: Case, fingerprint: str) -> str | None:
    if any(each.fingerprint == fingerprint for each in case.earlier):
        return "This message asks for another such document"
    twin = case.toolbox(find_repeat, case.seller.id, case.task_id, case.request.kind, None, fingerprint)
    if twin and twin.number:
        return f"{twin.number} was issued in the last {RECENT.days} days"
    return "Another request is waiting for approval" if twin else None
