"""Keeps the running job's lease alive, and stops the work once the lease is gone."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from clerkwell.settings import settings
from clerkwell.store.database import transaction
from clerkwell.tasks.leases import Lease

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self) -> None:
        self._lease: Lease | None = None
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    @contextmanager
    def holding(self, lease: Lease) -> Iterator[None]:
        self._lease = lease
        try:
            yield
        finally:
            self._lease = None

    def _beat(self) -> None:
        seconds, seen, lost = settings().jobs.lease_seconds, None, None
        while True:
            time.sleep(seconds / 6)
            lease = self._lease
            # A step that has just finished has ended its lease too, so only one that is still busy a beat later counts.
            if lease and lease is lost:
                log.warning("Job %s was canceled or taken over. Ending this process to stop its work.", lease.id)
                os._exit(0)  # Layout cannot be interrupted. Celery starts a new process in this one's place.
            if lease and lease is seen and not _renewed(lease, seconds):  # Most jobs end before they need a renewal.
                lost = lease
            seen = lease


def _renewed(lease: Lease, seconds: float) -> bool:
    try:
        with transaction() as connection:
            return lease.renew(connection, seconds)
    except Exception as error:  # noqa: BLE001 - The thread must live on. The fence decides who finishes the job.
        log.warning("Could not renew the lease of job %s: %s", lease.id, error)
        return True


@cache
def heartbeat() -> Heartbeat:
    return Heartbeat()
