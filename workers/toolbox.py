"""One long-lived MCP client for a worker process: in process by default, over HTTP when `toolbox_url` is set."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, get_type_hints

from fastmcp import Client
from mcp.types import CallToolResult, TextContent
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from clerkwell import errors
from clerkwell.settings import settings
from tools_mcp.calls import P, R
from tools_mcp.server import toolbox_server, toolbox_token, warm_up


class ToolFailed(Exception):
    """A tool broke in a way that it did not foresee. The toolbox's log has the cause."""


class McpToolbox:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._client: Client[Any] | None = None

    def warm_up(self) -> None:
        if settings().toolbox_url is None:
            warm_up()
            self._loop.run_until_complete(self._connected())

    def __call__(self, tool: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        signature, returned = _described(tool)
        arguments = to_jsonable_python(signature.bind(*args, **kwargs).arguments)
        result = self._loop.run_until_complete(self._call(tool.__name__, arguments))
        content = result.structured_content or {}
        if result.is_error:
            raise _error(tool.__name__, result)
        # MCP results are objects, so FastMCP wraps any other value in one.
        wrapped = (result.meta or {}).get("fastmcp", {}).get("wrap_result")
        value: R = returned.validate_python(content["result"] if wrapped else result.structured_content)
        return value

    async def _call(self, name: str, arguments: dict[str, Any]) -> CallToolResult:
        try:
            return await (await self._connected()).call_tool_mcp(name, arguments)
        except Exception as error:
            # After a transport error, of whichever class, the client stays broken.
            broken, self._client = self._client, None
            with suppress(Exception):
                await broken.close() if broken else None
            raise errors.Unavailable(f"The toolbox is not available ({type(error).__name__}).") from error

    async def _connected(self) -> Client[Any]:
        if self._client is None:
            url, limit = settings().toolbox_url, settings().jobs.time_limit_seconds
            self._client = Client(url, auth=toolbox_token(), timeout=limit) if url else Client(toolbox_server())
            await self._client.__aenter__()
        return self._client


@cache
def toolbox() -> McpToolbox:
    """Made on first use, which is after the fork."""
    return McpToolbox()


@cache
def _described(tool: Callable[..., Any]) -> tuple[inspect.Signature, TypeAdapter[Any]]:
    return inspect.signature(tool), TypeAdapter(get_type_hints(tool)["return"])


def _error(name: str, result: CallToolResult) -> Exception:
    match result.structured_content:
        case {"error": kind, "code": code, "message": message}:
            error: Exception = getattr(errors, kind, errors.Fault)(message, code=code)
            return error
    return ToolFailed(f"{name}: {' '.join(each.text for each in result.content if isinstance(each, TextContent))}")
