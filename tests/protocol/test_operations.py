"""The details that the specification and the contract fix."""

import json

import jsonschema
import pytest
from a2a.types import a2a_pb2 as a2a
from a2a.utils.signing import InvalidSignaturesError, create_signature_verifier
from google.protobuf.json_format import ParseDict
from jwt import PyJWKSet

from clerkwell import links
from tests.clients import HTTP, RpcError, Task, message
from tests.companies import IRISH_VAT_ID, seats, september


def card_of(url, **headers):
    return HTTP.get(f"{url}/.well-known/agent-card.json", headers=headers)


def test_the_card_is_signed_with_a_published_key(up):
    card = ParseDict(card_of(up.url).json(), a2a.AgentCard(), ignore_unknown_fields=True)
    verify = create_signature_verifier(lambda kid, jku: PyJWKSet.from_dict(HTTP.get(jku).json())[kid], ["ES256"])

    verify(card)

    card.supported_interfaces[0].url = "http://127.0.0.1:1/a2a"
    with pytest.raises(InvalidSignaturesError):
        verify(card)


def test_the_card_can_be_cached_and_speaks_to_both_versions(up):
    reply = card_of(up.url)

    assert "max-age" in reply.headers["cache-control"]
    assert card_of(up.url, **{"If-None-Match": reply.headers["etag"]}).status_code == 304
    assert reply.json()["url"] == f"{up.url}/a2a"
    assert "url" not in card_of(up.url, **{"A2A-Version": "1.0"}).json()
    assert set(reply.json()["securitySchemes"]) == {"bearer", "adcp", "oidc", "oauth2"}


