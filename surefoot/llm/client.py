"""Asking chat models: at temperature 0, under a timeout, with one retry and a fallback."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable
from opentelemetry.trace import SpanKind
from pydantic import Field

from surefoot.errors import DefinitionError
from surefoot.jsonable import Json, clean, clip
from surefoot.policies.limits import Limits
from surefoot.policies.results import unstorable
from surefoot.state import Frozen
from surefoot.telemetry import Telemetry
from surefoot.tools.results import to_json

Tier: TypeAlias = Literal["light_model", "strong_model"]
Prices: TypeAlias = Mapping[str, tuple[float, float]]

_RETRY_STATUSES = (408, 409, 429)
_RETRY_NAMES = ("Timeout", "Connect", "RateLimit", "Overloaded", "Unavailable")
_RETRY_PAUSE = 0.2
_CALL_KEYS = ("tool_calls", "function_call")


class Proposal(Frozen):
    """A call as a model wrote it. `fault` says why its arguments could not be taken."""

    id: str = ""
    name: str
    args: dict[str, Any] = Field(default_factory=dict)
    fault: str = ""


class Answer(Frozen):
    text: str = ""
    calls: list[Proposal] = Field(default_factory=list)
    blocks: list[Json] = Field(default_factory=list)
    extras: dict[str, Json] = Field(default_factory=dict)
    """With `blocks`, what a provider wants back beside its calls, such as signed reasoning."""
    tokens: int = 0
    cost: float = 0
    error: str = ""


class Models:
    def __init__(
        self,
        models: Mapping[str, BaseChatModel | None],
        prices: Prices,
        limits: Limits,
        telemetry: Telemetry,
    ) -> None:
        for role, model in models.items():
            if model is not None and not isinstance(model, Runnable):
                name = role.removeprefix("strong_")
                raise DefinitionError(f"{name} must be a langchain-core chat model, not {model!r}")
        self._models = {role: _cooled(model) for role, model in models.items() if model is not None}
        self._prices, self._limits, self._telemetry = prices, limits, telemetry
        self._bound: dict[tuple[Any, ...], Runnable[Any, Any]] = {}

    @property
    def has_any(self) -> bool:
        return bool(self._models)

    def has(self, tier: Tier) -> bool:
        return tier in self._models

    async def ask(
        self, tier: Tier, messages: Sequence[BaseMessage], tools: Sequence[Json], *, must_call: bool
    ) -> Answer:
        """Never raises: when every try fails, the answer holds the last error."""
        failure = ""
        for role in filter(self._models.__contains__, (tier, "fallback_model")):
            for is_retry in (False, True):
                try:
                    return await self._try(role, messages, tools, must_call)
                except Exception as error:
                    self._telemetry.warn(role, error)
                    failure = clip(clean(f"{type(error).__name__}: {error}"), 300)
                    if is_retry or not _is_retryable(error):
                        break
                    await asyncio.sleep(_RETRY_PAUSE)
        return Answer(error=failure or "no model")

    async def _try(
        self, role: str, messages: Sequence[BaseMessage], tools: Sequence[Json], must_call: bool
    ) -> Answer:
        about, telemetry = _about(role, self._models[role]), self._telemetry
        name = about["gen_ai.request.model"]
        with telemetry.span(f"chat {name}", about, kind=SpanKind.CLIENT) as span:
            async with asyncio.timeout(self._limits.model_timeout):
                message = await self._bind(role, tools, must_call).ainvoke(list(messages))
            usage = message.usage_metadata or {}
            counts = {kind: usage.get(f"{kind}_tokens", 0) for kind in ("input", "output")}
            for kind, count in counts.items():
                span.set_attribute(f"gen_ai.usage.{kind}_tokens", count)
                telemetry.tokens.record(count, {**about, "gen_ai.token.type": kind})
            rates = self._prices.get(name, (0, 0))
            cost = (counts["input"] * rates[0] + counts["output"] * rates[1]) / 1e6
            return self._answer(message).but(tokens=sum(counts.values()), cost=cost)

    def _bind(self, role: str, tools: Sequence[Json], must_call: bool) -> Runnable[Any, Any]:
        key = (role, must_call, *map(id, tools))  # schemas live as long as the agent
        if key not in self._bound:
            model = self._models[role]
            options: dict[str, Any] = {"tool_choice": "any"} if must_call else {}
            try:
                bound = model.bind_tools(tools, **options) if tools else model
            except NotImplementedError:
                bound = model.bind(tools=tools)
            self._bound[key] = bound if hasattr(model, "temperature") else bound.bind(temperature=0)
        return self._bound[key]

    def _answer(self, message: AIMessage) -> Answer:
        calls = [self._proposal(call, call["args"]) for call in message.tool_calls]
        calls += [self._proposal(call, None) for call in message.invalid_tool_calls]
        extras = {k: v for k, v in message.additional_kwargs.items() if v and k not in _CALL_KEYS}
        blocks = message.content if isinstance(message.content, list) else []
        return Answer(
            text=clip(clean(str(message.text)).strip(), self._limits.max_message_chars),
            calls=calls,
            blocks=to_json([b for b in blocks if isinstance(b, dict) and _is_reasoning(b)]),
            extras=to_json(extras),
        )

    def _proposal(self, call: Mapping[str, Any], args: Json) -> Proposal:
        fault = "the arguments are not valid JSON"
        if args is not None:
            code = unstorable(args := to_json(args), self._limits.max_args_chars, self._limits)
            fault = f"the arguments are {code.replace('_', ' ')}" if code else ""
        name = clip(clean(call.get("name") or "unnamed"), 64)
        return Proposal(
            id=clean(call.get("id") or ""), name=name, args={} if fault else args, fault=fault
        )


def _about(role: str, model: BaseChatModel) -> dict[str, str]:
    name = getattr(model, "model_name", None) or getattr(model, "model", None) or role
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": str(getattr(model, "_llm_type", "unknown")).split("-")[0],
        "gen_ai.request.model": str(name),
    }


def _cooled(model: BaseChatModel) -> BaseChatModel:
    """A copy at temperature 0. The host's own object may serve other work."""
    has_one = "temperature" in getattr(type(model), "model_fields", ())
    if has_one and vars(model)["temperature"] != 0:
        return model.model_copy(update={"temperature": 0})
    return model


def _is_reasoning(block: Mapping[str, Any]) -> bool:
    return any(word in str(block.get("type")) for word in ("thinking", "reasoning"))


def _is_retryable(error: Exception) -> bool:
    if isinstance(flag := getattr(error, "is_retryable", None), bool):
        return flag
    if isinstance(status := getattr(error, "status_code", None), int):
        return status in _RETRY_STATUSES or status >= 500
    return any(word in kind.__name__ for kind in type(error).__mro__ for word in _RETRY_NAMES)
