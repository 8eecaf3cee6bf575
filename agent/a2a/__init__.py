"""A2A: one handler behind JSON-RPC, HTTP+JSON and gRPC."""

import os

# The SDK's own spans are deprecated, and wrap every call whether or not anything collects them.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
