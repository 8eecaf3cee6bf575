"""The step that takes in a message."""

from sqlalchemy import Connection, update

from agent.planner import understanding
from agent.planner.answers import AccountChange
from agent.planner.permissions import grant_needed
from agent.planner.precedents import precedents_for
from agent.planner.skills import help_text
from clerkwell.store.database import reading
from clerkwell.store.tables import accounts
from clerkwell.tasks.events import INFORMATION
from clerkwell.tasks.lifecycle import Heard, pause
from clerkwell.tasks.states import State
from workers.work import Work


def understand(work: Work) -> None:
    heard = Heard.model_validate(work.job.input)
    if heard.message.text.casefold() == "help" and not heard.message.data and not work.plan.question:
        with work.finishing() as task:
            task.move(State.COMPLETED, help_text(), {INFORMATION: True})
        return
    precedents = []
    if heard.message.text and (heard.message.context_id or heard.message.reference_task_ids or work.plan.question):
        with reading() as connection:
            precedents = precedents_for(connection, work.task, heard.message.reference_task_ids)
    progress = understanding.understand(work.situation(precedents), work.plan, heard, preview=work.task.preview)
    with work.finishing() as task:
        work.plan = progress.plan
        external_id = next((item.request.external_id for item in work.plan.items if item.request.external_id), None)
        task.set(
            plan=work.plan,
            preview=task.row.preview or progress.preview,
            external_id=external_id or task.row.external_id,
        )
        if progress.account:
            _fill_account(task.connection, task.row.seller, progress.account)
        if question := work.plan.question or grant_needed(task.row.caller, work.plan):
            pause(task, work.plan, question)
        else:
            work.go_on(task, {"problem": progress.problem} if progress.problem else None)


def _fill_account(connection: Connection, seller: str, change: AccountChange) -> None:
    """Unless someone else has set those fields meanwhile: then theirs stand, and drafting goes by them."""
    as_seen = (accounts.c[name].is_not_distinct_from(getattr(change.before, name)) for name in change.fields)
    connection.execute(
        update(accounts).filter_by(seller=seller, id=change.before.id).where(*as_seen).values(change.fields)
    )
