"""Quotes, and the request that turns one into an invoice."""

from agent.planner.drafting.buyer import buyer_of, require_same_account
from agent.planner.drafting.case import Case
from agent.planner.drafting.composing import check_amount, checked
from agent.planner.drafting.selling import Sold, sales_document, sell
from clerkwell.errors import Refusal
from clerkwell.tasks.drafts import Draft
from clerkwell.tasks.request import Request
from tools_mcp.lookups.ledger import Issued

_FIGURES = {"lines", "discount_percent", "discount_amount", "prices_include_tax"}
_CARRIED = _FIGURES | {"delivery", "language", "buyer_reference"}


def draft_quote(case: Case) -> list[Draft]:
    buyer = buyer_of(case)
    sold = sell(case, buyer)
    document = sales_document(case, "quote", buyer, sold, due_date=case.due_date(case.seller.quote_days))
    check_amount(case, document)
    return [checked(case, document, request=_pinned(case.request, sold), new_account=case.account_id is None)]


def take_over_quote(case: Case, quote: Issued) -> None:
    """Make the case's request bill what was quoted, at the quoted prices. VAT is decided anew."""
    document, request = quote.document, case.request
    require_same_account(case, f"{document.number}", document.buyer)
    if changed := ", ".join(sorted(request.stated().keys() & _FIGURES)):
        raise Refusal(
            f"A quote is invoiced as it stands, without {changed}. Ask for a new quote.", code="quote_changed"
        )
    if document.due_date and document.due_date < case.issue_date:
        expired = f"The quote {document.number} held only until {document.due_date}."
        if case.situation.caller.account:  # The customer cannot be the one to revive it.
            case.need_approval(expired)
        else:
            case.confirm("expired", expired)
    quoted = quote.request.stated() if quote.request else {}
    case.request = Request.model_validate({name: quoted[name] for name in quoted.keys() & _CARRIED} | request.stated())
    case.decide("price", f"Lines and prices are those of the quote {document.number}.")


def _pinned(request: Request, sold: Sold) -> Request:
    """The request with today's prices written in, so that the invoice keeps them."""
    return request.but(lines=[each.sale.but(unit_price=each.price) for each in sold.priced])
