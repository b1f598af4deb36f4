"""A session's journal, loaded to be run again. Nothing here can write to the store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from langchain_core.language_models import BaseChatModel

from surefoot.checkpoints import ledger, sessions
from surefoot.checkpoints.changes import rebuild
from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import RecordedTurn, Step, recorded_turns
from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.sessions import Session
from surefoot.errors import SurefootError
from surefoot.llm.client import Models
from surefoot.nodes.run import Past, Run
from surefoot.nodes.services import Services
from surefoot.runtime.worker import Worker
from surefoot.state import AgentState, Receipt
from surefoot.telemetry import SILENT


@dataclass(frozen=True)
class Recording:
    worker: Worker
    session: Session
    turns: list[RecordedTurn]

    @classmethod
    async def load(cls, worker: Worker, session_id: str) -> "Recording":
        session = await worker.db.run(sessions.find, session_id)
        return cls(worker, session, await worker.db.run(recorded_turns, session_id))

    @property
    def steps(self) -> list[Step]:
        return [step for turn in self.turns for step in turn.steps]

    def services(self, model: BaseChatModel | None = None) -> Services:
        """Today's, with no telemetry, and with `model` in place of the strong one if given."""
        today = replace(self.worker.services, telemetry=SILENT)
        if model is None:
            return today
        return replace(today, models=Models({"strong_model": model}, {}, today.limits, SILENT))

    def position_of(self, step_number: int) -> int:
        """The index of the turn that holds a step."""
        for position, turn in enumerate(self.turns):
            if any(step.number == step_number for step in turn.steps):
                return position
        raise SurefootError(
            f"session {self.session.id!r} has steps 1 to {len(self.steps)}, not {step_number}"
        )

    def state_before(self, step_number: int) -> AgentState:
        earlier = (step.changes for step in self.steps[: step_number - 1])
        return rebuild(self.session.id, self.session.user_id, earlier)

    def past_before(self, position: int) -> tuple[list[Evidence], list[str]]:
        earlier = self.turns[:position]
        evidence = [record for turn in earlier for step in turn.steps for record in step.evidence]
        return evidence, [turn.event.text for turn in earlier if turn.event.kind == "message"]


class Rerun(Run):
    """A turn that is run again. Its steps in `done` are taken as they were recorded."""

    def __init__(
        self,
        recording: Recording,
        services: Services,
        turn: RecordedTurn,
        first_step: int,
        past: tuple[Sequence[Evidence], Sequence[str]],
        done: Sequence[Step],
    ) -> None:
        evidence, said = past
        recorder = Recorder(turn.number, first_step - 1, len(evidence), list(done))
        recorder.evidence = [record for step in done for record in step.evidence]
        super().__init__(services, recorder)
        self.turn, self._db = turn, recording.worker.db
        self._past = Past(evidence[-self.PAST_EVIDENCE :], said[-self.PAST_MESSAGES :])

    async def past(self) -> Past:
        return self._past

    def granted(self, user_id: str, tool: str, since: float, but_for: str) -> list[Receipt]:
        """The ledger as it stood when the turn ran."""
        then: datetime = self.turn.event.at
        return [
            row for row in ledger.granted(self._db, user_id, tool, since, but_for) if row.at < then
        ]
