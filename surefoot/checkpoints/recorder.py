"""A turn's steps and evidence as they happen, held in memory until the turn commits."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Decision, Exchange, NodeName, Place, Step
from surefoot.checkpoints.shown import Shown
from surefoot.incidents import Failure
from surefoot.jsonable import Json
from surefoot.state import Args, Outcome
from surefoot.telemetry import Counted


@dataclass
class Notes:
    """What the running step has gathered so far."""

    exchanges: list[Exchange] = field(default_factory=list)
    claims: list[Json] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    procedure: Place | None = None
    at: datetime | None = None
    trace_id: str = ""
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
    marks: dict[str, Outcome] = field(default_factory=dict)
    """What the turn has learnt of writes in the ledger, by key."""
    returned: dict[str, Any] = field(default_factory=dict)
    """The objects that tools returned in this process, for their checks."""
    reruns: list[Any] = field(default_factory=list)
    """Where procedures were found to stand in this turn. It is never stored."""
    counts: list[tuple[Counted, str]] = field(default_factory=list)

    @property
    def step_number(self) -> int:
        return self.earlier_steps + len(self.steps) + 1

    @property
    def shown(self) -> list[Shown]:
        """What this turn has added to a model's conversation so far."""
        return [*(item for step in self.steps for item in step.shown), *self.notes.shown]

    @property
    def exchanges(self) -> list[Exchange]:
        """What this turn has asked of the outside world so far."""
        return [*(one for step in self.steps for one in step.exchanges), *self.notes.exchanges]

    def spend(self, tokens: int, cost: float) -> None:
        """Count a model's answer towards the running step."""
        self.notes.tokens += tokens
        self.notes.cost += cost

    def show(self, item: Shown) -> None:
        """Add to the conversation that a model is shown."""
        self.notes.shown.append(item)

    def count(self, metric: Counted, label: str) -> None:
        """Add one to a metric, if the turn commits."""
        self.counts.append((metric, label))

    def add_evidence(self, tool: str, args: Args, outcome: Outcome, *, write: bool) -> None:
        number = self.earlier_evidence + len(self.evidence) + 1
        self.evidence.append(Evidence.of(number, self.step_number, tool, args, write, outcome))

    def end_step(
        self, node: NodeName, decision: Decision, changes: dict[str, Any], ms: float
    ) -> Step:
        """Make a step of the notes gathered so far, and begin new notes."""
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
