"""The media types of requests and replies over HTTP."""

from a2a.utils.constants import A2A_JSON_MEDIA_TYPE
from a2a.utils.error_handlers import build_rest_error_payload
from a2a.utils.errors import ContentTypeNotSupportedError
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_JSON = "application/json"
_READ_AS_JSON = ("", _JSON, A2A_JSON_MEDIA_TYPE, "application/x-www-form-urlencoded")  # The last is `curl -d`.


def essence(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def unreadable(headers: Headers) -> ContentTypeNotSupportedError | None:
    if essence(headers.get("content-type", "")) in _READ_AS_JSON:
        return None
    return ContentTypeNotSupportedError(f"Send the body as {_JSON} or {A2A_JSON_MEDIA_TYPE}.")


class Negotiating:
    """For HTTP+JSON. Only a client that names A2A's own media type gets it: many parse nothing but plain JSON."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        asked = Headers(scope=scope)
        if error := unreadable(asked):
            payload = build_rest_error_payload(error)["error"] | {"code": 415}
            await JSONResponse({"error": payload}, 415)(scope, receive, send)
            return

        async def send_as_json(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type") == A2A_JSON_MEDIA_TYPE:
                    headers["content-type"] = _JSON
            await send(message)

        knows_it = A2A_JSON_MEDIA_TYPE in asked.get("accept", "") + asked.get("content-type", "")
        await self._app(scope, receive, send if knows_it else send_as_json)
