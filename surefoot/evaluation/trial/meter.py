"""Counting the model calls of one conversation, whoever makes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from surefoot.llm.answer import Usage

_WATCHING: ContextVar["Meter | None"] = ContextVar("surefoot_meter", default=None)
register_configure_hook(_WATCHING, inheritable=True)


@dataclass
class ModelCall:
    messages: list[BaseMessage]
    settings: dict[str, Any]
    """What was sent beside the messages, such as the model's name and the tools."""
    round: int
    """One more than the latest round that had ended when this call began."""
    usage: Usage | None = None


class Meter(BaseCallbackHandler):
    run_inline = True

    def __init__(self) -> None:
        self.calls: dict[UUID, ModelCall] = {}
        self.rounds = 0
        """The longest chain of calls, each of which began after the one before it had ended."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Count each LangChain model call made within, in this task or one that it starts."""
        token = _WATCHING.set(self)
        try:
            yield
        finally:
            _WATCHING.reset(token)

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **about: Any
    ) -> None:
        settings = about.get("invocation_params") or {}
        self.calls[run_id] = ModelCall(messages[0], settings, self.rounds + 1)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **about: Any) -> None:
        if call := self.calls.get(run_id):
            answer: Any = response.generations[0][0]
            call.usage, self.rounds = Usage.of(answer.message), max(self.rounds, call.round)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **about: Any) -> None:
        if call := self.calls.get(run_id):
            self.rounds = max(self.rounds, call.round)
