"""Estimating the tokens of a conversation's prompts."""

import json
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langchain_core.messages.utils import count_tokens_approximately


@dataclass
class Tokens:
    """Estimated prompt tokens. What repeats the start of the last prompt could come from a cache.

    So could the tools and the system message, which all conversations share.
    """

    fresh: int = 0
    cacheable: int = 0
    prompts: int = 0
    continued: int = 0
    """How many prompts began with the whole of the one before."""
    _last: list[Any] = field(default_factory=list)

    def add(self, messages: list[BaseMessage], tools: Any = ()) -> None:
        written = convert_to_openai_messages(messages)
        pairs = enumerate(zip(written, self._last, strict=False))
        shared = next(
            (n for n, (new, old) in pairs if new != old), min(len(written), len(self._last))
        )
        self.continued += bool(self._last) and shared == len(self._last)
        self.cacheable += count_tokens_approximately(
            [*messages[: max(shared, 1)], json.dumps(tools)]
        )
        self.fresh += count_tokens_approximately(messages[max(shared, 1) :])
        self.prompts, self._last = self.prompts + 1, written
