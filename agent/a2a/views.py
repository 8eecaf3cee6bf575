"""A task's event log in A2A's types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from a2a.types import a2a_pb2 as a2a
from google.protobuf.json_format import ParseDict

from agent.a2a.markdown import markdown_of
from agent.a2a.media_types import essence
from clerkwell.links import task_link
from clerkwell.tasks.events import INFORMATION, Attached, Event, File, Finished, Said, Status
from clerkwell.tasks.questions import Json
from clerkwell.tasks.states import State
from clerkwell.tasks.task import Task

INLINE_BYTES = 2**20

STATES = {state: getattr(a2a, f"TASK_STATE_{state.name}") for state in State}


@dataclass
class View:
    """Without `read`, files are links."""

    task: Task
    log: Sequence[Event]
    read: Callable[[File], bytes] | None = None
    modes: list[str] = field(init=False)

    def __post_init__(self) -> None:
        """What the owner last said that it accepts holds for every later read."""
        said = (event.body for event in self.log if isinstance(event.body, Said))
        stated = [each.message.accepted_modes for each in said if each.sender == self.task.caller.name]
        self.modes = [essence(mode) for mode in next(filter(None, reversed(stated)), [])]

    def whole(self, history_length: int | None = None) -> a2a.Task:
        *earlier, latest = (event for event in self.log if isinstance(event.body, Status))
        task = a2a.Task(id=str(self.task.id), context_id=self.task.context_id, status=self._status(latest))
        task.metadata.update({"preview": self.task.preview})
        if self.task.parent_id:
            task.metadata.update({"parent_id": str(self.task.parent_id)})
        questions = {
            event.sequence for event in earlier if isinstance(event.body, Status) and event.body.state.is_paused
        }
        history = [event for event in self.log if isinstance(event.body, Said) or event.sequence in questions]
        kept = history if history_length is None else history[max(0, len(history) - history_length) :]
        task.history.extend(self._message(event) for event in kept)
        artifacts: dict[str, a2a.Artifact] = {}
        attached = (event.body for event in self.log if isinstance(event.body, Attached))
        for each in sorted(attached, key=lambda each: each.position):
            if each.append and each.id in artifacts:
                artifacts[each.id].parts.extend(self._artifact(each).parts)
            else:
                artifacts[each.id] = self._artifact(each)
        task.artifacts.extend(artifacts.values())
        return task

    def reply(self, history_length: int | None = None) -> a2a.Task | a2a.Message:
        """To a send. Mere information comes as a message: there is no work to follow."""
        latest = self.log[-1]
        if isinstance(latest.body, Status) and latest.body.data.get(INFORMATION):
            message = self._message(latest)
            message.ClearField("task_id")
            return message
        return self.whole(history_length)

    def update(self, event: Event) -> a2a.TaskStatusUpdateEvent | a2a.TaskArtifactUpdateEvent | None:
        update: a2a.TaskStatusUpdateEvent | a2a.TaskArtifactUpdateEvent
        match event.body:
            case Status():
                update = a2a.TaskStatusUpdateEvent(status=self._status(event))
            case Attached() as each:
                artifact = self._artifact(each)
                update = a2a.TaskArtifactUpdateEvent(artifact=artifact, append=each.append, last_chunk=each.last_chunk)
            case _:
                return None
        update.task_id, update.context_id = str(self.task.id), self.task.context_id
        update.metadata.update({"sequence": event.sequence})
        return update

    def status_data(self, status: Status) -> Json:
        data = status.data | ({"url": task_link(self.task.id)} if status.state.is_paused else {})
        return data | (
            {"preview": [each.linked(self.task.seller) for each in status.previews]} if status.previews else {}
        )

    def _status(self, event: Event) -> a2a.TaskStatus:
        assert isinstance(event.body, Status)
        status = a2a.TaskStatus(state=STATES[event.body.state], message=self._message(event))
        status.timestamp.FromDatetime(event.at)
        return status

    def _message(self, event: Event) -> a2a.Message:
        message = a2a.Message(task_id=str(self.task.id), context_id=self.task.context_id)
        match event.body:
            case Said(message=said):
                message.message_id, message.role = said.id, a2a.ROLE_USER
                message.parts.extend(ParseDict(part, a2a.Part()) for part in said.parts)
                message.reference_task_ids.extend(said.reference_task_ids)
                if metadata := said.metadata.model_dump(mode="json", exclude_defaults=True):
                    message.metadata.update(metadata)
            case Status() as status:
                message.message_id, message.role = f"{self.task.id}-{event.sequence}", a2a.ROLE_AGENT
                message.parts.add(text=status.text)
                if data := self.status_data(status):
                    message.parts.append(_data_part(data))
                message.parts.extend(self._file_part(each.pdf, inline=False) for each in status.previews)
        return message

    def _artifact(self, attached: Attached) -> a2a.Artifact:
        parts = [ParseDict(part, a2a.Part()) for part in attached.parts]
        parts += self._document_parts(attached.document) if attached.document else []
        return a2a.Artifact(artifact_id=attached.id, name=attached.name, parts=parts)

    def _document_parts(self, document: Finished) -> list[a2a.Part]:
        summary = document.linked(self.task.seller)
        takes_pdf = not self.modes or bool({"application/pdf", "application/*", "*/*"} & set(self.modes))
        parts = [_data_part(summary), *([self._file_part(document.pdf)] if takes_pdf else [])]
        if not takes_pdf or "text/markdown" in self.modes:
            parts.append(a2a.Part(text=markdown_of(summary), media_type="text/markdown"))
        if document.xml and ("application/xml" in self.modes or (summary["e_invoice"] != "factur-x" and takes_pdf)):
            parts.append(self._file_part(document.xml))
        return parts

    def _file_part(self, file: File, *, inline: bool = True) -> a2a.Part:
        part = a2a.Part(filename=file.name, media_type=file.media_type)
        if inline and self.read and file.size <= INLINE_BYTES:
            part.raw = self.read(file)
        else:
            part.url = file.link(self.task.seller)
        return part


def _data_part(data: Json) -> a2a.Part:
    part = a2a.Part(media_type="application/json")
    part.data.struct_value.update(data)
    return part
