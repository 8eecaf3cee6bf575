"""A seller's data, as it is imported and looked up."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from clerkwell.billing.fields import (
    Amount,
    Currency,
    Day,
    Id,
    Model,
    Name,
    Percent,
    Price,
    Quantity,
    Supply,
    TaxClass,
    Text,
)
from clerkwell.billing.periods import Period


class Product(Model):
    sku: Id
    name: Name
    aliases: Annotated[list[Name], Field(max_length=50)] = []
    unit: Id | None = None
    price: Price | None = None
    currency: Currency | None = None
    supply: Supply = "service"
    tax_class: TaxClass = "standard"
    reduced_rate: Percent | None = Field(None, description="Which reduced rate applies at home, if there are several")
    exemption_reason: Name | None = Field(None, description="The legal ground that an exempt product's invoice cites")


class AccountPrice(Model):
    account: Id
    sku: Id
    price: Price
    valid_from: Day | None = None
    valid_to: Day | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.valid_from and self.valid_to and self.valid_to < self.valid_from:
            raise ValueError("valid_to lies before valid_from")
        return self


class Sale(Model):
    """What a charge and a line of a request have in common."""

    quantity: Quantity
    unit_price: Price | None = None
    discount_percent: Percent | None = None
    description: Text | None = None
    service_start: Day | None = None
    service_end: Day | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.service_start and self.service_end and self.service_end < self.service_start:
            raise ValueError("service_end lies before service_start")
        return self

    @property
    def service(self) -> Period | None:
        days = [day for day in (self.service_start, self.service_end) if day]
        return Period(start=days[0], end=days[-1]) if days else None


class Charge(Sale):
    id: Id
    account: Id
    date: Day
    sku: Id


class Credit(Model):
    id: Id
    account: Id
    date: Day
    amount: Annotated[Price, Field(gt=0)]
    reason: Text | None = None
    invoice: Id | None = None


class Payment(Model):
    id: Id
    invoice: Id
    date: Day
    amount: Amount


class EarlierInvoice(Model):
    """One VAT rate's share of an invoice that another tool issued."""

    number: Id
    account: Id
    issue_date: Day
    net: Amount
    vat_rate: Percent
    due_date: Day | None = None
    open_amount: Amount | None = None


class ExchangeRate(Model):
    """One unit of `currency` was worth `rate` units of `local_currency` on that day."""

    currency: Currency
    local_currency: Currency
    date: Day
    rate: Annotated[Price, Field(gt=Decimal(0))]
    source: Name | None = None
