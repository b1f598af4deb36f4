"""The journal: each step's decision, what it changed, and what it was told by the outside world."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, TypeAdapter

from surefoot.checkpoints import evidence
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.shown import BY_STEP, Shown
from surefoot.incidents import Failure
from surefoot.jsonable import Json
from surefoot.state import AgentState, Decider, Event, Frozen, Outcome, Turn

NodeName: TypeAlias = Literal[
    "perceive", "route", "ask_user", "plan", "safety_check", "execute", "validate", "answer",
    "escalate",
]  # fmt: skip
Verdict: TypeAlias = Literal[NodeName, "end", "pause", "stop"]

Check: TypeAlias = Literal["check", "verify", "recompute"]
ExchangeKind: TypeAlias = Literal[
    "tool", "rules", "choices", Check, "model", "understanding", "experience", "ledger",
    "message_rule", "reply_rule", "review", "translation",
]  # fmt: skip


class Decision(Frozen):
    """Where a step went (`verdict`), why, and who chose."""

    verdict: Verdict
    reason: str
    by: Decider = "rule"
    confidence: float = 1.0
    alternative: str | None = None
    person: str | None = None
    """The colleague whose event the step read."""


class Exchange(Frozen):
    """One question to the outside world, and its answer. Replay reads these and asks nobody."""

    kind: ExchangeKind
    name: str
    input: Json = None
    output: Json = None
    optional: bool = Field(default=False, exclude=True)
    version: str = ""
    """For a rule, a digest of its code."""

    def answered(self, answer: BaseModel) -> "Exchange":
        return self.but(output=answer.model_dump(mode="json", exclude_defaults=True))


class Place(Frozen):
    """Where a procedure stands: the requests and procedures around an action, and then its name."""

    path: list[str]
    attempt: int = 1


class Step(Frozen):
    """One run of one node. Steps and turns are numbered from 1 within their session."""

    number: int
    turn: int
    node: NodeName
    decision: Decision
    changes: dict[str, Json] = Field(default_factory=dict)
    exchanges: list[Exchange] = Field(default_factory=list)
    evidence: list[Evidence] = Field(default_factory=list)
    claims: list[Json] = Field(default_factory=list)
    """What a model's wording asserted, and whether the evidence bore it out."""
    shown: list[Shown] = Field(default_factory=list)
    """What the step added to the conversation that a model is shown."""
    failures: list[Failure] = Field(default_factory=list)
    models: list[str] = Field(default_factory=list)
    """The provider's name for each model that the step asked."""
    procedure: Place | None = None
    at: datetime | None = None
    """When it began. Steps from an earlier release have no time."""
    trace_id: str = ""
    ms: float = 0
    tokens: int = 0
    cost: float = 0


class Progress(Frozen):
    """A turn as it stood just before its write: where another worker takes it up."""

    state: AgentState
    steps: list[Step]
    evidence: list[Evidence]
    marks: dict[str, Outcome] = Field(default_factory=dict)


class RecordedTurn(Frozen):
    number: int
    event: Event
    steps: list[Step]
    reply: Turn


_STEPS = TypeAdapter(list[Step])


def as_columns(steps: list[Step]) -> tuple[str, str]:
    """A turn's steps, and apart from them what each showed, which every later prompt reads."""
    bare = _STEPS.dump_json(steps, exclude_defaults=True, exclude={"__all__": {"shown"}})
    shown = BY_STEP.dump_json([step.shown for step in steps], exclude_defaults=True)
    return bare.decode(), shown.decode()


def recorded_turns(db: Database | Transaction, session_id: str) -> list[RecordedTurn]:
    """A session's finished turns, with each step's evidence and whole prompts."""
    rows = db.rows(
        "SELECT number, event, steps, shown, reply FROM surefoot_turns"
        " WHERE session_id = ? AND steps IS NOT NULL ORDER BY number",
        session_id,
    )
    prompt: list[Json] = []
    by_step: dict[int, list[Evidence]] = {}
    for record in evidence.latest(db, session_id):
        by_step.setdefault(record.step, []).append(record)

    def turn(row: Row) -> RecordedTurn:
        event = Event.model_validate_json(row["event"])
        bare, shown = _STEPS.validate_json(row["steps"]), BY_STEP.validate_json(row["shown"])
        steps = [
            step.but(evidence=by_step.get(step.number, []), exchanges=list(_whole(step, prompt)))
            for step in (step.but(shown=own) for step, own in zip(bare, shown, strict=True))
        ]
        reply = Turn.model_validate_json(row["reply"])
        return RecordedTurn(number=row["number"], event=event, steps=steps, reply=reply)

    return [turn(row) for row in rows]


def _whole(step: Step, prompt: list[Json]) -> Iterator[Exchange]:
    """A step's exchanges, with each planner's prompt made whole from the last, in `prompt`."""
    for exchange in step.exchanges:
        is_prompt = exchange.kind == "model" and any(item.prompt for item in step.shown)
        if is_prompt and exchange.name == "strong_model" and not exchange.input["must_call"]:
            given = dict(exchange.input)
            prompt[given.pop("shared", 0) :] = given["messages"]
            yield exchange.but(input=given | {"messages": list(prompt)})
        else:
            yield exchange
