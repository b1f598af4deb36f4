"""What goes into a reply's check, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from surefoot.jsonable import Json
from surefoot.state import Frozen

Verdict: TypeAlias = Literal["supported", "unsupported", "contradicted"]


@dataclass(frozen=True)
class Fact:
    """One successful tool call. A write is a fact only if it has a receipt."""

    ref: str
    tool: str
    args: Json
    result: Json
    write: bool
    under_way: bool = False
    """The write has not ended yet, so it shows "is being processed", but not "is done"."""


@dataclass(frozen=True)
class Evidence:
    facts: Sequence[Fact]
    """Oldest first."""
    said: Sequence[str] = ()
    """The customer's messages."""
    given: Sequence[str] = ()
    """The host's text about this session: refusals, confirmation summaries, the user's id."""
    writes: Mapping[str, str] = field(default_factory=dict)
    """Every write tool of the agent, with the words that describe it."""
    instructions: str = ""
    confirming: bool = False
    """The reply stands above a confirmation, so its "will" only gives the terms."""

    @property
    def from_host(self) -> list[str]:
        return [text for text in (self.instructions, *self.given) if text]


class Claim(Frozen):
    kind: Literal["action", "id", "amount", "status", "citation"]
    text: str
    verdict: Verdict
    evidence: str | None
    """A `Fact.ref`, "customer" or "host"."""
    why: str
