"""One chat model, out of the host's wrappers: a request to it, and which errors to retry."""

import random
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.retry import RunnableRetry
from langgraph.constants import TAG_NOSTREAM
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from surefoot.errors import DefinitionError
from surefoot.jsonable import Json, canonical
from surefoot.llm.clients import adjusted, call_once, only_blocks
from surefoot.llm.history import History, with_cached_system
from surefoot.llm.providers import traits_of
from surefoot.llm.schemas import Toolset
from surefoot.llm.window import Overflow, Window
from surefoot.tools.threads import in_thread

_CACHE_MARK = {"type": "ephemeral"}
_REASONING = "reasoning"
# The liberties that we take with a request, each with the words of an error that objects to it.
_OPTIONS = {
    "any_order": r"roles? must alternate|(unexpected|last) role|successive|consecutive",
    "unsigned_calls": r"missing.{0,10}thought.?signature",
    "unreasoned_answers": r"reasoning_content.{0,60}(passed back|missing)|missing.{0,9}reasoning_c",
    "stream_usage": r"stream_options|include_usage",
    "tool_choice": r"tool.?choice",
    "temperature": r"temperature",
    "cache_control": r"cache.?(control|point)|prompt caching",
    _REASONING: r"signature|thinking|reasoning|encrypted|\brs_",
}

Wrappers = tuple[RunnableBindingBase[Any, Any], ...]

_TRIES = 2
_PAUSE = (0.1, 0.3)
_STATUSES = (408, 409, 429)
_NAMES = ("Timeout", "Connect", "RateLimit", "Overloaded", "Unavailable")


@dataclass(frozen=True)
class ModelRequest:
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
        self._bound, self._options = bound, self.traits.options
        is_ollama = self.traits.provider == "ollama"
        self.window = Window(self.traits.window, self.traits.max_output, cuts_silently=is_ollama)
        self.tries = 1 if any(isinstance(one, RunnableRetry) for one in wrappers) else _TRIES
        self._toolsets: dict[str, Toolset] = {}
        self._runnables: dict[tuple[str, frozenset[str]], Runnable[Any, Any]] = {}

    async def ask(self, request: ModelRequest) -> Response:
        """Send a request. If the provider objects to one of our options, send it without."""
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
                if _status(error) != 429 and self.window.is_exceeded(error):
                    raise Overflow(str(error)) from error
                if not (option := _objected_to(error, options - refused)):
                    raise
                refused.add(option)
            else:
                self._options -= refused
                return response

    async def _send(
        self, request: ModelRequest, tools: Toolset, options: frozenset[str]
    ) -> Response:
        history = History(request.messages, self.traits, tools.digest, options)
        messages = history.messages
        arguments: dict[str, Any] = {}
        if "cache_control" in options:
            arguments["cache_control"] = _CACHE_MARK
            if self.traits.provider == "anthropic":  # Bedrock's client marks this by itself.
                messages = with_cached_system(messages, _CACHE_MARK)
        if self.traits.provider == "ollama" and "options" in self._bound:  # These replace all.
            arguments["options"] = {**self._bound["options"], "num_ctx": self.traits.window}
        if self.traits.provider.startswith("gcp.") and hasattr(self._model, "vertexai"):
            arguments["max_retries"] = 1  # Google's client counts the first try too.
        runnable = self._runnable(tools, options)
        if only_blocks(self._model):
            work = partial(call_once, self._model, runnable, messages, request.config, **arguments)
            message = await in_thread(self, work)
        else:
            message = await runnable.ainvoke(messages, request.config, **arguments)
        return Response(message, tools, history.origin)

    def _settings(self, options: frozenset[str]) -> dict[str, Any]:
        """What we set on our copy of the model. The host's object may serve other work."""
        settings: dict[str, Any] = {"temperature": 0} if "temperature" in options else {}
        if "stream_usage" in self.traits.options:
            settings["stream_usage"] = "stream_usage" in options
        if self.traits.provider == "ollama":
            settings["num_ctx"] = self.traits.window
        if self.traits.provider == "mistral_ai":
            settings["max_retries"] = 1  # Its client counts the first try too.
        return settings

    def _toolset(self, tools: Sequence[Json]) -> Toolset:
        if (key := canonical(tools)) not in self._toolsets:
            self._toolsets[key] = Toolset(tools, open_objects=self.traits.open_objects)
        return self._toolsets[key]

    def _runnable(self, tools: Toolset, options: frozenset[str]) -> Runnable[Any, Any]:
        key = (tools.digest, options)
        if key not in self._runnables:
            model = adjusted(self._model, self._settings(options))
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
        options &= {"any_order"}  # llama.cpp may report a chat template's objection as a 500.
    named = (name for name, words in _OPTIONS.items() if re.search(words, str(error), re.I))
    return next((name for name in named if name in options), None)


def retrying(tries: int, patience: float) -> AsyncRetrying:
    """One retry of a passing failure, unless the provider asks for a wait beyond `patience`."""

    def is_worth_it(error: BaseException) -> bool:
        return _is_passing(error) and _retry_after(error) <= patience

    def pause(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return _retry_after(error) + random.uniform(*_PAUSE)

    return AsyncRetrying(
        retry=retry_if_exception(is_worth_it),
        wait=pause,
        stop=stop_after_attempt(tries),
        reraise=True,
    )


def is_bad_request(error: BaseException) -> bool:
    """Whether the provider, or its client, objected to something in the request."""
    status = _status(error)
    return status in (400, 422) if status else isinstance(error, ValueError | TypeError)


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, Overflow):
        return False
    if status := _status(error):
        return status in _STATUSES or status >= 500
    if isinstance(flag := getattr(error, "is_retryable", None), bool):
        return flag
    return any(word in kind.__name__ for kind in type(error).__mro__ for word in _NAMES)


def _status(error: BaseException) -> int | None:
    for cause in _causes(error):
        holders = (cause, getattr(cause, "response", None))
        found = (*(getattr(h, "status_code", None) for h in holders), getattr(cause, "code", None))
        for status in (*found, _boto(cause).get("HTTPStatusCode")):
            if isinstance(status, int) and 400 <= status < 600:
                return status
    return None


def _retry_after(error: BaseException | None) -> float:
    """The seconds that the provider asked us to wait, or 0."""
    for cause in _causes(error):
        headers = getattr(getattr(cause, "response", None), "headers", None)
        headers = headers or _boto(cause).get("HTTPHeaders", {})
        if asked := headers.get("retry-after") or _retry_delay(cause):
            with suppress(ValueError):
                return max(0, float(asked))
            with suppress(ValueError):
                return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return 0


def _retry_delay(error: BaseException) -> str:
    """Google gives the wait in the error's body, as in "7s"."""
    match getattr(error, "details", None):
        case {"error": {"details": [*details]}}:
            delays = [d["retryDelay"] for d in details if isinstance(d, dict) and "retryDelay" in d]
            return str(delays[0]).removesuffix("s") if delays else ""
    return ""


def _boto(error: BaseException) -> Mapping[str, Any]:
    response = getattr(error, "response", None)
    return response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error and the one that it wraps: some clients keep the response only on the latter."""
    if error is not None:
        yield from filter(None, (error, error.__cause__))
