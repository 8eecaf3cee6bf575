"""Takes in a message: a new request, or the answer to the plan's question."""

from collections.abc import Sequence

from pydantic import ValidationError

from agent.planner.answers import Progress, take_answer
from agent.planner.permissions import check_allowed
from agent.planner.reading import Understood, read, read_on
from agent.planner.situation import Situation
from clerkwell.errors import InvalidInput, explain
from clerkwell.tasks.lifecycle import Heard
from clerkwell.tasks.message import Message
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.questions import Json, Pause, unclear
from clerkwell.tasks.request import Request

MAX_REQUESTS = 50


def understand(situation: Situation, plan: Plan, heard: Heard, *, preview: bool) -> Progress:
    """Raises Pause with the next question, or Refusal."""
    question = plan.question
    try:
        progress = _progress(situation, plan, heard, preview)
        requests = [item.request for item in progress.plan.items]
        if len(requests) > MAX_REQUESTS or (len(requests) > 1 and any(each.is_bill_run for each in requests)):
            raise InvalidInput(f"One message asks for up to {MAX_REQUESTS} documents, or for one bill run alone.")
    except InvalidInput as error:
        raise Pause(question.again(str(error)) if question else unclear(f"{error} Please send it again.")) from None
    check_allowed(situation.caller, progress.plan)
    changed = [(each.request, each.facts) for each in plan.items] != [
        (each.request, each.facts) for each in progress.plan.items
    ]
    authors = {*plan.authors, heard.sender.name} if changed else plan.authors
    return progress.but(plan=progress.plan.but(question=None, authors=sorted(authors)))


def _progress(situation: Situation, plan: Plan, heard: Heard, preview: bool) -> Progress:
    question, message = plan.question, heard.message
    parts = _objects(message)
    if question is None or (question.reason != "approval" and any("kind" in part for part in parts)):
        typed = _typed(parts)
        if not message.text and not typed:
            raise InvalidInput("The message is empty.")
        understood = (
            read(message.text, typed, situation)
            if message.text
            else Understood(requests=typed, preview=False, decisions=[])
        )
        return _replan(plan, understood, question.item if question else None)
    data = {name: value for part in parts for name, value in part.items()}
    if question.item is None and question.reason != "approval":
        return _replan(plan, read_on(question, message.text, data, situation), None)
    if question.reason == "unclear" and not data:
        return _replan(plan, read(message.text, [], situation), question.item)
    return take_answer(situation, plan, question, heard.sender, message.text, data, preview=preview)


def _replan(plan: Plan, understood: Understood, item: int | None) -> Progress:
    """A new request stands in for the one that was asked about, and leaves the task's others as they are."""
    return Progress(plan=plan.making(understood.requests, understood.decisions, item), preview=understood.preview)


def _objects(message: Message) -> list[Json]:
    parts = [part for part in message.data if isinstance(part, dict)]
    if len(parts) < len(message.data):
        raise InvalidInput("A data part must be a JSON object, or a list of them.")
    return parts


def _typed(parts: Sequence[Json]) -> list[Request]:
    try:
        return [Request.model_validate(part) for part in parts]
    except ValidationError as error:
        raise InvalidInput(f"The typed request is not valid: {explain(error)}.") from None
