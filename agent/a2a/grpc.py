"""The gRPC binding."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import grpc
from a2a.compat.v0_3 import a2a_v0_3_pb2_grpc as service_0_3
from a2a.compat.v0_3.grpc_handler import CompatGrpcHandler
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.grpc_handler import GrpcHandler, GrpcServerCallContextBuilder
from a2a.types import a2a_pb2_grpc as service

from agent.a2a.calls import VERSION_HEADER, call_context
from agent.a2a.handler import Handler
from agent.authentication import authenticate
from clerkwell.callers import Caller
from clerkwell.errors import Forbidden, InvalidInput, Unauthenticated, Unavailable
from clerkwell.settings import settings

Context = grpc.aio.ServicerContext[Any, Any]

_CODES = {
    Unauthenticated: grpc.StatusCode.UNAUTHENTICATED,
    Forbidden: grpc.StatusCode.PERMISSION_DENIED,
    Unavailable: grpc.StatusCode.UNAVAILABLE,
}
_caller: ContextVar[Caller] = ContextVar("caller")


def grpc_server(handler: Handler, host: str, ports: list[int], max_bytes: int) -> tuple[grpc.aio.Server, int]:
    """Bound to the first of the ports that is free."""
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", max_bytes)]
    server = grpc.aio.server(interceptors=[_Authenticating()], options=options)
    service.add_A2AServiceServicer_to_server(GrpcHandler(handler, _Contexts("1.0")), server)
    service_0_3.add_A2AServiceServicer_to_server(CompatGrpcHandler(handler, _Contexts("0.3")), server)
    for port in ports:
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        with suppress(RuntimeError):
            if tls := settings().tls:
                authority = tls.client_ca.read_bytes() if tls.client_ca else None
                pair = (tls.key.read_bytes(), tls.certificate.read_bytes())
                return server, server.add_secure_port(
                    address, grpc.ssl_server_credentials([pair], authority, bool(authority))
                )
            return server, server.add_insecure_port(address)
    raise InvalidInput(f"Cannot listen for gRPC on port {ports[0]}. Choose another with --grpc-port.")


class _Contexts(GrpcServerCallContextBuilder):
    def __init__(self, version: str) -> None:
        self._version = version  # Each version has a service of its own, so a call without the header means that one.

    def build(self, context: Context) -> ServerCallContext:
        return call_context(_caller.get(), _headers(context).get(VERSION_HEADER) or self._version)


class _Authenticating(grpc.aio.ServerInterceptor):
    async def intercept_service(self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any) -> Any:
        if (method := await continuation(handler_call_details)) is None:
            return None

        async def unary(request: Any, context: Context) -> Any:
            await _admit(context)
            return await method.unary_unary(request, context)

        async def stream(request: Any, context: Context) -> AsyncIterator[Any]:
            await _admit(context)
            async for reply in method.unary_stream(request, context):
                yield reply

        return method._replace(unary_stream=stream) if method.response_streaming else method._replace(unary_unary=unary)


async def _admit(context: Context) -> None:
    try:
        caller = await authenticate(_headers(context))
        caller.require("ask")
    except (Unauthenticated, Forbidden, Unavailable) as error:
        await context.abort(_CODES[type(error)], str(error))
    _caller.set(caller)


def _headers(context: Context) -> dict[str, str]:
    return {name: value for name, value in context.invocation_metadata() or () if isinstance(value, str)}
