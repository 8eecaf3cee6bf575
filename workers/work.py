"""What a step is given: its job, its task, the toolbox, and the one transaction in which it finishes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from sqlalchemy import func

from agent.planner.situation import Precedent, Situation
from clerkwell.settings import SellerSettings, seller_named
from clerkwell.store.database import transaction
from clerkwell.tasks.jobs import Job, queue_jobs, start_job
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.states import State
from clerkwell.tasks.task import LockedTask, Task, locked_task
from tools_mcp.calls import Toolbox

_DOING = {
    "understand": "Reading the message.",
    "draft": "Looking up the account, and deciding prices, VAT and credits.",
    "issue": "Checking once more, and issuing.",
    "publish": "Rendering and signing.",
    "fan_out": "Starting a task for each account.",
    "tally": "Waiting for the accounts' tasks.",
}


class LeaseLost(Exception):
    """The task was canceled, or another worker has the job now. Nothing of this attempt may be kept."""


@dataclass
class Work:
    job: Job
    task: Task
    plan: Plan
    toolbox: Toolbox
    successor: Job | None = None

    @property
    def seller(self) -> SellerSettings:
        return seller_named(self.task.seller)

    def situation(self, precedents: Sequence[Precedent] = ()) -> Situation:
        today: date = self.task.as_of or self.seller.today()
        return Situation(self.seller, self.task.caller, today, self.toolbox, list(precedents))

    @contextmanager
    def finishing(self, again_in: float | None = None, **job_columns: int) -> Iterator[LockedTask]:
        """The job's end and all that follows from it, in one fenced transaction. With `again_in`, the job stays."""
        self.successor = None
        with transaction() as connection, locked_task(connection, self.task.seller, self.task.id) as task:
            if again_in is None:
                held = self.job.lease.end(connection, finished_at=func.now(), input=None)
            else:
                held = self.job.lease.put_off(connection, again_in, **job_columns)
            if not held:
                raise LeaseLost
            yield task
        self.task = task.row

    def go_on(self, task: LockedTask, *inputs: object, step: str | None = None) -> None:
        """Start the plan's next step, a job for each input. This worker keeps a lone one; several fan out."""
        step = step or self.plan.after(self.job.step)
        announce(task, step)
        if len(inputs) == 1:
            self.successor = start_job(task, step, inputs[0])
        else:
            queue_jobs(task, step, inputs)


def announce(task: LockedTask, step: str) -> None:
    task.move(State.WORKING, _DOING.get(step, "Working."), {"step": step})
