"""Handing a secret to the one call that it is for, and keeping it out of what comes back."""

from dataclasses import dataclass, field
from typing import Any

from surefoot.jsonable import Json
from surefoot.state import Outcome
from surefoot.tools.slots import Parameter
from surefoot.understanding.secrets import SECRET


@dataclass(frozen=True)
class Keeper:
    """A call's secret. With no `parameter`, the call has none."""

    parameter: Parameter | None = None
    value: str | None = field(default=None, repr=False)

    def argument(self) -> dict[str, Any]:
        """The secret as a function takes it. Raises if this run does not have the value."""
        if self.parameter is None:
            return {}
        if self.value is None:
            raise LookupError("the message held a mask in place of its secret")
        return {self.parameter.name: self.parameter.adapter.validate_python(self.value)}

    def masked(self, outcome: Outcome) -> Outcome:
        """The outcome, with the secret masked in its result."""
        return outcome.but(result=self.hidden(outcome.result)) if self.value else outcome

    def hidden(self, value: Json) -> Json:
        """A JSON value, with the secret masked at any depth."""
        if not self.value:
            return value
        if isinstance(value, dict):
            return {self.hidden(key): self.hidden(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.hidden(item) for item in value]
        if isinstance(value, str):
            return value.replace(self.value, SECRET)
        return SECRET if str(value) == self.value else value
