"""An RFC 3161 timestamp service on loopback."""

import asyncio
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

from asn1crypto import keys, tsp
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pyhanko.sign.timestamps import DummyTimeStamper


def self_signed(key, *, days_left=30, purpose=None):
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Test certificate")])
    end = datetime.now(UTC) + timedelta(days=days_left)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(days=365), end)
    if purpose:
        builder = builder.add_extension(x509.ExtendedKeyUsage([purpose]), critical=True)
    return builder.sign(key, hashes.SHA256())


class TimestampService(HTTPServer):
    """Set `behaviour` to "grants", "is_down", "refuses", "babbles" or "stamps_other_data"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.behaviour = "grants"
        self.requests = 0
        key = rsa.generate_private_key(65537, 2048)
        certificate = self_signed(key, purpose=x509.ExtendedKeyUsageOID.TIME_STAMPING)
        self._stamper = DummyTimeStamper(
            Certificate.load(certificate.public_bytes(Encoding.DER)),
            keys.PrivateKeyInfo.load(key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())),
        )

    def answer(self, request):
        self.requests += 1
        match self.behaviour:
            case "is_down":
                return 503, b""
            case "babbles":
                return 200, b"<html>Please sign in</html>"
            case "refuses":
                return 200, bytes.fromhex("30053003020102")  # A response of status 2, rejection, and no token.
            case "stamps_other_data":
                request["message_imprint"] = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": bytes(32)}
        return 200, asyncio.run(self._stamper.async_request_tsa_response(request)).dump()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
        is_query = self.headers["Content-Type"] == "application/timestamp-query"
        status, body = self.server.answer(request) if is_query else (415, b"")
        self.send_response(status)
        self.send_header("Content-Type", "application/timestamp-reply")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Keeps the tests' output quiet."""


@contextmanager
def timestamp_service():
    with TimestampService() as service:
        threading.Thread(target=service.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
