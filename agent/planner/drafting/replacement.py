"""A wrong invoice is never altered. It is credited in full, and made again."""

from pydantic import ValidationError

from agent.planner.drafting.case import Case
from agent.planner.drafting.credit_note import credit_note, creditable, whole_of
from clerkwell.billing.wording import say
from clerkwell.errors import explain
from clerkwell.tasks.drafts import Draft
from clerkwell.tasks.questions import Pause, unclear
from tools_mcp.lookups.ledger import Issued

_OF_THE_OLD_INVOICE = ("account", "buyer", "external_id", "issue_date", "due_date", "from_quote")
_OF_THE_OLD_BUYER = ("delivery", "buyer_reference", "language", "e_invoice")


def take_over_request(case: Case, old: Issued) -> None:
    """With no period and no lines of its own, the request is the old invoice's, with whatever it changes."""
    request, number = case.request, old.document.number
    if request.period or request.lines:
        return
    other_buyer = request.buyer or request.account not in (None, old.document.buyer.id)
    if old.request is None or (other_buyer and old.request.period):
        raise Pause(unclear(f"Say what the invoice that replaces {number} should bill: give a period or lines."))
    # The supply took place when it did, not on the day of the new invoice.
    lines = [line if line.service else line.but(service_start=old.document.issue_date) for line in old.request.lines]
    dropped = dict.fromkeys([*_OF_THE_OLD_INVOICE, *(_OF_THE_OLD_BUYER if other_buyer else ())])
    try:
        case.request = old.request.but(**dropped, lines=lines).amended(request.stated())
    except ValidationError as error:
        raise Pause(unclear(f"That cannot be combined with what {number} billed: {explain(error)}.")) from None
    case.decide("billing", f"The request for {number} is run again, with today's data and these changes.")


def cancellation(case: Case, old: Issued) -> list[Draft]:
    """The credit note for all that is left of it, unless nothing is."""
    number = old.document.number
    case.decide("billing", f"This replaces {number}, whose charges and credits are released.")
    with case.beside() as aside:
        left = creditable(aside, old)
        if left.credit_notes and not left.net:
            return []
        if earlier := ", ".join(each.number or "this message" for each in left.credit_notes):
            case.confirm("credited", f"{number} was partly credited by {earlier}. The new invoice will not be.")
        if case.seller.approval.credit_notes:
            aside.approvals.append(f"Replacing {number} credits it in full.")
        aside.decide("credit", f"This credits all that is left of {number}, because a new invoice replaces it.")
        note = say(left.invoice.language, "replaced", number=number)
        return [credit_note(aside, left, *whole_of(aside, left), notes=[note])]
