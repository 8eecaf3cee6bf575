"""Settles an account's open credits with a period's invoice."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from agent.planner.drafting.case import Case
from agent.planner.drafting.credit_note import credit_note, creditable
from agent.planner.drafting.selling import Sold
from clerkwell.billing.allowances import allowances_for, bases
from clerkwell.billing.money import rounded, total
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.wording import say
from clerkwell.tasks.drafts import CreditUse, Draft
from tools_mcp.lookups.books import OpenCredit, list_credits
from tools_mcp.lookups.ledger import Issued


@dataclass
class Settlement:
    on_invoice: dict[str, CreditUse] = field(default_factory=dict)
    credit_notes: list[Draft] = field(default_factory=list)


def settle_credits(case: Case, buyer: Account, period: Period, sold: Sold, replaced: Issued | None) -> Settlement:
    """A credit that names an invoice becomes a credit note. Any other becomes an allowance, added to `sold`."""
    released = replaced.credits_used if replaced else {}
    by_invoice = defaultdict(list)
    for credit in case.toolbox(list_credits, case.seller.id, buyer.id, period.end, list(released)):
        drafted = sum(each.credits[credit.id].amount for each in case.earlier if credit.id in each.credits)
        used = credit.used + drafted - released.get(credit.id, 0)
        if rounded(credit.amount - used, case.currency(buyer)) > 0:
            by_invoice[credit.invoice].append(credit.but(used=used))
    settlement = Settlement(_as_allowances(case, buyer, by_invoice.pop(None, []), sold))
    for number, credits in by_invoice.items():
        settlement.credit_notes += _as_credit_note(case, case.referenced(f"{number}", "invoice"), credits)
    return settlement


def _as_allowances(case: Case, buyer: Account, credits: list[OpenCredit], sold: Sold) -> dict[str, CreditUse]:
    currency, language = case.currency(buyer), case.language(buyer)
    uses = _use(credits, total(bases(sold.lines, sold.allowances).values(), currency), currency)
    for credit in credits:
        if use := uses.get(credit.id):
            reason, room = credit.reason or say(language, "credit"), bases(sold.lines, sold.allowances)
            sold.allowances += allowances_for(use.amount, reason, "credit", room, currency)
            case.decide("credit", f"Credit {credit.id} names no invoice, so {use.amount} {currency} comes off here.")
    if carried := _unused(credits, uses, currency):
        sold.notes.append(say(language, "credit_carried", amount=case.formats(buyer).money(carried)))
        case.decide("credit", f"{carried} {currency} of credit exceeds this invoice, and is carried forward.")
    return uses


def _as_credit_note(case: Case, named: Issued, credits: list[OpenCredit]) -> list[Draft]:
    invoice, currency = named.document, named.document.currency
    with case.beside() as aside:
        left = creditable(aside, named)
        uses = _use(credits, left.net, currency)
        if excess := _unused(credits, uses, currency):
            text = f"{excess} {currency} of credit exceeds what is left of {invoice.number}, and stays open."
            case.decide("credit", text)
        if not uses:
            return []
        for each in (case, aside):
            each.decide("credit", f"Credit {', '.join(uses)} names {invoice.number}, so it is a credit note on that.")
        reasons = (credit.reason or say(invoice.language, "credit") for credit in credits if credit.id in uses)
        amount = total((use.amount for use in uses.values()), currency)
        return [credit_note(aside, left, left.lump_sum(amount, "; ".join(dict.fromkeys(reasons))), [], credits=uses)]


def _use(credits: list[OpenCredit], room: Decimal, currency: str) -> dict[str, CreditUse]:
    """Oldest first, until the room is filled."""
    uses = {}
    for credit in credits:
        if (amount := min(rounded(credit.amount - credit.used, currency), room)) > 0:
            uses[credit.id] = CreditUse(revision=credit.revision, used_before=credit.used, amount=amount)
            room -= amount
    return uses


def _unused(credits: list[OpenCredit], uses: dict[str, CreditUse], currency: str) -> Decimal:
    open_amounts = (rounded(credit.amount - credit.used, currency) for credit in credits)
    return total(open_amounts, currency) - total((use.amount for use in uses.values()), currency)
