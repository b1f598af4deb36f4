"""Where a fork gets each outside answer, and how sure it can be of it."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from surefoot.checkpoints.journal import Exchange, Step
from surefoot.checkpoints.recorder import Recorder
from surefoot.execution.protocols import Model, Past
from surefoot.execution.services import Services
from surefoot.replay.backend_today import BackendToday
from surefoot.replay.ledger import PastLedger
from surefoot.replay.questions import RULES, Inquiry, SentWrite, rule_names, sent_in, takes_a_secret
from surefoot.replay.recording import Recording
from surefoot.state import AgentState, Frozen
from surefoot.state.session import Disabled
from surefoot.tools.versions import is_same_code

Why: TypeAlias = Literal["simulated", "run_today", "borrowed", "assumed", "skipped", "unknown"]

MEANINGS: dict[Why, str] = {
    "simulated": "was never sent like this, and is taken to succeed",
    "run_today": "was run against today's backend",
    "borrowed": "was given an answer that was recorded in other circumstances",
    "assumed": "was given for other terms, and is taken to hold for these",
    "skipped": "was left out, since nothing in the fork waits for it",
    "unknown": "has no answer in the recording, so the fork ends here",
}


class Doubt(Frozen):
    """A step at which a fork may part from what would have happened."""

    step: int
    kind: str
    name: str
    why: Why

    @property
    def meaning(self) -> str:
        if self.kind == "secret":
            return f"{self.name} depends on a secret. None is stored, so the fork can't know more."
        return f"{self.kind} {self.name} {MEANINGS[self.why]}."

    def __str__(self) -> str:
        return f"Step {self.step}: {self.meaning}"


class RecordingEnds(Exception):
    """A fork has asked something that nobody can answer for the time of the session."""


@dataclass
class Answers:
    """The `Effects` of a fork. No answer comes from a later turn than the one that asks."""

    services: Services
    recorded: dict[str, list[Inquiry]]
    backend: BackendToday
    ledger: PastLedger
    has_new_model: bool
    sent: list[SentWrite]
    state: AgentState
    recorder: Recorder = field(default_factory=lambda: Recorder(0, 0, 0))
    earlier: Past = field(default_factory=Past)
    doubts: list[Doubt] = field(default_factory=list)
    unrecorded: list[Exchange] = field(default_factory=list)
    used: set[int] = field(default_factory=set)
    retyped: int | None = None
    """The turn whose message is not the recorded one. Any secret in it was never checked."""
    disabled: Disabled = field(default_factory=dict)

    async def switches(self, afresh: bool) -> Disabled:
        return self.disabled

    async def past(self) -> Past:
        return self.earlier

    def follow(self, step: Step, state: AgentState) -> None:
        """Keep up with the fork's state and writes."""
        self.state = state.model_copy()
        self.sent += sent_in([step], self.services)

    async def answer(
        self, asked: Exchange, shape: type[Model], act: Callable[[], Awaitable[Model]]
    ) -> Model:
        if asked.kind == "ledger" or (asked.kind in ("model", "review") and self.has_new_model):
            return await act()
        question = Inquiry.of(asked, self.services, self.state, self.recorder.turn, self.sent)
        known = [
            other
            for other in self.recorded.get(question.key, ())
            if other.turn <= question.turn
            if is_same_code(other.exchange.version, asked.version) is not False
        ]
        if is_secret := takes_a_secret(asked, self.services):
            # Every secret looks alike in the journal, so only this very message's answer will do.
            known = [other for other in known if other.turn == question.turn != self.retyped]
        # A prompt holds all that a model goes by.
        exact = [q for q in known if q.is_same(question) or _is_same_prompt(q, question)]
        if asked.kind == "experience":  # With no plan to recall, the model is asked.
            return self._next(exact, shape) if exact and not self.has_new_model else shape()
        if exact:
            return self._next(exact, shape)
        why, answer = await self._guess(question, known, shape, act)
        kind = "secret" if is_secret and answer is None else asked.kind
        self.doubt(kind, ", ".join(rule_names(asked, self.services)) or asked.name, why)
        in_brief = asked.but(input=None) if asked.kind == "model" else asked
        self.unrecorded.append(in_brief if answer is None else in_brief.answered(answer))
        if answer is None:
            self.recorder.notes.exchanges.append(asked)
            raise RecordingEnds
        return answer

    def doubt(self, kind: str, name: str, why: Why, step: int | None = None) -> None:
        """Flag a step: by default, the one that is running."""
        found = Doubt(step=step or self.recorder.step_number, kind=kind, name=name, why=why)
        if found not in self.doubts[-8:]:
            self.doubts.append(found)

    async def _guess(
        self,
        question: Inquiry,
        known: list[Inquiry],
        shape: type[Model],
        act: Callable[[], Awaitable[Model]],
    ) -> tuple[Why, Model | None]:
        asked, near = question.exchange, [other for other in known if other.is_near(question)]
        if asked.kind == "translation":
            return ("borrowed", self._next(known, shape)) if known else ("simulated", shape())
        if takes_a_secret(asked, self.services):
            return ("borrowed", self._next(near, shape)) if near else ("unknown", None)
        if asked.kind == "understanding":
            return "run_today", await act()
        if asked.kind in RULES:
            if not (changed := self.backend.changed_for(question)):
                reads, today = self.ledger.reads, await act()
                is_blind = self.ledger.reads == reads and self.backend.lacks_write_for(question)
                return ("unknown", None) if is_blind else ("run_today", today)
            near = [] if any(rule.reads_ledger for rule in changed) else near
        elif asked.kind == "model":
            near = []
        elif asked.kind != "tool" or asked.name in self.services.writes:
            # Another turn's write was another write, so its result says nothing of this one.
            near = [other for other in near if other.turn == question.turn]
            if not near:
                passed = {} if asked.kind == "review" else {"status": "ok", "code": "simulated"}
                return "simulated", shape.model_validate(passed)
        latest = [other for other in near if other.turn == near[-1].turn]
        return ("borrowed", self._next(latest, shape)) if latest else ("unknown", None)

    def _next(self, recordings: list[Inquiry], shape: type[Model]) -> Model:
        """Recordings of one question are given in order, and the last one again after that."""
        found = next((q for q in recordings if id(q) not in self.used), recordings[-1])
        self.used.add(id(found))
        return shape.model_validate(found.exchange.output)


def _is_same_prompt(recorded: Inquiry, asked: Inquiry) -> bool:
    return asked.exchange.kind == "model" and recorded.turn == asked.turn


def recorded_questions(recording: Recording, services: Services) -> dict[str, list[Inquiry]]:
    """Each question that the session asked, by its key, oldest first."""
    found, sent = defaultdict[str, list[Inquiry]](list), tuple[SentWrite, ...]()
    for turn in recording.turns:
        for step in turn.steps:
            state = recording.states[step.number - 1].model_copy(update={"event": turn.event})
            for exchange in step.exchanges:
                question = Inquiry.of(exchange, services, state, turn.number, sent)
                found[question.key].append(question)
            sent += tuple(sent_in([step], services))
    return found
