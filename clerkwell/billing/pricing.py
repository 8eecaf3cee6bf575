"""Which price applies, and the line that it makes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any, Literal

from clerkwell.billing.document import Line
from clerkwell.billing.fields import Model
from clerkwell.billing.money import MINOR_UNITS, allocate, percent_of, to_places
from clerkwell.billing.periods import Period
from clerkwell.billing.records import AccountPrice, Product
from clerkwell.billing.totals import extended

PriceSource = Literal["request", "answer", "charge", "account", "list"]


class PriceList(Model):
    """Some products, with one account's prices for them."""

    products: dict[str, Product]
    prices: list[AccountPrice]

    def usual(self, sku: str, day: date, currency: str, list_currency: str) -> tuple[Decimal, PriceSource] | None:
        """The account's price on that day, else the list price if it is in the right currency."""
        for each in self._newest_first[sku]:
            if (each.valid_from or date.min) <= day <= (each.valid_to or date.max):
                return each.price, "account"
        product = self.products[sku]
        if product.price is not None and (product.currency or list_currency) == currency:
            return product.price, "list"
        return None

    @cached_property
    def _newest_first(self) -> dict[str, list[AccountPrice]]:
        by_sku = defaultdict(list)
        for each in sorted(self.prices, key=lambda each: each.valid_from or date.min, reverse=True):
            by_sku[each.sku].append(each)
        return by_sku


def line_net(quantity: Decimal, unit_price: Decimal, discount_percent: Decimal | None, currency: str) -> Decimal:
    amount = extended(quantity, unit_price, currency)
    return amount - percent_of(amount, discount_percent or Decimal(0), currency)


def priced_line(
    quantity: Decimal, unit_price: Decimal, discount_percent: Decimal | None, currency: str, **described: Any
) -> Line:
    net = line_net(quantity, unit_price, discount_percent, currency)
    figures = {"quantity": quantity, "unit_price": unit_price, "discount_percent": discount_percent or None}
    return Line(**described | figures | {"discount": extended(quantity, unit_price, currency) - net, "net": net})


def coming_to(line: Line, net: Decimal, currency: str) -> Line:
    """The line with the unit price that gives it this net."""
    return line.but(net=net, unit_price=unit_price_for(net + line.discount, line.quantity, currency))


def unit_price_for(amount: Decimal, quantity: Decimal, currency: str) -> Decimal:
    """The price with the fewest places that makes this quantity come to this amount."""
    prices = (to_places(Fraction(amount) / Fraction(quantity), digits) for digits in count(MINOR_UNITS[currency]))
    return next(price for price in prices if extended(quantity, price, currency) == amount)


def split_price(quantity: Decimal, unit_price: Decimal, parts: Sequence[Period], currency: str) -> list[Decimal]:
    """The unit prices of a supply that is taxed in parts, in proportion to their days."""
    if len(parts) == 1 or not quantity:
        return [unit_price] * len(parts)
    days = [Decimal((part.end - part.start).days + 1) for part in parts]
    amounts = allocate(extended(quantity, unit_price, currency), days, currency)
    return [unit_price_for(amount, quantity, currency) for amount in amounts]
