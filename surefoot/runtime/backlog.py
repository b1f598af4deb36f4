"""The turns that nobody waits for: those of `receive`, and those that a dead worker has left."""

import asyncio
from contextlib import suppress
from contextvars import Context

from surefoot.checkpoints import arrivals
from surefoot.checkpoints.lease import Lease
from surefoot.errors import SessionBusy, StoreError
from surefoot.runtime.jobs import Jobs
from surefoot.runtime.worker import Worker
from surefoot.state import Event


class Backlog:
    """Runs stored messages in the background. The store is the only queue."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._limits = worker, worker.services.limits
        self._jobs = Jobs("a received message", self._serve, worker.services.telemetry)
        self._polls: dict[asyncio.AbstractEventLoop, asyncio.Task[None]] = {}

    async def receive(self, session_id: str, user_id: str, event: Event) -> None:
        """Store a message, and have its turn run here once its burst is over."""

        async def store() -> None:
            await self._worker.store(session_id, user_id, event)
            self._jobs.start_in(self._limits.burst_wait, session_id)

        self.keep_polling()
        await self._worker.shielded(store())

    def keep_polling(self) -> None:
        """From now on, look out for the turns and deliveries that other workers leave undone."""
        if (loop := asyncio.get_running_loop()) not in self._polls:
            self._polls[loop] = poll = asyncio.create_task(self._poll(), context=Context())
            poll.add_done_callback(lambda _: self._polls.pop(loop, None))

    async def drain(self) -> None:
        """Stop polling, and run what was received here without waiting for its burst to end."""
        if poll := self._polls.get(asyncio.get_running_loop()):
            poll.cancel()
            await asyncio.wait([poll])
        left = await self._jobs.finish()
        await asyncio.gather(*map(self._worker.finish_abandoned, left), return_exceptions=True)

    async def _serve(self, session_id: str) -> float | None:
        worker = self._worker
        try:
            while isinstance(found := await worker.take(session_id, is_patient=True), Lease):
                await worker.shielded(worker.attempt(found))
        except SessionBusy:  # This worker lacks a tool, and another may have it.
            return self._limits.lease_timeout / 2
        return found

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(self._limits.lease_timeout / 2)
            with suppress(StoreError):
                for session_id in await self._worker.db.run(arrivals.abandoned):
                    if not self._jobs.running(session_id):
                        self._jobs.start_in(0, session_id)
                await self._worker.deliveries.start_due()
