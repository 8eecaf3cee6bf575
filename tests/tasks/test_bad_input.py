"""Bad input gets a message that names the cause, and changes nothing."""

import json

import pytest

from clerkwell.store import tables
from tests.clients import HTTP, RpcError, message
from tests.companies import seats, september


def nothing_was_issued(company):
    return not company.rows(tables.documents) and not any(row.billed_in for row in company.rows(tables.charges))


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (b'{"jsonrpc": "2.0", "id": 1, "method": ', -32700, "Expecting value"),
        (b"\xff\xfe\xfd", -32700, "decode"),
        (b"[" * 100_000, -32700, "recursion"),
        (b"[]", -32600, ""),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "Nope"}', -32601, "not found"),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {}}', -32602, "message"),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "GetTask", "params": {"id": "a\\u0000"}}', -32001, "no task"),
    ],
    ids=["cut off", "not UTF-8", "deep", "batch", "method", "no message", "NUL id"],
)
def test_a_malformed_call_is_refused(company, body, code, cause):
    error = HTTP.post(f"{company.url}/a2a", content=body, headers=company.sales.headers).json()["error"]

    assert error["code"] == code
    assert cause in error["message"]
    assert company.rows(tables.tasks) == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"parts": []}, "parts"),
        ({"parts": [{}]}, "text or data"),
        ({"parts": [{"text": "a\0b"}]}, "NUL"),
        ({"parts": [{"text": "x" * 20_001}]}, "20,000"),
        ({"parts": [{"url": "https://files.example/a.pdf"}]}, "no files"),
        ({"role": "ROLE_AGENT"}, "ROLE_USER"),
        ({"messageId": ""}, "message_id"),
        ({"metadata": {"as_of": "2026-10-05"}}, "only with"),
        ({"metadata": {"preview": "yes"}}, "preview"),
        ({"metadata": json.loads('{"a":' * 40 + "1" + "}" * 40)}, "nested"),
        ({"metadata": {"trace": "x" * 70_000}}, "metadata is larger"),
        ({"metadata": {"preview": True, "as_of": "tomorrow"}}, "as_of"),
    ],
)
def test_a_malformed_message_is_refused_before_it_is_stored(company, fields, cause):
    with pytest.raises(RpcError, match=cause):
        company.sales.rpc("SendMessage", message=message(september()) | fields)

    assert company.rows(tables.tasks) == []


@pytest.mark.parametrize(
    "call",
    [
        {"id": "\ud800", "method": "ListTasks"},
        {"id": 1, "method": "tasks/send", "params": {"message": {"role": "user", "parts": []}}},
        {
            "id": 1,
            "method": "tasks/send",
            "params": {"id": "t", "message": {"role": "user", "parts": [{"type": "text", "text": "\ud83d"}]}},
        },
        {
            "id": 1,
            "method": "message/send",
            "params": {
                "message": {"messageId": "m", "role": "user", "parts": [{"kind": "data", "data": {"n": 10**400}}]}
            },
        },
    ],
)
def test_what_an_older_client_garbles_is_no_internal_error(company, call):
    body = json.dumps({"jsonrpc": "2.0"} | call)

    assert (
        HTTP.post(f"{company.url}/a2a", content=body, headers={"x-adcp-auth": company.sales.token}).json()["error"][
            "code"
        ]
        == -32602
    )


def test_a_body_past_the_limit_is_refused(company):
    reply = HTTP.post(f"{company.url}/a2a", content=b" " * (16 * 2**20 + 1), headers=company.sales.headers)

    assert reply.status_code == 413


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (september("nobody"), "no account 'nobody'"),
        (september(period="Sept"), 'period: write a month as "2026-09"'),
        (september(period={"start": "2026-09-30", "end": "2026-09-01"}), "before it starts"),
        (september(exclude=["trvel"]), "no product 'trvel'"),
        (september(discount="10"), "discount: unknown key"),
        (september(kind="poem"), "kind: Input should be 'invoice'"),
        (seats("ten"), "lines.0.quantity"),
        (seats("1e999"), "lines.0.quantity"),
        ({"kind": "invoice", "account": "acme"}, "give a period, lines, or both"),
        ({"account": "acme"}, "kind: is required"),
        ([["invoice"]], "JSON object"),
    ],
)
def test_a_request_that_makes_no_sense_is_asked_about(company, request_, cause):
    paused = company.sales.send(request_)

    assert (paused.state, paused.data["reason"]) == ("input-required", "unclear")
    assert cause in paused.text
    assert "kind" in paused.data["schema"]["properties"]
    assert nothing_was_issued(company)


@pytest.mark.parametrize("answer", [september(), "the September 2026 invoice for Acme"])
@pytest.mark.parametrize("first", [september("nobody"), seats("ten")])
def test_an_unclear_request_can_be_sent_again_in_the_same_task(company, first, answer):
    paused = company.sales.preview(first)

    assert company.sales.answer(paused, answer).summary["net"] == "640.00"


def test_a_name_in_place_of_an_id_is_offered_but_not_assumed(company):
    paused = company.sales.send(september("Acme Werke"))

    assert (paused.data["reason"], [each["id"] for each in paused.data["options"]]) == ("ambiguous", ["acme"])
    assert "Choose one of acme" in company.sales.answer(paused, {"choice": "verre"}).text
    assert company.sales.answer(paused, {"choice": "acme"}).summary["account"] == "acme"


def test_an_unknown_customer_in_words_is_asked_about(company):
    paused = company.sales.send("Produce the September 2026 invoice for Hooli")

    assert paused.state == "input-required"
    assert "Hooli" in paused.text
    assert nothing_was_issued(company)


def test_an_empty_period_is_rejected_and_names_the_months_that_are_not(company):
    task = company.sales.send(september(period="2026-03"))

    assert (task.state, task.data) == ("rejected", {"code": "nothing_to_bill", "retryable": False})
    assert task.text == "Acme Werke GmbH has no unbilled charges in March 2026. It has some in 2026-09."
    assert nothing_was_issued(company)
