"""Running each event: waiting for its lease, holding it, and trying again on failure."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig

from surefoot.checkpoints import arrivals, pendings
from surefoot.checkpoints.arrivals import Arrival, LeaseTerms
from surefoot.checkpoints.bursts import BurstLimits
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.lease import Lease, LeaseLost, release, renew
from surefoot.checkpoints.repeats import TwinOpened
from surefoot.errors import SessionBusy, StoreError, SurefootError
from surefoot.execution.ahead import Ahead
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.graph.builder import Invocation
from surefoot.graph.machine import Machine
from surefoot.runtime.deliveries import Deliveries
from surefoot.runtime.follow import Followers
from surefoot.runtime.live import Live, Queues
from surefoot.runtime.sealing import Sealer
from surefoot.runtime.switchboard import Switchboard
from surefoot.runtime.turn import run_and_commit
from surefoot.state import Event, Pending, Turn
from surefoot.text.consent import read_consent

T = TypeVar("T")

_LONGEST_POLL = 0.1
_REPLY_WAITS_FOR_HOST = 0.5
_CLOSE_WAITS_FOR_HOST = 5


class Worker:
    """Runs one agent's events in this process, one at a time for each session."""

    def __init__(
        self, services: Services, db: Database, on_escalation: Callable[[Pending], Any] | None
    ) -> None:
        self.services, self.db, self.machine = services, db, Machine(db)
        self.watchers: list[Callable[[str, Step], None]] = []
        self._limits, self._telemetry = services.limits, services.telemetry
        self.on_escalation = on_escalation
        self.followers, self.sealer = Followers(db), Sealer(services, db)
        self.switchboard = Switchboard(services, db)
        self.deliveries = Deliveries(services, db, self.submit)
        limits = services.limits
        self._terms = LeaseTerms(
            services.tools,
            limits.lease_timeout,
            limits.busy_timeout,
            limits.messages_per_minute,
            limits.user_messages_per_minute or 3 * limits.messages_per_minute,
            BurstLimits(limits.burst_wait, limits.max_message_chars, limits.max_attachments),
            lambda text: read_consent(text, services.languages).verdict == "yes",
        )
        self._sessions, self._users = Queues(), Queues()
        self._unanswered: dict[str, list[str]] = {}
        self._turns: set[asyncio.Task[Any]] = set()
        self._announcements: set[asyncio.Task[Any]] = set()
        self._late_results: set[asyncio.Task[Any]] = set()

    async def submit(
        self, session_id: str, user_id: str | None, event: Event, host: RunnableConfig | None = None
    ) -> Turn:
        """The turn runs to its end even if the caller is cancelled: a write is never cut short."""
        keys = self._unanswered.setdefault(session_id, [])
        arrival = self._arrival(session_id, user_id, event)
        keys.append(event.key)
        try:
            return await self.shielded(self._run_to_end(arrival, host))
        finally:
            keys.remove(event.key)
            if not keys:
                self._unanswered.pop(session_id, None)

    async def store(self, session_id: str, user_id: str, event: Event) -> None:
        """Record a message, and leave its turn to whichever worker takes it."""
        arrival = self._arrival(session_id, user_id, event)
        async with self._sessions[session_id]:
            await self.deliveries.settle(session_id)
            event = await self.sealer.sealed(session_id, event, follows_others=True)
            await self.db.admit(arrivals.receive, replace(arrival, event=event), self._terms)

    async def take(self, session_id: str, *, is_patient: bool) -> Lease | float | None:
        """Lease a session's next event. One who `is_patient` may be told to come back later."""
        taking = self.db.admit(arrivals.take_over, session_id, self._terms, is_patient=is_patient)
        return await self._noting_switches(taking)

    async def finish_abandoned(self, session_id: str, *, is_patient: bool = False) -> int:
        """Run the session's unfinished events, unless a live worker holds it."""
        finished = 0
        while isinstance(lease := await self.take(session_id, is_patient=is_patient), Lease):
            finished += await self.shielded(self.attempt(lease)) is not None
        return finished

    async def shielded(self, work: Coroutine[Any, Any, T]) -> T:
        """Run work to its end even if the caller is cancelled. `drain` waits for it."""
        return await asyncio.shield(_tracked(work, self._turns))

    async def announce(self, pending: Pending) -> bool:
        """Tell the host of a case, unless that is under way. A failure waits for the next sweep."""
        is_under_way = any(task.get_name() == pending.id for task in list(self._announcements))
        if self.on_escalation is None or is_under_way:
            return False
        announcing = _tracked(
            self._call_on_escalation(self.on_escalation, pending), self._announcements
        )
        announcing.set_name(pending.id)
        return await asyncio.shield(announcing)

    async def _call_on_escalation(
        self, on_escalation: Callable[[Pending], Any], pending: Pending
    ) -> bool:
        try:
            async with asyncio.timeout(self._limits.tool_timeout):
                told = await self.services.caller.in_thread(on_escalation, pending)
                if inspect.isawaitable(told):
                    await told
            await self.db.run(pendings.mark_announced, pending)
        except Exception as error:
            self._telemetry.warn("on_escalation", error)
            return False
        return True

    async def drain(self) -> None:
        """Wait for this loop's turns. Deliveries and overdue writes get a moment more."""
        await self._wait_for_turns()
        await self.deliveries.finish(_CLOSE_WAITS_FOR_HOST)
        await self._wait_for_turns()  # A delivery that failed for good is opening its case.
        for tasks, seconds in (self._announcements, _CLOSE_WAITS_FOR_HOST), (self._late_results, 1):
            if running := _running_here(tasks):
                await asyncio.wait(running, timeout=seconds)
                for task in running:
                    task.cancel()

    def invocation(self, session_id: str, run: Run) -> Invocation:
        """What the graph is given for one turn. A trial puts its own `Effects` in here."""
        return Invocation(run, lambda step, state: self._show(session_id, step))

    async def _noting_switches(self, leasing: Coroutine[Any, Any, T]) -> T:
        """A lease brings the switches with it, which saves its turn a query."""
        asked_at = time.monotonic()
        if isinstance(found := await leasing, Lease):
            self.switchboard.note(found.session["disabled"], asked_at)
        return found

    async def _wait_for_turns(self) -> None:
        while turns := _running_here(self._turns):
            await asyncio.wait(turns)

    def _arrival(self, session_id: str, user_id: str | None, event: Event) -> Arrival:
        unanswered = tuple(self._unanswered.get(session_id, ()))
        recipients = self.deliveries.recipients(session_id)
        return Arrival(session_id, user_id, event, unanswered, recipients)

    async def _run_to_end(self, arrival: Arrival, host: RunnableConfig | None) -> Turn:
        timeout, began, pause = self._limits.busy_timeout, time.monotonic(), 0.002
        is_sealed = False
        while True:
            # The lock keeps this process's events in order.
            async with self._sessions[arrival.session_id]:
                if not is_sealed:
                    event = await self.sealer.sealed(arrival.session_id, arrival.event)
                    arrival, is_sealed = replace(arrival, event=event), True
                try:
                    arriving = self.db.admit(arrivals.arrive, arrival, self._terms)
                    found = await self._noting_switches(arriving)
                except SessionBusy:
                    # An earlier try may have recorded the event, and left it waiting.
                    await self.db.run(arrivals.withdraw, arrival)
                    raise
            if isinstance(found, Turn):
                return found
            if isinstance(found, Lease):
                is_own = found.event.key == arrival.event.key
                turn = await self.attempt(found, host if is_own else None)
                if turn and is_own:
                    return turn
                continue
            is_late = time.monotonic() - began > timeout
            if is_late and await self.db.run(arrivals.withdraw, arrival):
                raise SessionBusy(f"session {arrival.session_id!r} was busy for {timeout:g} s")
            await asyncio.sleep(pause := min(pause * 1.5, _LONGEST_POLL))

    async def attempt(self, lease: Lease, host: RunnableConfig | None = None) -> Turn | None:
        """Run a leased event and commit it. `None` means that it has to be tried again."""
        live = Live(self.db, lease, self._users)
        ahead, photos = Ahead(), self.deliveries.photos(lease.session_id)
        run = Run(
            self.services,
            live.recorder,
            live,
            live,
            ahead,
            secret=lease.event.secret,
            photos=photos,
            store=self.db,
            switches=self.switchboard.disabled,
        )
        turn = self.invocation(lease.session_id, run)
        renewing = asyncio.create_task(self._renew(lease))
        try:
            recipients = self.deliveries.recipients(lease.session_id)
            finished, queues = await run_and_commit(
                self.machine, self.db, lease, turn, host, recipients
            )
        except LeaseLost:
            return None
        except TwinOpened:
            await self.db.run(release, lease, failed=False)
            return None
        except BaseException as error:
            is_the_events_fault = isinstance(error, Exception) and not isinstance(error, StoreError)
            with suppress(StoreError):
                await asyncio.shield(self.db.run(release, lease, failed=is_the_events_fault))
            if not is_the_events_fault:
                raise
            self._telemetry.warn("a turn", error)
            if lease.attempt > self._limits.max_attempts:
                raise SurefootError(
                    f"session {lease.session_id!r} can't even be handed to a person"
                ) from error
            return None
        finally:
            renewing.cancel()
            ahead.cancel()
            for call, outcome in live.late:
                from surefoot.runtime.late_results import report_late

                db, tools = self.db, self.services.tools
                reporting = report_late(db, self.submit, tools, lease.session_id, call, outcome)
                _tracked(reporting, self._late_results)
        self.followers.wake(lease.session_id)
        telling: list[asyncio.Future[Any]] = [*self.deliveries.start(lease.session_id, queues)]
        if lease.event.secret:
            with suppress(StoreError):  # The turn is committed, and the log is reused in time.
                await self.db.run(lambda db: db.scrub())
        known = {case.pending.id for case in finished.before.cases}
        if opened := [c.pending for c in finished.after.cases if c.pending.id not in known]:
            telling.append(asyncio.gather(*map(self.announce, opened), return_exceptions=True))
        if telling:
            # A host that is quick has been told by the time of the reply. A slow one is told later.
            await asyncio.wait(telling, timeout=_REPLY_WAITS_FOR_HOST)
        for write in finished.after.under_way:
            if write not in finished.before.under_way:  # Its webhook may have come first.
                from surefoot.runtime.late_results import pass_on

                with suppress(SurefootError):  # A sweep will try again.
                    await pass_on(self.db, self.submit, write.reference)
        return finished.reply

    async def _renew(self, lease: Lease) -> None:
        while True:
            await asyncio.sleep(lease.seconds / 4)
            with suppress(StoreError):  # If the store stays down, the fence stops the commit.
                await self.db.run(renew, lease)

    def _show(self, session_id: str, step: Step) -> None:
        self.followers.wake(session_id, step.node)
        for watcher in list(self.watchers):
            try:
                watcher(session_id, step)
            except Exception as error:
                self._telemetry.warn("a watcher", error)


def _running_here(tasks: set[asyncio.Task[Any]]) -> list[asyncio.Task[Any]]:
    loop = asyncio.get_running_loop()
    return [task for task in list(tasks) if task.get_loop() is loop and not task.done()]


def _tracked(work: Coroutine[Any, Any, T], tasks: set[asyncio.Task[Any]]) -> asyncio.Task[T]:
    def done(task: asyncio.Task[T]) -> None:
        tasks.discard(task)
        if not task.cancelled():
            # Retrieve the error, since its caller may be gone. The event stays recorded.
            task.exception()

    task = asyncio.create_task(work)
    tasks.add(task)
    task.add_done_callback(done)
    return task
