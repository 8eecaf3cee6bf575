"""Turns plain words into the typed answer to a question that drafting asked."""

from pydantic_core import to_jsonable_python

from agent.planner.reading.changes import read_changes
from agent.planner.reading.facts import read_facts
from agent.planner.reading.message import Message, scan
from agent.planner.reading.replies import is_all_said, pick, stance
from agent.planner.reading.spans import having, use
from agent.planner.reading.verdict import amended
from agent.planner.situation import Situation
from clerkwell.tasks.questions import Json, Option, Question
from clerkwell.tasks.request import Request


def read_answer(question: Question, text: str, request: Request, situation: Situation) -> Json:
    """Empty when the words hold no sure answer."""
    if question.reason == "missing":
        return read_facts(scan(text, situation), question.fields, request)
    if question.reason == "ambiguous":
        choice = pick(scan(text, situation, with_names=False), [Option(**each) for each in question.data["options"]])
        return {"choice": choice} if choice else {}
    if question.reason == "confirm":
        return _confirmation(scan(text, situation), request)
    return _decision(scan(text, situation, with_names=False)) if question.reason == "approval" else {}


def _confirmation(answer: Message, request: Request) -> Json:
    agrees = stance(answer)
    use(having(answer.spans, "again"))  # Drafting asks whether a document is to be made once more.
    changes = read_changes(answer, answer.spans, request)
    differs = amended(answer, request, changes) != [request]
    if agrees is False and not differs:
        return {"confirm": False}
    # A task is a draft from its start or not at all, so "yes, as a draft" must not issue the real thing.
    if not agrees or answer.is_in_question or not is_all_said(answer) or having(answer.spans, "draft"):
        return {}
    return {"confirm": True} | ({"changes": to_jsonable_python(changes)} if differs else {})


def _decision(answer: Message) -> Json:
    """A rejection may give any reason. An approval may give none that could be a condition or a change."""
    approves = stance(answer)
    spans = answer.spans
    if approves is None or having(spans, "condition"):
        return {}
    if approves:
        use(having(spans, "kind", "discount"))
        reason = next((at for at, span in enumerate(spans) if "because" in span), len(spans))
        use(span for span in having(spans[reason:], "unknown", "trade"))
        if having(spans, "but", "draft", "wish") or not is_all_said(answer):
            return {}
    elif any(
        not span.used
        for span in having(spans, "not")
        if span.clause == having(spans, "refuse", "no", "never_mind", "stop_it")[0].clause
    ):
        return {}
    return {"decision": "approve" if approves else "reject", "comment": answer.text.strip()[:2000]}
