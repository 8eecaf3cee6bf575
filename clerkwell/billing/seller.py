"""A seller's settings: one `[[seller]]` of clerkwell.toml."""

from datetime import date
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from clerkwell.billing.approval import ApprovalPolicy
from clerkwell.billing.fields import Currency, Days, Language
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.numbering import Numbering
from clerkwell.billing.parties import Issuer


class Seller(Taxpayer):
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
    timezone: ZoneInfo = ZoneInfo("UTC")
    currency: Currency = "EUR"
    language: Language = "en"
    payment_days: Days = 30
    quote_days: Days = 30
    billing_starts: date | None = None
    check_vies: bool = True
    numbering: Numbering = Numbering()
    approval: ApprovalPolicy = ApprovalPolicy()

    @property
    def issuer(self) -> Issuer:
        return Issuer.model_construct(**{name: getattr(self, name) for name in Issuer.model_fields})
