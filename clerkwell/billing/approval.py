"""When a second person must agree."""

from decimal import Decimal

from clerkwell.billing.fields import Model, Percent, Price


class ApprovalPolicy(Model):
    net_above: Price = Decimal(10_000)
    discount_percent_above: Percent = Decimal(15)
    credit_notes: bool = True
