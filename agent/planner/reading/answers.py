"""Turns plain words into the typed answer to a question that drafting asked."""

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from agent.planner.reading.changes import changes_in, read_changes
from agent.planner.reading.facts import read_facts, use_facts
from agent.planner.reading.message import Message, scan
from agent.planner.reading.replies import is_all_said, is_of, pick, remarks, stance
from agent.planner.reading.spans import having, use
from agent.planner.reading.verdict import amended
from agent.planner.situation import Situation
from clerkwell.tasks.questions import Json, Option, Question
from clerkwell.tasks.request import Request


def read_answer(question: Question, text: str, request: Request, situation: Situation) -> Json:
    """Empty when the words hold no sure answer."""
    if question.reason == "missing":
        answer = scan(text, situation)
        facts = read_facts(answer, question.fields, request)
        use_facts(answer, facts, request)
        return {} if remarks(answer) else facts
    if question.reason == "ambiguous":
        choice = pick(scan(text, situation, with_names=False), [Option(**each) for each in question.data["options"]])
        return {"choice": choice} if choice else {}
    if question.reason == "confirm":
        return _confirmation(scan(text, situation), request)
    return _decision(scan(text, situation, with_names=False)) if question.reason == "approval" else {}


def bearing_words(question: Question, text: str, answer: Json, request: Request, situation: Situation) -> list[str]:
    """The words beside an answer in data that contradict it or add to it. Agreement and small talk do neither."""
    if not text.strip():
        return []
    message = scan(text, situation)
    return remarks(message) if _agrees(question, message, answer, request) else [message.quote(message.spans)]


def _agrees(question: Question, message: Message, answer: Json, request: Request) -> bool:
    """Whether the words give no other answer than the data. Those that give the same are then accounted for."""
    spans, said_yes = message.spans, stance(message)
    if answer.get("decision") == "reject" or answer == {"confirm": False}:
        use(spans)  # Nothing will be issued, so any reason will do.
        return not said_yes
    if said_yes is False or (question.reason == "approval" and message.wants_draft):
        return False
    if question.reason == "missing":
        facts = read_facts(message, question.fields, request)
        use_facts(message, answer, request)
        dates = facts.keys() & answer.keys() & {"issue_date", "due_date"}
        return all(facts[name] == answer[name] for name in dates)
    if question.reason == "ambiguous":
        return is_of(message, [Option(**each) for each in question.data["options"]], answer.get("choice"))
    use(having(spans, "again", "discount") if question.reason == "approval" else having(spans, "again"))
    try:
        request = request.amended(changes_in(answer) if question.reason != "approval" else {})
    except ValidationError:
        return True  # The data itself will be turned down, with the reason.
    return amended(message, request, read_changes(message, spans, request)) == [request] and not message.is_in_question


def _confirmation(answer: Message, request: Request) -> Json:
    agrees = stance(answer)
    use(having(answer.spans, "again"))  # Drafting asks whether a document is to be made once more.
    changes = read_changes(answer, answer.spans, request)
    differs = amended(answer, request, changes) != [request]
    if agrees is False and not differs:
        return {"confirm": False}
    # A task is a draft from its start or not at all, so "yes, as a draft" must not issue the real thing.
    if not agrees or answer.is_in_question or not is_all_said(answer) or answer.wants_draft:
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