def test_the_cards_schema_describes_what_is_accepted(up):
    schema = card_of(up.url).json()["capabilities"]["extensions"][0]["params"]["schema"]

    for request in (september(), september(period={"start": "2026-09-01", "end": "2026-09-02"}), seats(2)):
        jsonschema.validate(request, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(september(colour="red"), schema)


def test_every_example_on_the_card_is_understood(company):
    company.sales.send(september(issue_date="2026-10-01"))
    examples = [each for skill in card_of(company.url).json()["skills"] for each in skill["examples"]]

    for example in examples:
        task = company.sales.preview(json.loads(example) if example[0] == "{" else example, as_of="2026-12-01")
        assert task.state == "completed", f"{example}: {task.text}"


def test_the_extended_card_lists_what_this_token_can_do(company):
    def skills(**limits):
        return {each["id"] for each in company.client("bot", **limits).rpc("GetExtendedAgentCard")["skills"]}

    assert skills(kinds=["quote"]) == {"quote"}
    assert skills() - skills(account="acme") == {"bill_run"}


def test_history_is_cut_to_the_latest_messages(company):
    paused = company.sales.preview(september("quay"))
    task = company.sales.answer(paused, {"vat_id": IRISH_VAT_ID}, configuration={"historyLength": 1})

    assert [each["parts"] for each in task["history"]] == [[{"data": {"vat_id": IRISH_VAT_ID}}]]
    assert [each["role"] for each in company.sales.get(task)["history"]] == ["ROLE_USER", "ROLE_AGENT", "ROLE_USER"]
    assert "history" not in company.sales.get(task, historyLength=0)
    with pytest.raises(RpcError, match="negative"):
        company.sales.get(task, historyLength=-1)


def test_a_context_is_kept_inferred_and_checked(company):
    paused = company.sales.preview(september("quay"))
    with pytest.raises(RpcError, match="belongs to the context"):
        company.sales.answer(paused, "x", contextId="another")
    with pytest.raises(RpcError) as unknown:
        company.sales.send("x", taskId="no-such-task")

    assert unknown.value.code == -32001
    assert company.sales.answer(paused, "later")["contextId"] == paused["contextId"]
    assert company.sales.send(september("quay"), contextId="deal-1")["contextId"] == "deal-1"


@pytest.mark.parametrize("link", ["contextId", "referenceTaskIds"])
def test_a_follow_up_builds_on_its_context_or_on_the_tasks_it_refers_to(company, link):
    first = company.sales.preview(seats(3))
    fields = {"contextId": first["contextId"]} if link == "contextId" else {"referenceTaskIds": [first.id]}

    def follow_up(client):
        task = client.send("Same for Verre", metadata={"preview": True}, **fields)
        return client.answer(task, {"confirm": True}) if task.data.get("reason") == "confirm" else task

    assert [follow_up(company.sales).summary[name] for name in ("account", "net")] == ["verre", "120.00"]
    assert follow_up(company.client("stranger")).state != "completed"


def test_a_follow_up_never_issues_on_a_doubtful_precedent(company):
    company.sales.send(seats(3), metadata={"preview": True}, contextId="drafted")
    company.sales.send(seats(4), contextId="overtaken")
    company.sales.send(seats(5, "quay", kind="quote"), contextId="overtaken")
    company.sales.send(seats(6), contextId="theirs")

    for client, context in ((company.sales, "drafted"), (company.sales, "overtaken"), (company.admin, "theirs")):
        assert client.send("Same for Verre", contextId=context).state != "completed"


def test_output_modes_choose_the_parts_and_are_remembered(company):
    line = {"description": "A | <b>bold</b> [link](x)", "unit_price": "5"}
    request = {"kind": "invoice", "account": "acme", "lines": [line]}

    task = company.sales.send(request, configuration={"acceptedOutputModes": ["text/plain"]})

    for each in (task, company.sales.get(task)):
        assert [part["mediaType"] for part in each.parts] == ["application/json", "text/markdown"]
    assert r"| A \| \<b\>bold\</b\> \[link\](x) | 1 | 5" in task.parts[1]["text"]
    assert task.summary["pdf_url"].split("?")[0] in task.parts[1]["text"]
    both = company.sales.send(seats(1), configuration={"acceptedOutputModes": ["application/pdf", "application/xml"]})
    assert b"CrossIndustryInvoice" in both.files("application/xml")[0]


def test_a_download_link_is_signed_and_expires(company, monkeypatch):
    summary = company.sales.preview(seats(1)).summary
    link = summary["pdf_url"]
    monkeypatch.setattr(links, "LIFETIME_SECONDS", -1)
    expired = links.download_link(company.seller.id, summary["sha256"], "a.pdf").partition("/files/")[2]

    assert HTTP.get(link).headers["content-type"] == "application/pdf"
    for forged in (link.split("?")[0], link[:-1], link.replace("expires=", "expires=9"), link.replace(".pdf", ".xml")):
        assert HTTP.get(forged).status_code == 403
    assert "expired" in HTTP.get(f"{company.url}/files/{expired}").json()["detail"]


def test_tasks_are_listed_by_filter_and_page_latest_status_first(company):
    paused = [company.sales.send(seats(count, "quay"), contextId="deal") for count in range(1, 5)]
    done = company.sales.preview(seats(1))
    canceled = company.sales.cancel(paused[0])

    def ids(**params):
        return [each["id"] for each in company.sales.rpc("ListTasks", **params)["tasks"]]

    pages, token = [], ""
    while token or not pages:
        pages.append(company.sales.rpc("ListTasks", pageSize=2, pageToken=token))
        token = pages[-1]["nextPageToken"]
    assert [each["id"] for page in pages for each in page["tasks"]] == [
        canceled.id,
        done.id,
        *(each.id for each in paused[:0:-1]),
    ]
    assert [(len(page["tasks"]), page["totalSize"]) for page in pages] == [(2, 5), (2, 5), (1, 5)]
    assert len(ids(contextId="deal")) == 4
    assert ids(status="TASK_STATE_COMPLETED") == [done.id]
    assert ids(statusTimestampAfter=done["status"]["timestamp"]) == [canceled.id, done.id]
    assert not any("artifacts" in each for page in pages for each in page["tasks"])
    [listed] = company.sales.rpc("ListTasks", status="TASK_STATE_COMPLETED", includeArtifacts=True)["tasks"]
    assert Task(listed).pdf == done.pdf
    for wrong in ({"pageSize": 0}, {"pageSize": 101}, {"pageToken": "junk"}):
        with pytest.raises(RpcError, match="page"):
            ids(**wrong)


def test_a_finished_task_cannot_be_subscribed_to(company):
    task = company.sales.send("Tell me a joke")

    with pytest.raises(RpcError) as refused, company.sales.stream("SubscribeToTask", id=task.id):
        pass

    assert refused.value.code == -32004


@pytest.mark.parametrize(
    ("version", "accepted"), [("1.0", True), ("1.0.2", True), (None, True), ("1.7", False), ("2.0", False)]
)
def test_the_version_header(company, version, accepted):
    headers = {"Authorization": f"Bearer {company.sales.token}"} | ({"A2A-Version": version} if version else {})

    reply = HTTP.post(
        f"{company.url}/a2a", json={"jsonrpc": "2.0", "id": 1, "method": "ListTasks"}, headers=headers
    ).json()

    assert reply.get("error", {}).get("code") == (None if accepted else -32009)


def test_an_early_client_names_its_own_task(company):
    def call(client, method, text=None):
        said = {"message": {"role": "user", "parts": [{"type": "text", "text": text}]}} if text else {}
        body = {"method": method, "params": {"id": "task-001"} | said}
        return HTTP.post(f"{company.url}/a2a", json=body, headers={"x-adcp-auth": client.token}).json()

    request = "Produce the September 2026 invoice for Quay Labs"
    asked = [call(company.sales, "tasks/send", request)["result"] for _ in range(2)]
    assert [(each["id"], each["status"]["state"]) for each in asked] == [("task-001", "input-required")] * 2
    assert call(company.client("other"), "tasks/get")["error"]["code"] == -32001

    for reply in (
        call(company.sales, "tasks/send", IRISH_VAT_ID),
        call(company.sales, "tasks/get"),
        call(company.sales, "tasks/send", request),
    ):
        summary, pdf = reply["result"]["artifacts"][0]["parts"]
        assert (reply["result"]["id"], summary["data"]["number"], pdf["type"]) == (
            "task-001",
            company.number(1),
            "file",
        )
    assert company.sales.rpc("ListTasks")["totalSize"] == 1


def test_help_is_a_message_and_no_task(company):
    reply = company.sales.rpc("SendMessage", message=message("Help"))

    assert "taskId" not in reply["message"]
    assert "Produce the September invoice for Acme" in reply["message"]["parts"][0]["text"]


def test_media_types_are_negotiated(company):
    def rest(**headers):
        return HTTP.get(f"{company.url}/a2a/rest/tasks", headers=company.sales.headers | headers)

    plain_text = {"Content-Type": "text/plain"}

    assert rest().headers["content-type"] == "application/json"
    assert rest(Accept="application/a2a+json").headers["content-type"] == "application/a2a+json"
    assert rest(**plain_text).status_code == 415
    assert HTTP.post(f"{company.url}/a2a", headers=company.sales.headers | plain_text).json()["error"]["code"] == -32005
