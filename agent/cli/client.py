"""A person's A2A client: the SDK's, with replies put into words and files."""

import asyncio
import base64
import getpass
import json
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import httpx
from a2a.client import A2AClientError, Client, ClientConfig, create_client
from a2a.types import a2a_pb2 as a2a
from a2a.utils.errors import A2AError
from google.protobuf.json_format import MessageToDict, ParseDict

from agent.cli.output import tell
from clerkwell.errors import ClerkwellError, InvalidInput, Unavailable

Json = dict[str, Any]
R = TypeVar("R")

_RENEW = "If you gave none, delete your .token file in the home's keys folder to get a new one."


@dataclass(frozen=True)
class Agent:
    url: str
    token: str
    ca: Path | None = None
    certificate: Path | None = None

    def send(self, content: str | Json, *, task_id: str = "", preview: bool = False) -> Json:
        """Tells of each step as it runs, and returns the task once it has ended or asks."""
        message = {"messageId": str(uuid4()), "role": "ROLE_USER", "taskId": task_id, "parts": [_part(content)]}
        request = ParseDict({"message": message | {"metadata": {"preview": preview}}}, a2a.SendMessageRequest())

        async def follow(client: Client) -> a2a.Task:
            id = task_id
            async for event in client.send_message(request):
                id = event.task.id or id
                status = event.status_update.status
                if status.state == a2a.TASK_STATE_WORKING:
                    tell(f"  {status.message.parts[0].text}")
                elif (
                    status.state == a2a.TASK_STATE_AUTH_REQUIRED
                    or event.task.status.state == a2a.TASK_STATE_AUTH_REQUIRED
                ):
                    break
            return await client.get_task(a2a.GetTaskRequest(id=id))

        return MessageToDict(self._call(follow))

    def get(self, task_id: str) -> Json:
        return MessageToDict(self._call(lambda client: client.get_task(a2a.GetTaskRequest(id=task_id))))

    def cancel(self, task_id: str) -> Json:
        return MessageToDict(self._call(lambda client: client.cancel_task(a2a.CancelTaskRequest(id=task_id))))

    def latest(self, state: str | None, limit: int) -> list[Json]:
        status = f"TASK_STATE_{state.upper().replace('-', '_')}" if state else None
        request = a2a.ListTasksRequest(status=status, page_size=limit, history_length=0)
        return [MessageToDict(task) for task in self._call(lambda client: client.list_tasks(request)).tasks]

    def grant(self, task_id: str) -> Json:
        reply = httpx.post(f"{self.url}/api/v1/tasks/{task_id}/grant", **self._options())
        if reply.is_error:
            raise ClerkwellError(reply.json()["detail"])
        return dict(reply.json())

    def save_files(self, task: Json, folder: Path) -> list[Path]:
        paths = []
        for part in (part for each in task.get("artifacts", []) for part in each["parts"] if "filename" in part):
            content = base64.b64decode(part["raw"]) if "raw" in part else self._download(part["url"])
            folder.mkdir(parents=True, exist_ok=True)
            paths.append(folder / Path(part["filename"]).name)
            paths[-1].write_bytes(content)
        return paths

    def _download(self, url: str) -> bytes:
        return httpx.get(url, **self._options(signed_in=False)).raise_for_status().content

    def _options(self, *, signed_in: bool = True) -> dict[str, Any]:
        trust = ssl.create_default_context(cafile=self.ca)
        if self.certificate:
            trust.load_cert_chain(self.certificate)
        local = httpx.URL(self.url).host in ("127.0.0.1", "localhost")  # A proxy could not reach it.
        headers = {"Authorization": f"Bearer {self.token}"} if signed_in else {}
        return {"headers": headers, "verify": trust, "timeout": httpx.Timeout(10, read=None), "trust_env": not local}

    def _call(self, call: Callable[[Client], Awaitable[R]]) -> R:
        async def connected() -> R:
            async with httpx.AsyncClient(**self._options()) as http:
                return await call(await create_client(self.url, ClientConfig(httpx_client=http)))

        try:
            return asyncio.run(connected())
        except A2AClientError as error:
            if isinstance(error.__cause__, httpx.HTTPStatusError) and error.__cause__.response.status_code in (
                401,
                403,
            ):
                raise ClerkwellError(f"The token is unknown or revoked, or its role may not ask. {_RENEW}") from None
            raise Unavailable(f"No answer from {self.url}. Is `clerkwell up` running? ({error})") from None
        except A2AError as error:
            raise ClerkwellError(error.message) from None


def local_token(seller: str | None) -> str:
    """Whoever can open the home is its operator, and gets an admin's token under their own name."""
    from agent.embedded.server import write_private
    from agent.embedded.services import books_of
    from clerkwell.callers import Caller
    from clerkwell.settings import home, seller_named
    from clerkwell.store.tokens import create_token

    name = getpass.getuser()
    path = home() / "keys" / f"{name}@{seller_named(seller).id}.token"
    if not path.exists():
        with books_of(seller) as (connection, seller_id):
            token = create_token(connection, Caller(seller=seller_id, name=name, role="admin"))
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_private(path, token.encode())
    return path.read_text()


def state_of(task: Json) -> str:
    return str(task["status"]["state"]).removeprefix("TASK_STATE_").lower().replace("_", "-")


def said_in(message: Json) -> str:
    texts = [part["text"] for part in message["parts"] if "text" in part]
    return "\n".join(texts or (json.dumps(part.get("data"), ensure_ascii=False) for part in message["parts"]))


def _part(content: str | Json) -> Json:
    if isinstance(content, dict):
        return {"data": content}
    if not content.lstrip().startswith(("{", "[")):
        return {"text": content}
    try:
        return {"data": json.loads(content, parse_float=str)}
    except json.JSONDecodeError as error:
        raise InvalidInput(f"That looks like JSON, but is not: {error}.") from None
