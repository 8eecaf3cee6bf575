"""What a paused task asks."""

from collections.abc import Sequence
from typing import Any, Literal

from clerkwell.billing.fields import Model
from clerkwell.tasks.request import Request

Json = dict[str, Any]
Reason = Literal["missing", "ambiguous", "confirm", "unclear", "approval", "grant"]


class Option(Model):
    id: str
    label: str


class Question(Model):
    reason: Reason
    text: str
    data: Json  # The answer's `schema`, and what else the reason carries.
    item: int | None = None  # Which of the plan's requests it is about. None: about how to read the message.
    memo: Json = {}  # What the asker needs to go on. Callers do not see it.

    @property
    def fields(self) -> list[str]:
        return list(self.data["schema"].get("required", []))

    def again(self, problem: str) -> "Question":
        """The same question, after an answer that would not do."""
        return self.model_copy(update={"data": self.data | {"problem": problem}})

    @property
    def spoken(self) -> str:
        return f"{self.data['problem']}\n\n{self.text}" if "problem" in self.data else self.text


class Pause(Exception):
    """Raised by a step that cannot go on without an answer."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question


def missing(text: str, fields: dict[str, str], **memo: Any) -> Question:
    """`fields` gives each field's name and what it is needed for."""
    properties = {name: {"type": "string", "description": why} for name, why in fields.items()}
    return Question(reason="missing", text=text, data={"schema": _object(properties)}, memo=memo)


def ambiguous(text: str, options: Sequence[Option], **memo: Any) -> Question:
    schema = _object({"choice": {"type": "string", "enum": [option.id for option in options]}})
    listed = "".join(f"\n- {option.id}: {option.label}" for option in options)
    data = {"schema": schema, "options": [option.model_dump() for option in options]}
    return Question(reason="ambiguous", text=text + listed, data=data, memo=memo)


def confirm(text: str, proposal: Sequence[Request], unused_text: str = "", **memo: Any) -> Question:
    data = {
        "schema": _object({"confirm": {"type": "boolean"}}),
        "proposal": [request.stated() for request in proposal],
        "unused_text": unused_text,
    }
    return Question(reason="confirm", text=text, data=data, memo=memo)


def unclear(text: str, **memo: Any) -> Question:
    return Question(reason="unclear", text=text, data={"schema": Request.model_json_schema()}, memo=memo)


def approval(text: str, why: Sequence[str], **memo: Any) -> Question:
    schema = _object({"decision": {"type": "string", "enum": ["approve", "reject"]}})
    schema["properties"]["comment"] = {"type": "string"}
    return Question(reason="approval", text=text, data={"schema": schema, "why": list(why)}, memo=memo)


def grant(text: str, kinds: Sequence[str]) -> Question:
    return Question(reason="grant", text=text, data={"schema": _object({}), "kind": kinds[0], "kinds": list(kinds)})


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}
