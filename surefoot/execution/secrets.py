"""Handing a secret to the one call that it is for, and keeping it out of what comes back."""

import re
from dataclasses import dataclass, field
from typing import Any

from surefoot.jsonable import Json
from surefoot.policies.secrets import SECRET
from surefoot.state import Outcome
from surefoot.text.writing import LETTER
from surefoot.tools.slots import Parameter

_RARE = 6
"""From this length on, a number that equals a secret is no coincidence."""
_UNIQUE = 8
"""From this length on, neither is a secret with digits or symbols inside a longer text."""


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

    def hidden(self, value: Json, key: str = "") -> Json:
        """A JSON value, with the secret masked at any depth. `key` is the field that holds it."""
        if not (self.value and self.parameter):
            return value
        if isinstance(value, dict):
            return {
                name if name.isidentifier() and self.value.isalpha() else self.hidden(name): (
                    self.hidden(item, name)
                )
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.hidden(item, key) for item in value]
        # An id or a sum that happens to equal a PIN must stay, or its mask would give the PIN away.
        is_rare = len(self.value) >= _RARE or self.parameter.name in key.lower()
        if isinstance(value, str) and (is_rare or key.lower().rpartition("_")[2] != "id"):
            return _standing_alone(self.value).sub(SECRET, value)
        is_echo = is_rare or (not key and value == self.argument()[self.parameter.name])
        return SECRET if is_echo and str(value) == (self.value.lstrip("0") or "0") else value


def _standing_alone(secret: str) -> re.Pattern[str]:
    """Matches a secret, but not the same characters inside an id, a date, a sum or a word."""
    body = re.escape(secret)
    if len(secret) >= _UNIQUE and not (secret.isalpha() or secret.isdigit()):
        return re.compile(body, re.IGNORECASE)
    part = rf"(?:{LETTER}|\d)"
    before, after = rf"(?<!{part})(?<!{part}-)(?<!\d[.,:/])", rf"(?!-?{part}|[.,:/]\d)"
    return re.compile(before + body + after, re.IGNORECASE)
