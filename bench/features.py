"""Each feature through each interface, on input that is made up afresh, against printing one 10-line invoice."""

import json
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from statistics import median

import grpc
import psutil
from a2a.types import a2a_pb2 as a2a
from a2a.types.a2a_pb2_grpc import A2AServiceStub
from google.protobuf.json_format import ParseDict

from bench.agent import Agent, Json, command, data_of, message, running, timed
from bench.yardstick import stock_seconds
from tests.mocks.receiver import Receiver

_ROUNDS = 9
_RUN_ACCOUNTS = 100
_LIMITLESS = '\n[seller.approval]\nnet_above = "999999999"\ncredit_notes = false\n'


def run() -> None:
    sample = (files("agent.embedded") / "sample/clerkwell.toml").read_text("utf-8").replace('logo = "logo.svg"', "")
    with running(sample.replace("\n[webhooks]", f"{_LIMITLESS}\n[webhooks]")) as agent, Receiver() as receiver:
        _load()
        features = _features(agent, receiver)
        seconds: dict[str, list[float]] = {name: [] for name in features}
        stock = []
        for _ in range(_ROUNDS + 1):  # Interleaved, so that a busy moment hits all alike. The first round warms up.
            stock.append(stock_seconds(_number(agent.send(_invoice(10)))))
            for name, feature in features.items():
                seconds[name].append(timed(feature)[0])
        yardstick = median(stock[1:])
        print("| Feature | Time | Against stock WeasyPrint |\n|---|--:|--:|")
        _report("Stock WeasyPrint, 10 lines, printing only", yardstick, yardstick)
        for name, times in seconds.items():
            _report(name, median(times[1:]), yardstick)
        for lines in (200, 2000):
            took, task = timed(partial(agent.send, _invoice(lines)))
            _report(f"Invoice of {lines:,} lines, against its own printing", took, stock_seconds(_number(task)))
        took, _ = timed(lambda: agent.send({"kind": "invoice", "account": "*", "period": "2026-09"}))
        _report(f"Bill run of {_RUN_ACCOUNTS} accounts, for each", took / _RUN_ACCOUNTS, yardstick)
        processes = psutil.Process().children(recursive=True)
        print(f"\nMemory of all processes: {sum(each.memory_full_info().pss for each in processes) / 2**20:.0f} MB")


def _features(agent: Agent, receiver: Receiver) -> dict[str, Callable[[], object]]:
    address = agent.http.get("/.well-known/agent-card.json").json()["supportedInterfaces"][2]["url"]
    stub, signed = A2AServiceStub(grpc.insecure_channel(address)), [("x-adcp-auth", agent.token)]
    some = agent.send(_invoice(10))
    abroad = iter(range(_ROUNDS + 1))

    def pause_and_resume() -> None:
        paused = agent.send(_invoice(10) | {"account": f"abroad-{next(abroad)}"})
        _number(agent.send({"vat_id": "IE1234567T"}, taskId=paused["id"]))

    def with_push() -> None:
        receiver.received.clear()
        agent.call(
            "SendMessage",
            message(_invoice(10)) | {"configuration": {"taskPushNotificationConfig": {"url": receiver.url}}},
        )
        while not receiver.received or b"TASK_STATE_COMPLETED" not in receiver.received[-1].body:
            time.sleep(0.001)

    def over_cli() -> None:
        with tempfile.TemporaryDirectory() as folder:
            command("ask", json.dumps(_invoice(10)), "--token", agent.token, "--out", folder)

    return {
        "Invoice of 10 lines, JSON-RPC": lambda: _number(agent.send(_invoice(10))),
        "The same, HTTP+JSON": lambda: _number(
            agent.http.post("/a2a/rest/message:send", json=message(_invoice(10))).json()["task"]
        ),
        "The same, gRPC": lambda: stub.SendMessage(
            ParseDict(message(_invoice(10)), a2a.SendMessageRequest()), metadata=signed
        ),
        "The same, `clerkwell ask`": over_cli,
        "The same, until its last webhook has arrived": with_push,
        "The same, with a pause and its answer": pause_and_resume,
        "Preview of 10 lines": lambda: agent.send(_invoice(10), metadata={"preview": True}),
        "Quote of 10 lines": lambda: _number(agent.send(_invoice(10) | {"kind": "quote"})),
        "Invoice of 1 line, asked for in words": lambda: _number(
            agent.send(f"Invoice Customer 7 GmbH for {random.randint(1, 9999)} Widget")
        ),
        "Request that is rejected before rendering": lambda: agent.send(
            {"kind": "invoice", "account": "0", "period": "2025-01"}
        ),
        "GetTask with its PDF": lambda: agent.call("GetTask", {"id": some["id"]}),
        "ListTasks, a page of 50": lambda: agent.call("ListTasks", {}),
    }


def _load() -> None:
    accounts = [f"{count},Customer {count} GmbH,Weg 1,Hamburg,DE" for count in range(_RUN_ACCOUNTS)]
    accounts += [f"abroad-{count},Abroad {count} Ltd,1 Quay,Dublin,IE" for count in range(_ROUNDS + 1)]
    charges = [
        f"{count},{count % _RUN_ACCOUNTS},2026-09-{count % 28 + 1:02},widget,{random.randint(1, 40)}"
        for count in range(10 * _RUN_ACCOUNTS)
    ]
    tables = {
        "accounts": ["id,name,street,city,country", *accounts],
        "products": ["sku,name,price", "widget,Widget,12.50"],
        "charges": ["id,account,date,sku,quantity", *charges],
    }
    with tempfile.TemporaryDirectory() as folder:
        for kind, rows in tables.items():
            Path(folder, "rows.csv").write_text("\n".join(rows), encoding="utf-8")
            command("import", kind, Path(folder, "rows.csv"))


def _invoice(lines: int) -> Json:
    stated = (
        {
            "description": f"Item {random.randrange(10**6)}",
            "quantity": str(random.randint(1, 40)),
            "unit_price": f"{random.uniform(1, 300):.2f}",
        }
        for _ in range(lines)
    )
    return {"kind": "invoice", "account": "0", "lines": list(stated)}


def _number(task: Json) -> str:
    """Fails unless the task completed, so that nothing is timed that did not work."""
    return str(data_of(task["artifacts"][0])["number"])


def _report(name: str, seconds: float, yardstick: float) -> None:
    print(f"| {name} | {1000 * seconds:,.0f} ms | {seconds / yardstick:.2f}× |", flush=True)
