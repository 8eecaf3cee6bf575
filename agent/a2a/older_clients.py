"""What agents in the field send besides A2A 1.0 and 0.3: no version header, and the early `tasks/send`."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from typing import Any

from a2a.compat.v0_3.conversions import to_core_send_message_request
from a2a.compat.v0_3.types import SendMessageRequest
from a2a.server.request_handlers.response_helpers import build_error_response
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.utils.errors import InvalidParamsError
from google.protobuf.json_format import Error as ProtobufError
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.a2a.calls import VERSION_HEADER
from clerkwell.errors import explain

Endpoint = Callable[[Request], Awaitable[Response]]


def tolerant(dispatch: Endpoint) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            call = await request.json()
        except (ValueError, RecursionError):
            return await dispatch(request)  # It words the error.
        if problem := _unusable(call):
            id = call.get("id") if f"{call.get('id')}".isprintable() else None
            return JSONResponse(build_error_response(id, InvalidParamsError(problem)))
        match call:
            case {"method": str(method)} if method in JsonRpcDispatcher.METHOD_TO_MODEL:  # Only 1.0 has these names.
                request.state.a2a = {"version": request.headers.get(VERSION_HEADER) or "1.0"}
            case {"method": "tasks/send", "params": {"id": str(name), "message": {"parts": list()}} as params}:
                request.state.a2a = {"version": "0.3", "self_named": True}
                return await _early(dispatch, request, call | {"method": "message/send", "params": _send(params)}, name)
            case {"method": "tasks/get" | "tasks/cancel", "params": {"id": str(name)}}:
                return await _early(dispatch, request, call, name)
        return await dispatch(request)

    return endpoint


def _unusable(call: object) -> str | None:
    """What the SDK would trip over outside our handler, and report as an internal error."""
    match call:
        case {"id": str(id)} if not id.isprintable():
            return "The call's id holds a character that cannot be printed."
        case {"method": "message/send" | "message/stream" | "tasks/send" as method, "params": dict(params)}:
            try:
                older = _send(params) if method == "tasks/send" else params
                to_core_send_message_request(SendMessageRequest.model_validate({"id": 0, "params": older}))
            except ValidationError as error:
                return f"The request is not valid: {explain(error)}."
            except (ValueError, LookupError, TypeError, OverflowError, ProtobufError):
                return "The request lacks its id or message, or holds broken text, bad base64 or a number out of range."
    return None


def _send(params: dict[str, Any]) -> dict[str, Any]:
    """The early form in 0.3's words. It has no message id, so its content stands in for one."""
    message = params["message"]
    parts = [{"kind": each.get("type")} | each if isinstance(each, dict) else each for each in message["parts"]]
    content = hashlib.sha256(json.dumps([params["id"], parts], sort_keys=True).encode()).hexdigest()
    ids = {"messageId": content, "taskId": params["id"], "contextId": params.get("sessionId")}
    configuration = {name: params.get(name) for name in ("acceptedOutputModes", "historyLength")}
    return {
        "message": ids | message | {"parts": parts},
        "configuration": configuration | {"pushNotificationConfig": params.get("pushNotification")},
        "metadata": params.get("metadata"),
    }


async def _early(dispatch: Endpoint, request: Request, call: dict[str, Any], name: str) -> Response:
    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": json.dumps({"jsonrpc": "2.0", "id": 0} | call).encode()}

    response = await dispatch(Request(request.scope, receive))
    reply = json.loads(bytes(response.body))
    task = reply.get("result")
    if not task or task.get("id", name) == name:
        return response
    for holder in (task["status"].get("message", {}), *task.get("history", []), *task.get("artifacts", [])):
        for part in holder.get("parts", []):
            part["type"] = part["kind"]
    return JSONResponse(reply | {"result": task | {"id": name, "sessionId": task["contextId"]}})
