"""Reads tasks and their logs. A task that a caller may not see does not exist for them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid5

from sqlalchemy import ColumnElement, Connection, func, literal, select, tuple_

from clerkwell.callers import Caller
from clerkwell.errors import NotFound
from clerkwell.store.rows import fetch, fetch_one, of_seller
from clerkwell.store.tables import events, tasks
from clerkwell.tasks.events import Event
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.questions import Json
from clerkwell.tasks.states import State
from clerkwell.tasks.task import TASK_COLUMNS, Task

_ALIASES = UUID("0f6f6a0e-5a55-4d0c-9f0b-3c1c6f1d7a42")


@dataclass(frozen=True)
class Filter:
    context_id: str | None = None
    state: State | None = None
    changed_since: datetime | None = None


def id_for_alias(caller: Caller, alias: str) -> UUID:
    """Early A2A clients name their tasks themselves. Two callers' "task-001" are two tasks."""
    return uuid5(_ALIASES, repr((caller.seller, caller.name, caller.account, alias)))


def visible_to(caller: Caller) -> list[ColumnElement[bool]]:
    conditions = [tasks.c.seller == caller.seller]
    if not caller.may("oversee"):
        conditions.append(tasks.c.owner == caller.name)
    if caller.account:
        conditions.append(tasks.c.caller["account"].astext == caller.account)
    return conditions


def find_task(connection: Connection, caller: Caller, id_or_alias: str) -> Task:
    ids = [id_for_alias(caller, id_or_alias)]
    with suppress(ValueError):
        ids.append(UUID(id_or_alias))
    if task := fetch_one(connection, Task, select(*TASK_COLUMNS).where(*visible_to(caller), tasks.c.id.in_(ids))):
        return task
    raise NotFound(f"There is no task {id_or_alias[:80]!r}.")


def list_tasks(
    connection: Connection, caller: Caller, wanted: Filter, size: int, before: tuple[datetime, UUID] | None
) -> tuple[list[Task], int]:
    """A page, latest status first, and how many tasks there are on all pages."""
    conditions = visible_to(caller)
    if wanted.context_id:
        conditions.append(tasks.c.context_id == wanted.context_id)
    if wanted.state:
        conditions.append(tasks.c.state == wanted.state)
    if wanted.changed_since:
        conditions.append(tasks.c.updated_at >= wanted.changed_since)
    count = connection.execute(select(func.count()).where(*conditions)).scalar_one()
    if before:
        conditions.append(tuple_(tasks.c.updated_at, tasks.c.id) < tuple_(*map(literal, before)))
    page = select(*TASK_COLUMNS).where(*conditions).order_by(tasks.c.updated_at.desc(), tasks.c.id.desc()).limit(size)
    return fetch(connection, Task, page), count


def plan_of(connection: Connection, task: Task) -> Plan:
    return Plan.model_validate(connection.scalar(select(tasks.c.plan).filter_by(seller=task.seller, id=task.id)) or {})


def status_data(connection: Connection, task: Task) -> Json | None:
    """Of its last event, if that is a status."""
    last = select(events.c.body["data"]).filter_by(seller=task.seller, task_id=task.id, sequence=task.sequence)
    data: Json | None = connection.scalar(last)
    return data


def events_after(connection: Connection, task: Task, sequence: int = 0) -> list[Event]:
    query = of_seller(events, Event, task.seller).where(events.c.task_id == task.id, events.c.sequence > sequence)
    return fetch(connection, Event, query.order_by(events.c.sequence))


def logs_of(connection: Connection, seller: str, page: Sequence[Task], *, artifacts: bool) -> dict[UUID, list[Event]]:
    """Each task's log up to where its row was read, so that the two agree."""
    query = of_seller(events, Event, seller).where(events.c.task_id.in_([task.id for task in page]))
    if not artifacts:
        query = query.where(events.c.body["kind"].astext != "artifact")
    last = {task.id: task.sequence for task in page}
    logs = defaultdict(list)
    for event in fetch(connection, Event, query.order_by(events.c.sequence)):
        if event.sequence <= last[event.task_id]:
            logs[event.task_id].append(event)
    return logs
