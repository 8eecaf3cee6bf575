"""Wakes those who wait for a task, on whichever replica they wait. The event log is the truth; this is only a bell."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from uuid import UUID

import psycopg

from clerkwell.store.database import database_url
from clerkwell.tasks.events import CHANNEL
from clerkwell.tasks.states import State

_LOOK_ANYWAY_SECONDS = 15  # A connection can die without a word.


@dataclass(eq=False)
class Bell:
    for_progress: bool
    _rung: asyncio.Event = field(default_factory=asyncio.Event)

    def ring(self) -> None:
        self._rung.set()

    async def wait(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_ANYWAY_SECONDS):
                await self._rung.wait()
        self._rung.clear()


class Changes:
    """One connection listens for all the tasks of this process."""

    def __init__(self) -> None:
        self._bells: dict[str, set[Bell]] = defaultdict(set)

    @contextmanager
    def bell(self, task_id: UUID, *, for_progress: bool) -> Iterator[Bell]:
        """Hang the bell first and read the log second, and nothing can slip between the two."""
        bells = self._bells[str(task_id)]
        bells.add(bell := Bell(for_progress))
        try:
            yield bell
        finally:
            bells.remove(bell)
            if not bells:
                del self._bells[str(task_id)]

    async def listen(self) -> None:
        while True:
            try:
                async with await psycopg.AsyncConnection.connect(
                    database_url(), autocommit=True, keepalives_idle=10
                ) as link:
                    await link.execute(f"LISTEN {CHANNEL}")
                    for bells in self._bells.values():  # Notifications are not kept for a listener that was away.
                        for bell in bells:
                            bell.ring()
                    async for notification in link.notifies():
                        self._ring(*notification.payload.split())
            except psycopg.OperationalError:
                await asyncio.sleep(0.5)

    def _ring(self, task_id: str, state: str) -> None:
        for bell in self._bells.get(task_id, ()):
            if bell.for_progress or not State(state).is_running:
                bell.ring()
