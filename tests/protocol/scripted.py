"""An agent whose planner follows a script, chosen by the start of the messageId.

It stands behind the real front door, Postgres and Celery, for checks of the protocol that care nothing for invoices,
such as the A2A conformance kit's. Run `python -m tests.protocol.scripted` with `serve` and with `worker`.
"""

import base64
import sys
import time

from agent.a2a.incoming import FILE_MODES
from agent.cli import main
from clerkwell.tasks.events import INFORMATION, Attached
from clerkwell.tasks.lifecycle import Heard, end, pause
from clerkwell.tasks.questions import missing
from clerkwell.tasks.states import State
from workers.__main__ import run_documents
from workers.steps import STEPS

FILE = {"filename": "output.txt", "mediaType": "text/plain"}
ARTIFACTS = {
    "tck-artifact-text": [{"text": "Generated text content"}],
    "tck-artifact-file-url": [FILE | {"url": "https://example.com/output.txt"}],
    "tck-artifact-file": [FILE | {"raw": base64.b64encode(b"output").decode()}],
    "tck-artifact-data": [{"data": {"key": "value", "count": 42}}],
    "tck-stream-001": [{"text": "Stream hello from TCK"}],
    "tck-stream-003": [{"text": "Stream task lifecycle"}],
    "tck-stream-ordering": [{"text": "Ordered output"}],
    "tck-stream-artifact-text": [{"text": "Streamed text content"}],
    "tck-stream-artifact-file": [FILE | {"raw": base64.b64encode(b"output").decode()}],
    "tck-stream-artifact-chunked": [{"text": "chunk-1 "}, {"text": "chunk-2"}],
}


def understand(work):
    name = Heard.model_validate(work.job.input).message.id
    if name.startswith("test-resubscribe"):
        time.sleep(4)
    with work.finishing() as task:
        if name.startswith("tck-input-required"):
            return pause(task, work.plan, missing("What next?", {"next": "Anything."}))
        if name.startswith("tck-reject"):
            return end(task, State.REJECTED, "rejected", "scripted")
        if name.startswith("tck-message-response"):
            return task.move(State.COMPLETED, "Direct message response", {INFORMATION: True})
        chunks = next((parts for start, parts in ARTIFACTS.items() if name.startswith(start)), [])
        for count, part in enumerate(chunks, 1):
            task.attach(
                Attached(id="output", name="output", parts=[part], append=count > 1, last_chunk=count == len(chunks))
            )
        return end(task, State.COMPLETED, "Hello from TCK")


if __name__ == "__main__":
    if sys.argv[1] == "worker":
        STEPS["understand"] = understand
        run_documents(2)
    else:
        FILE_MODES.append("application/x-unsupported-tck-type")  # The script reads no part, so it can take this too.
        main()
