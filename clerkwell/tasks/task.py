"""A task's row, and the one way to change it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, bindparam, func, insert, select, update

from clerkwell.billing.fields import Model
from clerkwell.callers import Caller
from clerkwell.store.tables import events, tasks
from clerkwell.tasks.events import CHANNEL, Attached, Body, Finished, Status
from clerkwell.tasks.questions import Json
from clerkwell.tasks.states import State
from clerkwell.webhooks.outbox import Topic, add_deliveries


class Task(Model):
    seller: str
    id: UUID
    parent_id: UUID | None
    context_id: str
    caller: Caller
    preview: bool
    as_of: date | None
    state: State
    numbered: bool
    sequence: int
    external_id: str | None
    updated_at: datetime


TASK_COLUMNS = tasks.c[tuple(Task.model_fields)]
_THIS = (tasks.c.seller == bindparam("of_seller"), tasks.c.id == bindparam("task_id"))
# NO KEY, so that rows which point to the task can still be written by others.
_LOCK = select(*TASK_COLUMNS).where(*_THIS).with_for_update(key_share=True)
_SAVE = update(tasks).where(*_THIS).returning(func.pg_notify(CHANNEL, func.concat(tasks.c.id, " ", tasks.c.state)))
_SAVE_WITH_STATUS = _SAVE.values(updated_at=func.now())  # The time of the status event, which lists are sorted by.


class LockedTask:
    """A task under its row lock. Its changes, their events and their webhooks are written in one transaction."""

    def __init__(self, connection: Connection, row: Task) -> None:
        self.connection = connection
        self.row = row
        self._changes: dict[str, Any] = {}
        self._events: list[dict[str, Any]] = []
        self._topics: list[tuple[int, Topic]] = []

    def set(self, **columns: Any) -> None:
        self._changes |= columns
        self.row = self.row.model_copy(update={name: columns[name] for name in columns.keys() & Task.model_fields})

    def move(self, state: State, text: str, data: Json | None = None, previews: list[Finished] | None = None) -> None:
        """Change the state, or with the same state report progress. The database refuses an illegal move."""
        topics: list[Topic] = []
        if state != self.row.state or state == State.SUBMITTED or "code" in (data or {}):
            topics.append("task.state_changed")
            if data and data.get("reason") == "approval":
                topics.append("task.approval_needed")
        if state != State.SUBMITTED:
            self.set(state=state)
        if state.is_final:
            self.set(fingerprints=None)
        self.record(Status(state=state, text=text, data=data or {}, previews=previews or []), "push", *topics)

    def attach(self, artifact: Attached, *, issued: bool = False) -> None:
        topics: list[Topic] = ["push", "document.issued"] if issued else ["push"]
        self.record(artifact, *topics)

    def record(self, body: Body, *topics: Topic) -> None:
        self.set(sequence=self.row.sequence + 1)
        self._events.append(
            {"seller": self.row.seller, "task_id": self.row.id, "sequence": self.row.sequence, "body": body}
        )
        self._topics += [(self.row.sequence, topic) for topic in topics]

    def save(self) -> None:
        if self._changes:
            self.connection.execute(_SAVE_WITH_STATUS if "state" in self._changes else _SAVE, self._key | self._changes)
        if self._events:
            self.connection.execute(insert(events), self._events)
        if self._topics:
            add_deliveries(self.connection, self.row.seller, self.row.id, self._topics)

    @property
    def _key(self) -> dict[str, object]:
        return {"of_seller": self.row.seller, "task_id": self.row.id}


@contextmanager
def locked_task(connection: Connection, seller: str, task_id: UUID) -> Iterator[LockedTask]:
    row = connection.execute(_LOCK, {"of_seller": seller, "task_id": task_id}).one()
    task = LockedTask(connection, Task(**row._asdict()))
    yield task
    task.save()


@contextmanager
def new_task(connection: Connection, caller: Caller, **columns: Any) -> Iterator[LockedTask]:
    fixed = {"seller": caller.seller, "owner": caller.name, "caller": caller, "state": State.SUBMITTED}
    row = connection.execute(insert(tasks).returning(*TASK_COLUMNS), fixed | columns).one()
    task = LockedTask(connection, Task(**row._asdict()))
    yield task
    task.save()
