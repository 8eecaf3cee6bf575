"""What the seller's law wants on a document besides its figures, and whether the file is an invoice by itself."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import TypeVar

from clerkwell.billing.document import Decision, Document, Note
from clerkwell.billing.law.countries import BuyerRule, Law, Mandate, NoteRule, Rule
from clerkwell.billing.law.footer import company_id, footer_decision, footer_for
from clerkwell.billing.law.settings_check import check_seller
from clerkwell.billing.law.taxpayer import Taxpayer
from clerkwell.billing.law.treatment import Treatment
from clerkwell.billing.parties import Account
from clerkwell.billing.wording import say
from clerkwell.errors import Lacking

__all__ = ["check_seller", "local_currency", "missing_facts", "with_legal_content"]

R = TypeVar("R", bound=Rule)


def missing_facts(buyer: Account) -> dict[str, str]:
    """The parts of an address that every document needs. Not every country has postal codes."""
    lacking = [field for field in ("street", "city", "country") if not getattr(buyer, field)]
    return {field: f"The address of {buyer.name} needs its {field}." for field in lacking}


def local_currency(law: Law, seller: Taxpayer, treatments: Iterable[Treatment], currency: str) -> str | None:
    """The currency in which the VAT total must be shown as well (art. 230 of Directive 2006/112/EC)."""
    for code in sorted({each.taxed_in for each in treatments if each.taxed_in and each.vat_rate}):
        # Art. 219a: a One-Stop Shop invoice follows the rules of the seller's state.
        owed_directly = code == seller.country or code in seller.vat_registrations
        country = law.countries[code if owed_directly else seller.country]
        if country.vat_in_local_currency and country.currency != currency and (owed_directly or country.in_eu()):
            return country.currency
    return None


def with_legal_content(law: Law, seller: Taxpayer, document: Document) -> Document:
    home, _ = law.home(seller.country)

    def covering(rules: Mapping[str, R]) -> list[R]:
        return [rule for rule in rules.values() if _covers(rule, law, seller, document)]

    if document.kind == "invoice":  # A credit note shows its buyer as its invoice did.
        _require_buyer_facts(covering(home.buyer_facts), document.buyer)
    notes = [note for rule in covering(home.notes) if (note := _note(rule, law, seller, document))]
    decisions = [footer_decision(law, seller)]
    if document.kind in ("invoice", "credit_note"):
        decisions.append(Decision(topic="legal", text=_standing(home.name, covering(home.mandates), document)))
    return document.model_copy(
        update={
            "footer": footer_for(law, seller, document),
            "notes": [*document.notes, *(note for note in notes if note not in document.notes)],
            "tax_name": _tax_name(law, seller, document),
            "decisions": [*document.decisions, *(each for each in decisions if each not in document.decisions)],
        }
    )


def _require_buyer_facts(rules: list[BuyerRule], buyer: Account) -> None:
    unmet = [rule for rule in rules if not any(getattr(buyer, field) for field in rule.one_of)]
    if unmet:
        raise Lacking(**{rule.one_of[0]: f"{rule.why} None is on file for {buyer.name}." for rule in unmet})


def _tax_name(law: Law, seller: Taxpayer, document: Document) -> str | None:
    charged = bool(document.totals.tax_total)
    if seller.is_small_business(document.supplied.start) and not charged:
        return None
    # What a seller in a country of sales tax collects abroad is VAT.
    abroad = (document.delivery or document.buyer).country != seller.country
    return "vat" if charged and abroad else law.countries[seller.country].tax


def _covers(rule: Rule, law: Law, seller: Taxpayer, document: Document) -> bool:
    buyer = document.buyer
    return (
        document.kind in rule.kinds
        and rule.since <= document.issue_date <= rule.until
        and rule.buyer in (None, "business" if buyer.business else "consumer")
        and (not rule.domestic or buyer.country == seller.country)
        and (not rule.categories or any(line.vat_category in rule.categories for line in document.lines))
        and (not rule.setting or getattr(seller, rule.setting))
        and (rule.above is None or _may_exceed(document, rule.above, law.countries[seller.country].currency))
    )


def _may_exceed(document: Document, limit: Decimal, currency: str) -> bool:
    """Without an exchange rate the stricter rule is the safe one."""
    gross = abs(document.totals.tax_inclusive)
    if document.currency == currency:
        return gross > limit
    if document.local_tax and document.local_tax.exchange.local_currency == currency:
        return gross * document.local_tax.exchange.rate > limit
    return True


def _note(rule: NoteRule, law: Law, seller: Taxpayer, document: Document) -> Note | None:
    if rule.replaced_by and (own := getattr(seller, rule.replaced_by)):
        return Note(text=own, subject=rule.subject)
    supplies = {"goods" if line.supply == "goods" else "services" for line in document.lines}
    values = {
        "buyer_company_id": company_id(law, document.buyer),
        "supplies": say(document.language, "_and_".join(sorted(supplies))) if supplies else None,
    }
    template = rule.template(document.language)
    if any(f"{{{name}}}" in template and not value for name, value in values.items()):
        return None
    return Note(text=template.format_map(values), subject=rule.subject)


def _standing(country: str, mandates: list[Mandate], document: Document) -> str:
    name = document.kind.replace("_", " ")
    file = "the issued file" if document.preview else "this file"
    unmet = [each for each in mandates if document.e_invoice not in each.met_by]
    steps = [f"{each.step} ({each.source})" for each in unmet if not each.only_if]
    cautions = [f" If {each.only_if}, {each.step} ({each.source})." for each in unmet if each.only_if]
    if steps:
        return f"In {country} {file} is not by itself a legal {name}: {'; '.join(steps)}.{''.join(cautions)}"
    form = "a signed PDF with EN 16931 XML inside" if document.e_invoice else "a signed PDF"
    proviso = ", with a proviso" if cautions else ""
    return f"In {country} {file}, {form}, is by itself a legal {name}{proviso}.{''.join(cautions)}"
