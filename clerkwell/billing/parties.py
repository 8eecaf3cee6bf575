"""Who sells and who buys, as documents show them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from stdnum import bic, iban

from clerkwell.billing.fields import Country, Currency, Days, EInvoiceFormat, Id, Language, Model, Name


def _checked_iban(number: str) -> str:
    if not iban.is_valid(number):
        raise ValueError("is no valid IBAN; look for a mistyped character")
    return iban.compact(number)


def _checked_bic(code: str) -> str:
    if not bic.is_valid(code):
        raise ValueError("is no valid BIC")
    return bic.compact(code)


class Address(Model):
    street: Name | None = None
    postal_code: Id | None = None
    city: Name | None = None
    region: Name | None = None
    country: Country | None = None


class Party(Address):
    name: Name
    vat_id: Id | None = None
    company_id: Id | None = Field(None, description="The number in the trade register, such as a SIREN or KvK number")
    email: Name | None = None
    electronic_address: Name | None = Field(None, description='A Peppol address, such as "0204:991-12345-67"')


class Customer(Party):
    """An account's fields. Those left empty follow the seller's."""

    aliases: Annotated[list[Name], Field(max_length=50)] = []
    business: bool = True
    language: Language | None = None
    currency: Currency | None = None
    payment_days: Days | None = None
    buyer_reference: Name | None = None
    e_invoice: EInvoiceFormat | None = None


class Account(Customer):
    id: Id


class Issuer(Party):
    """What documents show of a seller."""

    street: Name
    city: Name
    country: Country
    tax_number: Id | None = None
    registration: Name | None = None
    phone: Id | None = None
    website: Name | None = None
    iban: Annotated[Id, AfterValidator(_checked_iban)] | None = None
    bic: Annotated[Id, AfterValidator(_checked_bic)] | None = None
    brand_color: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#3451b2"
    paper: Literal["A4", "Letter"] = "A4"
