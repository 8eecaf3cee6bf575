"""A wrong invoice is never altered. It is credited in full, and made again."""

from pydantic import ValidationError

from agent.planner.drafting.case import Case
from agent.planner.drafting.credit_note import credit_note, creditable, whole_of
from clerkwell.billing.wording import say
from clerkwell.errors import explain
from clerkwell.tasks.drafts import Draft
from clerkwell.tasks.questions import Pause, unclear
from tools_mcp.lookups.ledger import Issued

_OF_THE_OLD_ONE_ONLY = {"account": None, "buyer": None, "external_id": None, "issue_date": None, "due_date": None}


def take_over_request(case: Case, old: Issued) -> None:
    """With no period and no lines of its own, the request is the old invoice's, with whatever it changes."""
    request, number = case.request, old.document.number
    if request.period or request.lines:
        return
    other_buyer = request.buyer or request.account not in (None, old.document.buyer.id)
    if old.request is None or (other_buyer and old.request.period):
        raise Pause(unclear(f"Say what the invoice that replaces {number} should bill: give a period or lines."))
    try:
        case.request = old.request.but(**_OF_THE_OLD_ONE_ONLY, from_quote=None).amended(request.stated())
    except ValidationError as error:
        raise Pause(unclear(f"That cannot be combined with what {number} billed: {explain(error)}.")) from None
    case.decide("billing", f"The request for {number} is run again, with today's data and these changes.")


def cancellation(case: Case, old: Issued) -> list[Draft]:
    """The credit note for all that is left of it, unless nothing is."""
    left = creditable(case, old)
    case.decide("billing", f"This replaces {left.invoice.number}, whose charges and credits are released.")
    if case.seller.approval.credit_notes:
        case.approvals.append(f"Replacing {left.invoice.number} credits it in full.")
    if left.credit_notes and not left.net:
        return []
    if left.credit_notes:
        earlier = ", ".join(f"{each.number}" for each in left.credit_notes)
        case.confirm(
            "credited", f"{left.invoice.number} was partly credited by {earlier}. The new invoice will not be."
        )
    note = say(left.invoice.language, "replaced", number=left.invoice.number)
    return [credit_note(case, left, *whole_of(case, left), notes=[note])]
