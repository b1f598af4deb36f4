"""The user's writes as a replay or a fork sees them. Nothing here can write to the store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from surefoot.checkpoints import ledger, repeats
from surefoot.checkpoints.ledger import LedgerEntry, Write, WriteRecord
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.repeats import Twins
from surefoot.execution.protocols import NoLedger
from surefoot.policies.repeats import fingerprint as fingerprint_of
from surefoot.replay.recording import Recording
from surefoot.state import AgentState, Call, Outcome, Pending, Receipt
from surefoot.tools.registry import Registry


@dataclass
class PastLedger(NoLedger):
    """Other sessions' writes up to a time, this session's up to a step, and any made since.

    A replay follows the recorded writes and makes none. A fork branches off, and makes its own.
    """

    tools: Registry
    stored: list[WriteRecord]
    sent_at: Mapping[str, int]
    """The step at which the session sent each of its writes."""
    reviews: list[tuple[Pending, float]]
    """The reviews in the user's other sessions, each with the time that it waited until."""
    now: datetime
    recorder: Recorder | None = None
    own: dict[str, WriteRecord] = field(default_factory=dict)
    reads: int = 0
    """How often a rule has called `ctx.granted`."""

    @classmethod
    async def load(cls, recording: Recording) -> "PastLedger":
        db, session = recording.worker.db, recording.session
        logins = [turn.event.user_id for turn in recording.turns if turn.event.user_id]
        user_id = [session.user_id, *logins][-1]
        stored = await db.run(ledger.writes, ledger.matching(user_id), 2**31 - 1, 0)
        reviews = await db.run(repeats.reviews_over_time, user_id, session.id)
        sent_at = {
            call.key: step.number
            for step, state in zip(recording.steps, recording.states, strict=False)
            for call in state.calls[:1]
            if step.node == "execute"
        }
        tools = recording.worker.services.tools
        return cls(tools, stored[::-1], sent_at, reviews, session.updated_at)

    def follow(self, now: datetime, recorder: Recorder) -> None:
        """Show the writes that came before this time, and before the recorder's running step."""
        self.now, self.recorder = now, recorder

    def branch(self) -> None:
        """From here on, the session's writes are only those that are made here."""
        self.own = {row.id: row for row in self._rows() if row.id in self.sent_at}
        self.recorder = None

    def granted(self, tool: str, since: float, but_for: str) -> list[Receipt]:
        self.reads += 1
        return [
            Receipt(id=row.id, tool=tool, args=row.args, result=row.result, at=row.at)
            for row in self._rows(tool, since)
            if row.state != "failed" and row.id != but_for
        ]

    async def twins(self, state: AgentState, tool: str, fingerprint: str, since: float) -> Twins:
        done = (row for row in self._twins(tool, fingerprint, since) if row.state == "done")
        waiting = [
            review.args
            for review, until in self.reviews
            if review.tool == tool and review.opened_at
            if review.opened_at.timestamp() <= self.now.timestamp() < until
        ]
        return Twins(done_at=max((row.at.timestamp() for row in done), default=0), waiting=waiting)

    async def start(self, state: AgentState, write: Write) -> LedgerEntry:
        for twin in self._twins(write.tool, write.fingerprint, 0):
            if twin.state not in ("done", "failed"):
                return LedgerEntry(state="under_way" if twin.state == "accepted" else "blocked")
        self.own[write.key] = WriteRecord(
            id=write.key, tool=write.tool, args=write.args, state="started", at=self.now
        )
        return LedgerEntry(state="new")

    async def find(self, key: str) -> LedgerEntry:
        return LedgerEntry.model_validate(
            {"state": self.own[key].state if key in self.own else "absent"}
        )

    async def finish(self, call: Call, outcome: Outcome) -> None:
        self.mark(call.key, outcome)

    def mark(self, key: str, outcome: Outcome) -> None:
        """Note how one of the fork's writes ended."""
        if row := self.own.get(key):
            self.own[key] = row.but(state=ledger.state_after(outcome), result=outcome.result)

    def _twins(self, tool: str, fingerprint: str, since: float) -> list[WriteRecord]:
        rows = self._rows(tool, since)
        return [row for row in rows if fingerprint_of(self.tools[tool], row.args) == fingerprint]

    def _rows(self, tool: str | None = None, since: float = 0) -> list[WriteRecord]:
        step = self.recorder.step_number if self.recorder else 0
        earlier = [
            row.but(state="unknown") if row.settled_at and row.settled_at > self.now else row
            for row in self.stored
            if (self.sent_at[row.id] < step if row.id in self.sent_at else row.at < self.now)
        ]
        rows = sorted([*earlier, *self.own.values()], key=lambda row: row.at)
        return [row for row in rows if tool in (None, row.tool) and row.at.timestamp() >= since]
