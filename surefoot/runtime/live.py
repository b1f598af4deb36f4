"""A turn that really happens: it holds a lease, and its calls reach the backend and the ledger."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any
from weakref import WeakValueDictionary

from surefoot.checkpoints import evidence, ledger, repeats, sessions, shown
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import Exchange, Progress
from surefoot.checkpoints.lease import Lease, renew
from surefoot.checkpoints.ledger import LedgerEntry, Write
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.repeats import Twins
from surefoot.errors import StoreError
from surefoot.execution.protocols import PAST_EVIDENCE, PAST_MESSAGES, Model, Past
from surefoot.state import AgentState, Call, Outcome, Receipt

_POLL_SECONDS = 0.02


class Queues:
    """Fair, in-process locks by name. They only spare the store from polling."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[int, str], asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, name: str) -> asyncio.Lock:
        # An agent may serve several event loops, and a lock belongs to one.
        return self._locks.setdefault((id(asyncio.get_running_loop()), name), asyncio.Lock())


class Live:
    """The `Effects` and the `Ledger` of a live turn."""

    def __init__(self, db: Database, lease: Lease, writers: Queues) -> None:
        self._db, self._lease, self._writers = db, lease, writers
        self._user_id, self._head = lease.session["user_id"], lease.head
        self._has_written = False
        self._past: Past | None = Past() if lease.turn == 1 else None
        self._outage: StoreError | None = None
        self.recorder = Recorder(lease.turn, lease.session["steps"], lease.session["evidence"])
        self.late: list[tuple[Call, Outcome | asyncio.Task[Outcome]]] = []
        """Writes whose outcome is not yet in the ledger."""

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        answer = await act()
        if self._outage and asked.kind == "rules":
            raise self._outage  # The turn must fail, where the rule alone would refuse.
        return answer

    async def past(self) -> Past:
        def load(db: Database) -> Past:
            session, turn = self._lease.session_id, self._lease.turn
            has_evidence = self._lease.session["evidence"] > 0
            records = evidence.latest(db, session, PAST_EVIDENCE) if has_evidence else []
            said = sessions.earlier_messages(db, session, turn, PAST_MESSAGES)
            folded = sessions.state_in(self._lease.saved, session, self._user_id).memory.folded
            return Past(records, said, shown.turns_after(db, session, folded))

        self._past = self._past or await self._db.run(load)
        return self._past

    def granted(self, tool: str, since: float, but_for: str) -> list[Receipt]:
        try:
            return ledger.granted(self._db, self._user_id, tool, since, but_for)
        except StoreError as error:
            self._outage = error
            raise

    async def twins(self, state: AgentState, tool: str, fingerprint: str, since: float) -> Twins:
        head = self._head
        if head and head.latest_at < since and not (head.has_reviews or self._has_written):
            # A twin that comes later is caught as this write starts, or as its review is stored.
            return Twins()
        return await self._db.run(repeats.find, state, tool, fingerprint, since)

    def exclusive(self) -> AbstractAsyncContextManager[Any]:
        # Whoever holds the lock may be waiting for this very write, so a recovery can't queue.
        return nullcontext() if self._lease.progress else self._writers[self._user_id]

    async def catch_up(self) -> None:
        # The wait is bounded by the other write's timeout, or by its lease.
        while (head := await self._db.run(ledger.head, self._lease.session)) is None:
            await asyncio.sleep(_POLL_SECONDS)
        self._head = head

    async def start(self, state: AgentState, write: Write) -> LedgerEntry:
        recorder = self.recorder
        progress = Progress(
            state=state, steps=recorder.steps, evidence=recorder.evidence, marks=recorder.marks
        )
        began, seen = time.monotonic(), self._head.number if self._head else None
        self._has_written = True
        entry = await self._db.run(ledger.start, self._lease, write, seen, progress)
        if time.monotonic() - began > self._lease.seconds / 2:
            # After a stall, staff may have been asked already. Send only under a lease that holds.
            await self._db.run(renew, self._lease)
        return entry

    async def find(self, key: str) -> LedgerEntry:
        return await self._db.run(ledger.find, key)

    async def finish(self, call: Call, outcome: Outcome) -> None:
        try:
            await self._db.run(ledger.finish, self._lease, call.key, outcome)
        except StoreError:
            self.late.append((call, outcome))
            raise

    def expect_late(self, call: Call, running: "asyncio.Task[Outcome]") -> None:
        self.late.append((call, running))
