"""What a node is given besides the conversation."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import Exchange, ExchangeKind
from surefoot.checkpoints.recorder import Recorder
from surefoot.execution.ahead import Ahead
from surefoot.execution.protocols import Effects, Ledger, Model, Unrecorded
from surefoot.execution.services import Services
from surefoot.jsonable import Json
from surefoot.state import AgentState, Args, Outcome, Reading
from surefoot.state.session import Disabled
from surefoot.tools.contract import Contract

if TYPE_CHECKING:
    from surefoot.llm.photos import Photos

T = TypeVar("T")


async def _none_disabled(afresh: bool) -> Disabled:
    return {}


@dataclass(frozen=True)
class Run:
    """One turn's services, journal, effects and ledger. Nodes reach nothing else."""

    services: Services
    recorder: Recorder
    effects: Effects
    ledger: Ledger
    ahead: Ahead | None = None
    """Set in a live turn, whose reads may run side by side."""
    secret: str | None = field(default=None, repr=False)
    """The secret that came with this turn's message. Only a live turn has it."""
    switches: Callable[[bool], Awaitable[Disabled]] = _none_disabled
    """Reads which tools are off. It is told whether a very recent reading is too old."""
    photos: "Photos | None" = None
    """Set in a live turn, if the host has given `media`."""
    store: Database | None = None
    """Where translations are shared. A replay or a fork has none."""

    @classmethod
    def outside_turn(cls, services: Services, ledger: Ledger) -> "Run":
        """A run for work that belongs to no turn, and leaves no record."""
        return cls(services, Recorder(0, 0, 0), Unrecorded(), ledger)

    async def ask(
        self,
        kind: ExchangeKind,
        name: str,
        given: Json,
        shape: type[Model],
        act: Callable[[], Awaitable[Model]],
        *,
        optional: bool = False,
        version: str = "",
    ) -> Model:
        """Put a question to the outside world, and journal the answer.

        An `optional` one may be missing from an older journal. A replay then takes an empty answer.
        """
        asked = Exchange(kind=kind, name=name, input=given, optional=optional, version=version)
        early = self.ahead.take(asked) if self.ahead else None
        answer = (
            shape.model_validate(early.output)
            if early
            else await self.effects.answer(asked, shape, act)
        )
        self.recorder.notes.exchanges.append(asked.answered(answer))
        return answer

    async def in_thread(self, work: Callable[..., T], *args: Any) -> T:
        """Run work whose time grows with a text, so that other sessions need not wait for it."""
        done: T = await self.services.caller.in_thread(work, *args)
        return done


class Reader(Protocol):
    """Makes sense of a message with no help from the planner. One is made for each message.

    The local reader is one implementation, and `Agent(understanding=)` gives another.
    """

    async def read(self, text: str) -> Reading:
        """What the text means, or a reading that is not clear."""


class AnswerReader(Reader, Protocol):
    """Reads the answers to Surefoot's own questions, whoever read the request."""

    async def pick(self, text: str) -> Reading | None:
        """The request or the slot that the text picks from the list on the screen."""

    async def values(
        self, contract: Contract, text: str, filled: Args, asked: str | None = None
    ) -> Reading:
        """The text as values for a tool. It is unsure if the text holds anything else."""

    async def mends(self, text: str) -> bool:
        """Whether a no is only about one value of the request in hand."""

    def is_value(self, text: str, topic: str) -> bool:
        """Whether what looks like small talk on a topic is the value that was asked for."""


class TextRule(Protocol):
    """A check on a customer's message, or on a model's words."""

    @property
    def name(self) -> str: ...

    async def judge(
        self, state: AgentState, run: Run, text: str, *, confirming: bool = False
    ) -> Outcome | None:
        """`None` passes the text. It is `refused`, `held` for a person, or the rule has `failed`.

        `confirming` says that a model's words stand above a confirmation. The `result` of a
        refusal may be the part of those words that could stand alone.
        """
