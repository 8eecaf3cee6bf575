"""Webhooks arrive: signed, in order, and in spite of the subscriber."""

import json
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from sqlalchemy import update
from standardwebhooks import Webhook, WebhookVerificationError

from clerkwell.store import tables
from clerkwell.store.database import transaction
from clerkwell.webhooks.subscribers import unsubscribe
from tests.clients import HTTP, RpcError, state_of
from tests.companies import IRISH_VAT_ID, seats, september
from tests.homes import eventually, run
from tests.mocks.receiver import Receiver

SECRET = "whsec_" + "c2VjcmV0" * 4


def subscribe(company, receiver, *types, **fields):
    return (
        company.admin.rest("POST", "/subscriptions", {"url": receiver.url, "types": types} | fields)
        .raise_for_status()
        .json()
    )


def pushing(receiver, **fields):
    return {"taskPushNotificationConfig": {"url": receiver.url} | fields}


def pushed(receiver):
    updates = [next(iter(each.values())) for each in receiver.accepted]
    return [state_of(each["status"]) if "status" in each else "artifact" for each in updates]


def deliveries(company, **query):
    return company.admin.rest(
        "GET", "/deliveries?" + "&".join(f"{name}={value}" for name, value in query.items())
    ).json()


def test_a_push_config_gets_every_event_of_its_task_with_links_not_bytes(company):
    proof = {"scheme": "Bearer", "credentials": "for-your-eyes"}
    with Receiver() as receiver:
        task = company.sales.send(september(), configuration=pushing(receiver, token=SECRET, authentication=proof))
        eventually(lambda: "completed" in pushed(receiver))

    assert pushed(receiver) == ["submitted", *["working"] * 4, "artifact", "completed"]
    for each in receiver.received:
        Webhook(SECRET).verify(each.body, each.headers)
        assert (each.headers["authorization"], each.headers["content-type"]) == (
            "Bearer for-your-eyes",
            "application/a2a+json",
        )
        assert SECRET not in str(each.headers)
    pdf = receiver.accepted[-2]["artifactUpdate"]["artifact"]["parts"][1]
    assert "raw" not in pdf
    assert HTTP.get(pdf["url"]).content == task.pdf
    assert not any(secret in repr(company.rows(tables.subscribers)) for secret in (SECRET, "for-your-eyes"))
    assert "for-your-eyes" not in str(company.sales.rpc("ListTaskPushNotificationConfigs", taskId=task.id))
    assert not company.admin.rpc("ListTaskPushNotificationConfigs", taskId=task.id).get("configs")


