"""Which VAT a supply bears. Articles are those of Directive 2006/112/EC."""

from datetime import date, timedelta

from clerkwell.billing.fields import Language
from clerkwell.billing.law.case import Case
from clerkwell.billing.law.countries import FIRST_DAY, Law
from clerkwell.billing.law.places import locate, undecided
from clerkwell.billing.law.rates import rate_for
from clerkwell.billing.law.sales_tax import sales_tax
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.law.treatment import Supplied, Treatment, reconciled, taxed
from clerkwell.billing.parties import Account, Address, Party
from clerkwell.billing.periods import Period
from clerkwell.billing.vat_ids import VIES_PREFIXES, checked_vat_id
from clerkwell.errors import Fault, InvalidInput, Lacking, Refusal

__all__ = ["Supplied", "Treatment", "reconciled", "treat"]

_DAY = timedelta(days=1)


def treat(
    law: Law, seller: Taxpayer, buyer: Account, delivery: Address | None, supplied: Supplied, language: Language
) -> dict[Period, Treatment]:
    """The treatment of each part of the supply's period, in order. There is one part unless the tax changes."""
    period = supplied.period
    if period.start < FIRST_DAY:
        raise Refusal(
            f"The supply begins on {period.start}, and tax rates are on file only from {FIRST_DAY}.",
            code="supply_too_early",
        )
    buyer = _checked(buyer)
    starts = [period.start, *sorted(day for day in _changes(law, seller) if period.start < day <= period.end)]
    ends = [day - _DAY for day in starts[1:]] + [period.end]
    parts: list[tuple[Period, Treatment]] = []
    for start, end in zip(starts, ends, strict=True):
        treatment = _decide(Case(law, seller, buyer, delivery, supplied, language, start))
        # A new citation alone is no reason to split a line.
        if parts and (parts[-1][1].group, parts[-1][1].taxed_in) == (treatment.group, treatment.taxed_in):
            start = parts.pop()[0].start
        parts.append((Period(start=start, end=end), treatment))
    return dict(parts)


def _checked(buyer: Account) -> Account:
    """A VAT id must be sound even where the tax does not turn on it, since it is printed."""
    if not buyer.country:
        raise Lacking(country=f"The country of {buyer.name} is needed: the tax depends on it.")
    try:
        return buyer.model_copy(update={"vat_id": buyer.vat_id and checked_vat_id(buyer.vat_id, buyer.country)})
    except InvalidInput as error:
        raise Lacking(vat_id=f"The VAT id on file for {buyer.name} cannot be used. {error}") from None


def _changes(law: Law, seller: Taxpayer) -> set[date]:
    """Every day on which a treatment can differ from the day before."""
    countries = law.countries.values()
    first_days = [since for country in countries for since in country.rates]
    first_days += [since for dated in law.home(seller.country)[0].wording.values() for since in dated]
    first_days += [each.since for each in seller.sales_tax] + [seller.oss_since or FIRST_DAY]
    last_days = [country.eu_until for country in countries] + [seller.small_business_until or date.max]
    return {*first_days, *(day + _DAY for day in last_days if day < date.max)}


def _decide(case: Case) -> Treatment:
    if not case.address.country:
        raise case.address_lacks("country", "the tax depends on it")
    if territory := undecided(case.law, case.address, case.seller.country, goods=case.goods):
        raise case.address_lacks("postal_code", f"VAT is different in {territory.name}")
    domestic = case.destination.country == case.seller.country
    if case.home.tax == "sales_tax":
        return (None if domestic else _owed_abroad(case)) or sales_tax(case)
    if case.supplied.tax_class == "exempt":
        return _small_business(case) or _exempt(case)
    if domestic:
        return _domestic(case)
    if case.origin.in_eu and case.destination.in_eu:
        return _within_eu(case)
    if case.goods:
        return _small_business(case) or _export(case)
    return _owed_abroad(case) or _service_abroad(case)


def _exempt(case: Case) -> Treatment:
    reason = case.supplied.exemption_reason
    why = f"Exempt product: {reason}." if reason else "Exempt product; set its exemption_reason to cite the ground."
    return case.untaxed("exempt", why, reason)


def _domestic(case: Case) -> Treatment:
    place = case.destination.name
    if case.buyer.id in case.seller.reverse_charge_accounts and not case.seller.is_small_business(case.day):
        if not case.buyer.vat_id:
            raise Lacking(vat_id=f"Reverse charge needs the VAT id of {case.buyer.name}.")
        why = f"The seller lists {case.buyer.name} for reverse charge at home: the buyer owes the VAT."
        return case.untaxed("domestic_reverse_charge", why)
    _refuse_regional_rates(case)
    if case.destination.territory:
        return _at_home(case, f"Domestic supply, since VAT in {place} is that of {case.home.name}")
    if case.goods and case.buyer.country != case.seller.country:
        return _at_home(case, f"Domestic supply, since the goods are delivered in {place}")
    return _at_home(case, f"Domestic supply in {place}")


def _within_eu(case: Case) -> Treatment:
    if not case.buyer.business:
        return _to_eu_consumer(case)
    if case.goods:
        return _small_business(case) or _goods_to_eu_business(case)
    why = f"Service to a business in {case.destination.name}: reverse charge, the buyer owes the VAT."
    return _between_registered(case, case.untaxed("reverse_charge", why))  # Art. 44, 196


def _goods_to_eu_business(case: Case) -> Treatment:
    place = case.destination.name
    seat = locate(case.law, case.buyer, case.day, goods=True)
    # Art. 138(1)(b): the exemption is for a buyer who is registered in another member state.
    if seat.country == case.seller.country or not (seat.in_eu or _has_vies_id(case.buyer)):
        return _at_home(case, f"Goods sent to {place} for a buyer with no VAT id of another member state")
    why = f"Goods sent to a business in {place}: exempt intra-Community supply."
    return _between_registered(case, case.untaxed("intra_community", why))


