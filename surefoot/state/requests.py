"""A customer's request: its question, and the plan or the procedure that serves it."""

from typing import Any, Literal, Self

from pydantic import Field

from surefoot.state.calls import Call, Observation, Outcome
from surefoot.state.frozen import Frozen
from surefoot.state.turns import Args, Attachment, Receipt


class Question(Frozen):
    """What the customer was last asked. A `model` question's words are among the reply's lines."""

    kind: Literal["slot", "confirm", "intent", "open", "model"]
    text: str = ""
    slot: str | None = None
    choices: dict[str, str] = Field(default_factory=dict)
    further: list[str] = Field(default_factory=list)
    """The choices that are left for later pages."""
    buttons: list[str] = Field(default_factory=list)
    """Answers that have a button and no number: a yes, a no, or the wish for the next page."""
    offers_person: bool = False
    is_secret: bool = False
    unplaced: str = ""
    """The customer's words for a value, while they are asked which slot in `choices` it is for."""

    @property
    def offers(self) -> dict[str, str]:
        """What each of its buttons sends, with the button's label."""
        return self.choices | {label.lower(): label for label in self.buttons}

    @property
    def is_worded(self) -> bool:
        """Whether its words are ready, so that it can be put."""
        return bool(self.text) or self.kind == "model"


class Plan(Frozen):
    """A model's work on a request that no single intent covers."""

    rounds: list[dict[str, Any]] = Field(default_factory=list)
    """One entry for each of the model's messages that called tools."""
    likely_intent: str | None = None
    """The intent that local understanding leaned to."""
    group: str | None = None
    draft: str | None = None
    follows_up: bool = False
    """The request is an answer to a question."""
    reads_message: bool = False
    """It began with a whole message, on which the host's `when` rules have still to be judged."""
    doubtful_yes: str = ""
    """The question on the screen, if that message may be a yes to it."""
    is_final: bool = False
    """The model has said that its latest writes end the request."""


RESEND: Args = {"resend": True}
"""The logged answer of a customer who wants a secret sent again."""


class Logged(Frozen):
    """One action of a procedure, with its answer."""

    mark: str
    """A digest of the action, by which a change to the procedure shows."""
    path: list[str] = Field(default_factory=list)
    """For a question or a call: the procedures that were running, and then its own name."""
    is_open: bool = False
    answers: Args | None = None
    call_id: str = ""
    outcome: Outcome | None = None
    wrote: bool = False
    was_asked: bool = False
    """The customer answered a question or a confirmation for it."""
    is_check: bool = False
    """It is part of a step that others need, and so holds only for the user who made it."""
    changed: dict[str, tuple[Any, Any]] = Field(default_factory=dict)
    """The old and the new value of each argument that staff changed and the body has not seen."""


class ProcedureLog(Frozen):
    """What a procedure has done so far. Its body is run again over this at each resume."""

    args: Args | None = None
    """`None` until its arguments have passed the gates."""
    entries: list[Logged] = Field(default_factory=list)
    spare: list[Logged] = Field(default_factory=list)
    """Writes and answers from before it went back, each to be used once if it comes up again."""
    receipts: list[Receipt] = Field(default_factory=list)
    restarts: int = 0

    def spare_for(self, mark: str) -> Logged | None:
        return next((entry for entry in self.spare if entry.mark == mark), None)

    def without(self, used: Logged | None) -> Self:
        return self.but(spare=[entry for entry in self.spare if entry is not used])

    def waits_on(self, call: Call) -> bool:
        return any(entry.is_open and entry.call_id == call.id for entry in self.entries[-1:])

    def closed(self, **answer: Any) -> Self:
        """The log with its last action answered."""
        return self.but(entries=[*self.entries[:-1], self.entries[-1].but(is_open=False, **answer)])


class Request(Frozen):
    """Something that the customer has asked for: in hand, waiting its turn, or put aside."""

    text: str = ""
    """The customer's words."""
    intent: str | None = None
    slots: Args = Field(default_factory=dict)
    missing_slots: list[str] = Field(default_factory=list)
    partial_datetimes: dict[str, str] = Field(default_factory=dict)
    """For a slot that takes a day and a time, the one of them that has been given."""
    plan: Plan | None = None
    procedure: ProcedureLog | None = None
    calls: list[Call] = Field(default_factory=list)
    observations: list[Observation] = Field(default_factory=list)
    completed: list[Receipt] = Field(default_factory=list)
    """The writes that stand from the message that began it. A later failure offers to undo them."""
    attachments: list[Attachment] = Field(default_factory=list)
    """The files that it has made a write with. They serve its later writes, and no other's."""
    is_suspended: bool = False
    """It had begun, and was put aside."""
    waits_for: str | None = None
    """The tool that has to succeed before it can go on."""
    wants_person: bool = False

    @property
    def tool(self) -> str | None:
        return self.calls[0].tool if self.calls and not self.procedure else self.intent

    @property
    def values(self) -> Args:
        """The arguments of `tool` that are known so far."""
        return self.calls[0].args if self.calls and not self.procedure else self.slots

    @property
    def is_one_call(self) -> bool:
        """Whether its slots are all there is to it: no model or procedure is in mid-course."""
        return bool(self.intent) and len(self.calls) <= 1 and not (self.plan or self.procedure)
