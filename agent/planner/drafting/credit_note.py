"""Credit notes: asked for, or made beside another document."""

from collections.abc import Sequence
from typing import Any

from agent.planner.drafting.buyer import buyer_on, require_same_account
from agent.planner.drafting.case import Case
from agent.planner.drafting.composing import checked, converted, new_document, totals_of
from agent.planner.drafting.credited import credited_lines
from agent.planner.drafting.repeats import guard
from agent.planner.drafting.taxing import Taxing
from clerkwell.billing.corrections import Creditable
from clerkwell.billing.document import Allowance, Document, Line, Reference
from clerkwell.billing.fields import Language
from clerkwell.billing.law.treatment import Supplied
from clerkwell.billing.parties import Account
from clerkwell.billing.wording import say
from clerkwell.errors import Refusal
from clerkwell.tasks.drafts import Draft, Standing
from tools_mcp.lookups.ledger import Issued


def draft_credit_note(case: Case) -> list[Draft]:
    request = case.request
    issued = case.referenced(request.corrects or "", "invoice")
    number, case.account_id = f"{issued.document.number}", issued.document.buyer.id
    require_same_account(case, number, issued.document.buyer)
    left = creditable(case, issued)
    if left.net <= 0:
        raise Refusal(_nothing_left(issued, left), code="exceeds_invoice")
    if case.seller.approval.credit_notes:
        case.need_approval("A credit note gives money back.")
    if not request.lines:
        case.decide("billing", f"The charges and credits on {number} stay used. To bill them anew, replace it.")
        assumed = guard(case, case.account_id, left.lines, number)
        return [credit_note(case, left, *whole_of(case, left), request=request, **assumed)]

    sold, lump_sums = credited_lines(case, left)
    case.ask_for_gaps()
    assumed = guard(case, case.account_id, [*sold, *lump_sums], number)
    sold, discounts = left.taking_back(sold)
    if not any(line.net for line in (*sold, *lump_sums)):
        raise Refusal("The lines come to 0, so there is nothing to credit.", code="nothing_to_credit")
    if discounts:
        case.decide("credit", f"The lines' share of the discount on {number} was never paid, so it is not given back.")
    return [credit_note(case, left, [*sold, *lump_sums], discounts, request=request, **assumed)]


def creditable(case: Case, issued: Issued) -> Creditable:
    invoice = issued.document if issued.request else _from_earlier_tool(case, issued.document)
    return Creditable(invoice, credit_notes_on(case, issued))


def credit_notes_on(case: Case, issued: Issued) -> list[Document]:
    """Those that are issued, and those that this task has drafted."""
    drafted = [each.document for each in case.earlier if each.document.corrects == reference(issued.document)]
    return [*issued.credit_notes, *drafted]


def reference(document: Document) -> Reference:
    return Reference(number=document.number or "", issue_date=document.issue_date)


def whole_of(case: Case, left: Creditable) -> tuple[list[Line], list[Allowance]]:
    return left.everything(_credit_on(case, left.invoice))


def credit_note(
    case: Case,
    left: Creditable,
    lines: Sequence[Line],
    allowances: Sequence[Allowance],
    notes: Sequence[str] = (),
    **assumed: Any,
) -> Draft:
    invoice, buyer = left.invoice, buyer_on(case, left.invoice)
    categories = {line.vat_category for line in lines}
    case.decide("price", f"Prices and VAT rates are those of {invoice.number}.")
    document = new_document(
        case,
        "credit_note",
        buyer,
        notes=notes,
        language=_language(case, invoice),
        currency=invoice.currency,
        buyer_reference=_buyer_reference(case, invoice, buyer),
        delivery=invoice.delivery,
        e_invoice=None if invoice.e_invoice == "factur-x" else invoice.e_invoice,
        corrects=reference(invoice),
        lines=list(lines),
        allowances=list(allowances),
        totals=left.capped(totals_of(case, lines, allowances, invoice.currency)),
        exemptions=[each for each in invoice.exemptions if each.category in categories],
    )
    if invoice.local_tax:
        document = converted(document, invoice.local_tax.exchange)
    return checked(case, document, corrected=Standing.of(invoice, len(left.credit_notes)), **assumed)


def _nothing_left(issued: Issued, left: Creditable) -> str:
    number = issued.document.number
    if issued.successor:
        return f"{number} was replaced by {issued.successor.number}. Credit that one instead."
    if left.credit_notes:
        notes = ", ".join(each.number or "this message" for each in left.credit_notes)
        return f"{number} has been credited in full already, by {notes}."
    return f"{number} comes to 0, so there is nothing to credit."


def _language(case: Case, invoice: Document) -> Language:
    return (case.request.kind == "credit_note" and case.request.language) or invoice.language


def _buyer_reference(case: Case, invoice: Document, buyer: Account) -> str | None:
    """A reference that is stated for another document serves only where the account's format cannot do without."""
    stated, known = case.request.buyer_reference, invoice.buyer_reference or buyer.buyer_reference
    if case.request.kind == "credit_note":
        return stated or known
    return known or (stated if buyer.e_invoice in ("xrechnung", "peppol") else None)


def _credit_on(case: Case, invoice: Document) -> str:
    return say(_language(case, invoice), "credit_for_invoice", number=invoice.number)


def _from_earlier_tool(case: Case, invoice: Document) -> Document:
    """Its lines are only sums. It may say that it bore no VAT, but not why: today's law and account must tell."""
    invoice = invoice.but(lines=[line.but(description=_credit_on(case, invoice)) for line in invoice.lines])
    if all(line.vat_rate for line in invoice.lines):
        return invoice
    supplied = Supplied(supply="service", tax_class="standard", period=invoice.supplied)
    with case.beside() as trial:  # What it decides holds only if its ground is taken.
        taxing = Taxing(trial, buyer_on(trial, invoice), [supplied], _language(case, invoice))
        trial.ask_for_gaps()
    ground = next(iter(taxing.treatments[0].values()))
    if ground.vat_rate or len(invoice.lines) > 1:
        case.decide("vat", f"{invoice.number} does not say why a part bore no VAT, so that part is zero-rated.")
        return invoice
    case.decide("vat", f"{invoice.number} does not say why it bore no VAT, so it is taken for a service. {ground.why}")
    breakdown = [each.but(category=ground.vat_category) for each in invoice.totals.vat_breakdown]
    return invoice.but(
        lines=[line.but(vat_category=ground.vat_category) for line in invoice.lines],
        totals=invoice.totals.but(vat_breakdown=breakdown),
        exemptions=taxing.exemptions,
    )
