"""Statements of account and payment reminders. They sell nothing, and take no number."""

from agent.planner.drafting.buyer import buyer_of, require_same_account
from agent.planner.drafting.case import Case
from agent.planner.drafting.composing import checked, new_document
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.statements import owing, reminder_entries, statement_entries
from clerkwell.errors import Refusal
from clerkwell.tasks.drafts import Draft
from tools_mcp.lookups.ledger import list_movements, list_open_invoices

_GRACE_DAYS = 14


def draft_statement(case: Case) -> list[Draft]:
    """One statement, or one for each currency that the account has been billed in."""
    buyer, asked = buyer_of(case), case.request.period
    until = min(asked.end, case.issue_date) if asked else case.issue_date
    since = asked.start if asked else None
    if since and since > until:
        raise Refusal(f"{asked} has not begun yet.", code="nothing_to_state")
    movements = case.toolbox(list_movements, case.seller.id, buyer.id, until)
    period = Period(start=since or min([until, *(each.day for each in movements)]), end=until)
    case.decide("billing", f"Invoices, credit notes and imported payments up to {until}.")
    drafts: list[Draft] = []
    for currency in _currencies(case, buyer, {each.currency for each in movements}):
        entries = statement_entries([each for each in movements if each.currency == currency], since, currency)
        totals = owing((each.amount for each in entries), currency)
        document = new_document(
            case, "statement", buyer, currency=currency, period=period, entries=entries, totals=totals
        )
        drafts.append(checked(case, document, request=None if drafts else case.request))
    return drafts


def draft_reminder(case: Case) -> list[Draft]:
    named = [case.referenced(number, "invoice").document for number in case.request.invoices]
    buyer = buyer_of(case, named[0].buyer.id if named else None)
    for invoice in named:
        require_same_account(case, f"{invoice.number}", invoice.buyer)
    unsettled = case.toolbox(list_open_invoices, case.seller.id, buyer.id)
    overdue = {each.number: each for each in unsettled if each.due_date < case.issue_date}
    if spared := [number for number in case.request.invoices if number not in overdue]:
        raise Refusal(f"{', '.join(spared)} is not an overdue invoice of {buyer.name}.", code="nothing_overdue")
    if not overdue:
        soon = f" {unsettled[0].number} falls due on {unsettled[0].due_date}." if unsettled else ""
        raise Refusal(f"{buyer.name} has no overdue invoice.{soon}", code="nothing_overdue")
    chosen = [each for each in overdue.values() if not named or each.number in case.request.invoices]
    case.decide(
        "billing", f"Overdue, after credit notes and imported payments: {', '.join(each.number for each in chosen)}."
    )
    drafts: list[Draft] = []
    for currency in _currencies(case, buyer, {each.currency for each in chosen}):
        entries = reminder_entries(each for each in chosen if each.currency == currency)
        totals = owing((each.balance for each in entries), currency)
        due_date = case.due_date(_GRACE_DAYS)
        document = new_document(
            case, "reminder", buyer, currency=currency, due_date=due_date, entries=entries, totals=totals
        )
        drafts.append(checked(case, document, request=None if drafts else case.request))
    return drafts


def _currencies(case: Case, buyer: Account, used: set[str]) -> list[str]:
    return sorted(used) or [case.currency(buyer)]
