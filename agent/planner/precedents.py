"""What a follow-up such as "same for Globex" refers to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, select

from agent.planner.situation import Precedent
from clerkwell.errors import NotFound
from clerkwell.store.tables import tasks
from clerkwell.tasks.events import Attached
from clerkwell.tasks.lookup import events_after, find_task, plan_of, visible_to
from clerkwell.tasks.states import State
from clerkwell.tasks.task import Task


def precedents_for(connection: Connection, task: Task, references: Sequence[str]) -> list[Precedent]:
    """From the tasks that the message refers to, or else from the caller's own last one in this context."""
    earlier = select(tasks.c.id).where(*visible_to(task.caller), tasks.c.id != task.id)
    earlier = earlier.filter_by(owner=task.caller.name, context_id=task.context_id, parent_id=None)
    precedents = []
    for task_id in references or map(str, connection.scalars(earlier.order_by(tasks.c.created_at.desc()).limit(1))):
        with suppress(NotFound):
            precedents += _of(connection, find_task(connection, task.caller, task_id))
    # Building on a preview is a risk only for a task that is none.
    return [replace(each, preview=False) for each in precedents] if task.preview else precedents


def _of(connection: Connection, task: Task) -> list[Precedent]:
    plan = plan_of(connection, task)
    bodies = (event.body for event in events_after(connection, task))
    summaries = [body.document.summary for body in bodies if isinstance(body, Attached) and body.document]
    return [
        Precedent(
            request,
            [
                each["number"]
                for each in summaries
                if each["number"] and each["kind"] == request.kind and request.account in (None, each["account"])
            ],
            task.preview,
            task.state == State.COMPLETED,
        )
        for request in (item.request for item in plan.items)
    ]
