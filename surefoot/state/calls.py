"""A call on its way to the backend, and how it ended."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field

from surefoot.state.frozen import Frozen
from surefoot.state.turns import Args, Attachment, Pending, Receipt

Labels: TypeAlias = dict[str, list[str]]
"""How each value of an argument is shown to the customer."""
COMPLETED = "completed"
"""The code of an outcome that `agent.complete` gave."""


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
    reason: str = ""
    """What they wrote for the customer, if that has to wait for a further approval."""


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
    is_untranslated: bool = False
    """The host's `message` has still to be put into the customer's language."""


class Consent(Frozen):
    """What the customer was asked about a write, and what they answered."""

    asked: Pending | None = None
    confirmed: bool = False
    twin_at: float = 0
    """When the same write had last gone through, at the time that the customer was asked."""
    duplicate_warning: str = ""
    """The line that told them so."""
    preface: str = ""
    """A model's checked words, to be shown above the confirmation."""
    is_preface_early: bool = False
    """Other writes run between its wording and its showing, so it can't tell their outcome."""
    checked_in: str | None = None
    """The nonce of the turn in which it passed its gates, to be confirmed with other writes."""
    near_yes: str | None = None
    """The nonce of a message that may agree to it, but was no plain yes."""
    is_reviewed_yes: bool = False
    """Code found nothing in that message against the write, and the reviewer found a yes."""
    names: dict[str, str] | None = None
    """If a model chose the arguments: the name that the results give each of their ids."""


class StaffReview(Frozen):
    """What the reviewer has found of a call, and what staff have allowed."""

    policy: Literal["unread", "passed", "objected", "to_staff"] = "unread"
    objection: str = ""
    waived: list[str] = Field(default_factory=list)
    approvals: list[Approval] = Field(default_factory=list)
    was_held: bool = False
    """It has waited for staff, and the customer has not been asked about it since."""
    proposed: Args | None = None
    """Its first arguments, if staff have changed them."""

    def approvers(self, codes: Collection[str], queue: str | None) -> list[str]:
        """The different people who have approved all of these codes in a queue."""
        given = (a for a in self.approvals if a.queue == queue and set(codes) <= set(a.codes))
        return list(dict.fromkeys(approval.by for approval in given))


class Attempt(Frozen):
    """The circumstances in which a call is sent."""

    retries: int = 0
    backup_for: str | None = None
    secret_turn: str | None = None
    """The nonce of the event that holds its secret. In any other turn, it has none."""
    sent_for: str | None = None
    """The user for whom it was sent. It may end after another has logged in."""


class Call(Frozen):
    """A proposed call, with what it has gathered on its way to the backend."""

    id: str
    tool: str
    args: Args
    origin: Literal["intent", "model", "needs", "undo", "procedure"] = "intent"
    context: Args | None = None
    """The host's context when it was proposed, so that a later page does not change it."""
    attachments: list[Attachment] | None = None
    """Its request's files, once it has gone to staff and the customer has moved on."""
    labels: Labels = Field(default_factory=dict)
    undoes: Receipt | None = None
    consent: Consent = Consent()
    review: StaffReview = Field(default_factory=StaffReview)
    attempt: Attempt = Attempt()

    @property
    def asked(self) -> Pending | None:
        return self.consent.asked

    @property
    def confirmed(self) -> bool:
        return self.consent.confirmed

    @property
    def key(self) -> str:
        """A write's idempotency key is its confirmation's id, so one consent is one write."""
        return self.asked.id if self.asked else self.id

    @property
    def is_from_intent(self) -> bool:
        """Whether it is the request in hand itself, whose values the customer gave."""
        return self.origin == "intent"

    @property
    def is_from_model(self) -> bool:
        return self.origin == "model"

    @property
    def is_from_procedure(self) -> bool:
        return self.origin == "procedure"

    @property
    def is_prerequisite(self) -> bool:
        """Whether it runs because the next call `needs` it."""
        return self.origin == "needs"

    @property
    def is_requested(self) -> bool:
        """Whether it serves the customer's request directly, so that they may still change it."""
        return self.is_from_intent or self.is_from_model

    @property
    def is_offer(self) -> bool:
        """Whether staff have set its terms, and the customer has still to answer."""
        return bool(self.review.proposed and self.review.approvals and not self.confirmed)

    def with_consent(self, **changes: Any) -> Self:
        return self.but(consent=self.consent.but(**changes))

    def with_review(self, **changes: Any) -> Self:
        return self.but(review=self.review.but(**changes))

    def with_attempt(self, **changes: Any) -> Self:
        return self.but(attempt=self.attempt.but(**changes))

    def unapproved(self) -> Self:
        """The call without what staff have allowed, since its terms are no longer those."""
        return self.with_review(waived=[], approvals=[])

    def ended(self, outcome: Outcome) -> "Observation":
        """The record of how this call ended."""
        return Observation(call_id=self.id, tool=self.tool, args=self.args, outcome=outcome)


class Observation(Frozen):
    call_id: str
    tool: str
    args: Args
    outcome: Outcome
