"""Takes in a message: a new request, or the answer to the plan's question."""

from collections.abc import Sequence

from pydantic import ValidationError

from agent.planner.answers import Progress, take_answer
from agent.planner.model import read, read_on
from agent.planner.permissions import check_allowed
from agent.planner.reading import Understood, asks_for_draft
from agent.planner.situation import Situation
from clerkwell.errors import InvalidInput, explain
from clerkwell.tasks.lifecycle import NO_PREVIEW_MIDWAY, Heard
from clerkwell.tasks.message import Message
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.questions import Json, Pause, Question, unclear
from clerkwell.tasks.request import Request

MAX_REQUESTS = 50


def understand(situation: Situation, plan: Plan, heard: Heard, *, preview: bool) -> Progress:
    """If the new plan holds a question, the task pauses on it. Raises Refusal."""
    try:
        progress = _progress(situation, plan, heard, preview)
        _check_size(progress.plan)
    except InvalidInput as error:
        question = plan.question.again(str(error)) if plan.question else unclear(f"{error} Please send it again.")
        return _paused(situation, plan, heard.message, question)
    except Pause as stop:
        return _paused(situation, plan, heard.message, stop.question)
    check_allowed(situation.caller, progress.plan)
    authors = {*plan.authors, heard.sender.name} if _wanted(progress.plan) != _wanted(plan) else plan.authors
    return progress.but(plan=progress.plan.but(question=None, authors=sorted(authors)))


def _progress(situation: Situation, plan: Plan, heard: Heard, preview: bool) -> Progress:
    question, text, parts = plan.question, heard.message.text, _objects(heard.message)
    if plan.items and not preview and question and question.reason != "approval" and asks_for_draft(text, situation):
        raise InvalidInput(NO_PREVIEW_MIDWAY)
    if question is None or _starts_afresh(question, parts):
        if not text and not parts:
            raise InvalidInput("The message is empty.")
        return _replanned(plan, read(text, _typed(parts), situation), question.item if question else None)
    data = {name: value for part in parts for name, value in part.items()}
    if question.item is None and question.reason != "approval":
        return _replanned(plan, read_on(question, text, data, situation), None)
    return take_answer(situation, plan, question, heard.sender, text, data, preview=preview)


def _starts_afresh(question: Question, parts: Sequence[Json]) -> bool:
    """Whether the answer is a whole request, to be read without regard to the question."""
    if question.reason == "approval":
        return False
    if question.reason == "unclear" and not question.memo and (question.item is None or not parts):
        return True
    return any("kind" in part for part in parts)


def _replanned(plan: Plan, understood: Understood, item: int | None) -> Progress:
    """A new request stands in for the one that was asked about, and leaves the task's others as they are."""
    return Progress(plan=plan.making(understood.requests, understood.decisions, item), preview=understood.preview)


def _paused(situation: Situation, plan: Plan, message: Message, question: Question) -> Progress:
    """A draft that was asked for holds from now on, whatever the answer turns out to say."""
    draft = not plan.items and asks_for_draft(message.text, situation)
    return Progress(plan=plan.but(question=question), preview=draft)


def _check_size(plan: Plan) -> None:
    several = len(plan.items) > 1
    if len(plan.items) > MAX_REQUESTS or (several and any(each.request.is_bill_run for each in plan.items)):
        raise InvalidInput(f"One message asks for up to {MAX_REQUESTS} documents, or for one bill run alone.")


def _wanted(plan: Plan) -> list[object]:
    return [(each.request, each.facts) for each in plan.items]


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
