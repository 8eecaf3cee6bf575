"""Who a document is for."""

from difflib import SequenceMatcher
from itertools import count

from agent.planner.drafting.case import Case
from clerkwell.billing.document import Document
from clerkwell.billing.law.content import missing_facts
from clerkwell.billing.names import fold
from clerkwell.billing.parties import Account, Customer
from clerkwell.billing.vat_ids import checked_vat_id
from clerkwell.errors import InvalidInput
from clerkwell.tasks.questions import Option, Pause, ambiguous, unclear
from clerkwell.tasks.request import NewCustomer
from tools_mcp.lookups.books import get_account, list_similar_accounts

NEW_CUSTOMER = "new"
_ALIKE = 0.75


def buyer_of(case: Case, implied: str | None = None) -> Account:
    """The request's account, or else the one that a document it refers to implies."""
    if case.request.buyer:
        account = _new_customer(case, case.request.buyer)
    else:
        account = _stored(case, case.request.account or implied or "")
    account = _with_answers(case, account)
    case.lacking |= missing_facts(account)
    return account


def buyer_on(case: Case, invoice: Document) -> Account:
    """As the invoice showed them, with what has been filled in since."""
    case.account_id = invoice.buyer.id
    stored = _with_answers(case, case.toolbox(get_account, case.seller.id, invoice.buyer.id) or invoice.buyer)
    empty = (name for name in Customer.model_fields if getattr(invoice.buyer, name) is None)
    return invoice.buyer.but(**{name: getattr(stored, name) for name in empty})


def require_same_account(case: Case, number: str, account: Account) -> None:
    if case.request.account not in (None, account.id):
        raise Pause(unclear(f"{number} is for {account.name}, not for {case.request.account}. Which is meant?"))


def _with_answers(case: Case, account: Account) -> Account:
    """A preview's answers are saved nowhere else."""
    answered = {name: value for name, value in case.item.facts.items() if name in Customer.model_fields}
    return Account.model_validate(account.model_dump() | answered) if answered else account


def _stored(case: Case, account_id: str) -> Account:
    if account := case.toolbox(get_account, case.seller.id, account_id):
        case.account_id = account.id
        return account
    text = f"There is no account {account_id!r}."
    if alike := _look_alikes(case, Customer(name=account_id)):
        raise Pause(ambiguous(f"{text} Is it one of these?", [_option(each) for each in alike]))
    raise Pause(unclear(f"{text} Give another account's id, or a new customer's name and address as buyer."))


def _new_customer(case: Case, buyer: NewCustomer) -> Account:
    if buyer.vat_id:
        try:
            buyer = buyer.but(vat_id=checked_vat_id(buyer.vat_id, buyer.country))
        except InvalidInput as error:
            case.lacking["vat_id"] = str(error)
    given = buyer.model_dump(exclude_defaults=True)
    alike = _look_alikes(case, buyer)
    known = [*alike, *(draft.document.buyer for draft in case.earlier if draft.new_account)]
    # A retry, or a second document for the same prospect: every field agrees, the address among them.
    for account in known if buyer.street else []:
        if account.model_dump(include=set(given)) == given:
            case.account_id = account.id if account in alike else None
            return account
    if alike and NEW_CUSTOMER not in case.item.confirmed:
        options = [*map(_option, alike), Option(id=NEW_CUSTOMER, label=f"add {buyer.name} as a new customer")]
        raise Pause(ambiguous(f"{buyer.name} looks like a customer on file. Which is it?", options))
    case.decide("billing", f"{buyer.name} is a new customer, and is added to the accounts when this is issued.")
    return Account(**given | {"id": _free_id(case, buyer)})


def _look_alikes(case: Case, customer: Customer) -> list[Account]:
    name = fold(customer.name)

    def resembles(account: Account) -> bool:
        if {customer.vat_id, customer.email} & {account.vat_id, account.email} - {None}:
            return True
        others = [fold(each) for each in (account.id, account.name, *account.aliases)]
        return any(
            f"{name} ".startswith(f"{other} ")
            or f"{other} ".startswith(f"{name} ")
            or SequenceMatcher(None, name, other).ratio() >= _ALIKE
            for other in others
        )

    similar = case.toolbox(list_similar_accounts, case.seller.id, customer.name, customer.vat_id, customer.email)
    return list(filter(resembles, similar))


def _free_id(case: Case, buyer: NewCustomer) -> str:
    stem = buyer.id or fold(buyer.name).replace(" ", "-")[:40] or "customer"
    taken = {draft.document.buyer.id for draft in case.earlier}
    for candidate in (stem if number == 1 else f"{stem}-{number}" for number in count(1)):
        if candidate not in taken and not case.toolbox(get_account, case.seller.id, candidate):
            return candidate
        if buyer.id:
            break
    raise Pause(unclear(f"The account id {stem!r} is taken. Give it as account, or choose another for the buyer."))


def _option(account: Account) -> Option:
    return Option(id=account.id, label=", ".join(filter(None, (account.name, account.city, account.country))))
