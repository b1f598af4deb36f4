"""What an event can mean. Every reader returns one of these, and `table.py` says what follows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.checkpoints.journal import Decision
from surefoot.state import Args, Call, Event, Outcome, Problem, Reading, Request
from surefoot.text.acts import Cues


@dataclass(frozen=True)
class Command:
    """The base of all commands."""

    reading: Reading = field(default=Reading(), kw_only=True, compare=False)
    """What it was made of, for the journal."""
    is_miss: bool = field(default=False, kw_only=True, compare=False)
    """No reader was sure of the message."""

    @property
    def is_for_planner(self) -> bool:
        """Whether it leaves the message to the planner."""
        return isinstance(self, OpenQuestion) or (isinstance(self, NearYes) and self.to_model)

    def decision(self, reason: str) -> Decision:
        """What the journal keeps of it."""
        reading = self.reading
        return Decision(
            verdict="route",
            reason=reason,
            by=reading.by,
            confidence=round(reading.confidence, 3),
            alternative=next((n for n, _ in reading.ranked[:2] if n != reading.intent), None),
        )


# From the customer


@dataclass(frozen=True)
class _Values(Command):
    intent: str
    slots: Args = field(default_factory=dict)
    text: str = ""
    problems: Sequence[Problem] = ()
    """The values that the customer gave and that could not be taken."""
    later: Sequence[Request] = ()
    """Further requests in the same message."""
    cues: Cues = field(default_factory=Cues)

    def is_about_another(self, ids: Args, known: Args) -> bool:
        """Whether it adds a second record, as "PO1002 too" does while PO1001 is in hand."""
        single = {name: id for name, id in ids.items() if not isinstance(id, list)}
        return self.cues.adds and any(known.get(name, id) != id for name, id in single.items())


@dataclass(frozen=True)
class Start(_Values):
    """Begin a request."""

    replaces: bool = False
    """It is made in place of the request in hand."""


@dataclass(frozen=True)
class SetSlots(_Values):
    """Give or correct values of the request in hand."""


@dataclass(frozen=True)
class ClearSlot(Command):
    """A value is wrong, and no new one is given."""

    slot: str


@dataclass(frozen=True)
class GiveSecret(Command):
    """The answer to a secret's question. The value itself is in no command and no state."""

    is_valid: bool


@dataclass(frozen=True)
class Yes(Command):
    """Agreement. It is consent only if `pending_id` names the confirmation that stands."""

    pending_id: str | None = None
    later: Sequence[Request] = ()


@dataclass(frozen=True)
class No(Command):
    """Disagreement."""

    later: Sequence[Request] = ()


@dataclass(frozen=True)
class Hedge(Command):
    """An answer to a confirmation that is neither a yes nor a no."""


@dataclass(frozen=True)
class Crossed(Command):
    """What may be meant for an earlier question, and not for the one that stands."""

    is_yes_or_no: bool = True


@dataclass(frozen=True)
class NearYes(Command):
    """An answer to a confirmation that may agree, and goes beyond what code can read."""

    to_model: bool
    question: str = ""
    """What was on the screen. It is set only if code has found nothing against the write."""


@dataclass(frozen=True)
class Cancel(Command):
    """Stop the request in hand."""


@dataclass(frozen=True)
class Screened(Command):
    """One of the host's `message_rules` has stopped the message."""

    verdict: Outcome
    rest: Event | None = None
    """Of a burst, the messages that no rule has stopped."""


@dataclass(frozen=True)
class Attach(Command):
    """Files, with no words."""


@dataclass(frozen=True)
class Restart(Command):
    """Forget every request, and start over."""


@dataclass(frozen=True)
class OpenQuestion(Command):
    """A message for the model to plan. Local reading may have leaned to an intent."""

    text: str
    likely_intent: str | None = None
    then_person: bool = False


@dataclass(frozen=True)
class SmallTalk(Command):
    """Talk about the conversation. `topic` is its key in a pack's `talk.toml` and in the table."""

    topic: str


@dataclass(frozen=True)
class Person(Command):
    """The customer wants a person."""

    reason: str = "customer_asked"


@dataclass(frozen=True)
class Unclear(Command):
    """No reader is sure. `likely` holds the intents that are worth asking about."""

    text: str = ""
    likely: Sequence[str] = ()
    cues: Cues = field(default_factory=Cues)
    is_vague: bool = False
    """It does not say what it is about, as "still not working" does not."""


@dataclass(frozen=True)
class AnswerStaff(Command):
    """The message answers what staff wrote."""


@dataclass(frozen=True)
class Withdraw(Command):
    """Take back a request that waits for review, or leave a handoff."""

    pending_id: str


# From staff, the backend and the clock


@dataclass(frozen=True)
class Decide(Command):
    """Staff approve or reject a request. With `args`, they approve those terms instead."""

    pending_id: str | None
    approve: bool
    by: str = ""
    args: Args | None = None
    reason: str = ""


@dataclass(frozen=True)
class Settle(Command):
    """Staff say whether a write of unknown outcome took place."""

    pending_id: str | None
    happened: bool


@dataclass(frozen=True)
class StaffMessage(Command):
    """Staff write to the customer."""


@dataclass(frozen=True)
class TakeOver(Command):
    """Staff take the conversation unasked, or have every conversation from its start."""


@dataclass(frozen=True)
class HandBack(Command):
    """Staff end a handoff."""


@dataclass(frozen=True)
class Expire(Command):
    """A pause has outlived its time."""


@dataclass(frozen=True)
class Undelivered(Command):
    """A delivery has failed for good."""


@dataclass(frozen=True)
class LateResult(Command):
    """A write has answered after its turn: it timed out, its worker stalled, or it was accepted."""

    call: Call
    succeeded: bool
    outcome: Outcome
    """The answer after the tool's own checks."""
    ledger_agrees: bool = False


@dataclass(frozen=True)
class Notify(Command):
    """The backend writes to the customer."""

    text: str


@dataclass(frozen=True)
class Identify(Command):
    """A guest has logged in."""


@dataclass(frozen=True)
class GiveUp(Command):
    """The event has failed too often to be tried again."""
