"""Applies the law to what is sold, and gathers the evidence that it asks for."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from agent.planner.drafting.case import Case
from clerkwell.billing.document import Exemption
from clerkwell.billing.fields import Language
from clerkwell.billing.law.content import local_currency
from clerkwell.billing.law.rates import REDUCED_RATE
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.law.treatment import Supplied, Treatment, reconciled
from clerkwell.billing.law.vat import treat
from clerkwell.billing.parties import Account
from clerkwell.billing.periods import Period
from clerkwell.errors import Lacking, Unavailable
from clerkwell.settings import settings
from tools_mcp.lookups.vat_checks import check_vat_id


class Taxing:
    """The treatment of each supply of one document. Facts that are missing are noted on the case."""

    def __init__(self, case: Case, buyer: Account, supplies: Sequence[Supplied], language: Language) -> None:
        self._case, self._buyer = case, buyer
        seller = _with_answers(case.seller, case.item.facts)
        found: dict[Supplied, dict[Period, Treatment]] = {}
        for supplied in dict.fromkeys(supplies):
            found[supplied] = {}
            with case.noting_gaps():
                found[supplied] = treat(settings().law, seller, buyer, case.request.delivery, supplied, language)
        final = reconciled(dict.fromkeys(each for parts in found.values() for each in parts.values()), language)
        self._distinct = list(dict.fromkeys(final.values()))
        self.treatments = [{period: final[each] for period, each in found[supplied].items()} for supplied in supplies]
        for each in self._distinct:
            case.decide("vat", each.why)

    @property
    def exemptions(self) -> list[Exemption]:
        return list(dict.fromkeys(each.exemption for each in self._distinct if each.exemption))

    def local_currency(self, currency: str) -> str | None:
        return local_currency(settings().law, self._case.seller, self._distinct, currency)

    def check_vat_id(self) -> None:
        """Without a registered buyer, the seller would owe the VAT that it did not charge."""
        case, vat_id = self._case, self._buyer.vat_id
        if not (vat_id and case.seller.check_vies and any(each.relies_on_vat_id for each in self._distinct)):
            return
        check = case.toolbox(check_vat_id, case.seller.id, vat_id)
        if check.result == "invalid":
            raise Lacking(vat_id=f"The EU's register VIES does not know the VAT id {vat_id} of {self._buyer.name}.")
        if check.result == "valid":
            proof = f", consultation number {check.request_id}" if check.request_id else ""
            case.decide("vat", f"VIES confirmed {vat_id} on {check.checked_at:%Y-%m-%d}{proof}.")
        elif case.patient and not case.preview:
            raise Unavailable(f"VIES is not available ({check.error}).")
        else:
            doubt = f"VIES is not available, so the VAT id {vat_id} has passed its checksum only."
            case.decide("vat", doubt)
            case.need_approval(doubt)


def _with_answers(seller: Taxpayer, facts: Mapping[str, str]) -> Taxpayer:
    """What the seller's settings leave open, someone may have answered for this task."""
    rates = {name.removeprefix(REDUCED_RATE): Decimal(facts[name]) for name in facts if name.startswith(REDUCED_RATE)}
    services = seller.consumer_services_abroad or facts.get("consumer_services_abroad")
    return seller.but(reduced_rates=rates | seller.reduced_rates, consumer_services_abroad=services)
