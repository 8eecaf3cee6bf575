"""A retry never makes a second invoice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from clerkwell.store import tables
from tests.clients import RpcError
from tests.companies import IRISH_VAT_ID, seats, september


def at_once(count, call):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: call(), range(count)))


def test_the_same_message_is_one_task_however_often_and_fast_it_comes(company):
    tasks = at_once(6, lambda: company.sales.send(seats(1), messageId="order-1"))

    assert len({task.id for task in tasks}) == len(company.rows(tables.tasks)) == 1
    assert {task.summary["number"] for task in tasks} == {company.number(1)}


def test_a_message_id_belongs_to_its_caller_and_its_content(company):
    first = company.sales.send(seats(1), messageId="order-1")

    assert company.client("sales").send(seats(1), messageId="order-1", metadata={"trace": "new"}).id == first.id
    assert company.client("other").send(seats(2), messageId="order-1").id != first.id
    for changed in ({"contextId": "other"}, {"metadata": {"preview": True}}, {"parts": [{"data": seats(3)}]}):
        with pytest.raises(RpcError, match="used before"):
            company.sales.send(seats(1), messageId="order-1", **changed)


def test_a_repeated_answer_returns_the_task_that_it_completed(company):
    paused = company.sales.send(september("quay"))

    answers = [company.sales.answer(paused, {"vat_id": IRISH_VAT_ID}, messageId="answer-1") for _ in range(2)]

    assert answers[0].summary["sha256"] == answers[1].summary["sha256"]


def test_rival_requests_for_one_period_share_one_invoice_and_one_file(company):
    tasks = at_once(6, lambda: company.sales.send(september()))

    assert sorted(task.summary["existing"] for task in tasks) == [False] + [True] * 5
    assert len({task.pdf for task in tasks}) == len(company.rows(tables.documents)) == 1


def test_rival_requests_with_one_external_id_share_one_invoice(company):
    tasks = at_once(4, lambda: company.sales.send(seats(1, external_id="deal-9")))

    assert {task.summary["number"] for task in tasks} == {company.number(1)}


def test_of_rival_requests_with_the_same_lines_all_but_one_must_be_confirmed(company):
    tasks = at_once(4, lambda: company.sales.send(seats(1)))

    assert sorted(task.data.get("reason", task.state) for task in tasks) == [
        "completed",
        "confirm",
        "confirm",
        "confirm",
    ]


def test_an_external_id_never_returns_another_customers_document(company):
    company.sales.send(seats(1, external_id="1"))
    prospect = {"name": "Zeta GmbH", "street": "Weg 2", "city": "Bonn", "country": "DE"}

    for request in (
        seats(1, "verre"),
        seats(1, None, buyer=prospect),
        {"kind": "invoice", "replaces": company.number(1)},
    ):
        assert company.sales.send(request | {"external_id": "1"}).data["code"] == "external_id_in_use"
