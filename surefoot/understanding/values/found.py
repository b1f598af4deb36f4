"""What reading a message gives: values, and problems to put to the customer."""

from dataclasses import dataclass, field
from typing import Literal

from surefoot.jsonable import Json

UNPLACED = "unplaced"
"""The reason for `unsure` where a new value would fit any of several slots that are filled."""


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


@dataclass(frozen=True)
class Found:
    """A slot has a value or a problem, never both."""

    values: dict[str, Json]
    problems: list[Problem]
    is_bare: bool = field(default=False, compare=False)
    """The message holds values and nothing else, as in "and PO1002?"."""
    places: dict[str, tuple[int, int]] = field(default_factory=dict, compare=False)
    """Where in the text each slot's value stands."""
    stands_alone: bool = field(default=False, compare=False)
    """Some value has a clause to itself, as in "I'm away then, would the 6th work?"."""
    rest: str = field(default="", compare=False)
    """The text without its values."""
    is_unsure: bool = field(default=False, compare=False)
    """Words that could matter to these slots are left over, so a model would read it better."""
