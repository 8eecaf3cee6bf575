"""What the law asks about a seller."""

from contextlib import suppress
from datetime import date
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from clerkwell.billing.fields import Country, Day, Id, Model, Name, Percent, Supply, Text
from clerkwell.billing.parties import Issuer
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.errors import InvalidInput

ConsumerServices = Literal["taxed", "outside_scope"]


class SalesTax(Model):
    """The combined state and local rate of one place. A rate of 0 says that the seller collects none there."""

    region: Name = Field(description='A state, or "*" for every state that has no entry of its own')
    postal_code: Id | None = Field(None, description="A ZIP code or its first digits; the longest match wins")
    rate: Percent
    since: Day = date(2020, 1, 1)
    supplies: list[Supply] = Field(["goods", "digital", "service"], description="What the state taxes")


class Taxpayer(Issuer):
    legal_form: Name | None = None
    registered_office: Name | None = None
    share_capital: Name | None = None
    directors: list[Name] = []
    supervisory_chair: Name | None = None
    footer: list[Name] = Field([], description="Further statements for the footer, printed as they stand")
    late_payment_terms: Text | None = None
    early_payment_terms: Text | None = None

    small_business: bool = False
    small_business_until: Day | None = None
    cash_accounting: bool = False
    vat_on_debits: bool = False
    oss: bool = Field(False, description="Consumers in other EU states pay their own state's VAT")
    oss_since: Day | None = None
    vat_registrations: dict[Country, Id] = Field({}, description="VAT ids held in countries outside the EU")
    reduced_rates: dict[Country, Percent] = Field({}, description="What reduced products bear, by country")
    consumer_services_abroad: ConsumerServices | None = None
    reverse_charge_accounts: list[Id] = Field([], description="Accounts at home that owe the VAT themselves")
    sales_tax: list[SalesTax] = []
    tax_exempt_accounts: list[Id] = Field([], description="Accounts whose sales tax exemption certificate is on file")

    @field_validator("vat_id")
    @classmethod
    def _compact(cls, vat_id: str | None, info: ValidationInfo) -> str | None:
        with suppress(InvalidInput):  # check_seller names the fault, along with any others.
            return vat_id and checked_vat_id(vat_id, info.data.get("country"))
        return vat_id

    def is_small_business(self, day: date) -> bool:
        return self.small_business and day <= (self.small_business_until or date.max)

    def uses_oss(self, day: date) -> bool:
        return self.oss and day >= (self.oss_since or date.min)
