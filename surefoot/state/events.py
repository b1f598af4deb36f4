"""What comes into a session from a customer, staff, the backend or the clock."""

import secrets
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field

from surefoot.state.calls import Call, Outcome
from surefoot.state.frozen import Frozen
from surefoot.state.turns import Args, Attachment

EventKind: TypeAlias = Literal[
    "message", "confirm", "decline", "review", "settle", "reply", "hand_back", "expire", "late",
    "notify", "identify", "undelivered", "take_over",
]  # fmt: skip


class Part(Frozen):
    """One message of a burst."""

    text: str = ""
    attachments: list[Attachment] = Field(default_factory=list)
    is_refused: bool = False


class Event(Frozen):
    """One input to a session. Events with one `key` are one event."""

    kind: EventKind
    key: str
    at: datetime
    nonce: str = ""
    text: str = ""
    time_zone: str | None = None
    locale: str | None = None
    language: str | None = None
    pending_id: str | None = None
    is_pending_assumed: bool = False
    """The host named no `pending_id`, so it is that of the confirmation which stood."""
    saw: str | None = None
    """The key of the event whose question the sender could see."""
    is_early: bool = False
    """It was sent before the question that it finds had been shown, so it is not the answer."""
    parts: list[Part] = Field(default_factory=list)
    """If it is a burst, each of its messages as it was sent."""
    verdict: bool | None = None
    by: str | None = None
    args: Args | None = None
    """The terms that staff approve in place of those that were asked for."""
    expects_answer: bool | None = None
    is_relayed: bool = False
    """A colleague's reply that was sent from elsewhere. It neither needs nor makes a claim."""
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

    @property
    def messages(self) -> list[Part]:
        return self.parts or [Part(text=self.text, attachments=self.attachments)]

    def followed_by(self, later: "Event") -> Self:
        """This message and a later one as one. Where both set something, the later one holds."""
        given = {name: value for name, value in later if value is not None}
        return self.but(**given).made_of([*self.messages, *later.messages])

    def made_of(self, parts: list[Part]) -> Self:
        """The event as a burst. It has the words and files of the messages that no rule refused."""
        kept = [part for part in parts if not part.is_refused]
        text = "\n".join(part.text for part in kept if part.text)
        files = [file for part in kept for file in part.attachments]
        return self.but(parts=parts, text=text, attachments=files)

    @classmethod
    def new(cls, kind: EventKind, key: str | None = None, **fields: Any) -> Self:
        """An event of this moment. Without a `key`, it is unlike any other."""
        nonce = secrets.token_hex(8)
        own = {"kind": kind, "key": f"{kind}:{key or nonce}", "nonce": nonce}
        return cls.model_validate({**own, "at": datetime.now(UTC), **fields})
