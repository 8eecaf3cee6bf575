"""A stand-in for the REST service of VIES, on loopback."""

import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATH = "/taxation_customs/vies/rest-api/check-vat-number"
MEMBER_STATES = re.compile("AT|BE|BG|CY|CZ|DE|DK|EE|EL|ES|FI|FR|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE|SI|SK|XI")
ERRORS = (
    "INVALID_INPUT",
    "INVALID_REQUESTER_INFO",
    "SERVICE_UNAVAILABLE",
    "MS_UNAVAILABLE",
    "TIMEOUT",
    "VAT_BLOCKED",
    "IP_BLOCKED",
    "GLOBAL_MAX_CONCURRENT_REQ",
    "GLOBAL_MAX_CONCURRENT_REQ_TIME",
    "MS_MAX_CONCURRENT_REQ",
    "MS_MAX_CONCURRENT_REQ_TIME",
)
_TRADER_FIELDS = ("traderName", "traderStreet", "traderPostalCode", "traderCity", "traderCompanyType")


class MockVies:
    """
    with MockVies({"IE6388047V": ["MS_UNAVAILABLE", "valid"]}) as vies:
        ask_vies(client, vies.url, ...)

    An answer is "valid", "invalid", one of ERRORS, or a (status, body) sent as it stands. A list is played in order
    and its last answer stays. `calls` holds the body of each request.
    """

    def __init__(self, answers=None, default="valid"):
        self.answers = dict(answers or {})
        self.default = default
        self.calls = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.vies = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{PATH}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, question):
        country, number = question.get("countryCode"), question.get("vatNumber")
        requester = [question.get("requesterMemberStateCode"), question.get("requesterNumber")]
        with self._lock:
            self.calls.append(question)
            if not MEMBER_STATES.fullmatch(country or "") or not number:
                return _error("INVALID_INPUT")
            if any(requester) and (not all(requester) or self.answers.get("".join(requester)) == "invalid"):
                return _error("INVALID_REQUESTER_INFO")
            answer = self.answers.get(country + number, self.default)
            if isinstance(answer, list):
                answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if isinstance(answer, tuple):
            return answer
        if answer in ERRORS:
            return _error(answer)
        valid = {"valid": True, "invalid": False}[answer]
        disclosed = valid and country not in ("DE", "ES")
        body = {
            "countryCode": country,
            "vatNumber": number,
            "requestDate": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "valid": valid,
            "requestIdentifier": f"WAPIAAAA{len(self.calls):08}" if all(requester) else "",
            "name": "EXAMPLE TRADER" if disclosed else "---",
            "address": "1 EXAMPLE STREET\nEXAMPLETOWN" if disclosed else "---",
        }
        unmatched = {f"{field}Match": "NOT_PROCESSED" for field in _TRADER_FIELDS}
        return 200, json.dumps(body | dict.fromkeys(_TRADER_FIELDS, "---") | unmatched)


def _error(code):
    return 200, json.dumps({"actionSucceed": False, "errorWrappers": [{"error": code}]})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.vies.reply(question) if self.path == PATH else (404, "")
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        """Keeps the test run quiet."""
