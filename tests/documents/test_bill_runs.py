"""One request bills every account, and no account holds up another."""

import threading

from clerkwell.store import tables
from tests.clients import Task, message
from tests.companies import IRISH_VAT_ID, september
from tests.documents.asking import charge, credit, customer, reason
from tests.homes import eventually


def by_account(report):
    return {each["account"]: each for each in report["accounts"]}


def statuses(report):
    return {each["account"]: each["status"] for each in report["accounts"]}


def test_a_run_reports_on_every_account_and_its_children_go_on_alone(company):
    company.load("accounts", customer("idle", "DE"), customer("refund", "DE"), customer("usd", "DE", currency="USD"))
    company.load(
        "charges",
        charge("back", "2026-09-02", quantity=-1, account="refund"),
        charge("usd", "2026-09-02", account="usd", unit_price="100"),
    )
    company.load(
        "invoices", {"number": "OLD", "account": "acme", "issue_date": "2026-01-05", "net": 90, "vat_rate": 19}
    )
    company.load("credits", credit("named", "40", invoice="OLD"))
    company.sales.send(september("harbor"))

    preview = company.sales.preview(september("*")).summary
    assert len(company.rows(tables.documents, preview=False)) == 2
    run = company.sales.send(september("*"))

    report = run.summary
    assert statuses(report) == statuses(preview)
    assert statuses(report) == dict.fromkeys(("acme", "usd", "verre"), "issued") | {
        "harbor": "existing",
        "quay": "waiting",
        "refund": "failed",
        "idle": "empty",
    }
    assert report["totals"] == preview["totals"]
    assert report["totals"] == [
        {"currency": "EUR", "net": "1240.00", "tax": "114.00", "total": "1354.00"},
        {"currency": "USD", "net": "100.00", "tax": "19.00", "total": "119.00"},
    ]
    assert run.text == "Bill run: 3 issued, 1 existing, 1 waiting, 1 failed, 1 empty."
    assert by_account(report)["refund"]["code"] == "negative_total"
    waiting = Task(id=by_account(report)["quay"]["task_id"])
    assert company.sales.answer(waiting, {"vat_id": IRISH_VAT_ID}).summary["number"] == company.number(5)


def test_a_mistake_in_the_run_itself_is_asked_about_once(company):
    paused = company.sales.send(september("*", only=["sensr"], issue_date="2999-01-01"))
    assert reason(paused) == "unclear"
    assert company.sales.answer(paused, {"only": ["sensor"]}).asks_for == {"issue_date"}
    assert "gave no issue_date" in company.sales.answer(paused, "Hm").text
    assert len(company.rows(tables.tasks)) == 1

    assert company.sales.answer(paused, {"issue_date": "2026-10-01"}).summary["counts"]["empty"] == "4"


def test_a_run_of_more_accounts_than_one_batch_misses_none_and_shows_progress(company):
    ids = [f"n{count:03}" for count in range(105)]
    company.load("accounts", *({"id": id, "name": id} for id in ids))  # With no address, none is rendered.
    company.load("charges", *(charge(id, "2026-08-01", account=id) for id in ids))

    with company.sales.stream("SendStreamingMessage", message=message(september("*", period="2026-08"))) as events:
        updates = list(events)

    run = company.sales.get(Task(updates[0]["task"]))
    assert [id for id, status in statuses(run.summary).items() if status == "waiting"] == ids
    shown = [Task(each["statusUpdate"]).data for each in updates if "statusUpdate" in each]
    progress = [(each["done"], each["of"]) for each in shown if "done" in each]
    assert progress
    assert progress == sorted(set(progress))
    assert {of for _, of in progress} == {105}


def test_cancelling_a_run_stops_the_accounts_not_yet_issued(company_of, vies, monkeypatch):
    company, released, reply = company_of("vies"), threading.Event(), vies.reply
    monkeypatch.setattr(vies, "reply", lambda question: released.wait(60) and reply(question))  # Holds up Verre.

    def states():
        children = (each for each in company.rows(tables.tasks) if each.parent_id)
        return {each.plan["items"][0]["request"]["account"]: each.state for each in children}

    run = company.sales.start(september("*"))
    issued = {"acme": "completed", "harbor": "completed"}
    eventually(lambda: states() == issued | {"quay": "input-required", "verre": "working"}, 90)
    canceled = company.sales.cancel(run)
    released.set()

    assert canceled.state == "canceled"
    assert states() == issued | {"quay": "canceled", "verre": "canceled"}
    assert company.sales.send(september("verre")).summary["existing"] is False
