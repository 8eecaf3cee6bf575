"""One supply on one day: the facts that a tax rule reads."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from clerkwell.billing.fields import Language
from clerkwell.billing.law.countries import CountryLaw, Ground, Invoicing, Law
from clerkwell.billing.law.places import Place, locate
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.law.treatment import Supplied, Treatment, untaxed
from clerkwell.billing.parties import Account, Address
from clerkwell.errors import ClerkwellError, Lacking, Refusal


@dataclass(frozen=True)
class Case:
    law: Law
    seller: Taxpayer
    buyer: Account
    delivery: Address | None
    supplied: Supplied
    language: Language
    day: date

    @property
    def home(self) -> CountryLaw:
        return self.law.home(self.seller.country)[0]

    @property
    def invoicing(self) -> Invoicing:
        return self.law.home(self.seller.country)[1]

    @property
    def goods(self) -> bool:
        return self.supplied.supply == "goods"

    @property
    def address(self) -> Address:
        """Goods are taxed by where they go, and services by where the buyer is."""
        return self.delivery if self.goods and self.delivery else self.buyer

    @cached_property
    def origin(self) -> Place:
        return locate(self.law, self.seller, self.day, goods=self.goods)

    @cached_property
    def destination(self) -> Place:
        return locate(self.law, self.address, self.day, goods=self.goods)

    def untaxed(self, ground: Ground, why: str, reason: str | None = None) -> Treatment:
        return untaxed(self.home, ground, self.day, self.language, why, reason)

    def address_lacks(self, field: str, because: str) -> ClerkwellError:
        """An answer fills in the account, so it cannot mend a delivery address."""
        fact = field.replace("_", " ")
        if self.address is self.buyer:
            return Lacking(**{field: f"The {fact} of {self.buyer.name} is needed: {because}."})
        return Refusal(f"Ask again with the {fact} of the delivery address: {because}.", code="incomplete_delivery")
