"""Errors that users see. Each has a stable code and says what to do next; each edge maps them once."""

from collections.abc import Sequence
from typing import Any, Protocol


class Findings(Protocol):
    """Pydantic's ValidationError, or FastAPI's."""

    def errors(self) -> Sequence[Any]: ...


class ClerkwellError(Exception):
    """Something that a person can put right. Its message is safe to show them."""

    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class InvalidInput(ClerkwellError):
    """A setting, file, message or argument is malformed."""

    code = "invalid_input"


class NotFound(ClerkwellError):
    """It does not exist, or it is not the caller's to see."""

    code = "not_found"


class Unauthenticated(ClerkwellError):
    """No credentials, or none that hold."""

    code = "unauthenticated"


class Forbidden(ClerkwellError):
    """The caller's role does not allow this."""

    code = "forbidden"


class Conflict(ClerkwellError):
    """Too late or too early: the thing is in another state."""

    code = "conflict"


class Unavailable(ClerkwellError):
    """A server cannot be reached just now. Trying again later may work."""

    code = "unavailable"


class Refusal(ClerkwellError):
    """The request must not, or cannot, become a document. It ends its task as rejected."""

    code = "refused"


class Fault(ClerkwellError):
    """The installation cannot make this document until its operator acts. It ends its task as failed."""

    code = "fault"


class Lacking(ClerkwellError):
    """Facts are missing that someone can supply: each field's name, with a sentence on why it is needed."""

    code = "missing"

    def __init__(self, **fields: str) -> None:
        super().__init__(" ".join(fields.values()))
        self.fields = fields


def explain(error: Findings, most: int = 5) -> str:
    """Pydantic's findings in plain words, without echoing values that may be secret or huge."""
    findings, every = [], error.errors()
    for finding in every[:most]:
        place = ".".join(str(part) for part in finding["loc"])
        problem = {"extra_forbidden": "unknown key", "missing": "is required"}.get(
            finding["type"], finding["msg"].removeprefix("Value error, ")
        )
        findings.append(f"{place}: {problem}" if place else problem)
    more = f"; and {len(every) - most} more" if len(every) > most else ""
    return "; ".join(findings) + more
