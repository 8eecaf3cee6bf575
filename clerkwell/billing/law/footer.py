"""The company details at the foot of each page. They follow the seller's law, whoever the buyer is."""

from contextlib import suppress

from stdnum.ch import uid

from clerkwell.billing.document import Decision, Document
from clerkwell.billing.law.countries import Law, translated
from clerkwell.billing.law.places import locate
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.parties import Party
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.billing.wording import say
from clerkwell.errors import InvalidInput


def footer_for(law: Law, seller: Taxpayer, document: Document) -> list[str]:
    _, invoicing = law.home(seller.country)
    language = document.language
    facts = _facts(law, seller)
    if seller.vat_id and invoicing.vat_id_suffix:
        # The Swiss number is the company's own; only its suffix claims that the company is registered for VAT.
        suffix = "" if seller.is_small_business(document.issue_date) else translated(invoicing.vat_id_suffix, language)
        facts["vat_id"] = f"{uid.format(seller.vat_id)} {suffix}".strip()
    labels = {field: say(language, field) for field in facts if field != "registration"}
    labels["directors"] = say(language, invoicing.directors_phrase)
    labels["company_id"] = invoicing.company_id_name or labels["company_id"]
    labels["vat_id"] = invoicing.vat_id_name.get(language) or labels["vat_id"]
    items = [
        say(language, "labelled", label=labels[field], value=value) if field in labels else value
        for field, value in facts.items()
        if value
    ]
    there = locate(law, document.buyer, document.issue_date, goods=False).country
    if abroad := seller.vat_registrations.get(str(there)):
        items.append(say(language, "labelled", label=f"{say(language, 'vat_id')} ({there})", value=abroad))
    return items + seller.footer


def footer_decision(law: Law, seller: Taxpayer) -> Decision:
    home, invoicing = law.home(seller.country)
    facts = _facts(law, seller)
    lacking = [field for field in invoicing.footer if not facts[field] and not _shown_otherwise(field, law, seller)]
    text = f"The footer follows the law of {home.name}, where the seller is ({invoicing.source})."
    if facts["registered_office"] and not seller.registered_office:
        text += " It takes the seller's address for its registered_office."
    if lacking:
        text += f" A company there must also show what these seller settings hold: {', '.join(lacking)}."
    return Decision(topic="footer", text=text)


def company_id(law: Law, party: Party) -> str | None:
    """In some countries the VAT id holds the number in the trade register."""
    country = law.countries.get(str(party.country))
    digits = country.invoicing.company_id_digits if country and country.invoicing else 0
    if not party.company_id and party.vat_id and digits:
        with suppress(InvalidInput):
            return checked_vat_id(party.vat_id, party.country)[-digits:]
    return party.company_id


def _facts(law: Law, seller: Taxpayer) -> dict[str, str | None]:
    """In the order of printing."""
    _, invoicing = law.home(seller.country)
    town = " ".join(filter(None, (seller.postal_code, seller.city)))
    office = seller.city if invoicing.office_is_a_town else f"{seller.street}, {town}"
    has_office = "registered_office" in invoicing.footer and (seller.registration or seller.company_id)
    return {
        "legal_form": seller.legal_form,
        "share_capital": seller.share_capital,
        "registered_office": seller.registered_office or (office if has_office else None),
        "registration": seller.registration,
        "company_id": company_id(law, seller),
        "directors": ", ".join(seller.directors),
        "supervisory_chair": seller.supervisory_chair,
        "vat_id": seller.vat_id,
        "tax_number": seller.tax_number,
    }


def _shown_otherwise(field: str, law: Law, seller: Taxpayer) -> bool:
    if field == "legal_form":
        forms = {form.casefold() for form in law.home(seller.country)[1].legal_forms}
        return not forms.isdisjoint(seller.name.casefold().replace(".", "").replace(",", " ").split())
    if field == "company_id":
        return any(character.isdigit() for character in seller.registration or "")
    return field == "vat_id" and (seller.small_business or bool(seller.tax_number))
