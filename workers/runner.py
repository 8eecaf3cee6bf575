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
from clerkwell.tasks.lookup import plan_of, status_data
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
        if work.job.attempt > settings().jobs.attempts:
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
    lasting = foreseen and not isinstance(error, Unavailable)
    if not isinstance(error, Refusal):
        log.error("Task %s, %s, attempt %s: %s", job.task_id, job.step, job.attempt, error, exc_info=not foreseen)
    cause = str(error) if foreseen else f"An unexpected {type(error).__name__}; the worker's log has the details."
    if not lasting and job.attempt < settings().jobs.attempts:
        with work.finishing(again_in=min(2 ** (job.attempt - 2), 8)):
            return
    if work.task.numbered:
        _wait_for_operator(work, cause)
        return
    with work.finishing() as task:
        if lasting and isinstance(error, ClerkwellError):
            end(task, State.REJECTED if isinstance(error, Refusal) else State.FAILED, cause, error.code)
        else:
            text = f"The step {job.step} kept failing, and nothing was issued. {cause} Ask again later."
            end(task, State.FAILED, text, "retries_spent", retryable=True)


def _wait_for_operator(work: Work, cause: str) -> None:
    """A number cannot be given back, so the job is always left one more attempt, after a long wait."""
    limits, alert = settings().jobs, {"step": work.job.step, "code": "needs_operator"}
    with work.finishing(again_in=5 * limits.lease_seconds, attempts=limits.attempts - 1) as task:
        if status_data(task.connection, task.row) != alert:
            text = f"The document has its number, but is not finished yet and needs the operator. {cause}"
            task.move(State.WORKING, text, alert)
