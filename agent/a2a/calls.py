"""What every A2A call goes through on every binding: who calls, in which version, and how errors are told."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from a2a.server.context import ServerCallContext
from a2a.utils import errors as a2a
from a2a.utils.proto_utils import validate_proto_required_fields
from google.protobuf.message import Message
from pydantic import ValidationError

from clerkwell import errors
from clerkwell.callers import Caller
from clerkwell.tasks.lifecycle import NotCancelable

VERSION_HEADER = "a2a-version"
_VERSIONS = ("1.0", "0.3")
_ERRORS: dict[type[errors.ClerkwellError], type[a2a.A2AError]] = {
    errors.InvalidInput: a2a.InvalidParamsError,
    errors.NotFound: a2a.TaskNotFoundError,
    errors.Conflict: a2a.UnsupportedOperationError,
    errors.Forbidden: a2a.UnsupportedOperationError,
    NotCancelable: a2a.TaskNotCancelableError,
}

log = logging.getLogger(__name__)


def call_context(caller: Caller, version: str, **state: object) -> ServerCallContext:
    """The tenant comes from the token. The SDK refuses a request that names another."""
    return ServerCallContext(
        tenant=caller.seller, state={"caller": caller, "headers": {VERSION_HEADER: version}, **state}
    )


def version_of(context: ServerCallContext) -> str:
    """Major and minor. The SDK compares only the major, and on gRPC nothing."""
    return ".".join((context.state["headers"].get(VERSION_HEADER) or "0.3").split(".")[:2])


@contextmanager
def calling(params: Message, context: ServerCallContext) -> Iterator[Caller]:
    """Left alone, the SDK would pass the text of any exception on to the caller."""
    if version_of(context) not in _VERSIONS:
        raise a2a.VersionNotSupportedError(f"This agent speaks A2A {' and '.join(_VERSIONS)}.")
    try:
        _require_fields(params)
        yield context.state["caller"]
    except a2a.A2AError:
        raise
    except ValidationError as error:
        raise a2a.InvalidParamsError(f"The request is not valid: {errors.explain(error)}.") from None
    except errors.ClerkwellError as error:
        details = {"code": error.code, "retryable": str(isinstance(error, errors.Unavailable)).lower()}
        raise _ERRORS.get(type(error), a2a.InternalError)(str(error), details) from None
    except Exception:
        log.exception("%s failed", type(params).__name__)
        raise a2a.InternalError("Something broke on our side. The operator's log has the details.") from None


def _require_fields(params: Message) -> None:
    """Like the SDK's check, but the message itself names what is missing, for clients that show nothing else."""
    try:
        validate_proto_required_fields(params)
    except a2a.InvalidParamsError as error:
        fields = ", ".join(each["field"] for each in (error.data or {}).get("errors", []))
        raise a2a.InvalidParamsError(f"Missing or empty: {fields}.", error.data) from None
