"""A webhook subscriber on loopback, which records what it is sent."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes
    status: int

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Answers with `statuses` in turn, and with the last of them from then on. It hangs while `gate` is clear."""

    def __init__(self, statuses=(200,), host="127.0.0.1", headers=None):
        self.statuses, self.headers, self.received = list(statuses), headers or {}, []
        self.gate = threading.Event()
        self.gate.set()
        self._server = _Server((host, 0), _Handler)
        self._server.receiver = self
        self.port = self._server.server_port
        self.url = f"http://{host}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.gate.set()
        self._server.shutdown()
        self._server.server_close()

    def reply(self, path):
        return self.statuses.pop(0) if len(self.statuses) > 1 else self.statuses[0], self.headers, b""

    @property
    def accepted(self):
        return [each.json for each in self.received if each.status < 300]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, content = receiver.reply(self.path)
        receiver.received.append(
            Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body, status)
        )
        receiver.gate.wait()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
