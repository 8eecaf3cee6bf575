"""A subscriber that files every issued document in the current folder.

    export WEBHOOK_SECRET=$(clerkwell webhooks add http://127.0.0.1:9000 --type document.issued)
    python examples/webhook_subscriber.py 9000

Loopback must be in `allow_hosts`, as it is for the sample company.
"""

import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
from standardwebhooks import Webhook, WebhookVerificationError


class Subscriber(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            event = Webhook(os.environ["WEBHOOK_SECRET"]).verify(body, dict(self.headers))
        except WebhookVerificationError:
            self.send_error(401)
            return
        if event["type"] == "document.issued":
            # An event can arrive twice. Filing under the document's own name makes that harmless.
            link = httpx.URL(event["data"]["pdf_url"])
            Path(Path(link.path).name).write_bytes(httpx.get(link).raise_for_status().content)
        self.send_response(204)  # Only now: anything but a 2xx makes Clerkwell try again.
        self.end_headers()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Subscriber).serve_forever()
