"""Makes a whole document of its parts, and checks all that could go wrong once it has a number."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from agent.planner.drafting.case import Case
from clerkwell.billing.document import Allowance, Document, Line, LocalTax, Note
from clerkwell.billing.fields import Kind
from clerkwell.billing.gross import keeping_gross
from clerkwell.billing.law.content import with_legal_content
from clerkwell.billing.money import rounded
from clerkwell.billing.parties import Account
from clerkwell.billing.records import ExchangeRate
from clerkwell.billing.totals import Adjustment, FigureLine, Figures, Totals
from clerkwell.errors import Refusal
from clerkwell.settings import settings
from clerkwell.tasks.drafts import Draft
from tools_mcp.documents import calculate_totals, check_document, get_logo
from tools_mcp.einvoice import can_carry, missing_for
from tools_mcp.lookups.books import get_exchange_rate


def totals_of(case: Case, lines: Sequence[Line], allowances: Sequence[Allowance], currency: str) -> Totals:
    figures = Figures(
        currency=currency,
        lines=[
            FigureLine(**line.model_dump(include=set(FigureLine.model_fields)), allowances=[line.discount])
            for line in lines
        ],
        allowances=[Adjustment(**each.model_dump(include=set(Adjustment.model_fields))) for each in allowances],
    )
    return keeping_gross(case.toolbox(calculate_totals, figures), lines, allowances, currency)


def new_document(case: Case, kind: Kind, buyer: Account, *, notes: Sequence[str] = (), **parts: Any) -> Document:
    request = case.request
    usual = {
        "language": case.language(buyer),
        "currency": case.currency(buyer),
        "buyer_reference": request.buyer_reference or buyer.buyer_reference,
        "delivery": request.delivery,
        "issue_date": case.issue_date,
    }
    printed = [*notes, request.note] if request.note and kind == request.kind else notes
    return Document(
        kind=kind,
        preview=case.preview,
        seller=case.seller.issuer,
        logo=case.toolbox(get_logo, case.seller.id) if case.seller.logo else None,
        buyer=buyer,
        notes=[Note(text=text) for text in printed],
        **usual | parts,
    )


def in_local_currency(case: Case, document: Document, local_currency: str | None) -> Document:
    if not local_currency or not document.totals.tax_total:
        return document
    pair, day = (document.currency, local_currency), min(document.supplied.end, document.issue_date)
    exchange = case.toolbox(get_exchange_rate, case.seller.id, *pair, day)
    if exchange is None and (answer := case.item.facts.get("exchange_rate")):
        exchange = ExchangeRate(currency=pair[0], local_currency=pair[1], date=day, rate=Decimal(answer))
    if exchange is None:
        why = f"The VAT must also be shown in {pair[1]}. How many {pair[1]} was 1 {pair[0]} worth on {day}?"
        case.lacking["exchange_rate"] = why
        return document
    case.decide("vat", f"VAT is also shown in {pair[1]}, at {exchange.rate} for 1 {pair[0]} on {exchange.date}.")
    return converted(document, exchange)


def converted(document: Document, exchange: ExchangeRate) -> Document:
    amount = rounded(Fraction(document.totals.tax_total) * Fraction(exchange.rate), exchange.local_currency)
    return document.but(local_tax=LocalTax(exchange=exchange, amount=amount))


def checked(case: Case, document: Document, **assumed: Any) -> Draft:
    """Raises Lacking, Refusal or Fault for whatever would keep the document from being printed and valid."""
    if document.kind in ("invoice", "credit_note"):
        document = _as_e_invoice(case, document)
    document = document.but(decisions=list(case.decisions))
    with case.noting_gaps():
        document = with_legal_content(settings().law, case.seller, document)
    if not case.preview and document.e_invoice:
        case.lacking |= missing_for(document, "factur-x") | missing_for(document, document.e_invoice)
    source = document.corrects or document.replaces or document.from_quote
    if source and case.request.issue_date and document.issue_date < source.issue_date:
        case.lacking["issue_date"] = f"This cannot be dated before {source.number}, which is of {source.issue_date}."
    case.ask_for_gaps()
    case.toolbox(check_document, case.seller.id, document)
    usual = {"item": case.index, "dated_today": not case.request.issue_date, "approvals": list(case.approvals)}
    return Draft(document=document, **usual | assumed)


def check_amount(case: Case, document: Document) -> None:
    net, currency, limit = document.totals.tax_exclusive, case.seller.currency, case.seller.approval.net_above
    stated = f"{net} {document.currency}"
    if document.currency != currency:
        exchange = case.toolbox(get_exchange_rate, case.seller.id, document.currency, currency, document.issue_date)
        net = rounded(net * exchange.rate, currency) if exchange else net
        stated += f" ({net} {currency})" if exchange else ", at face value for want of an exchange rate,"
    if net > limit:
        case.need_approval(f"The net amount of {stated} is above the limit of {limit} {currency}.")


def _as_e_invoice(case: Case, document: Document) -> Document:
    stated = case.request.e_invoice if document.kind == case.request.kind else None
    asked = stated or document.e_invoice or document.buyer.e_invoice
    if can_carry(document):
        return document.but(e_invoice=asked or "factur-x")
    reason = "EN 16931 cannot express this document's currency, rates or amounts"
    if asked:
        raise Refusal(f"{reason}, so it cannot be made as {asked}.", code="unfit_format")
    case.decide("legal", f"{reason}, so the PDF holds no XML.")
    return document
