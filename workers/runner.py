"""Claims a job, runs its step, and turns whatever stops the step into the task's next state."""

import logging
from contextlib import suppress

from sqlalchemy import select

from clerkwell.errors import ClerkwellError, Refusal, Unavailable
from clerkwell.settings import settings
from clerkwell.store.database import transaction
from clerkwell.store.tables import jobs
from clerkwell.tasks.jobs import Job
from clerkwell.tasks.leases import claim
from clerkwell.tasks.lifecycle import end, pause
from clerkwell.tasks.lookup import plan_of
from clerkwell.tasks.questions import Pause
from clerkwell.tasks.states import State
from clerkwell.tasks.task import locked_task
from workers.heartbeat import heartbeat
from workers.steps import STEPS
from workers.toolbox import toolbox
from workers.work import LeaseLost, Work, announce

log = logging.getLogger(__name__)


def run_job(seller: str, job_id: int) -> None:
    """Safe to call twice. If the database is away, the job's lease runs out and the sweeper sends it again."""
    with suppress(LeaseLost, Unavailable):
        work = _claim(seller, job_id)
        while work:
            with heartbeat().holding(work.job.lease):
                _attempt(work)
            work = Work(work.successor, work.task, work.plan, work.toolbox) if work.successor else None


def _claim(seller: str, job_id: int) -> Work | None:
    with transaction() as connection:
        task_id = connection.scalar(select(jobs.c.task_id).where(jobs.c.seller == seller, jobs.c.id == job_id))
        if task_id is None:
            return None
        with locked_task(connection, seller, task_id) as task:  # The task first, as everywhere: no deadlock.
            if (claimed := claim(connection, jobs, seller, job_id, settings().jobs.lease_seconds)) is None:
                return None
            lease, row = claimed
            if task.row.state == State.SUBMITTED:
                announce(task, row.step)
            plan = plan_of(connection, task.row)
    return Work(Job(lease, task_id, row.step, row.input, row.attempts), task.row, plan, toolbox())


def _attempt(work: Work) -> None:
    try:
        if work.job.attempt > settings().jobs.attempts and not work.task.numbered:
            raise Unavailable("Its worker died or ran out of time, again and again.")
        STEPS[work.job.step](work)
    except LeaseLost:
        raise
    except Pause as stop:
        with work.finishing() as task:
            pause(task, work.plan, stop.question)
    except Exception as error:  # noqa: BLE001 - Whatever broke, the task must get an outcome or another attempt.
        _setback(work, error)


def _setback(work: Work, error: Exception) -> None:
    job, foreseen = work.job, isinstance(error, ClerkwellError)
    cause = str(error) if foreseen else f"An unexpected {type(error).__name__}; the worker's log has the details."
    final = isinstance(error, ClerkwellError) and not isinstance(error, Unavailable)
    spent = final or job.attempt >= settings().jobs.attempts
    if not isinstance(error, Refusal):
        level = logging.ERROR if spent or not foreseen else logging.WARNING
        log.log(
            level, "Task %s, step %s, attempt %s: %s", job.task_id, job.step, job.attempt, error, exc_info=not foreseen
        )
    if spent and not work.task.numbered:
        with work.finishing() as task:
            if isinstance(error, ClerkwellError) and final:
                end(task, State.REJECTED if isinstance(error, Refusal) else State.FAILED, cause, error.code)
            else:
                text = (
                    f"The step {job.step} failed {job.attempt} times, and nothing was issued. {cause} Ask again later."
                )
                end(task, State.FAILED, text, "retries_spent", retryable=True)
        return
    with work.finishing(again_in=min(2 ** min(job.attempt - 2, 6), 60 if spent else 8)) as task:
        if spent and job.attempt in (1, settings().jobs.attempts):  # A number cannot be given back, so never give up.
            text = f"The document has its number, but is not finished yet and needs the operator. {cause}"
            task.move(State.WORKING, text, {"step": job.step, "code": "needs_operator"})
