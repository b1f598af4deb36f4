"""Asking chat models: under a timeout, with one retry and a fallback, traced and priced."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from opentelemetry.trace import Span

from surefoot.errors import DefinitionError
from surefoot.incidents import note_error, note_model
from surefoot.jsonable import Json, canonical, clean, clip
from surefoot.llm.answer import Answer, Prices, Proposal, Usage, check_prices, stored
from surefoot.llm.endpoint import (
    Endpoint,
    ModelRequest,
    Response,
    endpoints,
    is_bad_request,
    retrying,
)
from surefoot.llm.finished import finish_reasons, has_written_call, why_unfinished, words_of
from surefoot.llm.schemas import Toolset
from surefoot.llm.window import Overflow, fitted, size_of, size_of_text
from surefoot.policies.limits import Limits
from surefoot.policies.results import unstorable
from surefoot.telemetry import Telemetry
from surefoot.tools.results import to_json

__all__ = ["Answer", "Models", "Prices", "Proposal", "Tier"]

Tier: TypeAlias = Literal["light_model", "strong_model", "reviewer"]
Shrink: TypeAlias = Callable[[int], Sequence[BaseMessage]]

# The most seconds that a customer waits for one model while another could answer.
_PATIENCE_WITH_A_FALLBACK = 5
_MOST_OVERFLOWS = 8
# Azure reports its content filter as an error.
_FILTERED = re.compile(r"content[ _]filter")


class Models:
    """An agent's chat models, by role: a `Tier`, or the `fallback_model` of them all."""

    def __init__(
        self,
        models: Mapping[str, BaseChatModel | None],
        prices: Prices,
        limits: Limits,
        telemetry: Telemetry,
    ) -> None:
        check_prices(prices)
        self.by_role = {role: model for role, model in models.items() if model is not None}
        self._endpoints = {role: endpoints(role, model) for role, model in self.by_role.items()}
        self._prices, self._limits, self._telemetry = prices, limits, telemetry

    @property
    def has_any(self) -> bool:
        return bool(self.by_role)

    def has(self, tier: Tier) -> bool:
        return tier in self.by_role

    def with_spares(self, spares: Mapping[str, BaseChatModel]) -> "Models":
        """A copy in which `spares` fill the roles that have no model."""
        return Models({**spares, **self.by_role}, self._prices, self._limits, self._telemetry)

    def price_of(self, model: BaseChatModel) -> Sequence[float] | None:
        """The price of any model, whether or not it has a role here."""
        role = next((role for role, own in self.by_role.items() if own is model), "customer")
        return self._price(endpoints(role, model)[0])

    def require_prices(self) -> None:
        """Raise `DefinitionError` if a model has no price, since a cost cap would not count it."""
        for endpoint in (one for some in self._endpoints.values() for one in some):
            if self._price(endpoint) is None:
                raise DefinitionError(
                    "Limits.max_session_cost needs prices for every model: "
                    f"add {{{endpoint.traits.name!r}: (input, output)}}"
                )

    async def ask(
        self,
        tier: Tier,
        messages: Sequence[BaseMessage],
        tools: Sequence[Json],
        *,
        must_call: bool = False,
        config: RunnableConfig | None = None,
        shrink: Shrink | None = None,
        can_fold: bool = False,
    ) -> Answer:
        """Ask a tier's model, and then its fallbacks. If all fail, the answer has the last error.

        `must_call` forces a tool call only where the model allows that. `config` holds the host's
        callbacks, and is inherited inside a LangGraph node.

        A prompt that is too long for a model is shortened, by `shrink` if that is given. A caller
        that `can_fold` the conversation gets an error instead, with the `room` that there is.
        """
        request = ModelRequest(messages, tools, must_call, config)
        answer, timeout = Answer(error="no model"), self._limits.model_timeout
        chain = [*self._endpoints.get(tier, ()), *self._endpoints.get("fallback_model", ())]
        shrink = None if can_fold else shrink or partial(fitted, messages)
        for endpoint in chain:
            patience = timeout if endpoint is chain[-1] else min(timeout, _PATIENCE_WITH_A_FALLBACK)
            try:
                return await self._fit(endpoint, request, shrink, patience)
            except Exception as error:
                answer = Answer(error=clip(clean(f"{type(error).__name__}: {error}"), 300))
                if is_bad_request(error) and _FILTERED.search(str(error)):
                    return Answer(unfinished="filtered")
                note_error(endpoint.traits.name, error, kind="model_outage")
        return answer

    async def _fit(
        self, endpoint: Endpoint, request: ModelRequest, shrink: Shrink | None, patience: float
    ) -> Answer:
        """Ask one model, with ever less of the conversation for as long as that overflows."""
        window, sent, spent, refused = endpoint.window, request, Answer(), None
        room = window.room(request.messages, request.tools)
        for _ in range(_MOST_OVERFLOWS):
            if room and size_of(sent.messages) > room:
                if shrink is None:
                    return spent.but(error="the prompt is too long for the model", room=room)
                sent, spent = replace(request, messages=shrink(room)), spent.but(room=room)
                size = size_of(sent.messages)
                if (refused and size >= refused) or (size > room and window.cuts_silently):
                    break
            try:
                answer: Answer = await retrying(endpoint.tries, patience)(self._try, endpoint, sent)
            except Overflow:
                answer = Answer(unfinished="overflow")
            spent = spent.but(tokens=spent.tokens + answer.tokens, cost=spent.cost + answer.cost)
            if answer.unfinished != "overflow":
                return answer.but(tokens=spent.tokens, cost=spent.cost, room=spent.room)
            refused, known = size_of(sent.messages), window.room(request.messages, request.tools)
            room = known if known and known < refused else max(refused // 2, 1)
        raise Overflow("the prompt can't be made short enough for the model's context window")

    async def _try(self, endpoint: Endpoint, request: ModelRequest) -> Answer:
        about = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": endpoint.traits.provider,
            "gen_ai.request.model": endpoint.traits.name,
        }
        note_model(endpoint.traits.name)
        with self._telemetry.model_call(about) as span:
            try:
                async with asyncio.timeout(self._limits.model_timeout):
                    response = await endpoint.ask(request)
                answer, usage = self._answer(response), Usage.of(response.message)
            except Exception as error:
                self._telemetry.log_error(endpoint.argument, error)
                raise
            self._record(span, about, response.message, usage)
            is_cut_off = why_unfinished(response.message) == "cut_off"
            if is_cut_off and endpoint.window.was_filled(usage.input, usage.output):
                answer = Answer(unfinished="overflow")
            if answer.unfinished:
                span.set_attribute("surefoot.unfinished", answer.unfinished)
            usage = usage if usage.input else _estimated(request, response.message)
            cost = usage.cost(self._price(endpoint) or (0, 0))
            return answer.but(tokens=usage.input + usage.output, cost=cost)

    def _price(self, endpoint: Endpoint) -> Sequence[float] | None:
        model = self.by_role.get(endpoint.role)  # The reviewer may be the model of another role.
        roles = [endpoint.role, *(role for role, other in self.by_role.items() if other is model)]
        return next(filter(None, map(self._prices.get, [endpoint.traits.name, *roles])), None)

    def _record(
        self, span: Span, about: Mapping[str, str], message: AIMessage, usage: Usage
    ) -> None:
        span.set_attribute(
            "gen_ai.response.finish_reasons", finish_reasons(message)[-1:] or ["stop"]
        )
        for name, key in (("model", "model_name"), ("id", "id")):
            if value := message.response_metadata.get(key):
                span.set_attribute(f"gen_ai.response.{name}", str(value))
        if not usage.input:
            return
        for kind, count in (("input", usage.input), ("output", usage.output)):
            span.set_attribute(f"gen_ai.usage.{kind}_tokens", count)
            self._telemetry.tokens.record(count, {**about, "gen_ai.token.type": kind})
        span.set_attribute("gen_ai.usage.cache_read.input_tokens", usage.cache_read)
        span.set_attribute("gen_ai.usage.cache_creation.input_tokens", usage.cache_creation)

    def _answer(self, response: Response) -> Answer:
        message, tools = response.message, response.tools
        if code := why_unfinished(message):
            return Answer(unfinished=code)
        written = [*message.tool_calls, *message.invalid_tool_calls]
        calls = [self._proposal(call, tools) for call in written]
        text = clean(words_of(message, is_conversation=bool(tools.names)))
        if len(text) > self._limits.max_message_chars:
            code = "cut_off"
        elif has_written_call(text, tools.names):
            code = "malformed"
        if code:  # Real calls beside such a text are whole, so they stand.
            return Answer(calls=calls) if calls else Answer(unfinished=code)
        return Answer(text=text, calls=calls, message=stored(message, text, response.origin))

    def _proposal(self, call: Mapping[str, Any], tools: Toolset) -> Proposal:
        name, args = tools.read(call.get("name") or "unnamed", call.get("args"))
        fault = "the arguments are not valid JSON"
        if args is not None:
            code = unstorable(args := to_json(args), self._limits.max_args_chars, self._limits)
            fault = f"the arguments are {code.replace('_', ' ')}" if code else ""
        name = name if name in tools.names else clip(clean(name), 64)
        return Proposal(
            id=clean(call.get("id") or ""), name=name, args={} if fault else args, fault=fault
        )


def _estimated(request: ModelRequest, message: AIMessage) -> Usage:
    """Counts for a server that reports none, so that a session's budget still runs out."""
    read = "".join([*(sent.text for sent in request.messages), canonical(request.tools)])
    return Usage(size_of_text(read), size_of([message]), 0, 0)
