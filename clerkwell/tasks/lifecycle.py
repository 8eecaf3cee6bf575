"""What callers do to tasks: ask, answer, cancel, grant. Every edge comes through here."""

from collections.abc import Callable
from uuid import UUID, uuid4

from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from clerkwell.billing.fields import Model
from clerkwell.callers import Caller
from clerkwell.errors import Conflict, Forbidden, InvalidInput, NotFound
from clerkwell.settings import seller_named
from clerkwell.store.tables import messages, tasks
from clerkwell.tasks.events import Finished, Said, Status
from clerkwell.tasks.jobs import drop_jobs, queue_jobs, schedule_job
from clerkwell.tasks.lookup import events_after, find_task, id_for_alias, plan_of
from clerkwell.tasks.message import Message
from clerkwell.tasks.plan import UNDERSTAND, Plan
from clerkwell.tasks.questions import Question
from clerkwell.tasks.states import State
from clerkwell.tasks.task import LockedTask, Task, locked_task, new_task

EXPIRE = "expire"
NO_PREVIEW_MIDWAY = "A task cannot become a preview midway. Cancel it, and ask for a preview anew."


class NotCancelable(Conflict):
    code = "not_cancelable"


class Heard(Model):
    """The input of the step `understand`."""

    sender: Caller
    message: Message


def receive(
    connection: Connection,
    caller: Caller,
    message: Message,
    *,
    self_named: bool = False,
    first: Callable[[LockedTask], None] = lambda task: None,
) -> Task:
    """Store a request or an answer, once however often it is sent.

    A `self_named` message may start a task under the id that it gives. `first` runs before any event is recorded.
    """
    caller.require("ask")
    answered = _addressee(connection, caller, message, self_named)
    task_id = answered.id if answered else id_for_alias(caller, message.task_id) if message.task_id else uuid4()
    if earlier := _seen_before(connection, caller, message, task_id):
        return find_task(connection, caller, str(earlier))
    if answered:
        with locked_task(connection, caller.seller, task_id) as task:
            first(task)
            _answer(task, caller, message)
        return task.row
    context_id = message.context_id or str(uuid4())
    options = message.metadata.model_dump(include={"preview", "as_of"}) | {"external_id": message.external_id}
    with new_task(connection, caller, id=task_id, context_id=context_id, **options) as task:
        first(task)
        task.record(Said(sender=caller.name, message=message))
        task.move(State.SUBMITTED, "Stored, and waiting for a worker.")
        queue_jobs(task, UNDERSTAND, [Heard(sender=caller, message=message)])
    return task.row


def cancel(connection: Connection, caller: Caller, task_id: str) -> Task:
    """Takes the row lock that issuing takes, so either a number is taken or the task is canceled."""
    found = find_task(connection, caller, task_id)
    if found.caller.name != caller.name and not caller.may("administer"):
        raise Forbidden(f"Only {found.caller.name} or an admin can cancel this task.")
    with locked_task(connection, found.seller, found.id) as task:
        if task.row.state.is_final:
            raise NotCancelable(f"The task is already {task.row.state}.")
        if task.row.numbered:
            raise NotCancelable("The document already has its number. To undo it, ask for a credit note.")
        end(task, State.CANCELED, f"Canceled by {caller.name}.")
        children = select(tasks.c.id).where(tasks.c.seller == found.seller, tasks.c.parent_id == found.id)
        for child_id in connection.scalars(children.where(~tasks.c.numbered)).all():
            with locked_task(connection, found.seller, child_id) as child:
                if not child.row.numbered and not child.row.state.is_final:
                    end(child, State.CANCELED, f"The bill run was canceled by {caller.name}.")
    return task.row


