"""Logging, the same in every process."""

import logging

_OURS = ("clerkwell", "agent", "workers", "tools_mcp")


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    # The SDK logs a traceback for every malformed request. Its sender gets the cause, and our own faults we log.
    logging.getLogger("a2a").setLevel(logging.CRITICAL)
