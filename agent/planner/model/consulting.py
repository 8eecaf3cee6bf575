"""The grammar's `read` and `read_on`, with a second opinion where they are not certain."""

import logging
from collections.abc import Sequence

from agent.planner import reading
from agent.planner.model.form import Unusable, prompt
from agent.planner.model.proposing import propose, say
from agent.planner.reading import Understood
from agent.planner.reading.message import Message, scan
from agent.planner.situation import Situation
from clerkwell.billing.document import Decision
from clerkwell.errors import Refusal
from clerkwell.settings import LanguageModel, settings
from clerkwell.tasks.questions import Json, Pause, Question
from clerkwell.tasks.request import Request

log = logging.getLogger(__name__)


def read(text: str, typed: Sequence[Request], situation: Situation) -> Understood:
    if typed or not (model := settings().model):
        return reading.read(text, typed, situation)
    try:
        return reading.read(text, typed, situation)
    except Pause as pause:
        raise Pause(_second_opinion(model, pause.question, situation)) from None
    except Refusal as refusal:
        question = _consult(model, scan(text, situation)) if refusal.code == "out_of_scope" else None
        # After any other question the grammar would read the message again, and refuse it again.
        if question and question.reason == "confirm":
            raise Pause(question) from None
        raise


def read_on(question: Question, text: str, data: Json, situation: Situation) -> Understood:
    proposer = question.memo.get("model")
    try:
        understood = reading.read_on(question, text, data, situation)
    except Pause as pause:
        if proposer:
            raise Pause(_signed(pause.question, proposer)) from None
        # An answer to a proposal means nothing without it, so a model is not given one to read.
        if question.reason == "confirm" or not (model := settings().model):
            raise
        raise Pause(_second_opinion(model, pause.question, situation)) from None
    if not proposer:
        return understood
    decision = Decision(topic="reading", text=say(question.memo["language"], "decision", name=proposer))
    return understood.but(decisions=[*understood.decisions, decision])


def _second_opinion(model: LanguageModel, question: Question, situation: Situation) -> Question:
    doubted, memo = question.data.get("unused_text", ""), question.memo
    is_repeated = "problem" in question.data
    if is_repeated or not (question.reason == "unclear" or doubted):
        return question
    message = scan(memo["said"], situation, memo["language"])
    message.chosen = memo["chosen"]
    return _consult(model, message, preview=memo["preview"], doubted=doubted) or question


def _consult(model: LanguageModel, message: Message, *, preview: bool = False, doubted: str = "") -> Question | None:
    from agent.planner.model.client import ask  # Its library is an optional extra, and slow to import.

    try:
        question = propose(message, ask(model, prompt(message)), preview=preview, doubted=doubted)
    except Unusable as reason:
        log.warning("Going on without the model %s: %s.", model.name, reason)
        return None
    except Exception:  # A form can hold anything, and no task may fail for it.
        log.exception("Going on without the model %s: its reading could not be checked.", model.name)
        return None
    return _signed(question, model.name) if question.reason == "confirm" else question


def _signed(question: Question, proposer: str) -> Question:
    return question.but(memo=question.memo | {"model": proposer})
