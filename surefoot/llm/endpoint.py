"""One chat model, taken out of the host's wrappers, and one request to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langgraph.constants import TAG_NOSTREAM

from surefoot.errors import DefinitionError
from surefoot.jsonable import Json, canonical
from surefoot.llm.history import History, with_cached_system, with_reasoning_content
from surefoot.llm.providers import traits_of
from surefoot.llm.retries import is_bad_request
from surefoot.llm.schemas import Toolset

_CACHE_MARK = {"type": "ephemeral"}
_REASONING = "reasoning"
# What we add to a request and can do without, each with the words of an error that objects to it.
_OPTIONS = {
    "tool_choice": r"tool.?choice",
    "temperature": r"temperature",
    "cache_control": r"cache.?(control|point)|prompt caching",
    _REASONING: r"signature|thinking|reasoning|encrypted|\brs_",
}

Wrappers = tuple[RunnableBindingBase[Any, Any], ...]


@dataclass(frozen=True)
class Request:
    """A prompt, the tools to offer, whether one must be called, and the host's callbacks."""

    messages: Sequence[BaseMessage]
    tools: Sequence[Json]
    must_call: bool
    config: RunnableConfig | None


@dataclass(frozen=True)
class Response:
    """A model's message, the tools that it was offered, and the mark of what it answered."""

    message: AIMessage
    tools: Toolset
    origin: str


class Endpoint:
    """A chat model. `wrappers` are the host's `bind`, `with_config` and `with_retry` around it."""

    def __init__(self, role: str, model: Any, wrappers: Wrappers) -> None:
        bound = {k: v for wrapper in reversed(wrappers) for k, v in wrapper.kwargs.items()}
        self.argument = argument = role.removeprefix("strong_")
        if not (isinstance(model, Runnable) and hasattr(model, "bind_tools")):
            raise DefinitionError(f"{argument} must be a langchain-core chat model, not {model!r}")
        if bound.keys() & {"tools", "toolConfig"}:
            raise DefinitionError(f"{argument} has tools bound to it: give those to the agent")
        self.role, self.traits = role, traits_of(model, bound, role)
        self._model: Any = model
        self._wrappers = wrappers
        self._extra_body = bound.get("extra_body") or getattr(model, "extra_body", None) or {}
        self._options = self.traits.options
        self._toolsets: dict[str, Toolset] = {}
        self._runnables: dict[tuple[str, frozenset[str]], Runnable[Any, Any]] = {}

    async def ask(self, request: Request) -> Response:
        """Send a request. If the provider objects to something that we added, send it without."""
        toolset, options = self._toolset(request.tools), self._options | {_REASONING}
        if not request.tools:  # A prompt with no tools is no conversation, and won't be sent again.
            options -= {"tool_choice", "cache_control"}
        if not request.must_call:
            options -= {"tool_choice"}
        refused: set[str] = set()
        while True:
            try:
                response = await self._send(request, toolset, options - refused)
            except Exception as error:
                if not (option := _objected_to(error, options - refused)):
                    raise
                refused.add(option)
            else:
                self._options -= refused
                return response

    async def _send(self, request: Request, tools: Toolset, options: frozenset[str]) -> Response:
        as_they_came = _REASONING in options
        history = History(request.messages, self.traits, tools.digest, as_they_came=as_they_came)
        messages = history.messages
        arguments: dict[str, Any] = {}
        if "cache_control" in options:
            arguments["cache_control"] = _CACHE_MARK
            if self.traits.provider == "anthropic":  # Bedrock's client marks this by itself.
                messages = with_cached_system(messages, _CACHE_MARK)
        if self.traits.wants_reasoning_content and tools.schemas:
            body = {**self._extra_body, "messages": with_reasoning_content(messages)}
            arguments["extra_body"] = body
        message = await self._runnable(tools, options).ainvoke(
            messages, request.config, **arguments
        )
        return Response(message, tools, history.origin)

    def _toolset(self, tools: Sequence[Json]) -> Toolset:
        if (key := canonical(tools)) not in self._toolsets:
            self._toolsets[key] = Toolset(tools, open_objects=self.traits.open_objects)
        return self._toolsets[key]

    def _runnable(self, tools: Toolset, options: frozenset[str]) -> Runnable[Any, Any]:
        key = (tools.digest, options)
        if key not in self._runnables:
            model = self._model
            if "temperature" in options:  # On a copy: the host's object may serve other work.
                model = model.model_copy(update={"temperature": 0})
            forced = {"tool_choice": "any"} if "tool_choice" in options else {}
            try:
                model = model.bind_tools(tools.schemas, **forced) if tools.schemas else model
            except NotImplementedError:
                model = model.bind(tools=tools.schemas)
            for wrapper in reversed(self._wrappers):
                model = wrapper.model_copy(update={"bound": model})
            # A host's graph may stream tokens to its customer, and these are not checked yet.
            self._runnables[key] = model.with_config(tags=[TAG_NOSTREAM])
        return self._runnables[key]


def endpoints(role: str, model: Any, wrappers: Wrappers = ()) -> list[Endpoint]:
    """The chat models in what the host gave for a role, in the order in which to try them."""
    if isinstance(model, RunnableWithFallbacks):
        return [found for one in model.runnables for found in endpoints(role, one, wrappers)]
    if isinstance(model, RunnableBindingBase):
        return endpoints(role, model.bound, (*wrappers, model))
    return [Endpoint(role, model, wrappers)]


def _objected_to(error: Exception, options: frozenset[str]) -> str | None:
    if not is_bad_request(error):
        return None
    named = (name for name, words in _OPTIONS.items() if re.search(words, str(error), re.I))
    return next((name for name in named if name in options), None)
