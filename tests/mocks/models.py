"""A stand-in for OpenAI's Chat Completions and Anthropic's Messages, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"

# The status, then the fields of the error in OpenAI's form and in Anthropic's.
ERRORS = {
    "bad_key": (
        401,
        {"type": "invalid_request_error", "code": "invalid_api_key", "message": f"Incorrect API key provided: {KEY}."},
        {"type": "authentication_error", "message": "invalid x-api-key"},
    ),
    "bad_request": (
        400,
        {"type": "invalid_request_error", "code": None, "message": "A required parameter is missing."},
        {"type": "invalid_request_error", "message": "Field required"},
    ),
    "too_long": (
        400,
        {
            "type": "invalid_request_error",
            "code": "context_length_exceeded",
            "message": "This model's maximum context length is 4097 tokens.",
        },
        {"type": "invalid_request_error", "message": "prompt is too long: 200251 tokens > 200000 maximum"},
    ),
    "rate_limited": (
        429,
        {"type": "requests", "code": "rate_limit_exceeded", "message": "Rate limit reached for requests"},
        {"type": "rate_limit_error", "message": "Your account has hit a rate limit."},
    ),
    "broken": (
        500,
        {"type": "server_error", "code": None, "message": "The server had an error while processing your request."},
        {"type": "api_error", "message": "Internal server error"},
    ),
    "overloaded": (
        503,
        {"type": "server_error", "code": None, "message": "The engine is currently overloaded."},
        {"type": "overloaded_error", "message": "Overloaded"},
    ),
}


class MockModel:
    """
    with MockModel() as model:
        model.answer = {"documents": []}

    `answer` is the arguments of the tool call. `mishap` is one of ERRORS, or "truncated", "cut_but_valid", "refusal",
    "malformed", "prose", "html", "hang_up" or "silent". `calls` holds the body of each request.
    """

    def __init__(self):
        self.answer, self.mishap, self.calls = {"documents": []}, None, []
        self.closed = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, provider):
        url = f"{self.url}/v1" if provider == "openai" else self.url
        return {"provider": provider, "name": "mock-1", "base_url": url, "api_key": KEY}

    def openai(self, headers, body):
        is_valid = body.get("model") and body.get("messages") and body.get("tools")
        if error := self._error(headers["Authorization"] == f"Bearer {KEY}", is_valid):
            return error[0], {"error": error[1] | {"param": None}}
        arguments = json.dumps(self.answer)
        if self.mishap in ("truncated", "malformed"):
            arguments = arguments[: len(arguments) // 2]
        call = {"name": body["tools"][0]["function"]["name"], "arguments": arguments}
        calling = {"tool_calls": [{"id": "call_1", "type": "function", "function": call}]}
        said, reason = {
            "truncated": (calling, "length"),
            "cut_but_valid": (calling, "length"),
            "refusal": ({"refusal": "I cannot help with that."}, "stop"),
            "prose": ({"content": "Certainly! Here is the invoice."}, "stop"),
        }.get(self.mishap, (calling, "tool_calls"))
        message = {"role": "assistant", "content": None, "refusal": None} | said
        return 200, {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1790000000,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": reason}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 60, "total_tokens": 960},
        }

    def anthropic(self, headers, body):
        is_valid = headers["anthropic-version"] and all(map(body.get, ("model", "messages", "max_tokens", "tools")))
        is_known = headers["x-api-key"] == KEY or headers["Authorization"] == f"Bearer {KEY}"
        if error := self._error(is_known, is_valid):
            return 529 if error[0] == 503 else error[0], {"type": "error", "error": error[2], "request_id": "req_1"}
        arguments = {"truncated": {}, "malformed": {"documents": "several"}}.get(self.mishap, self.answer)
        calling = [{"type": "tool_use", "id": "toolu_1", "name": body["tools"][0]["name"], "input": arguments}]
        content, reason = {
            "truncated": (calling, "max_tokens"),
            "cut_but_valid": (calling, "max_tokens"),
            "refusal": ([], "refusal"),
            "prose": ([{"type": "text", "text": "Certainly! Here is the invoice."}], "end_turn"),
        }.get(self.mishap, (calling, "tool_use"))
        return 200, {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": reason,
            "stop_sequence": None,
            "usage": {"input_tokens": 900, "output_tokens": 60},
        }

    def _error(self, is_known, is_valid):
        return ERRORS.get("bad_key" if not is_known else "bad_request" if not is_valid else self.mishap)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        model.calls.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if model.mishap == "silent":
            model.closed.wait()
        if model.mishap in ("silent", "hang_up"):
            return
        provider = {"/v1/chat/completions": model.openai, "/v1/messages": model.anthropic}[self.path.partition("?")[0]]
        status, reply = provider(self.headers, body)
        content = b"<html>Sign in to this network</html>" if model.mishap == "html" else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if model.mishap == "html" else "application/json")
        self.send_header("Content-Length", str(len(content)))
        if status == 429:
            self.send_header("retry-after", "3600")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        """Keeps the test run quiet."""
