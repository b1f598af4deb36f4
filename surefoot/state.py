"""The state of a session, and the values in it. A leaf: every layer may import it.

All of it is stored, so a field may be added with a default, but never renamed or removed without
a migration.
"""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

Status: TypeAlias = Literal["init", "running", "need_user_input", "done", "error", "escalated"]
Args: TypeAlias = dict[str, Any]
Labels: TypeAlias = dict[str, list[str]]
"""How each value of an argument is shown to the customer."""
CaseKind: TypeAlias = Literal["review", "unknown_outcome", "handoff"]
EventKind: TypeAlias = Literal[
    "message", "confirm", "decline", "review", "settle", "reply", "hand_back", "expire", "late",
    "notify", "identify",
]  # fmt: skip

ANSWER_TO_STAFF = "answer_to_staff"
COMPLETED = "completed"
"""The code of an outcome that `agent.complete` gave."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        """A copy with these fields changed. An unknown name or a wrong value is an error."""
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        return self.model_validate(vars(self) | changes)


class Attachment(Frozen):
    """A link to a customer's file. Surefoot never fetches it."""

    url: str = Field(max_length=2000, pattern=r"^https?://[^\s\p{C}]+$")
    name: str = Field(default="", max_length=200)
    media_type: str = Field(default="", max_length=100)


class Brief(Frozen):
    """What a colleague needs in order to act on a case."""

    user_id: str
    reasons: list[str]
    asked: str
    done: list[str]
    failed: list[str]
    repeat: str = ""
    """What the customer was told of the same write having gone through before."""
    attachments: list[Attachment] = Field(default_factory=list)
    idempotency_key: str | None = None
    """What to look for in the backend, to settle a write."""
    messages: dict[str, str | dict[str, str]] = Field(default_factory=dict)
    """What the host's rules said for each reason, in each language that they have."""
    approvals: int = 1
    """How many different people must approve a review."""
    approved_by: list[str] = Field(default_factory=list)


class Reviewers(Frozen):
    """Who must answer a `Review`, and what they are told."""

    queue: str | None = None
    approvals: int = 1
    message: str | dict[str, str] = ""


class Approval(Frozen):
    """One colleague's yes to some review codes, given in one queue."""

    by: str
    at: datetime
    queue: str | None = None
    codes: list[str] = Field(default_factory=list)


class Pending(Frozen):
    """A pause: a confirmation that waits for the customer, or a case that waits for staff."""

    id: str
    session_id: str
    kind: Literal["confirm", CaseKind]
    tool: str | None = None
    args: Args = Field(default_factory=dict)
    quote: Any = None
    summary: str
    expires_at: datetime | None = None
    calls: list["Pending"] = Field(default_factory=list)
    """With `confirm_together`, each write that a yes agrees to."""
    brief: Brief | None = None
    """Set in the staff inbox, and never in a `Turn`. So are the fields below."""
    queue: str | None = None
    opened_at: datetime | None = None
    owner: str | None = None
    unread: bool = False

    def for_customer(self) -> Self:
        """Without what only staff may see."""
        return self.but(brief=None, queue=None, opened_at=None, owner=None, unread=False)

    def expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now


class Receipt(Frozen):
    """Proof that a write took place. `id` is the write's idempotency key."""

    id: str
    tool: str
    args: Args
    result: Any = None
    at: datetime
    summary: str = ""
    """The write in a few words, under the labels that the customer knows."""


class Turn(Frozen):
    """The agent's answer to one event. `choices` maps what a button sends to its label."""

    session_id: str
    status: Status
    text: str
    pending: Pending | None = None
    choices: dict[str, str] = Field(default_factory=dict)
    receipts: list[Receipt] = Field(default_factory=list)


class Outcome(Frozen):
    """How one call ended. `message` is for the customer, and `detail` for a model or staff."""

    status: Literal[
        "ok", "refused", "invalid", "failed", "unknown", "held", "declined", "stale", "accepted"
    ]
    result: Any = None
    code: str = ""
    message: str = ""
    detail: str = ""
    reviewers: Reviewers | None = None
    reference: str | None = None
    """The backend's name for a write that it has accepted, and will finish later."""
    reported: str = ""
    """A wrapped tool's own account of its failure, which was written for a model."""


