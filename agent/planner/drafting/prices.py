"""Finds the price of each charge and stated line."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from agent.planner.drafting.case import Case
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.billing.pricing import PriceList, PriceSource
from clerkwell.billing.records import Charge, Product
from clerkwell.billing.totals import MAX_LINES
from clerkwell.errors import Refusal
from clerkwell.tasks.questions import Pause, unclear
from clerkwell.tasks.request import RequestLine
from tools_mcp.lookups.books import get_prices

_SOURCES: dict[PriceSource, str] = {
    "request": "stated in the request",
    "answer": "given in an answer",
    "charge": "from the charge",
    "account": "at the account's own price",
    "list": "at the list price",
}


@dataclass(frozen=True)
class Priced:
    """A charge or a line of the request, with its product and its price."""

    sale: Charge | RequestLine
    product: Product  # For a free line, one made up from the line itself.
    price: Decimal
    source: PriceSource
    usual_price: Decimal | None  # What it would cost had the requester stated no price.

    @property
    def supplied(self) -> Period | None:
        return self.sale.service or (Period.day(self.sale.date) if isinstance(self.sale, Charge) else None)


def price_all(case: Case, buyer: Account, charges: Sequence[Charge]) -> list[Priced]:
    """A price that is missing is noted on the case."""
    sales: list[Charge | RequestLine] = [*charges, *case.request.lines]
    if len(sales) > MAX_LINES:
        raise Refusal(f"A document holds up to {MAX_LINES:,} lines, not {len(sales):,}.", code="too_many_lines")
    price_list, currency = price_list_for(case, buyer.id, sales), case.currency(buyer)
    priced = [_priced(case, sale, place - len(charges), price_list, currency) for place, sale in enumerate(sales, 1)]
    counts = Counter(each.source for each in priced)
    said = (f"{count} {'line' if count == 1 else 'lines'} {_SOURCES[source]}" for source, count in counts.items())
    case.decide("price", f"Prices: {', '.join(said)}.")
    return priced


def price_list_for(case: Case, account: str, sales: Sequence[Charge | RequestLine] = ()) -> PriceList:
    """Pauses if the request names a product that is not on file."""
    skus = sorted({sale.sku for sale in sales if sale.sku} | {*case.request.only, *case.request.exclude})
    price_list = case.toolbox(get_prices, case.seller.id, account, skus) if skus else PriceList(products={}, prices=[])
    if unknown := [repr(sku) for sku in skus if sku not in price_list.products]:
        text = f"There is no product {', '.join(unknown[:10])}."
        raise Pause(unclear(f"{text} Use a sku on file, or a line with a description and a unit_price instead."))
    return price_list


def _priced(case: Case, sale: Charge | RequestLine, number: int, price_list: PriceList, currency: str) -> Priced:
    """First found: stated in the request, on the charge, the account's price on that day, the list price."""
    charge = sale if isinstance(sale, Charge) else None
    product = price_list.products[sale.sku] if sale.sku else Product(sku="-", name="-")
    if isinstance(sale, RequestLine):
        listed = product
        product = listed.but(**sale.model_dump(include={"unit", "supply", "tax_class"}, exclude_none=True))
        if sale.sku and (listed.supply, listed.tax_class) != (product.supply, product.tax_class):
            case.need_approval(
                f"{product.name} is to be taxed as {product.tax_class} {product.supply}, unlike on file."
            )
    day = charge.date if charge else sale.service_start or case.issue_date
    usual = price_list.usual(sale.sku, day, currency, case.seller.currency) if sale.sku else None
    if sale.unit_price is not None:
        source: PriceSource = "charge" if charge else "request"
        return Priced(sale, product, sale.unit_price, source, usual[0] if usual and not charge else None)
    if usual:
        return Priced(sale, product, *usual, None)
    name = sale.description or product.name
    needs = f"needs a {'gross' if case.request.prices_include_tax and not charge else 'net'} unit price in {currency}"
    if product.price is not None:
        key = f"unit_price_{product.sku}"
        why = f"{name} is listed in {product.currency or case.seller.currency}, so it {needs}."
    else:
        key = f"unit_price_{charge.id if charge else number}"
        why = f"{name} ({f'charge {charge.id}' if charge else f'line {number}'}) {needs}."
    if key not in case.item.facts:
        case.lacking[key] = why
    return Priced(sale, product, Decimal(case.item.facts.get(key, 0)), "answer", None)
