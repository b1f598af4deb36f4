"""A call on its way to the backend, and how it ended."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field

from surefoot.state.frozen import Frozen
from surefoot.state.turns import Args, Pending, Receipt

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
    was_held: bool = False
    """It has waited for staff, and the customer has not been asked about it since."""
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
    sent_for: str | None = None
    """The user for whom it was sent. It may end after another has logged in."""
    proposed: Args | None = None
    """Its first arguments, if staff have changed them."""

    @property
    def key(self) -> str:
        """A write's idempotency key is its confirmation's id, so one consent is one write."""
        return self.asked.id if self.asked else self.id

    def approvers(self, codes: Collection[str], queue: str | None) -> list[str]:
        """The different people who have approved all of these codes in a queue."""
        given = (a for a in self.approvals if a.queue == queue and set(codes) <= set(a.codes))
        return list(dict.fromkeys(approval.by for approval in given))

    def is_freshly_approved(self, now: datetime, lifetime: timedelta) -> bool:
        """Whether staff have just let it go ahead. Their approval renews the customer's yes."""
        return self.was_held and any(now < given.at + lifetime for given in self.approvals[-1:])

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
