"""What reading a message gives: values, and problems to put to the customer."""

from dataclasses import dataclass, field
from typing import Literal

from surefoot.jsonable import Json


@dataclass(frozen=True)
class Problem:
    """Why something that the customer typed did not fill its slot.

    `options` holds the readings of an `ambiguous` value, or the candidates when `several` fit.
    `reason` and `limit` say why a value is `invalid`. `no_match` is a description of no choice.
    """

    slot: str
    code: Literal["ambiguous", "invalid", "several", "no_match"]
    given: str
    options: tuple[str, ...] = ()
    reason: str = ""
    limit: str = ""
    means_each: bool = field(default=False, compare=False)
    """`several` ids are all meant, as in "PO1001 and PO1002"."""


@dataclass(frozen=True)
class Found:
    """A slot has a value or a problem, never both."""

    values: dict[str, Json]
    problems: list[Problem]
    is_bare: bool = field(default=False, compare=False)
    """The message holds values and nothing else, as in "and PO1002?"."""
