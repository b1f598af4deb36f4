"""What a message was taken to mean."""

from typing import Any, Literal, TypeAlias

from pydantic import Field

from surefoot.state import Frozen

Act: TypeAlias = Literal[
    "greet", "thanks", "goodbye", "help", "cancel", "restart", "why", "repeat", "person"
]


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
