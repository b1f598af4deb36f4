"""What a node is given besides the conversation."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from surefoot.checkpoints.journal import Exchange, ExchangeKind
from surefoot.checkpoints.recorder import Recorder
from surefoot.execution.ahead import Ahead
from surefoot.execution.protocols import Effects, Ledger, Model, Unrecorded
from surefoot.execution.services import Services
from surefoot.jsonable import Json

T = TypeVar("T")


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
