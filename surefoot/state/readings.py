"""What a message was taken to mean."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pydantic import Field

from surefoot.state.frozen import Frozen

Act: TypeAlias = Literal[
    "greet", "thanks", "goodbye", "help", "cancel", "restart", "why", "repeat", "person"
]
Decider: TypeAlias = Literal[
    "rule", "local", "custom", "cache", "light_model", "strong_model", "reviewer", "staff"
]

UNPLACED = "unplaced"
"""The reason for `unsure` where a new value would fit any of several slots that are filled."""
_LIKELY = 0.2


@dataclass(frozen=True)
class Problem:
    """Why something that the customer typed did not fill its slot.

    | code | meaning |
    | --- | --- |
    | `ambiguous` | It can be read in each of the ways in `options`. |
    | `several` | Each of `options` is named, or fits the description. |
    | `no_match` | It describes none of the choices. |
    | `invalid` | The slot's type refuses it, for `reason` and `limit`. |
    | `unsure` | Words beside it were not understood, and may change its meaning. |
    | `no_day`, `no_time` | It names no single day, or no time of day. |
    | `withdrawn` | The customer takes back the slot's value, and gives no new one. |
    """

    slot: str
    code: Literal[
        "ambiguous", "invalid", "several", "no_match", "unsure", "no_day", "no_time", "withdrawn"
    ]
    given: str
    options: tuple[str, ...] = ()
    reason: str = ""
    limit: str = ""
    half: str = field(default="", compare=False)
    """The day or the time that is settled, for the next message to complete."""
    means_each: bool = field(default=False, compare=False)
    """`several` ids are all meant, as in "PO1001 and PO1002"."""


class Reading(Frozen):
    """One request. `intent` is `None` when the reader is unsure, or no tool covers it."""

    intent: str | None = None
    confidence: float = Field(default=1.0, ge=0, le=1)
    slots: dict[str, Any] = {}
    ranked: list[tuple[str, float]] = []
    """Intents with their confidence, best first."""
    also: list["Reading"] = []
    """Further requests in the same message, in order."""
    act: Act | None = None
    """Set when the message is about the conversation itself, such as "start over"."""
    text: str = ""
    """The part of the message that this reading covers."""

    # The fields below are Surefoot's own, and are not stored.
    by: Decider = Field(default="rule", exclude=True, repr=False)
    problems: list[Problem] = Field(default=[], exclude=True, repr=False)
    """The values that the customer gave and that could not be taken."""
    fitting: list[str] = Field(default=[], exclude=True, repr=False)
    """With no intent: those that take an id which the message names."""
    is_unsure: bool = Field(default=False, exclude=True, repr=False)
    """Words that could matter are left over. It stands only if no model can read the message."""
    is_partly_read: bool = Field(default=False, exclude=True, repr=False)
    """The message is too long to be read whole, and seems to hold a further request."""
    rest: str = Field(default="", exclude=True, repr=False)
    """The request's text without its values."""

    @property
    def is_clear(self) -> bool:
        """Whether it holds a request, an act or a value, even a wrong one."""
        return bool(self.intent or self.act or self.slots or self.problems)

    @property
    def likely_intents(self) -> list[str]:
        """The intents that are likely enough to ask about, best first."""
        return [intent for intent, share in self.ranked[:2] if share >= _LIKELY]

    @property
    def likely_intent(self) -> str | None:
        return next(iter(self.likely_intents), None)


UNSURE = Reading(confidence=0)
