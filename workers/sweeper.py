"""Sends again whatever is due and unclaimed: lost messages, lapsed leases, retries. Any number may run at once."""

import logging
import threading
import time
from typing import get_args

from redis import RedisError

from clerkwell.errors import Unavailable
from clerkwell.store.database import transaction
from clerkwell.store.tables import deliveries, jobs
from clerkwell.tasks.broker import Queue, redis_client
from clerkwell.tasks.leases import republish_overdue

_INTERVAL_SECONDS = 0.5

log = logging.getLogger(__name__)


def start_sweeper() -> None:
    threading.Thread(target=_sweep_for_ever, name="sweeper", daemon=True).start()


def sweep() -> None:
    idle = [queue for queue in get_args(Queue) if not redis_client().llen(queue)]
    with transaction() as connection:
        for table in (jobs, deliveries):
            republish_overdue(connection, table, idle)


def _sweep_for_ever() -> None:
    healthy = True
    while True:
        time.sleep(_INTERVAL_SECONDS)
        try:
            sweep()
            healthy = True
        except Exception as error:
            if healthy:
                log.warning("Cannot sweep: %s", error, exc_info=not isinstance(error, RedisError | Unavailable))
            healthy = False