def _between_registered(case: Case, treatment: Treatment) -> Treatment:
    """Art. 226(3) and (4): the invoice shows both parties' VAT ids."""
    buyer = case.buyer
    _require_seller_vat_id(case)
    if not (case.home.in_eu(case.day) or _has_vies_id(case.seller)):
        raise Fault(
            "Goods sent from Northern Ireland to the EU need the seller's vat_id to begin with XI.",
            code="seller_vat_id_not_set",
        )
    if not buyer.vat_id:
        raise Lacking(
            vat_id=f"{buyer.name} is a business in another EU state, so an invoice without VAT needs its VAT id."
        )
    if not (_has_vies_id(buyer) or case.law.countries["GB"].in_eu(case.day)):
        raise Lacking(vat_id=f"Goods sent to Northern Ireland need the VAT id of {buyer.name} that begins with XI.")
    return treatment.model_copy(update={"relies_on_vat_id": _has_vies_id(buyer)})


def _has_vies_id(party: Party) -> bool:
    return (party.vat_id or "")[:2] in VIES_PREFIXES


def _to_eu_consumer(case: Case) -> Treatment:
    place, home = case.destination.name, case.home.name
    if case.supplied.supply == "service":  # Art. 45
        return _at_home(case, f"Service to a consumer in {place}, taxed in {home}")
    if case.seller.uses_oss(case.day):  # Art. 33, 58
        return _at_destination(case, f"Sale to a consumer in {place}, taxed there through the One-Stop Shop")
    return _at_home(  # Art. 59c
        case, f"Sale to a consumer in {place}, taxed in {home} while such sales stay within EUR 10,000 a year"
    )


def _export(case: Case) -> Treatment:
    _require_seller_vat_id(case)
    return case.untaxed("export", f"Goods exported to {case.destination.name}: no VAT.")  # Art. 146


def _owed_abroad(case: Case) -> Treatment | None:
    """A service across the border of a VAT area, where the seller must collect the buyer's country's VAT."""
    place = case.destination
    country = case.law.countries.get(place.country or "")
    if case.goods or case.supplied.tax_class == "exempt" or not country:
        return None
    to_consumer = case.supplied.supply == "digital" and not case.buyer.business
    if place.in_eu and to_consumer:  # Art. 58 has no threshold for a seller outside the EU.
        if not case.seller.uses_oss(case.day):
            raise Fault(
                f"A digital service to a consumer in {place.name} bears that state's VAT from the first sale. "
                "Register for the non-Union One-Stop Shop and set the seller's oss = true.",
                code="oss_required",
            )
        return _at_destination(case, f"Digital service to a consumer in {place.name}, through the One-Stop Shop")
    covered = to_consumer or country.registration_covers_businesses
    if covered and place.country in case.seller.vat_registrations:
        return _at_destination(case, f"Service to {place.name}, where the seller is registered for VAT")
    return None


def _service_abroad(case: Case) -> Treatment:
    place, home = case.destination, case.home.name
    rule = case.seller.consumer_services_abroad or case.invoicing.consumer_services_abroad
    if place.territory and place.state == case.seller.country:
        _refuse_regional_rates(case)
        rule = place.territory.consumer_services or rule
    if case.buyer.business:  # Art. 44
        return case.untaxed("outside_scope", f"Service to a business in {place.name}: not taxable in {home}.")
    if case.supplied.supply == "digital":  # Art. 58
        why = f"Digital service to a consumer in {place.name}: not taxable in {home}, though tax may be due there."
        return case.untaxed("outside_scope", why)
    # Art. 59 moves advice, licences and the like to the consumer, and art. 45 keeps the rest at home.
    if rule == "outside_scope":
        return case.untaxed("outside_scope", f"Service to a consumer in {place.name}: not taxable in {home}.")
    if rule == "taxed" or case.seller.is_small_business(case.day):
        return _at_home(case, f"Service to a consumer in {place.name}, taxed in {home}")
    raise Lacking(
        consumer_services_abroad=f"VAT on a service to a consumer in {place.name} depends on what the service is. "
        'Answer "outside_scope" for consulting, licences, advertising or data, and "taxed" for any other.'
    )


def _at_home(case: Case, why: str) -> Treatment:
    code = case.seller.country
    return _small_business(case) or taxed(rate_for(case.law, code, case.seller, case.supplied, case.day), code, why)


def _at_destination(case: Case, why: str) -> Treatment:
    _refuse_regional_rates(case)
    code = str(case.destination.country)
    return taxed(rate_for(case.law, code, case.seller, case.supplied, case.day), code, why)


def _small_business(case: Case) -> Treatment | None:
    ground = case.invoicing.small_business
    if ground != "none" and case.seller.is_small_business(case.day):
        return case.untaxed(ground, f"The seller is a small business in {case.home.name} and charges no VAT.")
    return None


def _require_seller_vat_id(case: Case) -> None:
    if not case.seller.vat_id:  # Art. 226(3); BR-IC-02, BR-G-02
        raise Fault(
            f"An invoice without VAT to {case.destination.name} must show the seller's VAT id. Set its vat_id.",
            code="seller_vat_id_not_set",
        )


def _refuse_regional_rates(case: Case) -> None:
    territory = case.destination.territory
    if territory and territory.own_rates:
        raise Refusal(
            f"This supply bears the regional VAT of {territory.name}, whose rates Clerkwell does not hold. "
            "Have an accountant issue it.",
            code="regional_rate",
        )
