"""Serves HTTP."""

import ssl

import uvicorn
from starlette.types import ASGIApp

from clerkwell.settings import Tls


def run_http(app: ASGIApp, host: str, port: int, tls: Tls | None) -> None:
    uvicorn.run(
        app,
        host=host,
        port=port,
        log_config=None,
        access_log=False,  # A download link's query is a credential.
        server_header=False,
        timeout_graceful_shutdown=3,
        timeout_keep_alive=75,
        ssl_certfile=tls.certificate if tls else None,
        ssl_keyfile=tls.key if tls else None,
        ssl_ca_certs=tls.client_ca if tls else None,
        ssl_cert_reqs=ssl.CERT_REQUIRED if tls and tls.client_ca else ssl.CERT_NONE,
    )
