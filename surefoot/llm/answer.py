"""A model's answer: as the journal holds it, as a later prompt shows it, and what it cost."""

import base64
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self, TypeAlias

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, convert_to_openai_messages
from pydantic import Field

from surefoot.errors import DefinitionError
from surefoot.jsonable import Json, canonical
from surefoot.state import Frozen
from surefoot.tools.results import to_json

ORIGIN = "surefoot_origin"
"""The key, in a message's `response_metadata`, that says which model may be sent it as it came."""

# Content blocks that repeat a tool call, each with the key that holds the arguments.
_CALL_BLOCKS = {"tool_use": "input", "tool_call": "args", "function_call": "arguments"}
_CALL_KEYS = ("tool_calls", "function_call")
_METADATA = ("model_provider", "model_name", "output_version")
_BYTES = "$base64"

Prices: TypeAlias = Mapping[str, Sequence[float]]
"""By model name, for a million tokens: input, output, and perhaps cache reads and cache writes."""


class Proposal(Frozen):
    """A call as a model wrote it. `fault` says why its arguments could not be taken."""

    id: str = ""
    name: str
    args: dict[str, Any] = Field(default_factory=dict)
    fault: str = ""


class Answer(Frozen):
    """What came of asking a model."""

    text: str = ""
    """The words meant for the reader, without any reasoning."""
    calls: list[Proposal] = Field(default_factory=list)
    unfinished: str = ""
    """Why there are neither words nor calls: cut_off, refused, filtered or malformed."""
    error: str = ""
    """Why no model answered at all."""
    message: dict[str, Json] = Field(default_factory=dict)
    """What else the provider wants back, such as signed reasoning. See `stored`."""
    photos: list[str] = Field(default_factory=list)
    """The SHA-256 of each image that the model was shown."""
    room: int = 0
    """The tokens that the conversation had to fit into, if it was too long for the model."""
    tokens: int = 0
    cost: float = 0

    def as_message(self) -> AIMessage:
        """The model's message as it came, with exactly the calls in `calls`."""
        # Keys are sorted so that a prompt reads the same before and after the answer is stored.
        fields = json.loads(canonical(self.message), object_hook=_decode_bytes)
        calls = [
            ToolCall(id=call.id, name=call.name, args=json.loads(canonical(call.args)))
            for call in self.calls
        ]
        return with_calls(AIMessage(**{"content": self.text, **fields}), calls)


def stored(message: AIMessage, text: str, origin: str) -> dict[str, Json]:
    """A message as JSON, less what an answer's `text` and `calls` already say."""
    metadata = {key: value for key, value in message.response_metadata.items() if key in _METADATA}
    extras = {k: v for k, v in message.additional_kwargs.items() if v and k not in _CALL_KEYS}
    fields: dict[str, Any] = {"additional_kwargs": extras} if extras else {}
    if isinstance(message.content, list):
        fields["content"] = [_without_arguments(block) for block in message.content]
    elif message.content.strip() != text:
        fields["content"] = message.content
    if not (fields or metadata):
        return {}
    if message.id and message.id.startswith("msg_"):  # OpenAI ties reasoning to this id.
        fields["id"] = message.id
    fields["response_metadata"] = {**metadata, ORIGIN: origin}
    return dict(to_json(_encode_bytes(fields)))


def journalled(messages: Sequence[BaseMessage]) -> list[Json]:
    """A prompt as the journal holds it: in OpenAI's format, and with no bytes."""
    return [_encode_bytes(message) for message in convert_to_openai_messages(messages)]


def with_calls(message: AIMessage, calls: Sequence[ToolCall]) -> AIMessage:
    """A copy of a message that makes these calls and no others, in its content blocks too."""
    content = message.content
    if isinstance(content, list):
        by_id = {call["id"]: call for call in calls}
        blocks = [_with_arguments(block, by_id) for block in content]
        content = [block for block in blocks if block is not None]
        # OpenAI refuses reasoning that has lost the call which followed it.
        while None in blocks and content and _type(content[-1]) == "reasoning":
            content.pop()
    update = {"content": content, "tool_calls": list(calls), "invalid_tool_calls": []}
    return message.model_copy(update=update)


def _type(block: Json) -> str:
    return str(block.get("type")) if isinstance(block, dict) else "text"


def _without_arguments(block: Json) -> Json:
    if _type(block) == "invalid_tool_call":
        return {"type": "tool_call", "id": block.get("id"), "extras": block.get("extras", {})}
    if arguments := _CALL_BLOCKS.get(_type(block)):
        return {k: v for k, v in block.items() if k not in ("name", arguments, "partial_json")}
    return block


def _with_arguments(block: Json, calls: Mapping[str | None, ToolCall]) -> Json:
    if not (arguments := _CALL_BLOCKS.get(_type(block))):
        return block
    if not (call := calls.get(block.get("call_id") or block.get("id"))):
        return None
    args = canonical(call["args"]) if arguments == "arguments" else call["args"]
    return {**block, "name": call["name"], arguments: args}


def _encode_bytes(value: Json) -> Json:
    """Bedrock's redacted reasoning is bytes, and has to go back as bytes."""
    if isinstance(value, bytes):
        return {_BYTES: base64.b64encode(value).decode()}
    if isinstance(value, dict):
        return {key: _encode_bytes(item) for key, item in value.items()}
    return [_encode_bytes(item) for item in value] if isinstance(value, list) else value


def _decode_bytes(value: dict[str, Json]) -> Json:
    return base64.b64decode(value[_BYTES]) if value.keys() == {_BYTES} else value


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
