"""A task's plan: what was asked for, the steps that will make it, and what people have said since."""

from typing import Literal, Self

from clerkwell.billing.document import Decision
from clerkwell.billing.fields import Model
from clerkwell.tasks.questions import Question
from clerkwell.tasks.request import Request

UNDERSTAND = "understand"  # Every plan's first step, and the one that takes in answers.
_ONE_BY_ONE = (UNDERSTAND, "draft", "issue", "publish")
_BILL_RUN = (UNDERSTAND, "fan_out", "tally")


class Item(Model):
    request: Request
    facts: dict[str, str] = {}  # Answers that are no field of the request: prices, a rate, a preview's account fields.
    confirmed: list[str] = []  # The doubts that someone has waved through.


class Approval(Model):
    """Holds for as long as the documents have this digest, and for these reasons."""

    digest: str
    why: list[str]
    approver: str
    comment: str | None = None


class Plan(Model):
    format: Literal[1] = 1
    steps: tuple[str, ...] = (UNDERSTAND,)
    items: list[Item] = []
    decisions: list[Decision] = []
    question: Question | None = None
    approval: Approval | None = None
    authors: list[str] = []  # Who has shaped the requests or their prices, and so may not approve them.

    def making(self, requests: list[Request], decisions: list[Decision], index: int | None = None) -> Self:
        """With these requests in place of the one at `index`, or of all."""
        items = [Item(request=each) for each in requests]
        if index is None:
            return self._with(items).but(decisions=decisions)
        kept = self.decisions if len(self.items) > 1 else []
        return self.with_item(index, *items).but(decisions=[*kept, *decisions])

    def with_item(self, index: int, *items: Item) -> Self:
        return self._with([*self.items[:index], *items, *self.items[index + 1 :]])

    def _with(self, items: list[Item]) -> Self:
        return self.but(
            items=items, steps=_BILL_RUN if any(each.request.is_bill_run for each in items) else _ONE_BY_ONE
        )

    def after(self, step: str) -> str:
        return self.steps[self.steps.index(step) + 1]
