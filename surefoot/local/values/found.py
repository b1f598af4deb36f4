"""What reading a message gives: values, and problems to put to the customer."""

from dataclasses import dataclass, field

from surefoot.jsonable import Json
from surefoot.state import Problem, Reading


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

    def as_reading(self, intent: str) -> Reading:
        """These values as a request for a tool."""
        return Reading(intent=intent, slots=self.values, problems=self.problems, by="local")
