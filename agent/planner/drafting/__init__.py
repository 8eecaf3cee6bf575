"""Turns a plan's requests into drafts: look up, decide, check. Everything that can refuse or ask happens here."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from agent.planner.drafting.case import Case
from agent.planner.drafting.credit_note import draft_credit_note
from agent.planner.drafting.invoice import draft_invoice
from agent.planner.drafting.quote import draft_quote
from agent.planner.drafting.repeats import issued_before
from agent.planner.drafting.statement import draft_reminder, draft_statement
from agent.planner.situation import Situation
from clerkwell.billing.fields import Kind
from clerkwell.errors import Lacking
from clerkwell.tasks.drafts import Draft, Existing
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.questions import Pause, missing

_KINDS: dict[Kind, Callable[[Case], list[Draft] | list[Existing]]] = {
    "invoice": draft_invoice,
    "credit_note": draft_credit_note,
    "quote": draft_quote,
    "statement": draft_statement,
    "reminder": draft_reminder,
}


@dataclass
class Drafted:
    results: list[Draft | Existing]
    approvals: list[str]  # Why an approver must agree, if one must.

    @property
    def drafts(self) -> list[Draft]:
        return [each for each in self.results if isinstance(each, Draft)]


def draft_all(situation: Situation, plan: Plan, task_id: UUID, *, preview: bool, patient: bool) -> Drafted:
    """While `patient`, an outside service's outage is raised for a retry; after that, it is put to an approver."""
    drafted = Drafted([], [])
    for index, item in enumerate(plan.items):
        case = Case(situation, task_id, index, item, preview, patient, drafted.drafts, list(plan.decisions))
        try:
            drafted.results += issued_before(case) or _KINDS[item.request.kind](case)
        except Lacking as lacking:
            raise Pause(missing(str(lacking), lacking.fields, account=case.account_id).but(item=index)) from None
        except Pause as pause:
            raise Pause(pause.question.but(item=index)) from None
        drafted.approvals += [why for why in case.approvals if not preview and why not in drafted.approvals]
    return drafted
