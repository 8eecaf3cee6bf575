"""A2A's requests in our own types."""

import base64
from datetime import UTC, datetime
from uuid import UUID

from a2a.server.context import ServerCallContext
from a2a.types import a2a_pb2 as a2a
from a2a.utils.errors import ContentTypeNotSupportedError
from google.protobuf import json_format

from agent.a2a.calls import version_of
from agent.a2a.media_types import essence
from agent.a2a.views import STATES
from clerkwell.errors import InvalidInput
from clerkwell.tasks.lookup import Filter
from clerkwell.tasks.message import Message
from clerkwell.tasks.task import Task
from clerkwell.webhooks.credentials import Credentials
from clerkwell.webhooks.subscribers import PushConfig

INPUT_MODES = ("text/plain", "text/markdown", "application/json")
FILE_MODES: list[str] = []  # The files that the planner can read.


def message_of(request: a2a.SendMessageRequest) -> Message:
    message = request.message
    if message.role != a2a.ROLE_USER:
        raise InvalidInput("A message to an agent has the role ROLE_USER.")
    for part in message.parts:
        if part.WhichOneof("content") is None:
            raise InvalidInput("Each part needs text or data.")
        readable = FILE_MODES if part.WhichOneof("content") in ("raw", "url") else ("", *INPUT_MODES)
        if essence(part.media_type) not in readable:
            raise ContentTypeNotSupportedError("This agent takes text parts and JSON data parts, and no files.")
    try:
        parts = [json_format.MessageToDict(part) for part in message.parts]
        metadata = json_format.MessageToDict(message.metadata)
        # Clients differ in where they put metadata, and a preview must never be taken for the real thing.
        for other in (json_format.MessageToDict(request.metadata), *(part.get("metadata", {}) for part in parts)):
            metadata |= {
                name: other[name] for name in ("preview", "as_of") if other.get(name) and not metadata.get(name)
            }
    except (ValueError, json_format.Error):
        raise InvalidInput("The message holds a number that JSON cannot: NaN or Infinity.") from None
    return Message.model_validate(
        {
            "id": message.message_id,
            "parts": parts,
            "task_id": message.task_id or None,
            "context_id": message.context_id or None,
            "reference_task_ids": list(message.reference_task_ids),
            "metadata": metadata,
            "accepted_modes": list(request.configuration.accepted_output_modes),
        }
    )


def push_config_of(config: a2a.TaskPushNotificationConfig, context: ServerCallContext) -> PushConfig:
    proof = config.authentication
    credentials = Credentials(token=config.token, scheme=proof.scheme, credentials=proof.credentials)
    return PushConfig.checked(
        config.id, config.url, "a2a-0.3" if version_of(context) == "0.3" else "a2a-1.0", credentials
    )


def history_length(request: a2a.SendMessageConfiguration | a2a.GetTaskRequest | a2a.ListTasksRequest) -> int | None:
    if request.history_length < 0:
        raise InvalidInput("historyLength cannot be negative.")
    return request.history_length if request.HasField("history_length") else None


def page_size(request: a2a.ListTasksRequest) -> int:
    if request.HasField("page_size") and not 1 <= request.page_size <= 100:
        raise InvalidInput("pageSize must be between 1 and 100.")
    return request.page_size or 50


def filter_of(request: a2a.ListTasksRequest) -> Filter:
    states = {number: state for state, number in STATES.items()}
    if request.status and request.status not in states:
        raise InvalidInput("status is no task state.")
    if "\0" in request.context_id:
        raise InvalidInput("contextId holds a NUL character.")
    try:
        since = request.status_timestamp_after.ToDatetime(UTC) if request.HasField("status_timestamp_after") else None
    except ValueError:
        raise InvalidInput("statusTimestampAfter is out of range.") from None
    return Filter(request.context_id or None, states.get(request.status), since)


def page_token(last: Task) -> str:
    return base64.urlsafe_b64encode(f"{last.updated_at.isoformat()} {last.id}".encode()).decode().rstrip("=")


def cursor_of(token: str) -> tuple[datetime, UUID] | None:
    if not token:
        return None
    try:
        moment, task_id = base64.urlsafe_b64decode(token + "==").decode().split()
        return datetime.fromisoformat(moment), UUID(task_id)
    except ValueError:
        raise InvalidInput("pageToken is not one that ListTasks gave out.") from None
