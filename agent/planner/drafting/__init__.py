"""Turns a plan's requests into drafts: look up, decide, check. Everything that can refuse or ask happens here."""

from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from agent.planner.drafting.case import Case
from agent.planner.drafting.credit_note import draft_credit_note
from agent.planner.drafting.invoice import draft_invoice
from agent.planner.drafting.prices import price_list_for
from agent.planner.drafting.quote import draft_quote
from agent.planner.drafting.repeats import issued_before
from agent.planner.drafting.statement import draft_reminder, draft_statement
from agent.planner.situation import Situation
from clerkwell.billing.fields import Kind
from clerkwell.errors import Refusal
from clerkwell.tasks.drafts import Draft, Existing
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.request import EVERY_ACCOUNT

_KINDS: dict[Kind, Callable[[Case], list[Draft] | list[Existing]]] = {
    "invoice": draft_invoice,
    "credit_note": draft_credit_note,
    "quote": draft_quote,
    "statement": draft_statement,
    "reminder": draft_reminder,
}


def draft_all(
    situation: Situation, plan: Plan, task_id: UUID, *, preview: bool, patient: bool
) -> list[Draft | Existing]:
    """While `patient`, an outside service's outage is raised for a retry; after that, it is put to an approver."""
    # A rival may issue between two look-ups, and leave a picture that was never true. Issuing catches the draft that
    # comes of it, but nothing would catch a refusal, so one counts only when it comes twice.
    with suppress(Refusal):
        return _drafted(situation, plan, task_id, preview, patient)
    return _drafted(situation, plan, task_id, preview, patient)


def check_bill_run(situation: Situation, plan: Plan, task_id: UUID) -> None:
    """Ask once what would otherwise pause the task of every account."""
    with Case(situation, task_id, 0, plan.items[0], False, False, [], []).asking() as case:
        price_list_for(case, EVERY_ACCOUNT)
        case.ask_for_gaps()


def _drafted(situation: Situation, plan: Plan, task_id: UUID, preview: bool, patient: bool) -> list[Draft | Existing]:
    results: list[Draft | Existing] = []
    for index, item in enumerate(plan.items):
        earlier = [each for each in results if isinstance(each, Draft)]
        with Case(situation, task_id, index, item, preview, patient, earlier, list(plan.decisions)).asking() as case:
            results += issued_before(case) or _KINDS[item.request.kind](case)
    return results
