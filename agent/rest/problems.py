"""Errors over HTTP, as problem details (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.responses import JSONResponse, Response

from clerkwell import errors

_STATUSES = {
    errors.InvalidInput: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Unavailable: 503,
}
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="clerkwell"'}, 503: {"Retry-After": "2"}}


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = {"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return JSONResponse(body, status, headers or _HEADERS.get(status), media_type="application/problem+json")


def problem_for(error: errors.ClerkwellError) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return problem(status, error.code, str(error))
