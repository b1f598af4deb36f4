"""A session's journal, loaded to be run again. Nothing here can write to the store."""

from dataclasses import dataclass, replace
from functools import cached_property

from langchain_core.language_models import BaseChatModel

from surefoot.checkpoints import sessions
from surefoot.checkpoints.changes import states
from surefoot.checkpoints.journal import RecordedTurn, Step, recorded_turns
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.sessions import Session
from surefoot.checkpoints.shown import MOST_TURNS, ShownTurn
from surefoot.errors import SurefootError
from surefoot.execution.protocols import PAST_EVIDENCE, PAST_MESSAGES, Past
from surefoot.execution.services import Services
from surefoot.llm.client import Models
from surefoot.llm.plan_cache import Experience
from surefoot.runtime.worker import Worker
from surefoot.state import AgentState, Event, Turn
from surefoot.telemetry import SILENT


@dataclass(frozen=True)
class Recording:
    worker: Worker
    session: Session
    """With the user who began it, who may have been a guest."""
    turns: list[RecordedTurn]

    @classmethod
    async def load(cls, worker: Worker, session_id: str) -> "Recording":
        session = await worker.db.run(sessions.find, session_id)
        turns = await worker.db.run(recorded_turns, session_id)
        first = next((turn.event.previous for turn in turns if turn.event.previous), None)
        return cls(worker, session.but(user_id=first or session.user_id), turns)

    @cached_property
    def steps(self) -> list[Step]:
        return [step for turn in self.turns for step in turn.steps]

    @cached_property
    def states(self) -> list[AgentState]:
        """The state at the start, and then after each step. They must not be changed."""
        return list(states(self.session.id, self.session.user_id, self.turns))

    def outcomes_of(self, steps: list[Step]) -> list[tuple[Step, AgentState]]:
        """Each of these steps, with the state that it left."""
        return [(step, self.states[step.number]) for step in steps]

    def services(self, model: BaseChatModel | None = None) -> Services:
        """Today's, with no telemetry, and with `model` in place of the strong one if given.

        It reviews too, unless the agent has a reviewer apart from its strong model.
        """
        today = replace(self.worker.services, telemetry=SILENT, experience=Experience())
        if model is None:
            return today
        own = today.models.by_role
        reviewer = own.get("reviewer")
        reviewer = model if reviewer and reviewer is own.get("strong_model") else reviewer
        models = Models({"strong_model": model, "reviewer": reviewer}, {}, today.limits, SILENT)
        return replace(today, models=models)

    def position_of(self, step_number: int) -> int:
        """The index of the turn that holds a step."""
        for position, turn in enumerate(self.turns):
            if any(step.number == step_number for step in turn.steps):
                return position
        raise SurefootError(
            f"session {self.session.id!r} has steps 1 to {len(self.steps)}, not {step_number}"
        )

    def state_before(self, step_number: int) -> AgentState:
        """A copy of the state as it stood when a step began."""
        return self.states[step_number - 1].model_copy(deep=True)

    def past_before(self, position: int) -> Past:
        """What the turns before this index hold."""
        past = Past()
        for turn in self.turns[:position]:
            past = after_turn(past, turn.event, turn.steps, turn.reply)
        return past


def after_turn(past: Past, event: Event, steps: list[Step], reply: Turn) -> Past:
    """The past, one turn later."""
    evidence = [*past.evidence, *(record for step in steps for record in step.evidence)]
    said = [*past.said, event.text] if event.kind == "message" else past.said
    shown = [item for step in steps for item in step.shown]
    turns = [*past.turns, ShownTurn(steps[0].turn, event, shown, reply.text)]
    return Past(evidence[-PAST_EVIDENCE:], said[-PAST_MESSAGES:], turns[-MOST_TURNS:])


def recorder_after(turn: int, first_step: int, past: Past, done: list[Step]) -> Recorder:
    """A recorder for a turn that is run again. Its steps in `done` are taken as recorded."""
    earlier = past.evidence[-1].number if past.evidence else 0
    evidence = [record for step in done for record in step.evidence]
    return Recorder(turn, first_step - 1, earlier, list(done), evidence)
