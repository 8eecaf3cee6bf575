"""Goes on reading after the answer to a question about the message itself."""

import re
from decimal import Decimal
from typing import NoReturn

from agent.planner.reading.changes import changes_in, read_changes
from agent.planner.reading.jobs import CONTENT, TERMS
from agent.planner.reading.language import languages
from agent.planner.reading.message import Gap, Message, scan
from agent.planner.reading.replies import is_all_said, is_of, pick, remarks, stance
from agent.planner.reading.spans import Span, having, unused, use
from agent.planner.reading.verdict import Understood, amended, judge, read_message, understood
from agent.planner.situation import Situation
from clerkwell.errors import Refusal
from clerkwell.tasks.questions import Json, Option, Pause, Question
from clerkwell.tasks.request import Request

_LONGEST_TEXT = 40_000
_LONGEST_VALUE = 2000
_FILLERS = {"number": ("number", "count", "item", "one"), "calendar": ("day", "due_date")}


def read_on(question: Question, text: str, data: Json, situation: Situation) -> Understood:
    """Raises Pause again if the answer will not do, and Refusal for a plain no."""
    answer = scan(text, situation, question.memo["language"])
    preview = question.memo["preview"] or answer.wants_draft
    agrees = stance(answer)
    if isinstance(data.get("confirm"), bool):
        if agrees not in (None, data["confirm"]):
            _ask_again(question, "yes_and_no")
        agrees = data["confirm"]
    if question.reason != "confirm" and data.keys() - set(question.fields):
        _ask_again(question, "not_asked")
    if (
        agrees is False
        and not changes_in(data)
        and not having(answer.spans, "account", "document", "number", *CONTENT, *TERMS)
    ):
        raise Refusal(languages()[question.memo["language"]].say("called_off"), code="declined")
    if _stands_alone(answer) and not agrees and not changes_in(data):
        return read_message(answer, preview=preview)
    if question.reason == "confirm":
        return _after_confirm(question, answer, data, agrees, preview)

    said, chosen = question.memo["said"], question.memo["chosen"]
    if question.reason == "ambiguous":
        said, chosen = _after_choice(question, answer, data)
    elif question.reason == "missing":
        said = _filled(question, answer, data)
    elif text.strip():
        said = f"{said}\n{text}"
    else:
        _ask_again(question, "reword")
    if len(said) > _LONGEST_TEXT:
        _ask_again(question, "reword")
    message = scan(said, situation, question.memo["language"])
    message.chosen = chosen
    return read_message(message, preview=preview)


def _ask_again(question: Question, sentence: str) -> NoReturn:
    raise Pause(question.again(languages()[question.memo["language"]].say(sentence)))


def _stands_alone(answer: Message) -> bool:
    """Whether the answer is a whole request in other words."""
    spans = answer.spans
    kinds = {span["kind"] for span in having(spans, "kind")}
    has_content = kinds - {"invoice", "quote"} or having(spans, "period", "item", "money", "document")
    has_party = having(spans, "account", "document", "every") or answer.situation.caller.account
    return bool(kinds and has_content and has_party)


def _after_confirm(question: Question, answer: Message, data: Json, agrees: bool | None, preview: bool) -> Understood:
    proposal = [Request.model_validate(each) for each in question.data["proposal"]]
    typed = changes_in(data)
    if typed and (len(proposal) > 1 or not (proposal := amended(answer, proposal[0], typed))):
        _ask_again(question, "not_asked")
    changes = read_changes(answer, answer.spans, proposal[0]) if len(proposal) == 1 else {}
    if len(proposal) > 1:
        use(span for span in having(answer.spans, "kind") if any(span["kind"] == each.kind for each in proposal))
    if not changes and (agrees or not typed):
        if not agrees or (remarks(answer) if data else not is_all_said(answer)) or answer.is_in_question:
            _ask_again(question, "no_answer")
        answer.language = languages()[question.memo["language"]]
        return understood(answer, proposal, preview, "confirmed_as")
    if answer.choices or answer.gaps or answer.problems or not (requests := amended(answer, proposal[0], changes)):
        _ask_again(question, "no_answer")
    # A correction settles what it corrects. Only a yes settles the words that were quoted back.
    is_open = not agrees and (question.data["unused_text"] or requests[0].buyer)
    if is_open or (data and requests != proposal):
        answer.doubt("changed")
    return judge(answer, requests, remarks(answer), preview)


def _after_choice(question: Question, answer: Message, data: Json) -> tuple[str, dict[str, str]]:
    options = [Option(**each) for each in question.data["options"]]
    said = question.memo["said"]
    if "choice" in data:
        choice = data["choice"]
        if not is_of(answer, options, choice):
            _ask_again(question, "yes_and_no")
        said += f"\n{answer.text}" if remarks(answer) else ""
    else:
        choice = pick(answer, options)
    if choice not in [each.id for each in options]:
        _ask_again(question, "no_choice")
    return said, question.memo["chosen"] | {question.memo["words"]: choice}


def _filled(question: Question, answer: Message, data: Json) -> str:
    """The first text with each answer written into its gap, and whatever else was said added at the end."""
    said, rest, added = question.memo["said"], answer.text, []
    mark = languages()[question.memo["language"]].decimal_mark
    gaps = [Gap(**each) for each in question.memo["gaps"]]
    fillings = {gap.field: str(data[gap.field])[:_LONGEST_VALUE] for gap in gaps if data.get(gap.field)}
    if not fillings and not rest.strip():
        _ask_again(question, "no_answer")
    for gap in gaps:
        if gap.field not in fillings and gap.start < len(said) and (span := _filling(answer, gap)):
            fillings[gap.field] = _words(answer, span)
            rest = rest[: span.start] + " " * (span.end - span.start) + rest[span.end :]
    for gap in sorted((gap for gap in gaps if gap.field in fillings), key=lambda each: -each.start):
        filling = fillings[gap.field]
        if gap.tag == "number":
            # With a 0 added, three decimals cannot be taken for thousands.
            filling = re.sub(r"(?<=\d)\.(\d{3}\b)?", lambda found: mark + (f"{found[1]}0" if found[1] else ""), filling)
        if gap.start == len(question.memo["said"]):
            added.append(filling)
        else:
            said = f"{said[: gap.start]} {filling} {said[gap.end :]}"
    return "\n".join(filter(str.strip, [said, *added, rest]))


def _filling(answer: Message, gap: Gap) -> Span | None:
    for span in unused(answer.spans, *_FILLERS.get(gap.tag, (gap.tag,))):
        if "unsure" not in span and ("item" not in span or gap.field.removeprefix("quantity_") in span["item"][0].ids):
            return use([span])[0]
    return None


def _words(answer: Message, span: Span) -> str:
    """A quantity as typed data would give it, since the answer may be in another language than the request."""
    if count := span["item"][1] if "item" in span else span.tags.get("count"):
        return f"{count.quantity:f} {count.unit or ''}"
    return f"{span.tags.get('number', Decimal(1)):f}" if span.has("number", "one") else answer.quote([span])
