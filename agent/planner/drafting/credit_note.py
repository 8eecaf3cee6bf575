"""Credit notes: asked for, or made beside another document."""

from collections.abc import Sequence
from typing import Any

from agent.planner.drafting.buyer import require_same_account
from agent.planner.drafting.case import Case
from agent.planner.drafting.composing import checked, converted, new_document, totals_of
from agent.planner.drafting.credited import credited_lines
from agent.planner.drafting.repeats import guard
from agent.planner.drafting.taxing import Taxing
from clerkwell.billing.corrections import Creditable
from clerkwell.billing.document import Allowance, Document, Line, Reference
from clerkwell.billing.fields import Language
from clerkwell.billing.gross import keeping, to_net
from clerkwell.billing.law.treatment import Supplied
from clerkwell.billing.parties import Account, Customer
from clerkwell.billing.totals import VatGroup
from clerkwell.billing.wording import say
from clerkwell.errors import Refusal
from clerkwell.tasks.drafts import Draft
from clerkwell.tasks.questions import Pause, unclear
from tools_mcp.lookups.books import get_account
from tools_mcp.lookups.ledger import Issued


def draft_credit_note(case: Case) -> list[Draft]:
    request = case.request
    left = creditable(case, case.referenced(request.corrects or "", "invoice"))
    invoice = left.invoice
    require_same_account(case, f"{invoice.number}", invoice.buyer)
    if left.net <= 0:
        raise Refusal(f"{invoice.number} has been credited in full already.", code="exceeds_invoice")
    if case.seller.approval.credit_notes:
        case.approvals.append("A credit note gives money back.")
    case.decide("credit", f"Prices and VAT rates are those of {invoice.number}.")
    if not request.lines:
        return [credit_note(case, left, *whole_of(case, left), request=request)]

    sold, lump_sums = credited_lines(case, left)
    case.ask_for_gaps()
    assumed = guard(case, invoice.buyer.id, [*sold, *lump_sums], invoice.number)
    included: list[VatGroup] = []
    if request.prices_include_tax:
        if any(line.unit_price is None for line in request.lines):
            raise Pause(unclear(f"The prices on {invoice.number} are net. With prices_include_tax, state every price."))
        lines, _, included = to_net([*sold, *lump_sums], [], invoice.currency)
        sold, lump_sums = lines[: len(sold)], lines[len(sold) :]
    left.check_lines(sold)
    return [credit_note(case, left, [*sold, *lump_sums], left.discounts_on(sold), included, request=request, **assumed)]


def creditable(case: Case, issued: Issued) -> Creditable:
    invoice = issued.document
    if issued.request is None:
        invoice = _with_grounds(case, invoice)
    drafted = [each.document for each in case.earlier if each.document.corrects == reference(invoice)]
    return Creditable(invoice, [*issued.credit_notes, *drafted])


def reference(document: Document) -> Reference:
    return Reference(number=document.number or "", issue_date=document.issue_date)


def whole_of(case: Case, left: Creditable) -> tuple[list[Line], list[Allowance]]:
    return left.everything(say(language_of(case, left), "credit_for_invoice", number=left.invoice.number))


def language_of(case: Case, left: Creditable) -> Language:
    return (case.request.kind == "credit_note" and case.request.language) or left.invoice.language


def credit_note(
    case: Case,
    left: Creditable,
    lines: Sequence[Line],
    allowances: Sequence[Allowance],
    included_vat: Sequence[VatGroup] = (),
    notes: Sequence[str] = (),
    **assumed: Any,
) -> Draft:
    invoice, asked = left.invoice, case.request.kind == "credit_note"
    totals = keeping(included_vat, totals_of(case, lines, allowances, invoice.currency), invoice.currency)
    categories = {line.vat_category for line in lines}
    document = new_document(
        case,
        "credit_note",
        _buyer(case, invoice),
        notes=notes,
        language=language_of(case, left),
        currency=invoice.currency,
        buyer_reference=(asked and case.request.buyer_reference)
        or invoice.buyer_reference
        or case.request.buyer_reference,
        delivery=invoice.delivery,
        e_invoice=None if invoice.e_invoice == "factur-x" else invoice.e_invoice,
        corrects=reference(invoice),
        lines=list(lines),
        allowances=list(allowances),
        totals=left.capped(totals),
        exemptions=[each for each in invoice.exemptions if each.category in categories],
    )
    if invoice.local_tax:
        document = converted(document, invoice.local_tax.exchange)
    return checked(case, document, corrected=left.standing, **assumed)


def _buyer(case: Case, invoice: Document) -> Account:
    """As the invoice showed them, with what has been filled in since."""
    case.account_id = case.account_id or invoice.buyer.id
    stored = case.toolbox(get_account, case.seller.id, invoice.buyer.id) or invoice.buyer
    empty = (name for name in Customer.model_fields if getattr(invoice.buyer, name) is None)
    return invoice.buyer.but(**{name: getattr(stored, name) for name in empty})


def _with_grounds(case: Case, invoice: Document) -> Document:
    """An earlier tool's invoice says that it bore no VAT, but not why. Today's law and account must tell."""
    if all(line.vat_rate for line in invoice.lines):
        return invoice
    buyer = _buyer(case, invoice)
    taxing = Taxing(case, buyer, [Supplied(supply="service", tax_class="standard", period=invoice.supplied)])
    case.ask_for_gaps()
    ground = next(iter(taxing.treatments[0].values()))
    if ground.vat_rate or len(invoice.lines) > 1:
        case.decide("vat", f"{invoice.number} does not say why a part bore no VAT, so that part is zero-rated.")
        return invoice
    case.decide("vat", f"{invoice.number} does not say why it bore no VAT, so it is taken for a service.")
    breakdown = [each.but(category=ground.vat_category) for each in invoice.totals.vat_breakdown]
    return invoice.but(
        lines=[line.but(vat_category=ground.vat_category) for line in invoice.lines],
        totals=invoice.totals.but(vat_breakdown=breakdown),
        exemptions=taxing.exemptions,
    )
