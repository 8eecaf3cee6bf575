"""Delivers webhooks. Celery hands each over to one event loop, where a slow subscriber costs only a socket."""

import asyncio
import errno
import logging
import random
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID, uuid5

import aiohttp
from sqlalchemy import select

from agent.a2a.notices import notice
from clerkwell.errors import ClerkwellError, Unavailable
from clerkwell.settings import settings
from clerkwell.store.database import transaction
from clerkwell.store.tables import deliveries, subscribers
from clerkwell.tasks.leases import Lease, claim
from clerkwell.webhooks.credentials import Credentials
from clerkwell.webhooks.deliveries import Outcome, record_attempt
from clerkwell.webhooks.targets import FORBIDDEN, is_allowed, is_trusted

_MOST_AT_ONCE = 64  # For one URL. Beyond that it would be a flood to the subscriber, and a drain on our sockets.
_LEASE_MARGIN_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parcel:
    lease: Lease
    row: Any  # The delivery's.
    subscriber: Any

    def request(self) -> tuple[dict[str, str], str]:
        """The headers and the body. The id is the same in every attempt, so that a subscriber can drop repeats."""
        row, dialect = self.row, self.subscriber.dialect
        id = f"msg_{uuid5(UUID(str(row.subscriber_id)), f'{row.task_id} {row.sequence} {row.type}').hex}"
        media_type, body = notice(dialect, id, row.type, row.seller, row.task_id, row.sequence)
        signed = Credentials.unsealed(self.subscriber.credentials).headers(row.seller, id, body)
        return signed | {"Content-Type": media_type, "User-Agent": "Clerkwell"}, body


class Courier:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(_MOST_AT_ONCE * 2))  # For DNS, which can hang too.
        self._database = ThreadPoolExecutor(2)
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._under_way: Counter[str] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()
        threading.Thread(target=self._loop.run_forever, name="courier", daemon=True).start()

    def take(self, seller: str, delivery_id: int) -> None:
        """Returns once the delivery is claimed. If this process dies, the lease runs out and it is sent again."""
        try:
            parcel = _claim(seller, delivery_id)
        except Unavailable:
            return
        if parcel:
            self._loop.call_soon_threadsafe(self._start, parcel)

    def _start(self, parcel: Parcel) -> None:
        task = self._loop.create_task(self._deliver(parcel))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _deliver(self, parcel: Parcel) -> None:
        url = parcel.subscriber.url
        self._under_way[url] += 1
        try:
            outcome = await self._post(parcel) if self._under_way[url] <= _MOST_AT_ONCE else None
            await self._loop.run_in_executor(self._database, _settle, parcel, outcome)
        except Unavailable as error:
            log.warning("Delivery %s will be tried again: %s", parcel.lease.id, error)
        finally:
            self._under_way -= Counter([url])

    async def _post(self, parcel: Parcel) -> Outcome:
        started, status, error = time.monotonic(), None, None
        try:
            headers, body = await self._loop.run_in_executor(self._database, parcel.request)
            session = self._session(trusted=is_trusted(urlsplit(parcel.subscriber.url).hostname or ""))
            async with session.post(
                parcel.subscriber.url, data=body.encode(), headers=headers, allow_redirects=False
            ) as reply:
                status = reply.status
        except Unavailable:
            raise
        except Exception as failure:  # noqa: BLE001 - Whatever it was, it belongs in the attempt log.
            told = isinstance(failure, ClerkwellError | aiohttp.ClientConnectorError)
            error = str(failure) if told else type(failure).__name__
        return Outcome(status=status, error=error, duration_ms=round(1000 * (time.monotonic() - started)))

    def _session(self, *, trusted: bool) -> aiohttp.ClientSession:
        if trusted not in self._sessions:
            self._sessions[trusted] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=None if trusted else _guarded_socket),
                timeout=aiohttp.ClientTimeout(total=settings().webhooks.timeout_seconds),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._sessions[trusted]


def _guarded_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """Checks the very address that is about to be connected to, so a name that resolves anew gains nothing."""
    family, kind, protocol, _, place = target
    if not is_allowed(str(place[0])):
        raise PermissionError(errno.EACCES, FORBIDDEN)  # An OSError, so that the name's other addresses are tried.
    return socket.socket(family, kind, protocol)


def _claim(seller: str, delivery_id: int) -> Parcel | None:
    with transaction() as connection:
        seconds = settings().webhooks.timeout_seconds + _LEASE_MARGIN_SECONDS
        if (claimed := claim(connection, deliveries, seller, delivery_id, seconds)) is None:
            return None
        lease, row = claimed
        return Parcel(
            lease, row, connection.execute(select(subscribers).filter_by(seller=seller, id=row.subscriber_id)).one()
        )


def _settle(parcel: Parcel, outcome: Outcome | None) -> None:
    """With no outcome, it was not tried: it waits its turn, and that costs it no attempt."""
    with transaction() as connection:
        if outcome:
            record_attempt(connection, parcel.lease, parcel.row.task_id, parcel.row.attempts, outcome)
        else:
            wait = random.uniform(1, settings().webhooks.timeout_seconds)
            parcel.lease.put_off(connection, wait, attempts=parcel.row.attempts - 1)


@cache
def courier() -> Courier:
    return Courier()
