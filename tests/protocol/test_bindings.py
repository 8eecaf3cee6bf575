"""The SDK's own client, on each binding and in each version that the card lists."""

import asyncio
import re
from contextlib import asynccontextmanager

import grpc
import httpx
import pytest
from a2a.client import A2AClientError, ClientCallContext, ClientConfig, create_client
from a2a.helpers import get_data_parts, new_data_message, new_text_message
from a2a.types import a2a_pb2 as a2a
from a2a.utils.errors import TaskNotCancelableError, TaskNotFoundError
from google.protobuf.json_format import ParseDict

from tests.clients import HTTP
from tests.companies import IRISH_VAT_ID, september
from tests.mocks.receiver import Receiver
from tests.pdfs import signature_is_intact

BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"]


class Signed:
    """The SDK's client, with these headers on every call."""

    def __init__(self, client, headers):
        self._client, self._context = client, ClientCallContext(service_parameters=headers)

    def __getattr__(self, name):
        return lambda request: getattr(self._client, name)(request, context=self._context)


@asynccontextmanager
async def sdk(url, headers, binding, version="1.0", **config):
    card = ParseDict(HTTP.get(f"{url}/.well-known/agent-card.json").json(), a2a.AgentCard(), ignore_unknown_fields=True)
    [interface] = [
        each
        for each in card.supported_interfaces
        if (each.protocol_binding, each.protocol_version) == (binding, version)
    ]
    only = a2a.AgentCard(supported_interfaces=[interface], capabilities=card.capabilities)
    transports = {
        "httpx_client": httpx.AsyncClient(timeout=60, trust_env=False),
        "grpc_channel_factory": grpc.aio.insecure_channel,
    }
    async with await create_client(
        only, ClientConfig(supported_protocol_bindings=[binding], **transports, **config)
    ) as client:
        yield Signed(client, headers)


def bearer(client):
    return {"authorization": f"Bearer {client.token}"}


def asking(data, **fields):
    return a2a.SendMessageRequest(message=new_data_message(data, role=a2a.ROLE_USER, **fields))


@pytest.mark.parametrize("version", ["1.0", "0.3"])
@pytest.mark.parametrize("binding", BINDINGS)
def test_a_pause_is_streamed_answered_and_resumed(company, binding, version):
    async def converse():
        async with sdk(company.url, bearer(company.sales), binding, version) as client:
            first = [event async for event in client.send_message(asking(september("quay")))]
            answer = new_text_message(f"It is {IRISH_VAT_ID}", task_id=first[0].task.id, role=a2a.ROLE_USER)
            return first, [event async for event in client.send_message(a2a.SendMessageRequest(message=answer))]

    first, second = asyncio.run(converse())

    assert first[0].task.status.state == a2a.TASK_STATE_SUBMITTED
    assert first[-1].status_update.status.state == a2a.TASK_STATE_INPUT_REQUIRED
    *progress, artifact, end = second[1:]
    steps = [get_data_parts(each.status_update.status.message.parts)[0]["step"] for each in progress]
    assert steps == ["draft", "issue", "publish"]
    summary, pdf = artifact.artifact_update.artifact.parts
    assert get_data_parts([summary])[0]["number"] == company.number(1)
    assert signature_is_intact(pdf.raw)
    assert end.status_update.status.state == a2a.TASK_STATE_COMPLETED


@pytest.mark.parametrize("binding", BINDINGS)
def test_the_other_operations(company, binding):
    async def operate(url):
        async with sdk(company.url, bearer(company.sales), binding, streaming=False) as client:
            [paused] = [event.task async for event in client.send_message(asking(september("quay")))]
            assert paused.status.state == a2a.TASK_STATE_INPUT_REQUIRED
            assert [each.id for each in (await client.list_tasks(a2a.ListTasksRequest())).tasks] == [paused.id]
            assert (
                company.seller.name
                in (await client.get_extended_agent_card(a2a.GetExtendedAgentCardRequest())).description
            )

            config = await client.create_task_push_notification_config(
                a2a.TaskPushNotificationConfig(task_id=paused.id, url=url)
            )
            key = {"task_id": paused.id, "id": config.id}
            assert (
                await client.get_task_push_notification_config(a2a.GetTaskPushNotificationConfigRequest(**key))
                == config
            )
            listing = a2a.ListTaskPushNotificationConfigsRequest(task_id=paused.id)
            assert list((await client.list_task_push_notification_configs(listing)).configs) == [config]
            for _ in range(2):
                await client.delete_task_push_notification_config(a2a.DeleteTaskPushNotificationConfigRequest(**key))
            assert not (await client.list_task_push_notification_configs(listing)).configs

        async with sdk(company.url, bearer(company.sales), binding) as client:
            events = client.subscribe(a2a.SubscribeToTaskRequest(id=paused.id))
            assert (await anext(events)).task.status == (await client.get_task(a2a.GetTaskRequest(id=paused.id))).status
            await client.cancel_task(a2a.CancelTaskRequest(id=paused.id))
            assert [each.status_update.status.state async for each in events] == [a2a.TASK_STATE_CANCELED]
            with pytest.raises(TaskNotCancelableError):
                await client.cancel_task(a2a.CancelTaskRequest(id=paused.id))
            with pytest.raises(TaskNotFoundError):
                await client.get_task(a2a.GetTaskRequest(id="nothing"))

    with Receiver() as receiver:
        asyncio.run(operate(receiver.url))

    assert receiver.received == []


@pytest.mark.parametrize("binding", BINDINGS)
def test_signing_in_is_the_same_everywhere(company, issuer, binding):
    jwt = issuer.token(seller=company.seller.id, role="requester")
    cases = {
        "ours": bearer(company.sales),
        "adcp wins": {"x-adcp-auth": company.sales.token, "authorization": "Bearer wrong"},
        "jwt": {"authorization": f"Bearer {jwt}"},
        "none": {},
        "wrong adcp wins": {"x-adcp-auth": "cw_wrong"} | bearer(company.sales),
        "feeder": bearer(company.client("crm", "feeder")),
    }

    async def admitted(headers):
        async with sdk(company.url, headers, binding) as client:
            try:
                await client.list_tasks(a2a.ListTasksRequest())
            except A2AClientError as error:
                return re.search(r"(?<=Error )40.|UNAUTHENTICATED|PERMISSION_DENIED", str(error))[0]
            return True

    outcomes = [asyncio.run(admitted(headers)) for headers in cases.values()]

    unknown, forbidden = ("UNAUTHENTICATED", "PERMISSION_DENIED") if binding == "GRPC" else ("401", "403")
    assert outcomes == [True, True, True, unknown, unknown, forbidden]
