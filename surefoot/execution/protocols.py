"""The two ways from a node to the outside world. Live turns, replays and trials implement them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Exchange
from surefoot.checkpoints.ledger import LedgerEntry, Write
from surefoot.checkpoints.repeats import Twins
from surefoot.checkpoints.shown import ShownTurn
from surefoot.state import AgentState, Call, Outcome, Receipt

Model = TypeVar("Model", bound=BaseModel)

PAST_EVIDENCE = 200
PAST_MESSAGES = 100


@dataclass(frozen=True)
class Past:
    """Recent evidence, what the customer wrote, and the turns as a model sees them."""

    evidence: Sequence[Evidence] = ()
    said: Sequence[str] = ()
    turns: Sequence[ShownTurn] = ()


class Effects(Protocol):
    """Answers every question to a tool, a rule, a model or the ledger."""

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        """A live turn calls `act`. A replay looks the answer up in the journal."""

    async def past(self) -> Past:
        """What the session's earlier turns hold."""


class Ledger(Protocol):
    """One user's writes, in all of their sessions."""

    def granted(self, tool: str, since: float, but_for: str) -> list[Receipt]:
        """The writes with a tool since a time, leaving out the one whose key is `but_for`."""

    async def twins(self, state: AgentState, tool: str, fingerprint: str, since: float) -> Twins:
        """Writes like this one that went through since a time, or that wait for review."""

    def exclusive(self) -> AbstractAsyncContextManager[Any]:
        """Keeps this user's other writes in this process waiting."""

    async def catch_up(self) -> None:
        """Wait for writes under way, so that rules which run next see all of them."""

    async def start(self, state: AgentState, write: Write) -> LedgerEntry:
        """Record that a write is about to be sent, which uses its confirmation up."""

    async def find(self, key: str) -> LedgerEntry:
        """The row of one write."""

    async def finish(self, call: Call, outcome: Outcome) -> None:
        """Record how a write ended."""

    def expect_late(self, call: Call, running: "asyncio.Task[Outcome]") -> None:
        """Record the outcome of a write that has timed out, whenever it comes."""


class Unrecorded:
    """The `Effects` of work outside any turn. It acts, and nothing is kept."""

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        return await act()

    async def past(self) -> Past:
        return Past()


class NoLedger:
    """For a run that sends no write: a replay, a fork, or a reading outside any session."""

    def granted(self, tool: str, since: float, but_for: str) -> list[Receipt]:
        return []

    async def twins(self, state: AgentState, tool: str, fingerprint: str, since: float) -> Twins:
        return Twins()

    def exclusive(self) -> AbstractAsyncContextManager[Any]:
        return nullcontext()

    async def catch_up(self) -> None:
        return

    async def start(self, state: AgentState, write: Write) -> LedgerEntry:
        raise PermissionError("only a live turn can start a write")

    async def find(self, key: str) -> LedgerEntry:
        return LedgerEntry(state="absent")

    async def finish(self, call: Call, outcome: Outcome) -> None:
        return

    def expect_late(self, call: Call, running: "asyncio.Task[Outcome]") -> None:
        return
