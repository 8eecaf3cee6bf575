"""A task's event log. Its status, history and artifacts are all read from it."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from clerkwell.billing.fields import Model
from clerkwell.links import download_link
from clerkwell.tasks.message import Message
from clerkwell.tasks.questions import Json
from clerkwell.tasks.states import State

CHANNEL = "task_events"  # Notified with the task's id and state on every commit that adds to its log.
INFORMATION = "information"  # In the data of a last status that only informs, as the answer to "help" does.


class File(Model):
    sha256: str
    name: str
    media_type: str
    size: int

    def link(self, seller: str) -> str:
        return download_link(seller, self.sha256, self.name)


class Finished(Model):
    """A rendered document: its summary, its PDF, and any XML that goes beside it."""

    summary: Json
    pdf: File
    xml: File | None = None

    def linked(self, seller: str) -> Json:
        """The summary with fresh links."""
        xml = {"xml_url": self.xml.link(seller)} if self.xml else {}
        return self.summary | {"pdf_url": self.pdf.link(seller), "sha256": self.pdf.sha256} | xml


class Said(Model):
    kind: Literal["message"] = "message"
    sender: str
    message: Message


class Status(Model):
    kind: Literal["status"] = "status"
    state: State
    text: str
    data: Json = {}
    previews: list[Finished] = []  # What an approver is asked about.


class Attached(Model):
    """An artifact, or with `append` more parts of one."""

    kind: Literal["artifact"] = "artifact"
    id: str
    name: str
    position: int = 0
    document: Finished | None = None
    parts: list[Json] = []  # In A2A's JSON form.
    append: bool = False
    last_chunk: bool = True


Body = Said | Status | Attached


class Event(Model):
    task_id: UUID
    sequence: int
    at: datetime
    body: Annotated[Body, Field(discriminator="kind")]