class Call(Frozen):
    """A proposed call, with what it has gathered on its way to the backend."""

    id: str
    tool: str
    args: Args
    origin: Literal["intent", "model", "needs", "undo", "procedure"] = "intent"
    asked: Pending | None = None
    confirmed: bool = False
    waived: list[str] = Field(default_factory=list)
    approvals: list[Approval] = Field(default_factory=list)
    attempts: int = 0
    backup_for: str | None = None
    undoes: Receipt | None = None
    twin_at: float = 0
    """When the same write had last gone through, when the customer was asked."""
    notice: str = ""
    """The line that told them so."""
    labels: Labels = Field(default_factory=dict)
    preface: str = ""
    """A model's checked words, to be shown above the confirmation."""
    checked_in: str | None = None
    """The nonce of the turn in which it passed its gates, to be confirmed with other writes."""
    near_yes: str | None = None
    """The nonce of a message that began by agreeing to it, but was no plain yes."""
    is_unopposed: bool = False
    """Code found nothing in that message against the write."""
    context: Args | None = None
    """The host's context when it was proposed, so that a later page does not change it."""
    secret_turn: str | None = None
    """The nonce of the event that holds its secret. In any other turn, it has none."""

    @property
    def key(self) -> str:
        """A write's idempotency key is its confirmation's id, so one consent is one write."""
        return self.asked.id if self.asked else self.id

    def approvers(self, codes: Collection[str], queue: str | None) -> list[str]:
        """The different people who have approved all of these codes in a queue."""
        given = (a for a in self.approvals if a.queue == queue and set(codes) <= set(a.codes))
        return list(dict.fromkeys(approval.by for approval in given))

    def unapproved(self) -> Self:
        """The call without what staff have allowed, since its terms are no longer those."""
        return self.but(waived=[], approvals=[])

    def ended(self, outcome: Outcome) -> "Observation":
        """The record of how this call ended."""
        return Observation(call_id=self.id, tool=self.tool, args=self.args, outcome=outcome)


class Observation(Frozen):
    call_id: str
    tool: str
    args: Args
    outcome: Outcome


class Event(Frozen):
    """One input to a session. Events with one `key` are one event."""

    kind: EventKind
    key: str
    at: datetime
    nonce: str = ""
    text: str = ""
    time_zone: str | None = None
    locale: str | None = None
    pending_id: str | None = None
    verdict: bool | None = None
    by: str | None = None
    args: Args | None = None
    """The terms that staff approve in place of those that were asked for."""
    expects_answer: bool | None = None
    call: Call | None = None
    """The write whose result came late, or that was under way when the event kept failing."""
    outcome: Outcome | None = None
    context: Args | None = None
    attachments: list[Attachment] = Field(default_factory=list)
    user_id: str | None = None
    previous: str | None = None
    """At a login, the session passes from `previous` to `user_id`."""
    gave_up: bool = False
    secret: str | None = Field(default=None, repr=False)
    """What is masked in `text`. The worker takes it out before the graph sees the event."""

    @property
    def is_from_customer(self) -> bool:
        return self.kind in ("message", "confirm", "decline")

    @classmethod
    def new(cls, kind: EventKind, key: str | None = None, **fields: Any) -> Self:
        """An event of this moment. Without a `key`, it is unlike any other."""
        nonce = secrets.token_hex(8)
        own = {"kind": kind, "key": f"{kind}:{key or nonce}", "nonce": nonce}
        return cls.model_validate({**own, "at": datetime.now(UTC), **fields})


class Question(Frozen):
    """What the customer was last asked. A `model` question's words are among the reply's lines."""

    kind: Literal["slot", "confirm", "intent", "open", "model"]
    text: str = ""
    slot: str | None = None
    choices: dict[str, str] = Field(default_factory=dict)
    offers_person: bool = False
    is_secret: bool = False
    unplaced: str = ""
    """The customer's words for a value, while they are asked which slot in `choices` it is for."""

    @property
    def is_worded(self) -> bool:
        """Whether its words are ready, so that it can be put."""
        return bool(self.text) or self.kind == "model"


class Plan(Frozen):
    """A model's work on a request that no single intent covers."""

    rounds: list[dict[str, Any]] = Field(default_factory=list)
    """One entry for each of the model's messages that called tools."""
    hunch: str | None = None
    """The intent that local understanding leaned to."""
    group: str | None = None
    draft: str | None = None
    follows_up: bool = False
    """The request is an answer to a question."""
    is_final: bool = False
    """The model has said that its latest writes end the request."""


class Logged(Frozen):
    """One action of a procedure, with its answer."""

    mark: str
    """A digest of the action, by which a change to the procedure shows."""
    is_open: bool = False
    answers: Args | None = None
    call_id: str = ""
    outcome: Outcome | None = None
    wrote: bool = False
    was_asked: bool = False
    """The customer answered a question or a confirmation for it."""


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


class Task(Frozen):
    """A request that waits its turn: asked for later in a message, or put aside for another."""

    request: str = ""
    intent: str | None = None
    slots: Args = Field(default_factory=dict)
    calls: list[Call] = Field(default_factory=list)
    plan: Plan | None = None
    observations: list[Observation] = Field(default_factory=list)
    completed: list[Receipt] | None = None
    """`None` for a later part of a message, which carries on from the part before."""
    waits_for: str | None = None
    wants_person: bool = False
    procedure: ProcedureLog | None = None

    @property
    def tool(self) -> str | None:
        return self.calls[0].tool if self.calls and not self.procedure else self.intent

    @property
    def is_suspended(self) -> bool:
        """Whether it had begun, and was put aside."""
        return self.completed is not None


class Case(Frozen):
    """What waits for staff, with all that is needed to carry on when they answer."""

    pending: Pending
    opened_by: str
    call: Call | None = None
    earlier: list[Receipt] = Field(default_factory=list)

    @property
    def silences(self) -> bool:
        """Whether it is a handoff of the whole conversation, and not just of one answer."""
        reasons = self.pending.brief.reasons if self.pending.brief else []
        return self.pending.kind == "handoff" and reasons != [ANSWER_TO_STAFF]


