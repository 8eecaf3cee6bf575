"""The steps that plans are made of. Each does its slow work first, and then finishes in one transaction."""

from collections.abc import Callable

from clerkwell.tasks.lifecycle import EXPIRE, end
from clerkwell.tasks.states import State
from workers.steps.bill_run import fan_out, tally
from workers.steps.draft import draft
from workers.steps.issue import issue
from workers.steps.publish import publish
from workers.steps.understand import understand
from workers.work import Work


def expire(work: Work) -> None:
    with work.finishing() as task:
        end(task, State.CANCELED, f"Nobody answered within {work.seller.pause_days:g} days.", "pause_expired")


STEPS: dict[str, Callable[[Work], None]] = {
    **{step.__name__: step for step in (understand, draft, issue, publish, fan_out, tally)},
    EXPIRE: expire,
}
