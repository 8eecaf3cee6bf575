"""What a caller's token lets a plan ask for."""

from clerkwell.callers import Caller
from clerkwell.errors import Refusal
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.questions import Question, grant

# Anything else could set a customer's own price, tax, terms or wording.
_FOR_CUSTOMERS = {"kind", "account", "period", "exclude", "only", "lines", "buyer_reference", "language", "e_invoice"}
_FOR_CUSTOMERS |= {"corrects", "from_quote", "invoices"}
_IN_CUSTOMERS_LINES = {"sku", "quantity"}


def check_allowed(caller: Caller, plan: Plan) -> None:
    if caller.account is None:
        return
    for request in (item.request for item in plan.items):
        if request.account not in (None, caller.account) or request.buyer:
            raise Refusal(f"This token is for the account {caller.account} only.", code="forbidden")
        beyond = request.stated().keys() - _FOR_CUSTOMERS - {"external_id"}
        for line in request.lines:
            beyond |= line.model_dump(exclude_none=True).keys() - _IN_CUSTOMERS_LINES
            beyond |= {"a negative quantity"} if line.quantity < 0 else set()
        if beyond:
            raise Refusal(f"A customer's own agent may not set {', '.join(sorted(beyond))}.", code="forbidden")


def grant_needed(caller: Caller, plan: Plan) -> Question | None:
    kinds = {item.request.kind for item in plan.items} | {"credit_note" for item in plan.items if item.request.replaces}
    if caller.kinds is None or not (beyond := sorted(kinds.difference(caller.kinds))):
        return None
    text = f"The token of {caller.name} does not cover {', '.join(beyond)}."
    return grant(f"{text} An admin can grant that for this task, with a POST to its url plus /grant.", beyond)
