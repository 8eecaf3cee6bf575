"""The bodies of webhooks. They carry links, never a file's bytes."""

from uuid import UUID

from a2a.utils.proto_utils import to_stream_response
from google.protobuf.json_format import MessageToDict
from pydantic_core import to_json

from agent.a2a.views import View
from clerkwell.store.database import reading
from clerkwell.store.rows import fetch, of_seller
from clerkwell.store.tables import tasks
from clerkwell.tasks.events import Attached, Event, Status
from clerkwell.tasks.lookup import events_after
from clerkwell.tasks.questions import Json
from clerkwell.tasks.task import Task
from clerkwell.webhooks.subscribers import Dialect


def notice(dialect: Dialect, id: str, type: str, seller: str, task_id: UUID, sequence: int) -> tuple[str, str]:
    """The media type and the body that tell of one event."""
    with reading() as connection:
        [task] = fetch(connection, Task, of_seller(tasks, Task, seller).where(tasks.c.id == task_id))
        view = View(task, [event for event in events_after(connection, task) if event.sequence <= sequence])
    event = view.log[-1]
    if dialect == "a2a-1.0" and (update := view.update(event)):
        return "application/a2a+json", to_json(MessageToDict(to_stream_response(update))).decode()
    if dialect == "a2a-0.3":  # That version pushes the whole task.
        from a2a.compat.v0_3.conversions import to_compat_task

        return "application/json", to_compat_task(view.whole(0)).model_dump_json(by_alias=True, exclude_none=True)
    data = _data(view, event)
    about = {"task_id": task.id, "sequence": sequence, "external_id": data.get("external_id", task.external_id)}
    return "application/json", to_json({"id": id, "type": type, **about, "timestamp": event.at, "data": data}).decode()


def _data(view: View, event: Event) -> Json:
    match event.body:
        case Status() as status:
            task = {"state": status.state, "text": status.text, "context_id": view.task.context_id}
            return task | {"parent_id": view.task.parent_id, "is_preview": view.task.preview} | view.status_data(status)
        case Attached(document=document) if document:
            return document.linked(view.task.seller)
    return {}
