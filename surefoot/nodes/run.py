"""One turn's link to the world. Nodes reach nothing else, so a turn can be replayed."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Exchange, Step
from surefoot.checkpoints.ledger import Entry, Write
from surefoot.checkpoints.recorder import Recorder
from surefoot.jsonable import Json, digest
from surefoot.nodes.services import Services
from surefoot.state import AgentState, Call, Outcome, Receipt
from surefoot.text.language import Language
from surefoot.understanding.talk import Cues, read_cues

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Past:
    """The session's recent evidence, and what the customer wrote before this turn."""

    evidence: Sequence[Evidence]
    said: Sequence[str]


class Run(ABC):
    PAST_EVIDENCE = 200
    PAST_MESSAGES = 100

    def __init__(self, services: Services, recorder: Recorder) -> None:
        self.services = services
        self.tools = services.tools
        self.limits = services.limits
        self.recorder = recorder
        self.resuming = False
        self.marks: dict[str, Outcome] = {}
        """What this turn has learnt of writes in the ledger, stored when it commits."""
        self.returned: dict[str, Any] = {}
        """The objects that tools returned in this process, for their checks."""
        self._cues: dict[tuple[str, str], Cues] = {}

    def say(self, state: AgentState, key: str, /, **values: Any) -> str:
        return self.services.phrasebook.say(state.language, key, **values)

    def tell(self, state: AgentState, key: str, /, **values: Any) -> None:
        state.lines.append(self.say(state, key, **values))

    def languages(self, state: AgentState) -> list[Language]:
        """The session's language first."""
        return sorted(self.services.languages, key=lambda other: other.code != state.language)

    def cues(self, state: AgentState, text: str) -> Cues:
        """What a text's wording signals. Several moves ask, so it is read once a turn."""
        if (key := (state.language, text)) not in self._cues:
            self._cues[key] = read_cues(text, self.languages(state))
        return self._cues[key]

    async def off_the_loop(self, work: Callable[..., T], *args: Any) -> T:
        """For our own computing whose time grows with a text: other sessions must not wait."""
        done: T = await self.services.caller.in_thread(work, *args)
        return done

    def new_id(self, state: AgentState, purpose: str) -> str:
        """Sorts by time, can't be guessed, and is the same in a replay."""
        event = state.input
        unique = digest([event.nonce, self.recorder.step_number, purpose])[:16]
        return f"{round(event.at.timestamp() * 1e6):014x}{unique}"

    async def ask(
        self,
        kind: str,
        name: str,
        given: Json,
        shape: type[Model],
        act: Callable[[], Awaitable[Model]],
    ) -> Model:
        """Put a question to the outside world, and journal the answer."""
        asked = Exchange(kind=kind, name=name, input=given)
        answer = await self.answer(asked, shape, act)
        self.recorder.notes.exchanges.append(asked.answered(answer))
        return answer

    @abstractmethod
    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        """A live turn acts. A replay looks the answer up."""

    @abstractmethod
    async def past(self) -> Past: ...

    @abstractmethod
    def granted(self, user_id: str, tool: str, since: float, but_for: str) -> list[Receipt]: ...

    # Only a live turn has a ledger. A replay takes these answers from the journal.

    async def start_write(self, state: AgentState, write: Write) -> Entry:
        raise NotImplementedError

    async def find_write(self, key: str) -> Entry:
        raise NotImplementedError

    async def wait_for_other_writes(self) -> None:
        """Rules that run after this have seen all of the user's writes so far."""
        return

    async def finish_write(self, call: Call, outcome: Outcome) -> None:
        return

    def expect_late(self, call: Call, running: "asyncio.Task[Outcome]") -> None:
        return

    def one_write_at_a_time(self) -> AbstractAsyncContextManager[Any]:
        return nullcontext()

    def learn(self, state: AgentState, *, succeeded: bool) -> None:
        return

    def after_step(self, step: Step) -> None:
        return