def grant(connection: Connection, caller: Caller, task_id: str) -> Task:
    """Let one task make the kinds of document that its owner's token does not cover."""
    caller.require("administer")
    found = find_task(connection, caller, task_id)
    with locked_task(connection, found.seller, found.id) as task:
        plan = plan_of(task.connection, task.row)
        if task.row.state != State.AUTH_REQUIRED or plan.question is None:
            raise Conflict(f"The task is {task.row.state}, and waits for no grant.")
        owner, kinds = task.row.caller, plan.question.data["kinds"]
        task.set(caller=owner.but(kinds=[*(owner.kinds or []), *kinds]), plan=plan.but(question=None))
        _resume(task, f"{caller.name} granted {', '.join(kinds)} for this task.", plan.after(UNDERSTAND), None)
    return task.row


def pause(task: LockedTask, plan: Plan, question: Question, previews: list[Finished] | None = None) -> None:
    """From here on the task is only a row: it holds no worker, lock or lease."""
    task.set(plan=plan.but(question=question))
    _ask(task, question, previews)
    schedule_job(task, EXPIRE, seller_named(task.row.seller).pause_days * 24 * 3600)


def end(task: LockedTask, state: State, text: str, code: str | None = None, *, retryable: bool = False) -> None:
    drop_jobs(task)
    task.move(state, text, {"code": code, "retryable": retryable} if code else None)


def _addressee(connection: Connection, caller: Caller, message: Message, self_named: bool) -> Task | None:
    if message.task_id is None:
        return None
    try:
        task = find_task(connection, caller, message.task_id)
    except NotFound:
        if self_named:
            return None
        raise
    if message.context_id not in (None, task.context_id):
        raise InvalidInput(f"The task belongs to the context {task.context_id}, not {message.context_id}.")
    return task


def _seen_before(connection: Connection, caller: Caller, message: Message, task_id: UUID) -> UUID | None:
    key = {"seller": caller.seller, "sender": caller.name, "id": message.id}
    note = insert(messages).on_conflict_do_nothing().returning(messages.c.id)
    if connection.scalar(note, key | {"digest": message.digest, "task_id": task_id}):
        return None
    earlier = connection.execute(select(messages).filter_by(**key)).one()
    if earlier.digest != message.digest:
        raise InvalidInput(
            f"The messageId {message.id!r} was used before, for other content. Give each message its own."
        )
    return UUID(str(earlier.task_id))


def _answer(task: LockedTask, caller: Caller, message: Message) -> None:
    plan = plan_of(task.connection, task.row)
    if not task.row.state.is_paused or plan.question is None:
        advice = "Send a new message without a taskId." if task.row.state.is_final else "Wait until it asks."
        raise Conflict(f"The task is {task.row.state} and waits for no answer. {advice}")
    if message.metadata.preview and not task.row.preview:
        raise InvalidInput(NO_PREVIEW_MIDWAY)
    task.record(Said(sender=caller.name, message=message))
    if problem := _why_not_theirs(task.row, plan, plan.question, caller):
        _ask(task, plan.question.again(problem))
    else:
        _resume(task, f"{caller.name} answered.", UNDERSTAND, Heard(sender=caller, message=message))


def _why_not_theirs(task: Task, plan: Plan, question: Question, caller: Caller) -> str | None:
    if question.reason == "grant":
        return "A message cannot grant this."
    if question.reason == "approval" and not caller.may("oversee"):
        return f"Only an approver or an admin can decide this, and {caller.name} is a {caller.role}."
    if question.reason == "approval" and caller.name in (task.caller.name, *plan.authors):
        return f"{caller.name} asked for this, so someone else must decide."
    return None


def _ask(task: LockedTask, question: Question, previews: list[Finished] | None = None) -> None:
    if question.reason == "approval" and previews is None:  # Asked again, about the same documents.
        bodies = [event.body for event in events_after(task.connection, task.row)]
        previews = next(body.previews for body in reversed(bodies) if isinstance(body, Status) and body.previews)
    state = State.AUTH_REQUIRED if question.reason == "grant" else State.INPUT_REQUIRED
    task.move(state, question.spoken, {"reason": question.reason} | question.data, previews)


def _resume(task: LockedTask, text: str, step: str, job_input: object) -> None:
    drop_jobs(task)  # The one that would have ended the pause.
    task.move(State.WORKING, text)
    queue_jobs(task, step, [job_input])
