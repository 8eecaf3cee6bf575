"""Who may see and do what."""

import time

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from clerkwell.store import tables
from tests.clients import HTTP, Client, RpcError
from tests.companies import IRISH_VAT_ID, seats, september


def test_only_a_few_paths_are_open(up):
    for path in ("/.well-known/agent-card.json", "/.well-known/jwks.json", "/healthz", "/readyz"):
        assert HTTP.get(up.url + path).status_code == 200
    for path in ("/", "/a2a", "/a2a/rest/tasks", "/api/v1/openapi.json", "/api/v1/subscriptions", "/files/../api/v1"):
        reply = HTTP.get(up.url + path)
        assert (reply.status_code, reply.headers["www-authenticate"][:6]) == (401, "Bearer")


def test_a_task_does_not_exist_for_strangers(company, company_of):
    paused = company.sales.send(september("quay"))
    elsewhere = company_of()
    calls = {
        "GetTask": {"id": paused.id},
        "CancelTask": {"id": paused.id},
        "ListTaskPushNotificationConfigs": {"taskId": paused.id},
        "CreateTaskPushNotificationConfig": {"taskId": paused.id, "url": "http://127.0.0.1:1/"},
    }

    for stranger in (
        company.client("colleague"),
        company.client("sales", account="acme"),
        elsewhere.sales,
        elsewhere.admin,
    ):
        for method, params in calls.items():
            with pytest.raises(RpcError, match="no task"):
                stranger.rpc(method, **params)
        with pytest.raises(RpcError, match="no task"):
            stranger.answer(paused, {"vat_id": IRISH_VAT_ID})
        with pytest.raises(RpcError, match="no task"), stranger.stream("SubscribeToTask", id=paused.id):
            pass
        assert stranger.rpc("ListTasks")["tasks"] == []
        assert stranger.rest("GET", f"/tasks/{paused.id}").status_code == 404
    assert elsewhere.admin.rest("POST", f"/tasks/{paused.id}/grant").status_code == 404
    with pytest.raises(RpcError, match="tenant"):
        elsewhere.admin.rpc("GetTask", id=paused.id, tenant=company.seller.id)


def test_an_approver_reads_and_answers_others_tasks_but_only_an_admin_cancels_them(company):
    first, second = (company.sales.send(seats(count, "quay")) for count in (1, 2))

    assert company.approver.answer(first, {"vat_id": IRISH_VAT_ID}).state == "completed"
    with pytest.raises(RpcError, match="Only sales or an admin"):
        company.approver.cancel(second)
    assert company.admin.cancel(second).state == "canceled"


def test_whoever_asked_or_set_a_price_cannot_approve(company):
    own = company.approver.send(seats(300))
    assert "someone else" in company.client("controller", "admin").answer(own, {"decision": "approve"}).text

    unpriced = company.sales.send({"kind": "invoice", "account": "acme", "lines": [{"sku": "travel"}]})
    priced = company.approver.answer(unpriced, {"unit_price_1": "50000"})
    assert "someone else" in company.approved(priced).text
    assert company.admin.answer(priced, {"decision": "approve"}).summary["net"] == "50000.00"


@pytest.mark.parametrize(
    "request_",
    [
        september("verre"),
        september("*"),
        september(discount_percent="5"),
        september(payment_days=900),
        {"kind": "invoice", "account": "acme", "lines": [{"sku": "team", "unit_price": "1"}]},
        {"kind": "invoice", "account": "acme", "lines": [{"sku": "team", "tax_class": "exempt"}]},
        {
            "kind": "invoice",
            "account": "acme",
            "lines": [{"sku": "team", "quantity": "2"}, {"sku": "manual", "quantity": "-1"}],
        },
        {"kind": "quote", "buyer": {"name": "Verre"}, "lines": [{"sku": "team"}]},
    ],
)
def test_a_customers_agent_keeps_to_its_account_and_the_sellers_terms(company, request_):
    task = company.client("acme-bot", account="acme").send(request_)

    assert (task.state, task.data["code"]) == ("rejected", "forbidden")
    assert "Verre SAS" not in str(task)


def test_a_customers_agent_learns_nothing_of_other_accounts(company):
    theirs = company.sales.send(seats(1, "verre", external_id="deal-1")).summary["number"]
    customer = company.client("acme-bot", account="acme")

    tasks = [
        customer.send("The September 2026 invoice for Verre"),
        customer.send({"kind": "credit_note", "corrects": theirs}),
        customer.send({"kind": "reminder", "invoices": [theirs]}),
        customer.send(seats(1, external_id="deal-1")),
        customer.send({"kind": "invoice", "from_quote": "QUO-1", "external_id": "deal-1"}),
    ]

    assert not any(task.state == "completed" or "Verre SAS" in str(task) for task in tasks)
    unpriced = customer.send({"kind": "invoice", "account": "acme", "lines": [{"sku": "travel"}]})
    assert "may not give prices" in customer.answer(unpriced, {"unit_price_1": "0.01"}).text
    assert customer.send(september()).summary["net"] == "640.00"


def test_a_jwt_maps_to_a_seller_a_role_and_limits(company, issuer):
    def signed_in(**claims):
        return Client(company.url, issuer.token(seller=company.seller.id, **claims))

    task = signed_in(sub="crm", role="requester", kinds="quote").send(seats(1))

    assert task.state == "auth-required"
    assert company.rows(tables.tasks)[0].owner == "crm"
    assert signed_in(sub="ops", role=["viewer", "admin"]).rest("POST", f"/tasks/{task.id}/grant").status_code == 200
    assert signed_in(role="admin", account="acme").rest("GET", "/subscriptions").status_code == 403


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        ({"exp": time.time() - 3600}, 401),
        ({"exp": None}, 401),
        ({"aud": "another-service"}, 401),
        ({"iss": "https://issuer.example"}, 401),
        ({"key": rsa.generate_private_key(65537, 2048)}, 401),
        ({"algorithm": "none"}, 401),
        ({"algorithm": "HS256", "key": "k" * 32}, 401),
        ({"role": "owner"}, 403),
        ({"seller": "nobody"}, 403),
        ({"seller": None}, 403),
        ({"sub": None}, 403),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else value,
)
def test_a_jwt_that_does_not_hold_is_refused(up, seller, issuer, claims, status):
    client = Client(up.url, issuer.token(**{"seller": seller.id, "role": "admin"} | claims))

    assert client.rest("GET", "/subscriptions").status_code == status
