"""Each of the eight states, for its real cause, and the moves between them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from random import Random

import pytest
from sqlalchemy import delete, func, select, text, update
from sqlalchemy.exc import IntegrityError

from clerkwell.store import tables
from clerkwell.store.database import reading, transaction
from clerkwell.tasks.states import State
from tests.clients import HTTP, RpcError, Task, message, state_of
from tests.companies import IRISH_VAT_ID, seats, september
from tests.homes import eventually, is_gone

LEGAL = {
    "submitted": "working failed canceled",
    "working": "working input-required auth-required completed rejected failed canceled",
    "input-required": "input-required working canceled",
    "auth-required": "auth-required working canceled",
}


def test_the_database_allows_only_the_legal_moves(company):
    company.sales.send(september("quay"))
    this = update(tables.tasks).filter_by(seller=company.seller.id)
    allowed = set()
    with transaction() as connection:
        for old, new in product(State, State):
            with connection.begin_nested() as attempt:
                connection.exec_driver_sql("SET LOCAL session_replication_role = replica")  # Triggers off.
                connection.execute(this.values(state=old))
                connection.exec_driver_sql("SET LOCAL session_replication_role = origin")
                with suppress(IntegrityError):
                    connection.execute(this.values(state=new))
                    allowed.add((old, new))
                attempt.rollback()

    assert allowed == {(old, new) for old, news in LEGAL.items() for new in news.split()}


@pytest.mark.parametrize("change", [{"number": "X-1"}, {"snapshot": {}}, {"pdf": None}, None])
def test_the_database_refuses_to_alter_or_delete_an_issued_document(company, change):
    company.sales.send(seats(1))
    statement = update(tables.documents).values(change) if change else delete(tables.documents)

    with pytest.raises(IntegrityError, match="cannot be altered"), transaction() as connection:
        connection.execute(statement.filter_by(seller=company.seller.id))


def test_returning_immediately_gives_a_submitted_task_that_then_completes(company):
    task = company.sales.start(september())

    assert task.state == "submitted"
    assert company.sales.settled(task).summary["number"] == company.number(1)


def test_a_kind_beyond_the_token_waits_for_an_admins_grant(company):
    limited = company.client("quoting-bot", kinds=["quote"])
    with limited.stream("SendStreamingMessage", message=message(september())) as events:
        task = limited.settled(Task(next(events)["task"]))
        assert (task.state, task.data["reason"], task.data["kind"]) == ("auth-required", "grant", "invoice")
        assert limited.answer(task, "I grant it").state == "auth-required"
        for client in (limited, company.approver):
            assert client.rest("POST", f"/tasks/{task.id}/grant").status_code == 403

        assert company.admin.rest("POST", f"/tasks/{task.id}/grant").status_code == 200

        assert state_of([*events][-1]["statusUpdate"]["status"]) == "completed"
    assert company.admin.rest("POST", f"/tasks/{task.id}/grant").status_code == 409
    assert limited.send(seats(1)).state == "auth-required"


def test_what_is_no_job_for_this_agent_is_rejected(company):
    task = company.sales.send("What is the weather like in Leipzig?")

    assert (task.state, task.data["retryable"]) == ("rejected", False)
    assert task.data["code"]
    assert "invoice" in task.text


def test_an_approver_who_says_no_rejects_the_task(company):
    paused = company.sales.send(seats(300))
    [preview] = paused.data["preview"]
    assert HTTP.get(preview["pdf_url"]).content.startswith(b"%PDF")
    for client, answer in ((company.sales, {"decision": "approve"}), (company.approver, "hm")):
        assert client.answer(paused, answer).data["preview"][0]["sha256"] == preview["sha256"]

    task = company.approver.answer(paused, {"decision": "reject", "comment": "Too many seats"})

    assert (task.state, task.data["code"]) == ("rejected", "not_approved")
    assert "Too many seats" in task.text
    assert company.rows(tables.counters) == []


def test_a_permanent_fault_fails_the_task_and_says_what_to_do(company):
    company.load("accounts", {"id": "acme", "name": "株式会社アクメ"})

    task = company.sales.send(september())

    assert (task.state, task.data) == ("failed", {"code": "unprintable_text", "retryable": False})
    assert "fonts" in task.text
    assert company.rows(tables.counters) == []


def test_a_paused_task_can_be_canceled_once_and_then_takes_no_answer(company):
    paused = company.sales.send(september("quay"))

    assert company.sales.cancel(paused).state == "canceled"

    with pytest.raises(RpcError) as again:
        company.sales.cancel(paused)
    with pytest.raises(RpcError) as answered:
        company.sales.answer(paused, {"vat_id": IRISH_VAT_ID})
    assert (again.value.code, answered.value.code) == (-32002, -32004)
    assert not any(job.available_at for job in company.rows(tables.jobs))


def test_a_pause_that_nobody_answers_expires(company_of):
    company = company_of("impatient")
    paused = company.sales.send(september("quay"))

    task = eventually(lambda: (now := company.sales.get(paused)).state == "canceled" and now)

    assert task.data["code"] == "pause_expired"


def test_cancel_loses_to_an_issue_that_holds_the_task(company):
    """The test holds the account, so the issuing transaction waits with the task's lock while cancel queues behind."""
    waiting = select(func.count()).select_from(func.pg_lock_status().table_valued("granted")).where(text("NOT granted"))

    def waiters():
        with reading() as connection:
            return connection.scalar(waiting)

    with ThreadPoolExecutor() as pool:
        with transaction(patient=True) as connection:
            connection.execute(select(tables.accounts).filter_by(seller=company.seller.id).with_for_update())
            task = company.sales.start(september())
            eventually(lambda: waiters() >= 1)
            cancelling = pool.submit(company.sales.cancel, task)
            eventually(lambda: waiters() >= 2)
        with pytest.raises(RpcError, match=r"number|completed"):
            cancelling.result()

    assert company.sales.settled(task).summary["number"] == company.number(1)


def test_cancel_and_issue_never_both_win(company):
    def race(quantity):
        task = company.sales.start(seats(quantity))
        time.sleep(Random(quantity).uniform(0, 0.25))
        with suppress(RpcError):
            company.sales.cancel(task)
        return company.sales.settled(task)

    with ThreadPoolExecutor(2) as pool:
        tasks = list(pool.map(race, range(1, 25)))

    issued = {str(row.task_id): row.number for row in company.rows(tables.documents)}
    assert {task.id for task in tasks if task.state != "canceled"} == set(issued)
    assert sorted(issued.values()) == [company.number(count + 1) for count in range(len(issued))]


def test_cancel_stops_work_that_is_running(company, up):
    lines = [{"sku": "team", "quantity": "1", "description": f"Seat {count}"} for count in range(6000)]
    task = company.sales.start({"kind": "invoice", "account": "acme", "lines": lines}, metadata={"preview": True})
    pool = up.descendants("workers documents")
    eventually(lambda: company.sales.get(task, historyLength=0).data.get("step") == "publish", 60)

    assert company.sales.cancel(task).state == "canceled"

    eventually(lambda: any(map(is_gone, pool)))
    assert company.sales.get(task, historyLength=0).parts == []
    assert company.sales.send(september()).state == "completed"
