"""The whole state of a session, with its cases and its memory."""

from collections.abc import Generator
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import Field, computed_field

from surefoot.state.calls import Call, Observation
from surefoot.state.events import Event
from surefoot.state.frozen import Frozen
from surefoot.state.requests import Plan, ProcedureLog, Question, Request
from surefoot.state.turns import Args, Attachment, Pending, Receipt, Status

ANSWER_TO_STAFF = "answer_to_staff"
UNDELIVERED = "undelivered"
TAKEN_OVER = "taken_over"
TOOL_DISABLED = "tool_disabled"

Disabled: TypeAlias = dict[str, str | dict[str, str]]
"""The tools that are switched off, each with its message for the customer, if it has one."""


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
        return self.pending.kind == "handoff" and reasons not in ([ANSWER_TO_STAFF], [UNDELIVERED])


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
    last_found: Any = None
    """The result of the last call, if that was to a fallback read, for "how much is that?"."""
    succeeded: dict[str, list[Args]] = Field(default_factory=dict)
    """Recent successes of the tools that others name in `needs`."""
    misses: int = 0
    """How many messages in a row brought the work no further."""
    owes_secret: bool = False
    """A secret was asked for, and only staff or the host have been heard from since."""
    left_secret: bool = False
    """The last turn before any handoff or digression began at a secret's question."""
    unanswered: str = ""
    """The question that the customer had not answered when staff or the host took a turn."""
    turned_down: Request | None = None
    """The request that was refused in the customer's last turn. A login takes it up again."""
    objections: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """By a write's fingerprint: a mark of what was known when the reviewer objected, and why."""
    done: list[str] = Field(default_factory=list)

    asked_for_language: bool = False
    """The customer asked for the session's language, so it stays whatever they write in."""

    summary: str = ""
    folded: int = 0
    """The last turn that `summary` stands for."""
    tokens: int = 0
    cost: float = 0.0


class HostFacts(Frozen):
    """What the host has said about the customer's surroundings."""

    time_zone: str | None = None
    locale: str | None = None
    language: str | None = None
    context: Args = Field(default_factory=dict)
    attachments: list[Attachment] = Field(default_factory=list)
    disabled: Disabled = Field(default_factory=dict)
    """As the last step found it. Being state, it is journalled when it changes."""
    unused: list[Attachment] = Field(default_factory=list)
    """The attachments that no request has yet led to a write or a case with."""


class Waiting(Frozen):
    """The question that waits for the customer, and the requests that wait their turn."""

    question: Question | None = None
    confirmation: Pending | None = None
    staff_wrote: Literal["statement", "question"] | None = None
    """What staff have written since the agent last put its question."""
    queued: list[Request] = Field(default_factory=list)
    parked: list[Request] = Field(default_factory=list)
    """Requests that can't go on until staff or the backend have ended a write."""


class Draft(Frozen):
    """This turn's reply so far."""

    lines: list[str] = Field(default_factory=list)
    receipts: list[Receipt] = Field(default_factory=list)
    stand_ins: list[str] = Field(default_factory=list)
    """The lines that report writes with no `reply` template, until a model has worded those."""
    failed: bool = False


class AgentState(Frozen):
    """All that a session remembers between steps. The transcript is in the journal.

    Each field is a channel of the graph, and is changed only by its `Owner`.
    """

    session_id: str = ""
    user_id: str = ""
    language: str = "en"
    translations: dict[str, dict[str, str]] = Field(default_factory=dict, repr=False)
    """By language and original. A session keeps its own, so its wording can't change under it."""
    status: Status = "init"
    step_count: int = 0
    event: Event | None = None
    host: HostFacts = Field(default_factory=HostFacts)
    request: Request = Field(default_factory=Request)
    waiting: Waiting = Field(default_factory=Waiting)
    cases: list[Case] = Field(default_factory=list)
    under_way: list[UnderWay] = Field(default_factory=list)
    reply: Draft = Field(default_factory=Draft)
    memory: Memory = Field(default_factory=Memory)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def intent(self) -> str | None:
        return self.request.intent

    @computed_field  # type: ignore[prop-decorator]
    @property
    def slots(self) -> Args:
        return self.request.slots

    @computed_field  # type: ignore[prop-decorator]
    @property
    def missing_slots(self) -> list[str]:
        return self.request.missing_slots

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pending_confirm(self) -> Pending | None:
        return self.waiting.confirmation

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        """`dict(state)` holds the public fields too, as `model_dump` does."""
        yield from super().__iter__()
        yield from ((name, getattr(self, name)) for name in AgentState.model_computed_fields)

    @property
    def calls(self) -> list[Call]:
        return self.request.calls

    @property
    def plan(self) -> Plan | None:
        return self.request.plan

    @property
    def procedure(self) -> ProcedureLog | None:
        return self.request.procedure

    @property
    def question(self) -> Question | None:
        return self.waiting.question

    @property
    def queued(self) -> list[Request]:
        return self.waiting.queued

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
    def request_attachments(self) -> list[Attachment]:
        """The files of the request in hand: those that it has used, and those that none has."""
        return [*self.request.attachments, *self.host.unused]

    @property
    def is_busy(self) -> bool:
        """Whether a request is in hand."""
        return bool(self.intent or self.calls or self.plan)

    @property
    def tool_in_hand(self) -> str | None:
        """The tool whose arguments the customer may still give or correct."""
        is_hosts_own = self.calls and not self.procedure and not self.calls[0].is_requested
        return None if is_hosts_own else self.request.tool

    @property
    def open_calls(self) -> list[Call]:
        """Every call that has not ended: in hand, put aside, with staff, or under way."""
        put_aside = [call for request in self.queued for call in request.calls]
        with_staff = [case.call for case in self.cases if case.call]
        return [*self.calls, *put_aside, *with_staff, *(write.call for write in self.under_way)]

    @property
    def offer(self) -> Call | None:
        """The staff's other terms, in hand or put aside, while the customer can still take them."""
        calls = [*self.calls, *(call for request in self.queued for call in request.calls)]
        offers = (call for call in calls if call.is_offer)
        return next((c for c in offers if c.asked and not c.asked.expired(self.input.at)), None)

    @property
    def is_offer_shown(self) -> bool:
        """Whether the confirmation that stands is that offer's."""
        offer, shown = self.offer, self.pending_confirm
        return bool(offer and shown and offer.key == shown.id)

    @property
    def may_answer_earlier_question(self) -> bool:
        """Whether the question was replaced unasked, and the message does not name the new one."""
        event, shown = self.input, self.pending_confirm
        if shown and event.pending_id == shown.id and not event.is_pending_assumed:
            return False
        asked = self.question
        return asked is not None and self.memory.unanswered not in ("", asked.text or asked.kind)

    def accepted(self, key: str | None) -> UnderWay | None:
        """The write with this key, if it is under way."""
        return next((write for write in self.under_way if write.call.key == key), None)

    @property
    def setback(self) -> Observation | None:
        """The last call, if it was declined or refused and no request has begun since."""
        ended = (s for s in self.request.observations[-1:] if s.tool == self.memory.last_intent)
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


class Owner:
    """Changes the fields of the state that its class lists. To change any other is an error."""

    OWNS: ClassVar[set[str]]

    def __init__(self, state: AgentState) -> None:
        self.state = state

    def _assign(self, **values: Any) -> None:
        if others := values.keys() - self.OWNS:
            raise PermissionError(f"{type(self).__name__} does not own {min(others)!r}")
        vars(self.state).update(values)
