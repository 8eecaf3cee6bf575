"""The process that callers talk to: HTTP on one port, gRPC on another."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from redis import RedisError
from sqlalchemy import select
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.a2a.card import JSON_RPC_PATH, public_card
from agent.a2a.changes import Changes
from agent.a2a.grpc import grpc_server
from agent.a2a.handler import Handler
from agent.a2a.http import a2a_routes
from agent.authentication import authenticate
from agent.listening import run_http
from agent.rest import API_PATH, api
from agent.rest.files import DOWNLOADS
from agent.rest.problems import problem_for
from clerkwell.errors import ClerkwellError, Unavailable
from clerkwell.settings import override, settings
from clerkwell.store.database import reading
from clerkwell.tasks.broker import celery_app, redis_client

MAX_BODY_BYTES = 16 * 2**20
_OPEN = ("/.well-known/", "/healthz", "/readyz", "/files/")
_GRPC_OFFSET = 10_000


def serve(host: str, port: int, grpc_port: int | None) -> None:
    changes = Changes()
    handler = Handler(changes)
    # A port that follows from the HTTP one stays the same through a restart, so a cached card stays right.
    grpc_ports = (
        [grpc_port] if grpc_port else [port + _GRPC_OFFSET if port + _GRPC_OFFSET < 2**16 else port - _GRPC_OFFSET, 0]
    )

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(16))
        grpc, bound = grpc_server(handler, host, grpc_ports, MAX_BODY_BYTES)
        if settings().grpc_address is None:
            override(grpc_address=f"{urlsplit(settings().public_url).netloc.rsplit(':', 1)[0]}:{bound}")
        public_card()
        await grpc.start()
        listening = asyncio.create_task(changes.listen())
        yield
        listening.cancel()
        await grpc.stop(grace=1)

    app = Starlette(
        routes=[
            *a2a_routes(handler),
            Mount(API_PATH, api()),
            DOWNLOADS,
            Route("/healthz", _alive),
            Route("/readyz", _ready),
        ],
        middleware=[Middleware(_Admission)],
        exception_handlers={ClerkwellError: lambda request, error: problem_for(error)},
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )
    celery_app().amqp  # noqa: B018 - Loads now what the first request would otherwise wait for.
    run_http(app, host, port, settings().tls)


class _Admission:
    """Every path needs a token, but for the few that are named as open."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not scope["path"].startswith(_OPEN):
            try:
                caller = await authenticate(Headers(scope=scope))
                if scope["path"].startswith(JSON_RPC_PATH):
                    caller.require("ask")
            except ClerkwellError as error:
                await problem_for(error)(scope, receive, send)
                return
            scope.setdefault("state", {})["caller"] = caller
        await self._app(scope, receive, send)


async def _alive(request: Request) -> Response:
    return PlainTextResponse("ok")


def _ready(request: Request) -> Response:
    with reading() as connection:
        connection.execute(select(1))
    try:
        redis_client().ping()
    except RedisError as error:
        raise Unavailable("Redis is not available.") from error
    return PlainTextResponse("ok")
