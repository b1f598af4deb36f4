"""What goes into a reply's check, and what comes out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from surefoot.jsonable import Json
from surefoot.state import Frozen
from surefoot.text.folding import plain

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

    @cached_property
    def text(self) -> str:
        return searchable([self.args, self.result])


@dataclass(frozen=True)
class Grounds:
    facts: Sequence[Fact]
    """Oldest first."""
    said: Sequence[str] = ()
    """The customer's messages."""
    given: Sequence[Json] = ()
    """Whatever else the host has given: refusals, choices, tools' descriptions, the user's id."""
    writes: Mapping[str, str] = field(default_factory=dict)
    """Every write tool of the agent, with the words that describe it."""
    instructions: str = ""
    has_case: bool = False
    """A colleague has been asked, or has been passed the customer."""


class Claim(Frozen):
    kind: Literal["action", "id", "citation"]
    text: str
    verdict: Verdict
    evidence: str | None
    """A `Fact.ref`, "customer" or "host"."""
    why: str


def searchable(value: Json) -> str:
    """A value's contents in lower case, with the names of the fields that hold something."""
    return plain("\n".join(_texts(value))).lower()


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (str(key) for key, item in value.items() if item or not str(key).isalpha())
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)
