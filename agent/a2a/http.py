"""The two bindings over HTTP, and the card."""

import hashlib
import json
from email.utils import formatdate
from typing import Any

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.response_helpers import agent_card_to_dict, build_error_response
from a2a.server.routes import ServerCallContextBuilder, create_jsonrpc_routes, create_rest_routes
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from google.protobuf.json_format import MessageToDict
from pydantic_core import to_json
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from agent.a2a.calls import VERSION_HEADER, call_context
from agent.a2a.card import JSON_RPC_PATH, KEYS_PATH, REST_PATH, public_card, public_keys
from agent.a2a.handler import Handler
from agent.a2a.media_types import Negotiating, unreadable
from agent.a2a.older_clients import tolerant

_EARLY_CARD_PATH = "/.well-known/agent.json"
_STARTED = formatdate(usegmt=True)


class _Contexts(ServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        state = {"version": request.headers.get(VERSION_HEADER, "")} | getattr(request.state, "a2a", {})
        return call_context(request.state.caller, **state)


def a2a_routes(handler: Handler) -> list[BaseRoute]:
    [json_rpc] = create_jsonrpc_routes(handler, JSON_RPC_PATH, _Contexts(), enable_v0_3_compat=True)
    dispatch = tolerant(json_rpc.endpoint)

    async def call(request: Request) -> Response:
        error = unreadable(request.headers)
        return JSONResponse(build_error_response(None, error)) if error else await dispatch(request)

    return [
        *(Route(path, call, methods=["POST"]) for path in (JSON_RPC_PATH, f"{JSON_RPC_PATH}/")),
        Mount(
            REST_PATH,
            routes=create_rest_routes(handler, _Contexts(), enable_v0_3_compat=True),
            middleware=[Middleware(Negotiating)],
        ),
        *(Route(path, _card) for path in (AGENT_CARD_WELL_KNOWN_PATH, _EARLY_CARD_PATH)),
        Route(KEYS_PATH, lambda request: _cacheable(request, public_keys())),
    ]


def _card(request: Request) -> Response:
    """A client that says it speaks 1.0 gets just what was signed. Others also get the fields that 0.3 needs."""
    strict = request.headers.get(VERSION_HEADER, "").startswith("1.")
    return _cacheable(request, MessageToDict(public_card()) if strict else agent_card_to_dict(public_card()))


def _cacheable(request: Request, content: dict[str, Any]) -> Response:
    # Signatures differ between replicas that say the same thing, so the tag leaves them out, and is weak.
    unsigned = json.dumps(content | {"signatures": None}, sort_keys=True)
    tag = f'W/"{hashlib.sha256(unsigned.encode()).hexdigest()[:32]}"'
    headers = {"ETag": tag, "Cache-Control": "public, max-age=300", "Vary": "A2A-Version", "Last-Modified": _STARTED}
    if tag.removeprefix("W/") in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(to_json(content), media_type="application/json", headers=headers)
