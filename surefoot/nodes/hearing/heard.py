"""A reading, with who made it and what was wrong with its values."""

from dataclasses import dataclass, field

from surefoot.checkpoints.journal import Decision
from surefoot.understanding.reading import Reading
from surefoot.understanding.values import Problem

LIKELY = 0.2
"""An intent that is this likely is worth asking about."""
UNSURE = Reading(confidence=0)


@dataclass(frozen=True)
class Heard:
    reading: Reading
    by: str
    problems: list[Problem] = field(default_factory=list)
    fitting: list[str] = field(default_factory=list)
    """With no intent: those that take an id which the message names."""
    replaces: bool = False
    """The request is made in place of the one in hand."""

    @property
    def is_clear(self) -> bool:
        return bool(self.reading.intent or self.reading.act or self.reading.slots or self.problems)

    @property
    def hunch(self) -> str | None:
        return next((intent for intent, share in self.reading.ranked[:1] if share >= LIKELY), None)

    def decision(self, reason: str) -> Decision:
        others = [name for name, _ in self.reading.ranked[:2] if name != self.reading.intent]
        return Decision.model_validate(
            {
                "verdict": "route",
                "reason": reason,
                "by": self.by,
                "confidence": round(self.reading.confidence, 3),
                "alternative": next(iter(others), None),
            }
        )
