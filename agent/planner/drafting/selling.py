"""Prices and taxes what is sold: the part that invoices and quotes share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from agent.planner.drafting.case import Case
from agent.planner.drafting.composing import new_document, totals_of
from agent.planner.drafting.prices import Priced, price_all
from agent.planner.drafting.taxing import Taxing
from clerkwell.billing.allowances import allowances_for, bases
from clerkwell.billing.approval import deepest_discount
from clerkwell.billing.document import Allowance, Document, Exemption, Line
from clerkwell.billing.fields import Kind
from clerkwell.billing.gross import to_net
from clerkwell.billing.law.treatment import Supplied, Treatment
from clerkwell.billing.money import percent_of, rounded, total
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import priced_line, split_price
from clerkwell.billing.records import Charge
from clerkwell.billing.wording import say
from clerkwell.errors import Refusal
from clerkwell.tasks.questions import Pause, unclear
from clerkwell.tasks.request import RequestLine


@dataclass
class Sold:
    priced: list[Priced]
    stated: list[Line] = field(default_factory=list)  # Those of the lines that are no charges, as they were stated.
    lines: list[Line] = field(default_factory=list)
    allowances: list[Allowance] = field(default_factory=list)
    exemptions: list[Exemption] = field(default_factory=list)
    local_currency: str | None = None
    notes: list[str] = field(default_factory=list)


def sell(case: Case, buyer: Account, charges: Sequence[Charge] = ()) -> Sold:
    """Raises Lacking with every fact that is missing so far."""
    currency, priced = case.currency(buyer), price_all(case, buyer, charges)
    taxing = Taxing(case, buyer, [_supplied(case, each) for each in priced], case.language(buyer))
    case.ask_for_gaps()
    taxing.check_vat_id()

    sold = Sold(priced, exemptions=taxing.exemptions, local_currency=taxing.local_currency(currency))
    usual: list[Decimal | None] = []
    priced_here: list[int] = []  # The lines whose prices are not from the books.
    for each, treatments in zip(priced, taxing.treatments, strict=True):
        lines = _lines(each, treatments, each.price, each.sale.discount_percent, currency)
        if isinstance(each.sale, RequestLine) and each.source in ("request", "answer"):
            priced_here += range(len(sold.lines), len(sold.lines) + len(lines))
        if len(lines) > 1:
            case.decide("vat", f"The VAT changes during {each.supplied}, so that line is split by its days.")
        sold.lines += lines
        sold.stated += lines if isinstance(each.sale, RequestLine) else []
        usual += _usual_nets(each, treatments, lines, currency)
    sold.allowances = _discount(case, sold.lines, buyer, currency)
    if case.request.prices_include_tax:
        _take_out_vat(case, sold, priced_here, currency)
    if any(line.gross_price for line in sold.lines):
        sold.notes.append(say(case.language(buyer), "gross_prices"))
        case.decide("price", "The stated prices include VAT. It is taken out once for each rate, so their sum is kept.")
    if not case.request.from_quote:  # A quote's discounts passed this check when it was made.
        _check_discount(case, sold, usual)
    return sold


def sales_document(case: Case, kind: Kind, buyer: Account, sold: Sold, **parts: Any) -> Document:
    totals = totals_of(case, sold.lines, sold.allowances, case.currency(buyer))
    sale: dict[str, Any] = {
        "lines": sold.lines,
        "allowances": sold.allowances,
        "exemptions": sold.exemptions,
        "notes": sold.notes,
    }
    return new_document(case, kind, buyer, totals=totals, **sale | parts)


def _supplied(case: Case, priced: Priced) -> Supplied:
    what = priced.product.model_dump(include=set(Supplied.model_fields))
    return Supplied(**what, period=priced.supplied or Period.day(case.issue_date))


def _lines(
    priced: Priced, treatments: dict[Period, Treatment], price: Decimal, discount: Decimal | None, currency: str
) -> list[Line]:
    """One line, or one for each rate that was in force during the supply."""
    sale, product = priced.sale, priced.product
    prices = split_price(sale.quantity, price, list(treatments), currency)
    return [
        priced_line(
            sale.quantity,
            part_price,
            discount,
            currency,
            sku=sale.sku,
            description=sale.description or product.name,
            unit=product.unit,
            supply=product.supply,
            supplied=priced.supplied and period,
            vat_category=treatment.vat_category,
            vat_rate=treatment.vat_rate,
        )
        for (period, treatment), part_price in zip(treatments.items(), prices, strict=True)
    ]


def _usual_nets(
    priced: Priced, treatments: dict[Period, Treatment], lines: list[Line], currency: str
) -> Sequence[Decimal | None]:
    """None where the line's own price is the usual one. Charges come from the seller's systems, so they always are."""
    if isinstance(priced.sale, Charge):
        return [line.net for line in lines]
    if priced.sale.quantity < 0:
        return [Decimal(0)] * len(lines)
    if priced.usual_price is None:
        return [None] * len(lines)
    return [line.net for line in _lines(priced, treatments, priced.usual_price, None, currency)]


def _discount(case: Case, lines: list[Line], buyer: Account, currency: str) -> list[Allowance]:
    request, language = case.request, case.language(buyer)
    net = total((line.net for line in lines), currency)
    if net < 0:
        raise Refusal(
            f"The lines come to {net} {currency}. To give money back, ask for a credit note.", code="negative_total"
        )
    if request.discount_percent:
        amount = percent_of(net, request.discount_percent, currency)
        reason = say(language, "discount_percent", percent=case.formats(buyer).percent(request.discount_percent))
    else:
        amount, reason = rounded(request.discount_amount or Decimal(0), currency), say(language, "discount")
    if amount > net:
        raise Refusal(f"The discount of {amount} exceeds the lines' {net} {currency}.", code="discount_exceeds_total")
    return allowances_for(amount, reason, "discount", bases(lines), currency)


def _take_out_vat(case: Case, sold: Sold, gross: list[int], currency: str) -> None:
    # A discount could be gross or net, and a quote could not hold its prices for its invoice.
    if len(gross) < len(sold.lines) and (sold.allowances or case.request.kind == "quote"):
        raise Pause(unclear("Prices on file are net, and cannot be mixed with gross ones here. State every price."))
    if not gross:
        raise Pause(unclear("prices_include_tax is set, but no price is stated, and prices on file are net."))
    lines, sold.allowances = to_net([sold.lines[index] for index in gross], sold.allowances, currency)
    for index, line in zip(gross, lines, strict=True):
        sold.lines[index] = line


def _check_discount(case: Case, sold: Sold, usual: Sequence[Decimal | None]) -> None:
    pairs = zip(usual, sold.lines, strict=True)
    deepest = deepest_discount(
        [(line.net + line.discount if net is None else net, line) for net, line in pairs], sold.allowances
    )
    if deepest > (limit := case.seller.approval.discount_percent_above):
        case.need_approval(f"A discount of {deepest.normalize():f} % is above the limit of {limit} %.")
