"""Matches the lines of a request for a credit note with those of its invoice."""

from decimal import Decimal

from agent.planner.drafting.case import Case
from clerkwell.billing.corrections import Creditable
from clerkwell.billing.document import Line
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import priced_line
from clerkwell.errors import Refusal
from clerkwell.tasks.questions import Pause, unclear
from clerkwell.tasks.request import RequestLine

_TAKEN_OVER = {"sku", "unit", "supply", "vat_category", "vat_rate"}


def credited_lines(case: Case, left: Creditable) -> tuple[list[Line], list[Line]]:
    """Those that take back something that was billed, and those that are only an amount."""
    sold, lump_sums = [], []
    for number, asked in enumerate(case.request.lines, 1):
        if asked.quantity < 0:
            raise Pause(unclear("A credit note carries positive quantities. Leave out the minus sign."))
        key = f"unit_price_{number}"
        if key in case.item.facts:
            asked = asked.but(unit_price=Decimal(case.item.facts[key]))
        if billed := _billed(left, asked):
            sold.append(_taken_back(case, left, asked, billed, key))
        elif asked.unit_price is None:
            case.lacking[key] = f"How much is to be credited for {asked.description}, in {left.invoice.currency}?"
        else:
            lump_sums += _lump_sum(case, left, asked, asked.unit_price)
    return sold, lump_sums


def _billed(left: Creditable, asked: RequestLine) -> list[Line]:
    lines = [line for line in left.lines if line.quantity > 0]
    if not asked.sku:
        return [line for line in lines if line.description.casefold() == f"{asked.description}".casefold()]
    if billed := [line for line in lines if line.sku == asked.sku]:
        return billed
    skus = ", ".join(sorted({line.sku for line in lines if line.sku})[:20]) or "none"
    raise Pause(unclear(f"{left.invoice.number} has no line for {asked.sku!r}. Its products are: {skus}."))


def _taken_back(case: Case, left: Creditable, asked: RequestLine, billed: list[Line], key: str) -> Line:
    """A stated price picks the lines that were billed at it. A lower one gives back that much of each unit."""
    gross, stated = case.request.prices_include_tax, asked.unit_price
    in_full = [line for line in billed if stated is None or (line.unit_price == stated and not gross)]
    line = (in_full or billed)[0]
    terms = {(each.group, each.unit_price, each.discount_percent) for each in in_full}
    if len(terms or {each.group for each in billed}) > 1:
        prices = ", ".join(sorted({str(each.unit_price) for each in billed}))
        text = f"{line.description} is on {left.invoice.number} on different terms, at {prices}."
        if stated is not None:
            raise Pause(unclear(f"{text} Credit an amount instead: a line with a description and no sku."))
        case.lacking[key] = f"{text} Which unit price is to be credited?"
    if stated is not None and not gross and stated > max(each.unit_price for each in billed):
        raise Refusal(f"{line.description} cost less than {stated} on {left.invoice.number}.", code="exceeds_invoice")
    return priced_line(
        asked.quantity,
        line.unit_price if stated is None else stated,
        asked.discount_percent or (line.discount_percent if in_full else None),
        left.invoice.currency,
        description=asked.description or line.description,
        supplied=asked.service or Period.covering(each.supplied for each in in_full or billed if each.supplied),
        **line.model_dump(include=_TAKEN_OVER),
    )


def _lump_sum(case: Case, left: Creditable, asked: RequestLine, price: Decimal) -> list[Line]:
    described = {"description": asked.description, "vat_category": "S"}
    amount = priced_line(asked.quantity, price, asked.discount_percent, left.invoice.currency, **described).net
    lines = left.lump_sum(amount, f"{asked.description}")
    if len(lines) > 1:
        case.decide("credit", f"{asked.description} is shared among the invoice's VAT rates, by their amounts.")
    return lines
