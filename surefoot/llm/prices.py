"""What a model's answer used, and what that costs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self, TypeAlias

from langchain_core.messages import AIMessage

from surefoot.errors import DefinitionError

Prices: TypeAlias = Mapping[str, Sequence[float]]
"""By model name, for a million tokens: input, output, and perhaps cache reads and cache writes."""


@dataclass(frozen=True)
class Usage:
    """Token counts. `input` includes the tokens that were read from or written to a cache."""

    input: int
    output: int
    cache_read: int
    cache_creation: int

    @classmethod
    def of(cls, message: AIMessage) -> Self:
        """The counts that a provider reported with its message."""
        usage: Mapping[str, Any] = message.usage_metadata or {}
        details = usage.get("input_token_details") or {}

        def total(part: str) -> int:
            # OpenAI puts the service tier in front of these keys.
            return sum(count or 0 for key, count in details.items() if part in key)

        # Anthropic and Bedrock may count cache writes by their lifetime instead.
        written = max(total("cache_creation"), total("ephemeral"))
        counts = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
        return cls(*counts, total("cache_read"), written)

    def cost(self, price: Sequence[float]) -> float:
        """The cost at one model's prices. Cached tokens with no price of their own are input."""
        fresh = max(self.input - self.cache_read - self.cache_creation, 0)
        counts = (fresh, self.output, self.cache_read, self.cache_creation)
        rates = [*price, price[0], price[0]]
        return sum(count * float(rate) for count, rate in zip(counts, rates, strict=False)) / 1e6


def check_prices(prices: Prices) -> None:
    """Raise `DefinitionError` unless each model has two to four prices, none of them negative."""
    shape = "(input, output), and perhaps cache reads and cache writes, for a million tokens each"
    if not isinstance(prices, Mapping):
        raise DefinitionError(f"prices must map each model's name to {shape}")
    for name, price in prices.items():
        if not (isinstance(price, Sequence) and 2 <= len(price) <= 4 and all(map(_is_rate, price))):
            raise DefinitionError(f"the price of {name!r} must be {shape}, not {price!r}")


def _is_rate(rate: object) -> bool:
    return isinstance(rate, int | float | Decimal) and 0 <= float(rate) < math.inf
