"""Seeing each event through: waiting for its lease, holding it, and trying again on failure."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_exponential

from surefoot.checkpoints import arrivals, pendings, retention
from surefoot.checkpoints.arrivals import Arrival
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.lease import Lease, LeaseLost, release, renew
from surefoot.errors import SessionBusy, StoreError, SurefootError, UnknownSession
from surefoot.graph.machine import Machine
from surefoot.nodes.services import Services
from surefoot.runtime.live import LiveRun
from surefoot.runtime.queues import Queues
from surefoot.runtime.turn import ATTEMPTS, run_and_commit
from surefoot.state import Call, Event, Outcome, Pending, Turn

T = TypeVar("T")

_LONGEST_POLL = 0.1
_LATE_RESULT_PATIENCE = 600


class Worker:
    def __init__(
        self, services: Services, db: Database, on_escalation: Callable[[Pending], Any] | None
    ) -> None:
        self.services, self.db, self.machine = services, db, Machine(db)
        self.watchers: list[Callable[[str, Step], None]] = []
        self._limits, self._telemetry = services.limits, services.telemetry
        self.on_escalation = on_escalation
        self._sessions, self._users = Queues(), Queues()
        self._turns: set[asyncio.Task[Any]] = set()
        self._stragglers: set[asyncio.Task[Any]] = set()

    async def submit(self, session_id: str, user_id: str | None, event: Event) -> Turn:
        """The turn runs to its end even if the caller is cancelled: a write is never cut short."""
        arrival = Arrival(session_id, user_id, event, time.monotonic())
        return await asyncio.shield(_tracked(self._see_through(arrival), self._turns))

    async def finish_abandoned(self, session_id: str) -> int:
        """Run the session's unfinished events, unless a live worker holds it."""
        finished, seconds = 0, self._limits.lease_timeout
        while lease := await self.db.run(arrivals.take_over, session_id, seconds):
            turn = await asyncio.shield(_tracked(self._attempt(lease), self._turns))
            finished += turn is not None
        return finished

    async def announce(self, pending: Pending) -> bool:
        """Tell the host of a case. One that could not be told is left for the next sweep."""
        if self.on_escalation is None:
            return False
        try:
            async with asyncio.timeout(self._limits.tool_timeout):
                told = await self.services.caller.in_thread(self.on_escalation, pending)
                if inspect.isawaitable(told):
                    await told
            await self.db.run(pendings.mark_announced, pending)
        except Exception as error:
            self._telemetry.warn("on_escalation", error)
            return False
        return True

    async def drain(self) -> None:
        """Wait for this loop's turns. Writes that are past their timeout get a moment more."""
        loop = asyncio.get_running_loop()
        while turns := [
            task for task in list(self._turns) if task.get_loop() is loop and not task.done()
        ]:
            await asyncio.wait(turns)
        if stragglers := [task for task in list(self._stragglers) if task.get_loop() is loop]:
            await asyncio.wait(stragglers, timeout=1)
            for task in stragglers:
                task.cancel()

    async def _see_through(self, arrival: Arrival) -> Turn:
        limits, pause = self._limits, 0.002
        while True:
            async with self._sessions[arrival.session_id]:  # keeps this process's events in order
                found = await self.db.run(
                    arrivals.arrive, arrival, limits.lease_timeout, limits.messages_per_minute
                )
            if isinstance(found, Turn):
                return found
            if isinstance(found, Lease):
                turn = await self._attempt(found)
                if turn and found.event.key == arrival.event.key:
                    return turn
                continue
            is_late = time.monotonic() - arrival.since > limits.busy_timeout
            if is_late and await self.db.run(arrivals.withdraw, arrival):
                raise SessionBusy(
                    f"session {arrival.session_id!r} was busy for {limits.busy_timeout:g} s"
                )
            await asyncio.sleep(pause := min(pause * 1.5, _LONGEST_POLL))

    async def _attempt(self, lease: Lease) -> Turn | None:
        """Run a leased event and commit it. `None` means that it has to be tried again."""
        user = lease.session["user_id"]
        run = LiveRun(self.services, self.db, lease, lambda: self._users[user], self._show)
        renewing = asyncio.create_task(self._renew(lease))
        try:
            finished = await run_and_commit(self.machine, run)
        except LeaseLost:
            return None
        except BaseException as error:
            is_the_events_fault = isinstance(error, Exception) and not isinstance(error, StoreError)
            with suppress(StoreError):
                await asyncio.shield(self.db.run(release, lease, failed=is_the_events_fault))
            if not is_the_events_fault:
                raise
            self._telemetry.warn("a turn", error)
            if lease.attempt > ATTEMPTS:
                raise SurefootError(
                    f"session {lease.session_id!r} can't even be handed to a person"
                ) from error
            return None
        finally:
            renewing.cancel()
            for call, outcome in run.late:
                _tracked(self._report_late(lease.session_id, call, outcome), self._stragglers)
        known = {case.pending.id for case in finished.before.cases}
        for case in finished.after.cases:
            if case.pending.id not in known:
                await self.announce(case.pending)
        return finished.reply

    async def _renew(self, lease: Lease) -> None:
        while True:
            await asyncio.sleep(lease.seconds / 4)
            with suppress(StoreError):  # if it stays down, the fence stops the commit
                await self.db.run(renew, lease)

    async def _report_late(
        self, session_id: str, call: Call, running: Outcome | asyncio.Task[Outcome]
    ) -> None:
        outcome = running if isinstance(running, Outcome) else await running
        # An idempotent write may have been sent twice, and a refusal speaks for only one try.
        is_final = outcome.status == "refused" and not self.services.tools[call.tool].idempotent
        if outcome.status != "ok" and not is_final:
            return
        event = Event.new("late", f"{call.key}:{outcome.status}", call=call, outcome=outcome)
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type((StoreError, SessionBusy, UnknownSession)),
            stop=stop_after_delay(_LATE_RESULT_PATIENCE),
            wait=wait_exponential(0.1, max=5),
        ):
            with attempt:
                if not await self.db.run(retention.settle_forgotten, call.key, outcome):
                    await self.submit(session_id, None, event)

    def _show(self, session_id: str, step: Step) -> None:
        for watcher in list(self.watchers):
            try:
                watcher(session_id, step)
            except Exception as error:
                self._telemetry.warn("a watcher", error)


def _tracked(work: Coroutine[Any, Any, T], tasks: set[asyncio.Task[Any]]) -> asyncio.Task[T]:
    def done(task: asyncio.Task[T]) -> None:
        tasks.discard(task)
        if not task.cancelled():
            task.exception()  # its caller may be gone; the event stays recorded

    task = asyncio.create_task(work)
    tasks.add(task)
    task.add_done_callback(done)
    return task
