"""What a criterion says about a session, and where in the session it points."""

from typing import Self, TypeAlias

from pydantic import ConfigDict, StrictBool

from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.sessions import Message
from surefoot.state import Frozen

Citable: TypeAlias = Message | Step | Evidence


class Locator(Frozen):
    """`at` is `message 3`, `step 12` or `evidence 2`. A `quote` must stand in that very place."""

    model_config = ConfigDict(extra="forbid")

    at: str
    quote: str = ""

    @classmethod
    def of(cls, part: Citable, quote: str = "") -> Self:
        if isinstance(part, Message):
            return cls(at=f"message {part.id}", quote=quote)
        kind = "step" if isinstance(part, Step) else "evidence"
        return cls(at=f"{kind} {part.number}", quote=quote)


class Verdict(Frozen):
    """`passed=None` says that the criterion can't tell."""

    model_config = ConfigDict(extra="forbid")

    passed: StrictBool | None
    reason: str = ""
    locators: list[Locator] = []
