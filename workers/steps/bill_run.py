"""A bill run: a parent task that starts a child for each account, and reports on them."""

import hashlib
from collections import Counter, defaultdict
from decimal import Decimal
from uuid import uuid4

from sqlalchemy import Connection, func, select

from agent.planner.drafting import check_bill_run
from agent.planner.drafting.invoice import NOTHING_TO_BILL
from clerkwell.billing.fields import Model
from clerkwell.store.database import reading
from clerkwell.store.tables import events, tasks
from clerkwell.tasks.events import Attached
from clerkwell.tasks.jobs import queue_jobs
from clerkwell.tasks.lookup import status_data
from clerkwell.tasks.plan import UNDERSTAND, Plan
from clerkwell.tasks.questions import Json
from clerkwell.tasks.request import Request
from clerkwell.tasks.states import State
from clerkwell.tasks.task import LockedTask, Task, new_task
from tools_mcp.lookups.books import list_charged_accounts
from workers.steps.draft import mentioning
from workers.work import Work

_BATCH = 100  # Children for each transaction, so that a cancel or a crash never waits for thousands.
_TALLY_SECONDS = 0.5
_STATUSES = ("issued", "existing", "waiting", "failed", "empty")


class Run(Model):
    to_start: list[str] = []
    empty: list[str] = []
    problem: str | None = None  # With the last answer, should its question come up again.


def fan_out(work: Work) -> None:
    request, run = work.plan.items[0].request, Run.model_validate(work.job.input or {})
    if not run.to_start:
        with mentioning(run.problem):
            check_bill_run(work.situation(), work.plan, work.task.id)
        charged = work.toolbox(list_charged_accounts, work.seller.id, request.period) if request.period else {}
        run = Run(to_start=[id for id in charged if charged[id]], empty=[id for id in charged if not charged[id]])
    with work.finishing() as task:
        for account in run.to_start[:_BATCH]:
            _start_child(task, work.plan.making([_share(request, account)], work.plan.decisions))
        rest = run.but(to_start=run.to_start[_BATCH:])
        work.go_on(task, rest, step=work.job.step if rest.to_start else None)


def tally(work: Work) -> None:
    """Looks in on the children until none is running. They never lock the parent, so they never wait for it."""
    mine = (tasks.c.seller == work.task.seller, tasks.c.parent_id == work.task.id)
    with reading() as connection:
        counted = select(tasks.c.state, func.count()).where(*mine).group_by(tasks.c.state)
        states = dict(connection.execute(counted).tuples().all())
        running = sum(count for state, count in states.items() if State(state).is_running)
        rows = [] if running else _outcomes(connection, work.task)
        last = status_data(connection, work.task)
    if running:
        progress = {"step": work.job.step, "done": sum(states.values()) - running, "of": sum(states.values())}
        with work.finishing(again_in=_TALLY_SECONDS, attempts=0) as task:
            if progress != last:
                task.move(State.WORKING, f"{progress['done']} of {progress['of']} accounts are done.", progress)
        return
    rows += [{"account": id, "status": "empty"} for id in Run.model_validate(work.job.input).empty]
    counts = Counter(row["status"] for row in rows)
    report = {
        "kind": "bill_run",
        "preview": work.task.preview,
        "period": work.plan.items[0].request.stated()["period"],
        "accounts": sorted(rows, key=lambda row: row["account"]),
        "counts": {status: str(counts[status]) for status in _STATUSES},
        "totals": _totals(rows),
    }
    said = ", ".join(f"{counts[status]} {status}" for status in _STATUSES if counts[status]) or "there are no accounts"
    with work.finishing() as task:
        task.attach(Attached(id="bill-run", name="bill-run", parts=[{"data": report, "mediaType": "application/json"}]))
        task.move(State.COMPLETED, f"{'Preview of the bill' if task.row.preview else 'Bill'} run: {said}.")


def _share(request: Request, account: str) -> Request:
    """The run's request for one account, with an external id of its own."""
    external_id = request.external_id and f"{request.external_id}/{account}"
    if external_id and len(external_id) > 128:
        external_id = hashlib.sha256(external_id.encode()).hexdigest()
    return request.but(account=account, external_id=external_id)


def _start_child(parent: LockedTask, plan: Plan) -> None:
    request = plan.items[0].request
    inherited = parent.row.model_dump(include={"context_id", "preview", "as_of"})
    own = {"id": uuid4(), "parent_id": parent.row.id, "plan": plan, "external_id": request.external_id}
    with new_task(parent.connection, parent.row.caller, **inherited, **own) as child:
        child.move(State.SUBMITTED, f"The bill run's share for {request.account}.")
        queue_jobs(child, plan.after(UNDERSTAND), [None])


def _outcomes(connection: Connection, parent: Task) -> list[Json]:
    mine = (tasks.c.seller == parent.seller, tasks.c.parent_id == parent.id)
    summary = events.c.body["document"]["summary"]
    figures = ("kind", "number", "existing", "currency", "net", "tax", "total")
    attached = select(tasks.c.id, *(summary[name].label(name) for name in figures)).join_from(tasks, events)
    made = defaultdict(list)
    for row in connection.execute(
        attached.where(*mine, events.c.body["kind"].astext == "artifact").order_by(events.c.body["position"])
    ):
        made[row.id].append({name: getattr(row, name) for name in figures})
    account = tasks.c.plan["items"][0]["request"]["account"].label("account")
    latest = select(
        tasks.c.id, tasks.c.state, account, events.c.body["text"].label("text"), events.c.body["data"].label("data")
    )
    children = connection.execute(latest.join_from(tasks, events).where(*mine, events.c.sequence == tasks.c.sequence))
    return [
        {"account": row.account, "task_id": str(row.id)} | _outcome(State(row.state), row.text, row.data, made[row.id])
        for row in children
    ]


def _outcome(state: State, text: str, data: Json, made: list[Json]) -> Json:
    if state == State.COMPLETED:
        return {"status": "existing" if all(each["existing"] for each in made) else "issued", "documents": made}
    if data.get("code") == NOTHING_TO_BILL:
        return {"status": "empty"}
    if state.is_final:
        return {"status": "failed", "code": data.get("code", state), "text": text}
    return {"status": "waiting", "reason": data.get("reason"), "text": text}


def _totals(rows: list[Json]) -> list[Json]:
    """What this run billed in each currency, less its credit notes."""
    sums: dict[str, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for each in (document for row in rows for document in row.get("documents", []) if not document["existing"]):
        for name in ("net", "tax", "total"):
            sums[each["currency"]][name] += Decimal(each[name]) * (-1 if each["kind"] == "credit_note" else 1)
    return [
        {"currency": currency} | {name: str(sum) for name, sum in amounts.items()}
        for currency, amounts in sorted(sums.items())
    ]
