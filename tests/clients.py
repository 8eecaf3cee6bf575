"""A plain JSON-RPC client, and replies that are easy to assert on."""

import base64
import json
from contextlib import contextmanager
from uuid import uuid4

import httpx

from tests.homes import eventually

HTTP = httpx.Client(timeout=120, trust_env=False)


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def state_of(status):
    return status["state"].removeprefix("TASK_STATE_").lower().replace("_", "-")


class Task(dict):
    """A task as A2A sends it."""

    @property
    def id(self):
        return self["id"]

    @property
    def state(self):
        return state_of(self["status"])

    @property
    def text(self):
        return self["status"]["message"]["parts"][0]["text"]

    @property
    def data(self):
        """The status message's data: a question, or the code of a refusal."""
        return next((part["data"] for part in self["status"]["message"]["parts"] if "data" in part), {})

    @property
    def asks_for(self):
        assert (self.state, self.data.get("reason")) == ("input-required", "missing"), self.text
        return set(self.data["schema"]["required"])

    @property
    def parts(self):
        return [part for artifact in self.get("artifacts", []) for part in artifact["parts"]]

    @property
    def summaries(self):
        assert self.state == "completed", f"{self.state}: {self.text}"
        return [part["data"] for part in self.parts if "data" in part]

    @property
    def summary(self):
        [only] = self.summaries
        return only

    def files(self, media_type):
        chosen = (part for part in self.parts if part["mediaType"] == media_type)
        return [base64.b64decode(part["raw"]) if "raw" in part else HTTP.get(part["url"]).content for part in chosen]

    @property
    def pdf(self):
        [only] = self.files("application/pdf")
        return only

    def decided(self, topic):
        return " ".join(
            each["text"] for summary in self.summaries for each in summary["decisions"] if each["topic"] == topic
        )


def message(*contents, **fields):
    parts = [{"text": each} if isinstance(each, str) else {"data": each} for each in contents]
    return {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": parts} | fields


class Client:
    def __init__(self, url, token):
        self.url, self.token = url, token
        self.headers = {"Authorization": f"Bearer {token}", "A2A-Version": "1.0"}

    def at(self, url):
        return Client(url, self.token)

    def rest(self, method, path, body=None):
        return HTTP.request(method, f"{self.url}/api/v1{path}", json=body, headers=self.headers)

    def rpc(self, method, **params):
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return _result(HTTP.post(f"{self.url}/a2a", json=call, headers=self.headers).raise_for_status().json())

    @contextmanager
    def stream(self, method, **params):
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        with HTTP.stream("POST", f"{self.url}/a2a", json=call, headers=self.headers) as reply:
            if reply.headers["content-type"] == "application/json":
                _result(json.loads(reply.read()))
            yield (_result(json.loads(line[5:])) for line in reply.iter_lines() if line.startswith("data:"))

    def send(self, *contents, configuration=None, **fields):
        return Task(
            self.rpc("SendMessage", message=message(*contents, **fields), configuration=configuration or {})["task"]
        )

    def start(self, *contents, **fields):
        return self.send(*contents, configuration={"returnImmediately": True}, **fields)

    def preview(self, *contents, **metadata):
        return self.send(*contents, metadata={"preview": True} | metadata)

    def answer(self, task, *contents, **fields):
        return self.send(*contents, taskId=task.id, **fields)

    def get(self, task, **params):
        return Task(self.rpc("GetTask", id=task.id, **params))

    def cancel(self, task):
        return Task(self.rpc("CancelTask", id=task.id))

    def settled(self, task, seconds=90):
        """Polls until the task has ended or paused."""
        return eventually(lambda: (now := self.get(task)).state not in ("submitted", "working") and now, seconds)


def _result(reply):
    if "error" in reply:
        raise RpcError(reply["error"])
    return reply["result"]
