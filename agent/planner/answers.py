"""Applies the answer to a question that drafting raised. InvalidInput says why an answer will not do."""

from typing import Literal

from pydantic import StrictBool, TypeAdapter, ValidationError

from agent.planner.drafting.buyer import NEW_CUSTOMER
from agent.planner.figures import UNIT_PRICE, bare_figure, checked_figures
from agent.planner.reading import bearing_words, read_answer
from agent.planner.reading.changes import changes_in
from agent.planner.situation import Situation
from clerkwell.billing.fields import Model, Text
from clerkwell.billing.parties import Account, Customer, Party
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.callers import Caller
from clerkwell.errors import InvalidInput, Refusal, explain
from clerkwell.tasks.plan import Approval, Item, Plan
from clerkwell.tasks.questions import Json, Question
from clerkwell.tasks.request import Request
from tools_mcp.einvoice.identifiers import network_address
from tools_mcp.lookups.books import get_account
from tools_mcp.lookups.vat_checks import check_vat_id

_FILLABLE = {*Party.model_fields, "business"} - {"name"}
_YES_OR_NO: TypeAdapter[bool | None] = TypeAdapter(StrictBool | None)


class AccountChange(Model):
    before: Account
    fields: Json


class Progress(Model):
    plan: Plan
    preview: bool = False  # A draft was asked for in words.
    account: AccountChange | None = None
    problem: str | None = None  # To be said if the same question comes up again.


class _Verdict(Model):
    decision: Literal["approve", "reject"]
    comment: Text | None = None


def take_answer(
    situation: Situation, plan: Plan, question: Question, sender: Caller, text: str, data: Json, *, preview: bool
) -> Progress:
    index = question.item or 0
    item = plan.items[index]
    if data and text and (words := bearing_words(question, text, data, item.request, situation)):
        raise InvalidInput(f"The words “{' … '.join(words)}” go beyond the data beside them. Send one or the other.")
    answer = data or bare_figure(question, text) or read_answer(question, text, item.request, situation)
    try:
        match question.reason:
            case "approval":
                return Progress(plan=plan.but(approval=_decided(question, sender, answer)))
            case "missing" if not answer:  # Perhaps the fact has been imported meanwhile, so look again.
                return Progress(plan=plan, problem=f"The answer gave no {' or '.join(question.fields)}.")
            case "missing":
                item, change = _supplied(situation, question, item, sender, answer, preview)
                return Progress(plan=plan.with_item(index, item), account=change)
            case "ambiguous":
                item = _chosen(question, item, answer)
            case "confirm":
                item = _confirmed(question, item, answer)
            case _:
                item = Item(request=item.request.amended(answer))
    except ValidationError as error:
        raise InvalidInput(f"That answer will not do: {explain(error)}.") from None
    return Progress(plan=plan.with_item(index, item))


def _decided(question: Question, sender: Caller, answer: Json) -> Approval:
    if not answer:
        raise InvalidInput('That is no clear decision. Say "approve" or "reject".')
    verdict = _Verdict.model_validate(answer | {"comment": answer.get("comment") or None})
    if verdict.decision == "reject":
        comment = f": {verdict.comment}" if verdict.comment else "."
        raise Refusal(f"{sender.name} did not approve this{comment}", code="not_approved")
    return Approval(
        digest=question.memo["digest"], why=question.data["why"], approver=sender.name, comment=verdict.comment
    )


def _chosen(question: Question, item: Item, answer: Json) -> Item:
    choices = [option["id"] for option in question.data["options"]]
    if answer.keys() != {"choice"} or answer["choice"] not in choices:
        raise InvalidInput(f"Choose one of {', '.join(choices)}.")
    if answer["choice"] == NEW_CUSTOMER and item.request.buyer:
        return item.but(confirmed=[*item.confirmed, NEW_CUSTOMER])
    return Item(request=item.request.amended({"account": answer["choice"]}))


def _confirmed(question: Question, item: Item, answer: Json) -> Item:
    if answer.get("confirm") is None and not changes_in(answer):
        raise InvalidInput('That is neither a yes nor a no. Say "yes", "no", or what to change.')
    agreed, changes = _YES_OR_NO.validate_python(answer.get("confirm")), changes_in(answer)
    if agreed is False and not changes:
        raise Refusal("It was not confirmed, so nothing was issued.", code="declined")
    waved_through = [question.memo["doubt"]] if agreed else []
    facts = {} if changes.keys() & {"lines", "account", "buyer"} else item.facts
    return Item(request=item.request.amended(changes), facts=facts, confirmed=[*item.confirmed, *waved_through])


def _supplied(
    situation: Situation, question: Question, item: Item, sender: Caller, answer: Json, preview: bool
) -> tuple[Item, AccountChange | None]:
    """Each value goes where it belongs: to the request, to the account, or for a figure to this task alone."""
    prices = [name for name in question.fields if name.startswith(UNIT_PRICE)]
    if len(prices) == 1 and "unit_price" in answer:
        answer = {prices[0] if name == "unit_price" else name: value for name, value in answer.items()}
    figures = checked_figures({name: answer[name] for name in question.fields if name in answer}, sender)
    of_request = {name: answer[name] for name in question.fields if name in answer and name in Request.model_fields}
    of_account = {name: value for name, value in answer.items() if name not in figures and name not in of_request}
    if stray := sorted(of_account.keys() - {*question.fields, *_FILLABLE}):
        raise InvalidInput(f"{', '.join(stray)} was not asked for.")
    request, change = item.request.amended(of_request), None
    if of_account and request.buyer and not question.memo.get("account"):
        buyer = request.buyer.model_dump(mode="json", exclude_defaults=True)
        request = request.amended({"buyer": buyer | _checked(situation, request.buyer, of_account)})
    elif of_account and (account := situation.toolbox(get_account, situation.seller.id, question.memo["account"])):
        fields = _checked(situation, account, of_account)
        if preview:
            figures |= {name: str(value) for name, value in fields.items()}
        else:
            _require_empty(account, fields, sender)
            change = AccountChange(before=account, fields=fields)
    return item.but(request=request, facts=item.facts | figures), change


def _checked(situation: Situation, customer: Customer, fields: Json) -> Json:
    """The fields in their normal form."""
    merged = Customer.model_validate(customer.model_dump(include=set(Customer.model_fields)) | fields)
    checked = merged.model_dump(include=set(fields), exclude_none=True)
    if "electronic_address" in checked and not network_address(merged):
        raise InvalidInput('That is no Peppol address. It has a scheme and a checked number, as "0208:0123456749".')
    if "vat_id" in checked:
        checked["vat_id"] = vat_id = checked_vat_id(checked["vat_id"], merged.country)
        seller = situation.seller
        # An id that is used only at home need not be in VIES: in Spain and Italy most are not.
        checkable = seller.check_vies and merged.country != seller.country
        if checkable and situation.toolbox(check_vat_id, seller.id, vat_id).result == "invalid":
            raise InvalidInput(f"The EU's register VIES does not know the VAT id {vat_id}.")
    return checked


def _require_empty(account: Account, fields: Json, sender: Caller) -> None:
    taken = [name for name, value in fields.items() if getattr(account, name) not in (None, value)]
    if taken and not sender.may("feed"):
        has = "is on file as a business" if taken[0] == "business" and account.business else f"already has a {taken[0]}"
        raise InvalidInput(f"{account.name} {has}. Only an admin's answer or an import can change that.")
