"""Matches the lines of a request for a credit note with those of its invoice."""

from decimal import Decimal

from agent.planner.drafting.case import Case
from clerkwell.billing.corrections import Creditable
from clerkwell.billing.document import Line
from clerkwell.billing.gross import to_net
from clerkwell.billing.money import percent_of
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import line_net, priced_line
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
    gross, stated, number = case.request.prices_include_tax, asked.unit_price, left.invoice.number
    prices = [_gross_price(line, left.currency) if gross else line.unit_price for line in billed]
    in_full = [line for line, price in zip(billed, prices, strict=True) if stated in (None, price)]
    line, listed = (in_full or billed)[0], ", ".join(map(str, sorted(set(prices))))
    terms = {(each.group, each.unit_price, each.discount_percent) for each in in_full}
    if len(terms or {each.group for each in billed}) > 1:
        text = f"{line.description} is on {number} on different terms, at {listed}."
        if stated is not None:
            raise Pause(unclear(f"{text} Credit an amount instead: a line with a description and no sku."))
        case.lacking[key] = f"{text} Which unit price is to be credited?"
    if stated is not None and stated > max(prices):
        text = f"{line.description} cost {listed} {'gross' if gross else 'net'} on {number}, less than {stated}."
        raise Refusal(text, code="exceeds_invoice")
    described = line.model_dump(include=_TAKEN_OVER) | {
        "description": (asked.sku and asked.description) or line.description,
        "supplied": asked.service or Period.covering(each.supplied for each in in_full or billed if each.supplied),
    }
    if in_full or stated is None:
        discount = asked.discount_percent or line.discount_percent
        described["gross_price"] = line.gross_price
        return priced_line(asked.quantity, line.unit_price, discount, left.currency, **described)
    part = priced_line(asked.quantity, stated, asked.discount_percent, left.currency, **described)
    return to_net([part], [], left.currency)[0][0] if gross else part


def _gross_price(line: Line, currency: str) -> Decimal:
    return line.gross_price or line.unit_price + percent_of(line.unit_price, line.vat_rate, currency)


def _lump_sum(case: Case, left: Creditable, asked: RequestLine, price: Decimal) -> list[Line]:
    amount = line_net(asked.quantity, price, asked.discount_percent, left.currency)
    lines = left.lump_sum(amount, f"{asked.description}", gross=case.request.prices_include_tax)
    if len(lines) > 1:
        case.decide("credit", f"{asked.description} is shared among the invoice's VAT rates, by their amounts.")
    return lines