class UnderWay(Frozen):
    """A write that the backend has accepted, and not yet finished."""

    call: Call
    reference: str
    earlier: list[Receipt] = Field(default_factory=list)


class Memory(Frozen):
    """What outlives a request. Each part is bounded."""

    focus: Args = Field(default_factory=dict)
    """The ids last spoken of, for "that order"."""
    last_intent: str | None = None
    """The request last taken up, for "and the other one?"."""
    succeeded: dict[str, list[Args]] = Field(default_factory=dict)
    """Recent successes of the tools that others name in `needs`."""
    misses: int = 0
    """How many messages in a row brought the work no further."""
    done: list[str] = Field(default_factory=list)
    recent: list[tuple[str, str]] = Field(default_factory=list)
    heard: str = ""
    """`recent` and `heard` are unused. Journals of format 1 change them."""
    summary: str = ""
    folded: int = 0
    """The last turn that `summary` stands for."""
    tokens: int = 0
    cost: float = 0.0


class AgentState(BaseModel):
    """All that a session remembers between steps. The transcript is in the journal."""

    session_id: str = ""
    user_id: str = ""
    language: str = "en"
    time_zone: str | None = None
    locale: str | None = None
    context: Args = Field(default_factory=dict)
    attachments: list[Attachment] = Field(default_factory=list)
    status: Status = "init"
    step_count: int = 0
    event: Event | None = None

    # The request in hand.
    request: str = ""
    intent: str | None = None
    slots: Args = Field(default_factory=dict)
    missing_slots: list[str] = Field(default_factory=list)
    halves: dict[str, str] = Field(default_factory=dict)
    """For a slot that takes a day and a time, the one of them that has been given."""
    plan: Plan | None = None
    procedure: ProcedureLog | None = None
    calls: list[Call] = Field(default_factory=list)
    observations: list[Observation] = Field(default_factory=list)

    # What waits: for the customer, for its turn, for staff.
    question: Question | None = None
    pending_confirm: Pending | None = None
    staff_wrote: Literal["statement", "question"] | None = None
    """What staff have written since the agent last put its question."""
    queued: list[Task] = Field(default_factory=list)
    cases: list[Case] = Field(default_factory=list)
    under_way: list[UnderWay] = Field(default_factory=list)
    parked: list[Task] = Field(default_factory=list)
    """Procedures whose write waits for staff or for the backend."""

    # This turn's reply, and the writes that stand from the message that began the work.
    lines: list[str] = Field(default_factory=list)
    receipts: list[Receipt] = Field(default_factory=list)
    failed: bool = False
    completed: list[Receipt] = Field(default_factory=list)
    memory: Memory = Field(default_factory=Memory)

    @property
    def input(self) -> Event:
        """The event being handled. Every turn has one."""
        if self.event is None:
            raise ValueError("no event has arrived")
        return self.event

    @property
    def handoff(self) -> Case | None:
        """The case by which staff have the whole conversation, if they do."""
        return next((case for case in self.cases if case.silences), None)

    @property
    def is_busy(self) -> bool:
        """Whether a request is in hand."""
        return bool(self.intent or self.calls or self.plan)

    @property
    def tool_in_hand(self) -> str | None:
        """The tool whose arguments the customer may still give or correct."""
        if self.calls and not self.procedure:
            return self.calls[0].tool if self.calls[0].origin in ("intent", "model") else None
        return self.intent

    @property
    def slots_in_hand(self) -> Args:
        """The arguments of `tool_in_hand` that are known so far."""
        return self.calls[0].args if self.calls and not self.procedure else self.slots

    @property
    def open_calls(self) -> list[Call]:
        """Every call that has not ended: in hand, put aside, with staff, or under way."""
        put_aside = [call for task in self.queued for call in task.calls]
        with_staff = [case.call for case in self.cases if case.call]
        return [*self.calls, *put_aside, *with_staff, *(write.call for write in self.under_way)]

    def accepted(self, key: str | None) -> UnderWay | None:
        """The write with this key, if it is under way."""
        return next((write for write in self.under_way if write.call.key == key), None)

    @property
    def setback(self) -> Observation | None:
        """The last call, if it was declined or refused and no request has begun since."""
        ended = (seen for seen in self.observations[-1:] if seen.tool == self.memory.last_intent)
        return next((s for s in ended if s.outcome.status in ("declined", "refused")), None)

    def case(self, pending_id: str | None) -> Case:
        """The open case with this id."""
        for case in self.cases:
            if case.pending.id == pending_id:
                return case
        raise LookupError(f"no open case has the id {pending_id!r}")

    def unsettled(self, key: str) -> Case | None:
        """The case that asks staff whether the write with this key took place."""
        doubts = (case for case in self.cases if case.pending.kind == "unknown_outcome")
        return next((case for case in doubts if case.call and case.call.key == key), None)
