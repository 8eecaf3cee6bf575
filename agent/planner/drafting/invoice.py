"""Invoices: a period's charges, stated lines, a quote, or a wrong invoice made again."""

from typing import Any

from agent.planner.drafting.buyer import buyer_of
from agent.planner.drafting.case import Case
from agent.planner.drafting.composing import check_amount, checked, in_local_currency
from agent.planner.drafting.credit_note import credit_notes_on, reference
from agent.planner.drafting.credits import Settlement, settle_credits
from agent.planner.drafting.quote import take_over_quote
from agent.planner.drafting.repeats import guard
from agent.planner.drafting.replacement import cancellation, take_over_request
from agent.planner.drafting.selling import sales_document, sell
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.wording import say
from clerkwell.errors import Refusal
from clerkwell.tasks.drafts import Draft, Existing, Standing
from tools_mcp.lookups.books import StoredCharge, list_charges, list_unbilled_months
from tools_mcp.lookups.ledger import Issued, list_period_invoices

NOTHING_TO_BILL = "nothing_to_bill"


def draft_invoice(case: Case) -> list[Draft] | list[Existing]:
    quote = case.referenced(case.request.from_quote, "quote") if case.request.from_quote else None
    old = case.referenced(case.request.replaces, "invoice") if case.request.replaces else None
    if source := quote or old:
        _refuse_second_use(case, source)
        if source.successor:
            why = f"{source.successor.number} was made from {source.document.number} before. That is done only once."
            return [Existing(id=source.successor.id, why=why)]
        (take_over_quote if quote else take_over_request)(case, source)
    buyer = buyer_of(case, source.document.buyer.id if source else None)
    if quote and quote.document.currency != case.currency(buyer):
        raise Refusal(f"The quote is in {quote.document.currency}, but the account no longer is.", code="quote_changed")

    period = _billable(case)
    charges = _charges(case, buyer, period, old) if period else []
    if not charges and not case.request.lines:
        if existing := period and not old and _existing(case, buyer, period):
            return existing
        raise _nothing_to_bill(case, buyer)
    sold = sell(case, buyer, charges)
    assumed = guard(case, buyer.id, sold.stated)
    before = case.toolbox(list_period_invoices, case.seller.id, buyer.id, period, [], []) if period else []
    if numbers := ", ".join(each.number for each in before if not old or each.id != old.id):
        sold.notes.append(say(case.language(buyer), "further_invoice", numbers=numbers))
        case.decide("billing", f"{numbers} billed this period before, so this is a further invoice, for what is new.")

    cancelled = cancellation(case, old) if old else []
    case.earlier = [*case.earlier, *cancelled]
    settlement = settle_credits(case, buyer, period, sold, old) if period else Settlement()
    document = sales_document(
        case,
        "invoice",
        buyer,
        sold,
        due_date=case.due_date(case.seller.payment_days if buyer.payment_days is None else buyer.payment_days),
        period=case.request.period,
        from_quote=quote and reference(quote.document),
        replaces=old and reference(old.document),
    )
    check_amount(case, document)
    invoice = checked(
        case,
        in_local_currency(case, document, sold.local_currency),
        request=case.request,
        new_account=case.account_id is None,
        charges={charge.id: charge.revision for charge in charges},
        credits=settlement.on_invoice,
        **assumed | (_succession(case, old, buyer) if old else {}),
    )
    return [*cancelled, invoice, *settlement.credit_notes]


def _refuse_second_use(case: Case, source: Issued) -> None:
    if any(reference(source.document) in (each.document.from_quote, each.document.replaces) for each in case.earlier):
        raise Refusal(f"{source.document.number} can be the source of one invoice only.", code="used_twice")


def _billable(case: Case) -> Period | None:
    """The request's period, from the day on which the seller began to bill here."""
    period, starts = case.request.period, case.seller.billing_starts
    if period is None or starts is None or starts <= period.start:
        return period
    case.decide("billing", f"Charges dated before {starts} are never billed.")
    return Period(start=starts, end=period.end) if starts <= period.end else None


def _charges(case: Case, buyer: Account, period: Period, old: Issued | None) -> list[StoredCharge]:
    only, exclude = case.request.only, case.request.exclude
    unbilled = case.toolbox(list_charges, case.seller.id, buyer.id, period, only, exclude, old.id if old else None)
    taken = {charge for each in case.earlier for charge in each.charges}
    charges = [each for each in unbilled if each.id not in taken]
    if unbilled and not charges and not case.request.lines:
        raise Refusal(f"The message asks twice for the charges of {buyer.name} in {period}.", code="used_twice")
    if charges:
        case.decide("billing", f"Unbilled charges in {period}: {len(charges)}.")
    if only or exclude:
        left_out = f"anything but {', '.join(only)}" if only else ", ".join(exclude)
        case.decide("billing", f"Charges for {left_out} are left out, and can be billed later.")
    return charges


def _existing(case: Case, buyer: Account, period: Period) -> list[Existing]:
    chosen = (case.seller.id, buyer.id, period, case.request.only, case.request.exclude)
    why = f"Nothing is new in {period} since this was issued. To bill it differently, ask for one that replaces it."
    return [Existing(id=each.id, why=why) for each in case.toolbox(list_period_invoices, *chosen)]


def _nothing_to_bill(case: Case, buyer: Account) -> Refusal:
    request, starts = case.request, case.seller.billing_starts
    chosen = f" for {', '.join(request.only)}" if request.only else " besides those left out" if request.exclude else ""
    text = f"{buyer.name} has no unbilled charges{chosen} in {request.period}."
    if starts and request.period and request.period.start < starts:
        text += f" Charges dated before {starts} are never billed."
    if months := case.toolbox(list_unbilled_months, case.seller.id, buyer.id, starts):
        text += f" It has some in {', '.join(months)}."
    return Refusal(text, code=NOTHING_TO_BILL)


def _succession(case: Case, old: Issued, buyer: Account) -> dict[str, Any]:
    """What the customer paid on the old invoice counts towards the new one."""
    same_debt = (old.document.buyer.id, old.document.currency) == (buyer.id, case.currency(buyer))
    return {
        "corrected": Standing.of(old.document, len(credit_notes_on(case, old))),
        "inherits": [*old.inherits, old.document.number] if same_debt else [],
    }
