"""A message from a caller, whichever edge it came through."""

import hashlib
import json
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, model_validator
from pydantic_core import to_json

from clerkwell.billing.fields import Day, Model
from clerkwell.tasks.questions import Json

MAX_TEXT = 20_000
MAX_METADATA_BYTES = 64 * 1024
MAX_DEPTH = 16

ClientId = Annotated[str, Field(min_length=1, max_length=256)]


class Metadata(BaseModel):
    """Keys other than these are the caller's own, and are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")

    preview: StrictBool = False
    as_of: Day | None = None

    @model_validator(mode="after")
    def _only_previews_travel_in_time(self) -> Self:
        if self.as_of and not self.preview:
            raise ValueError('as_of is allowed only with "preview": true')
        return self


class Message(Model):
    id: ClientId
    parts: Annotated[list[Json], Field(min_length=1, max_length=100)]  # In A2A's JSON form.
    task_id: ClientId | None = None
    context_id: ClientId | None = None
    reference_task_ids: Annotated[list[ClientId], Field(max_length=20)] = []
    metadata: Metadata = Metadata()
    accepted_modes: Annotated[list[ClientId], Field(max_length=100)] = []

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.text) > MAX_TEXT:
            raise ValueError(f"the text is longer than {MAX_TEXT:,} characters; send long orders as a typed request")
        _check_storable(self.model_dump(), MAX_DEPTH)
        if len(to_json([self.metadata, *(part.get("metadata") for part in self.parts)])) > MAX_METADATA_BYTES:
            raise ValueError(f"its metadata is larger than {MAX_METADATA_BYTES:,} bytes")
        return self

    @property
    def text(self) -> str:
        return "\n".join(part["text"] for part in self.parts if "text" in part).strip()

    @property
    def data(self) -> list[object]:
        """Each data part's value. A list stands for its members."""
        values = (part["data"] for part in self.parts if "data" in part)
        return [each for value in values for each in (value if isinstance(value, list) else [value])]

    @property
    def external_id(self) -> str | None:
        """For telling subscribers, who hear of a task before any worker has read it."""
        ids = (part.get("external_id") for part in self.data if isinstance(part, dict))
        return next((each[:128] for each in ids if isinstance(each, str)), None)

    @property
    def digest(self) -> str:
        """Of all that bears on the result. A retry may well carry a new trace id in its metadata."""
        about = [self.task_id or self.context_id, self.reference_task_ids]
        content = [self.parts, about, self.metadata.preview, str(self.metadata.as_of)]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _check_storable(value: object, depth: int) -> None:
    """Postgres stores no NUL, and Protocol Buffers could not read deep nesting back."""
    if isinstance(value, str) and "\0" in value:
        raise ValueError("it holds a NUL character")
    if isinstance(value, dict | list):
        if not depth:
            raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(each, depth - 1)
