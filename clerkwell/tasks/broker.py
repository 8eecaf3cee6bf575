"""Celery, as transport only: a message is just the key of a row in Postgres, and losing one loses nothing."""

import logging
from functools import cache
from typing import Literal

from celery import Celery
from kombu.exceptions import KombuError
from redis import Redis, RedisError

from clerkwell.errors import InvalidInput
from clerkwell.settings import settings

Queue = Literal["documents", "bulk", "webhooks"]

RUN_JOB = "clerkwell.run_job"
DELIVER = "clerkwell.deliver"

log = logging.getLogger(__name__)


def _redis_url() -> str:
    if (url := settings().redis_url) is None:
        raise InvalidInput("Set redis_url, or start with `clerkwell up`.")
    return url


@cache
def celery_app() -> Celery:
    app = Celery("clerkwell", broker=_redis_url(), fixups=[])
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        task_time_limit=settings().jobs.time_limit_seconds,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={
            "ack_emulation": False,  # Redis never redelivers; the sweeper does.
            "queue_order_strategy": "priority",  # A single invoice goes ahead of a bill run's thousands.
            "socket_timeout": 2,
            "socket_connect_timeout": 1,
            "max_retries": 0,
        },
        worker_prefetch_multiplier=1,
        worker_max_memory_per_child=500 * 1024,  # In KiB. Python does not give back what a huge document took.
        worker_cancel_long_running_tasks_on_connection_loss=True,  # No effect with early acks, but Celery nags.
        worker_hijack_root_logger=False,
        worker_proc_alive_timeout=120,
    )
    return app


@cache
def redis_client() -> Redis:
    return Redis.from_url(_redis_url(), socket_timeout=2, socket_connect_timeout=1, retry=None)


def publish(queue: Queue, seller: str, row_id: int) -> bool:
    """Best effort. What does not arrive, the sweeper sends again."""
    if settings().redis_url is None:  # A command that needs only the database.
        return False
    name = DELIVER if queue == "webhooks" else RUN_JOB
    try:
        celery_app().send_task(name, (seller, row_id), queue=queue, ignore_result=True)
    except (KombuError, RedisError, OSError) as error:
        log.warning("Redis is not available, so work waits for the sweeper: %s", error)
        return False
    return True
