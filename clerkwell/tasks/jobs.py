"""A task's jobs. They are rows, written with the change that calls for them, so a crash cannot lose one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, exists, func, insert, select, update

from clerkwell.settings import settings
from clerkwell.store.tables import jobs
from clerkwell.tasks.leases import Lease, after, publish_on_commit
from clerkwell.tasks.task import LockedTask


@dataclass(frozen=True)
class Job:
    lease: Lease
    task_id: UUID
    step: str
    input: Any  # JSON, or the model itself when it comes straight from the step before.
    attempt: int


_READY = (
    insert(jobs).values(available_at=func.now(), published_at=func.now()).returning(*jobs.c["queue", "seller", "id"])
)


def queue_jobs(task: LockedTask, step: str, inputs: Sequence[object]) -> None:
    rows = task.connection.execute(_READY, [_row(task, step, each) for each in inputs])
    publish_on_commit(task.connection, rows)


def schedule_job(task: LockedTask, step: str, seconds: float) -> None:
    """The sweeper sends it when it is due."""
    task.connection.execute(insert(jobs).values(available_at=after(seconds)), _row(task, step, None))


def start_job(task: LockedTask, step: str, job_input: object) -> Job:
    """Add a job that this worker holds from the start, to go on without a hop through Redis."""
    held = insert(jobs).values(available_at=after(settings().jobs.lease_seconds), fence=1, attempts=1)
    job_id = task.connection.execute(held.returning(jobs.c.id), _row(task, step, job_input)).scalar_one()
    return Job(Lease(jobs, task.row.seller, job_id, fence=1), task.row.id, step, job_input, attempt=1)


def drop_jobs(task: LockedTask) -> None:
    """Queued ones can no longer be claimed, and running ones lose their lease."""
    task.connection.execute(update(jobs).where(*_unfinished(task)).values(available_at=None, input=None))


def has_jobs(task: LockedTask) -> bool:
    return bool(task.connection.scalar(select(exists().where(*_unfinished(task)))))


def _unfinished(task: LockedTask) -> tuple[ColumnElement[bool], ...]:
    return jobs.c.seller == task.row.seller, jobs.c.task_id == task.row.id, jobs.c.available_at.is_not(None)


def _row(task: LockedTask, step: str, job_input: object) -> dict[str, object]:
    queue = "bulk" if task.row.parent_id else "documents"
    return {"seller": task.row.seller, "task_id": task.row.id, "queue": queue, "step": step, "input": job_input}