@pytest.mark.parametrize("token", ["any text will do!", None])
def test_a_push_is_signed_with_its_token_or_else_the_sellers_secret(company, token):
    with Receiver() as receiver:
        company.sales.send("Tell me a joke", configuration=pushing(receiver, token=token))
        first = eventually(lambda: receiver.received)[0]

    seller_secret = company.admin.rest("GET", "/webhook-secret").json()["secret"]
    right, wrong = (token.encode(), seller_secret) if token else (seller_secret, SECRET)
    Webhook(right).verify(first.body, first.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(wrong).verify(first.body, first.headers)
    assert first.headers.get("x-a2a-notification-token") == token


def test_a_config_made_in_version_0_3_gets_whole_tasks(company):
    with Receiver() as receiver:
        said = {"messageId": "m", "role": "user", "parts": [{"kind": "data", "data": september("quay")}]}
        params = {"message": said, "configuration": {"pushNotificationConfig": {"url": receiver.url}}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": params}
        HTTP.post(f"{company.url}/a2a", json=call, headers={"x-adcp-auth": company.sales.token})
        eventually(lambda: len(receiver.accepted) == 4)

    assert {each["kind"] for each in receiver.accepted} == {"task"}
    assert [each["status"]["state"] for each in receiver.accepted] == [
        "submitted",
        "working",
        "working",
        "input-required",
    ]


def test_a_subscription_gets_its_sellers_events_by_type(company, company_of):
    with Receiver() as everything, Receiver() as issued, Receiver() as foreign:
        secret = subscribe(company, everything, authorization="Basic dXNlcg==")["secret"]
        subscribe(company, issued, "document.issued")
        subscribe(company_of(), foreign)
        task = company.approved(company.sales.send(seats(300, external_id="deal-7")))
        eventually(lambda: len(everything.accepted) == 7 and issued.accepted)
        company.sales.send(seats(300, external_id="deal-7"))
        company.sales.preview(seats(1))
        eventually(lambda: not deliveries(company, state="pending"))

    events = [Webhook(secret).verify(each.body, each.headers) for each in everything.received[:7]]
    assert [(each["type"], each["data"].get("state")) for each in events] == [
        ("task.state_changed", "submitted"),
        ("task.state_changed", "working"),
        ("task.state_changed", "input-required"),
        ("task.approval_needed", "input-required"),
        ("task.state_changed", "working"),
        ("document.issued", None),
        ("task.state_changed", "completed"),
    ]
    assert {(each["task_id"], each["external_id"]) for each in events} == {(task.id, "deal-7")}
    assert [each["sequence"] for each in events] == sorted(each["sequence"] for each in events)
    assert [each["id"] for each in events] == [each.headers["webhook-id"] for each in everything.received[:7]]
    assert everything.received[0].headers["authorization"] == "Basic dXNlcg=="
    assert events[3]["data"]["preview"][0]["net"] == "12000.00"
    assert [HTTP.get(each["data"]["pdf_url"]).content for each in issued.accepted] == [task.pdf]
    assert foreign.received == []


def test_failures_are_retried_under_one_id_and_nothing_overtakes(company):
    with Receiver([500, 429, 200, 503, 200]) as receiver:
        company.sales.send(september("quay"), configuration=pushing(receiver))
        eventually(lambda: "input-required" in pushed(receiver))

    ids = [each.headers["webhook-id"] for each in receiver.received]
    assert [ids.index(each) for each in ids] == [0, 0, 0, 3, 3, 5, 6]
    assert pushed(receiver) == ["submitted", "working", "working", "input-required"]
    attempts = company.admin.rest("GET", f"/deliveries/{deliveries(company)[-1]['id']}/attempts").json()
    assert [each["status"] for each in attempts] == [500, 429, 200]


def test_a_delivery_dies_after_its_retries_and_can_be_replayed(company, home):
    seller = ("--seller", company.seller.id)
    with Receiver([500]) as receiver:
        subscribe(company, receiver, "document.issued")
        company.sales.send(seats(1))
        [dead] = eventually(lambda: deliveries(company, state="dead"))
        assert (dead["attempts"], len(receiver.received)) == (4, 4)
        assert json.loads(run(home, "webhooks", "deliveries", "--state", "dead", "--json", *seller).stdout) == [dead]

        receiver.statuses = [200]
        run(home, "webhooks", "replay", "--dead", *seller)
        eventually(lambda: deliveries(company, state="delivered"))
        assert company.admin.rest("POST", f"/deliveries/{dead['id']}/replay").json()["state"] == "pending"
        eventually(lambda: len(receiver.accepted) == 2)

    assert len({each.headers["webhook-id"] for each in receiver.received}) == 1


def test_subscribers_that_hang_hold_up_no_task_and_no_other_subscriber(company):
    with Receiver() as hanging, Receiver() as prompt:
        hanging.gate.clear()
        for count in range(40):
            company.admin.rest("POST", "/subscriptions", {"url": f"{hanging.url}/{count}"})
        subscribe(company, prompt)

        task = company.sales.send(seats(1))

        eventually(lambda: len(prompt.accepted) == 4 and len(hanging.received) == 40)
        assert task.state == "completed"
        assert {row.attempts for row in company.rows(tables.deliveries, state="pending")} == {0, 1}
        hanging.gate.set()
        eventually(lambda: not deliveries(company, state="pending"))


def test_a_name_is_reached_at_the_address_that_is_allowed(company):
    with Receiver() as receiver:
        company.sales.send("Tell me a joke", configuration=pushing(receiver, url=f"http://localhost:{receiver.port}"))

        assert eventually(lambda: receiver.received)[0].headers["host"] == f"localhost:{receiver.port}"


def test_a_redirect_is_not_followed(company):
    with Receiver() as target, Receiver([307], headers={"Location": target.url}) as redirecting:
        subscribe(company, redirecting, "document.issued")
        company.sales.send(seats(1))
        eventually(lambda: deliveries(company, state="dead"))

    assert target.received == []


def test_a_forbidden_target_is_refused_when_given_and_again_when_connected_to(company):
    with Receiver(host="127.0.0.2") as unlisted, Receiver() as listed:
        with pytest.raises(RpcError, match="allow_hosts"):
            company.sales.send(seats(1), configuration=pushing(unlisted))
        assert company.admin.rest("POST", "/subscriptions", {"url": unlisted.url}).json()["code"] == "forbidden_target"
        assert company.rows(tables.tasks) == company.rows(tables.subscribers) == []

        subscribe(company, listed, "document.issued")
        with transaction() as connection:  # As if its name had come to resolve to another address.
            connection.execute(update(tables.subscribers).filter_by(seller=company.seller.id).values(url=unlisted.url))
        company.sales.send(seats(1))
        [dead] = eventually(lambda: deliveries(company, state="dead"))

    assert "allow_hosts" in company.admin.rest("GET", f"/deliveries/{dead['id']}/attempts").json()[0]["error"]
    assert unlisted.received == []


def test_a_deleted_config_or_subscription_hears_no_more(company):
    with Receiver() as receiver:
        paused = company.sales.send(september("quay"), configuration=pushing(receiver, id="mine"))
        subscription = subscribe(company, receiver)
        eventually(lambda: "input-required" in pushed(receiver))
        assert [each["id"] for each in company.admin.rest("GET", "/subscriptions").json()] == [subscription["id"]]

        company.sales.rpc("DeleteTaskPushNotificationConfig", taskId=paused.id, id="mine")
        assert company.admin.rest("DELETE", f"/subscriptions/{subscription['id']}").status_code == 204
        company.sales.answer(paused, {"vat_id": IRISH_VAT_ID})

    assert company.rows(tables.deliveries) == []


def test_removing_a_subscription_fails_no_request_that_comes_meanwhile(company):
    with Receiver() as receiver, ThreadPoolExecutor() as pool:
        id = subscribe(company, receiver)["id"]
        with transaction() as connection:
            unsubscribe(connection, company.seller.id, UUID(id))
            sending = pool.submit(company.sales.send, september("quay"))
            eventually(lambda: connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar())

        assert sending.result().state == "input-required"


def test_only_the_sellers_admin_manages_webhooks(company, company_of):
    with Receiver() as receiver:
        id = subscribe(company, receiver)["id"]
        company.sales.send("Tell me a joke")
        delivery = deliveries(company)[0]["id"]
    foreign = company_of().admin

    for method, path in (
        ("DELETE", f"/subscriptions/{id}"),
        ("GET", f"/deliveries/{delivery}/attempts"),
        ("POST", f"/deliveries/{delivery}/replay"),
    ):
        assert [each.rest(method, path).status_code for each in (company.approver, foreign)] == [403, 404]
    assert foreign.rest("GET", "/deliveries").json() == foreign.rest("GET", "/subscriptions").json() == []
    assert foreign.rest("GET", "/webhook-secret").json() != company.admin.rest("GET", "/webhook-secret").json()
    refused = company.admin.rest("POST", "/subscriptions", {"url": receiver.url, "types": ["task.done"]})
    assert (refused.status_code, refused.headers["content-type"]) == (400, "application/problem+json")
