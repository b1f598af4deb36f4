"""A turn that really happens: it holds a lease, and its calls reach the backend and the ledger."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from surefoot.checkpoints import evidence, ledger, sessions
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import Exchange, Progress, Step
from surefoot.checkpoints.lease import Lease, renew
from surefoot.checkpoints.ledger import Entry, Write
from surefoot.checkpoints.recorder import Recorder
from surefoot.errors import StoreError
from surefoot.nodes.run import Model, Past, Run
from surefoot.nodes.services import Services
from surefoot.state import AgentState, Call, Outcome, Receipt

_POLL_SECONDS = 0.02


class LiveRun(Run):
    def __init__(
        self,
        services: Services,
        db: Database,
        lease: Lease,
        write_lock: Callable[[], AbstractAsyncContextManager[Any]],
        on_step: Callable[[str, Step], None],
    ) -> None:
        session = lease.session
        super().__init__(services, Recorder(lease.turn, session["steps"], session["evidence"]))
        self.db, self.lease, self._write_lock, self._on_step = db, lease, write_lock, on_step
        self._head = lease.ledger_head
        self._past: Past | None = None
        self.outage: StoreError | None = None
        """Set if a rule met an outage. The turn must fail, where the rule alone would refuse."""
        self.late: list[tuple[Call, Outcome | asyncio.Task[Outcome]]] = []
        """Writes whose outcome the ledger has not been told."""

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        answer = await act()
        if self.outage and asked.kind == "rules":
            raise self.outage
        return answer

    async def past(self) -> Past:
        def load(db: Database) -> Past:
            session, turn = self.lease.session_id, self.lease.turn
            records = evidence.latest(db, session, self.PAST_EVIDENCE)
            return Past(records, sessions.said(db, session, turn, self.PAST_MESSAGES))

        self._past = self._past or await self.db.run(load)
        return self._past

    def granted(self, user_id: str, tool: str, since: float, but_for: str) -> list[Receipt]:
        try:
            return ledger.granted(self.db, user_id, tool, since, but_for)
        except StoreError as error:
            self.outage = error
            raise

    async def wait_for_other_writes(self) -> None:
        # Bounded by the other write's timeout, or by its lease.
        while (head := await self.db.run(ledger.head, self.lease.session)) is None:
            await asyncio.sleep(_POLL_SECONDS)
        self._head = head

    async def start_write(self, state: AgentState, write: Write) -> Entry:
        progress = Progress(state=state, steps=self.recorder.steps, evidence=self.recorder.evidence)
        began = time.monotonic()
        entry = await self.db.run(ledger.start, self.lease, write, self._head, progress)
        if time.monotonic() - began > self.lease.seconds / 2:
            # After a stall, staff may have been asked already. Send only under a lease that holds.
            await self.db.run(renew, self.lease)
        return entry

    async def find_write(self, key: str) -> Entry:
        return await self.db.run(ledger.find, key)

    async def finish_write(self, call: Call, outcome: Outcome) -> None:
        try:
            await self.db.run(ledger.finish, self.lease, call.key, outcome)
        except StoreError:
            self.late.append((call, outcome))
            raise

    def expect_late(self, call: Call, running: "asyncio.Task[Outcome]") -> None:
        self.late.append((call, running))

    def one_write_at_a_time(self) -> AbstractAsyncContextManager[Any]:
        # Whoever holds the lock may be waiting for this very write, so a recovery can't queue.
        return nullcontext() if self.lease.progress else self._write_lock()

    def learn(self, state: AgentState, *, succeeded: bool) -> None:
        self.services.experience.learn(state, self.tools, succeeded=succeeded)

    def after_step(self, step: Step) -> None:
        self._on_step(self.lease.session_id, step)
