"""A turn's steps and evidence as they happen, held in memory until the turn commits."""

from dataclasses import dataclass, field
from typing import Any

from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Decision, Exchange, Step
from surefoot.jsonable import Json
from surefoot.state import Args, Outcome


@dataclass
class Notes:
    """What the running step has gathered so far."""

    exchanges: list[Exchange] = field(default_factory=list)
    claims: list[Json] = field(default_factory=list)
    tokens: int = 0
    cost: float = 0


@dataclass
class Recorder:
    turn: int
    earlier_steps: int
    earlier_evidence: int
    steps: list[Step] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)

    @property
    def step_number(self) -> int:
        return self.earlier_steps + len(self.steps) + 1

    def add_evidence(self, tool: str, args: Args, outcome: Outcome, *, write: bool) -> None:
        number = self.earlier_evidence + len(self.evidence) + 1
        self.evidence.append(Evidence.of(number, self.step_number, tool, args, write, outcome))

    def end_step(self, node: str, decision: Decision, changes: dict[str, Any], ms: float) -> Step:
        step = Step(
            number=self.step_number,
            turn=self.turn,
            node=node,
            decision=decision,
            changes=changes,
            ms=round(ms, 2),
            **vars(self.notes),
        )
        self.steps.append(step)
        self.notes = Notes()
        return step
