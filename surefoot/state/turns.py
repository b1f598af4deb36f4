"""What the host is handed: a turn, with its pause and its receipts."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import Field

from surefoot.state.frozen import Frozen

Status: TypeAlias = Literal["init", "running", "need_user_input", "done", "error", "escalated"]
Args: TypeAlias = dict[str, Any]
CaseKind: TypeAlias = Literal["review", "unknown_outcome", "handoff"]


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
    language: str = ""
    """The customer's, when the case was opened."""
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


class Post(Frozen):
    """What a person wrote: a message, or a note for staff. A customer's has no `by`."""

    text: str
    at: datetime
    by: str | None = None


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
    latest: Post | None = None
    """The last message that the customer or a colleague typed."""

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
    title: str = ""
    details: list[tuple[str, str]] = Field(default_factory=list)
    """The same in parts, for a page to lay out: the tool's label, and each value with its label."""


class Turn(Frozen):
    """The agent's answer to one event. `choices` maps what a button sends to its label."""

    session_id: str
    status: Status
    text: str
    pending: Pending | None = None
    choices: dict[str, str] = Field(default_factory=dict)
    receipts: list[Receipt] = Field(default_factory=list)
