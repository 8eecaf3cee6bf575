"""The MCP server. It signs what it is given, so only workers may reach it."""

import hmac
from collections.abc import Callable
from functools import wraps
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.auth import AccessToken, TokenVerifier
from fastmcp.tools import ToolResult
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from clerkwell.errors import ClerkwellError
from clerkwell.keys import secret_for
from tools_mcp import documents, einvoice
from tools_mcp.lookups import books, ledger, names, vat_checks

_MAX_REQUEST_BYTES = 128 * 2**20


def toolbox_token() -> str:
    return secret_for("toolbox").hex()


def toolbox_server(*, over_http: bool = False) -> FastMCP:
    server = FastMCP("Clerkwell toolbox", auth=_Workers() if over_http else None, mask_error_details=True)
    for module in (books, ledger, names, vat_checks, documents):
        for tool in module.TOOLS:
            # In a worker there is one caller, so a thread would only add a hop.
            server.tool(_reporting(tool), run_in_thread=over_http)
    return server


def toolbox_app() -> Starlette:
    server = toolbox_server(over_http=True)

    @server.custom_route("/healthz", methods=["GET"])
    async def alive(request: Request) -> PlainTextResponse:
        return PlainTextResponse("ok")

    return server.http_app("/mcp", json_response=True, stateless_http=True, max_request_body_size=_MAX_REQUEST_BYTES)


def warm_up() -> None:
    """Load fonts, styles and validators before the first document needs them. Call it after any fork."""
    documents.renderer()
    einvoice.warm_up()


class _Workers(TokenVerifier):
    async def verify_token(self, token: str) -> AccessToken | None:
        known = hmac.compare_digest(token.encode(), toolbox_token().encode())
        return AccessToken(token=token, client_id="worker", scopes=[]) if known else None


def _reporting(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Our own errors cross MCP with their class and code, so that the step can tell a refusal from an outage."""

    @wraps(tool)
    def reported(*args: Any, **kwargs: Any) -> Any:
        try:
            return tool(*args, **kwargs)
        except ClerkwellError as error:
            details = {"error": type(error).__name__, "code": error.code, "message": str(error)}
            return ToolResult(content=str(error), structured_content=details, is_error=True)

    return reported
