"""`python -m workers documents|webhooks [PROCESSES]`: one Celery worker. `clerkwell worker` starts these."""

import gc
import logging
import os
import socket
import sys
import warnings

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_process_init

from agent.embedded.supervisor import follow_parent
from clerkwell.logs import log_to_stderr
from clerkwell.tasks.broker import DELIVER, RUN_JOB, celery_app
from workers.sweeper import start_sweeper


def run_documents(processes: int) -> None:
    gc.disable()  # Importing makes no garbage, and looking for some takes a fifth of the time.
    from agent.planner.reading.language import languages
    from workers.runner import run_job
    from workers.toolbox import toolbox

    celery_app().task(name=RUN_JOB)(run_job)
    languages()  # Loaded once, for all of the pool.
    worker_process_init.connect(lambda **_: toolbox().warm_up(), weak=False)
    gc.freeze()  # Keeps the imported code's pages shared between the pool's processes, and out of every collection.
    gc.enable()
    # Prefork is the only pool that enforces time limits.
    _work("documents", "--queues=documents,bulk", "--pool=prefork", f"--concurrency={processes}")


def run_webhooks() -> None:
    from workers.courier import courier

    @celery_app().task(name=DELIVER)
    def deliver(seller: str, delivery_id: int) -> None:
        courier().take(seller, delivery_id)

    _work("webhooks", "--queues=webhooks", "--pool=solo", "--prefetch-multiplier=32")


def _work(name: str, *options: str) -> None:
    follow_parent()
    log_to_stderr()
    logging.getLogger("celery.worker.request").addFilter(_without_traceback)
    setup_logging.connect(lambda **_: None, weak=False)  # Having a receiver keeps Celery from changing the set-up.
    worker_process_init.connect(lambda **_: start_sweeper(), weak=False)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # Its fear for root is pickle, and we take only JSON.
    node = f"--hostname={name}-{os.getpid()}@{socket.gethostname()}"
    celery_app().worker_main(
        ["--quiet", "worker", node, "--without-gossip", "--without-mingle", "--without-heartbeat", *options]
    )


def _without_traceback(record: logging.LogRecord) -> bool:
    """That logger tells of a pool process that ended or ran out of time. Celery's own stack says nothing about why."""
    record.exc_info = None
    return True


if __name__ == "__main__":
    if sys.argv[1] == "webhooks":
        run_webhooks()
    else:
        run_documents(int(sys.argv[2]))
