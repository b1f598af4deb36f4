"""A prompt's messages, put as one model takes them.

Each message depends only on those before it. So a prompt that begins with an earlier prompt still
does afterwards, which keeps a provider's cache warm.
"""

import re
from collections.abc import Sequence

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
    convert_to_openai_messages,
)

from surefoot.jsonable import Json, digest
from surefoot.llm.answer import ORIGIN, with_calls
from surefoot.llm.finished import words_of
from surefoot.llm.providers import Traits
from surefoot.llm.schemas import portable_name

_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_SILENCE = "…"


class History:
    """The messages for one request. `origin` is the mark for the answer to it.

    A model's own messages go back as they came. Any other is reduced to its words and calls: one
    from another model, or one whose reasoning was signed for a prompt that has since changed.
    """

    def __init__(
        self, messages: Sequence[BaseMessage], traits: Traits, tools: str, *, as_they_came: bool
    ) -> None:
        self.messages: list[BaseMessage] = []
        self.origin = _chain(traits.identity, tools) if traits.signs_prefix else traits.identity
        self._traits, self._as_they_came = traits, as_they_came
        self._ids: dict[str | None, str] = {}
        self._used: set[str] = set()
        for message in messages:
            if isinstance(message, AIMessage):
                self._add_answer(message)
            elif isinstance(message, ToolMessage):
                self._add_result(message)
            elif isinstance(message, HumanMessage):
                self._add_human(message)
            else:
                self._append(message)

    def _add_answer(self, message: AIMessage) -> None:
        origin = message.response_metadata.get(ORIGIN)
        is_own = self._as_they_came and origin == self.origin
        calls = [self._call(call, is_own) for call in message.tool_calls]
        words = words_of(message, is_conversation=True)
        if not (words or calls):
            return  # Providers refuse an empty message.
        if self._traits.speaks_second and not self._follows(HumanMessage, ToolMessage):
            self._append(HumanMessage(_SILENCE))
        self._append(with_calls(message if is_own else AIMessage(words), calls))

    def _call(self, call: ToolCall, is_own: bool) -> ToolCall:
        # Some servers number each answer's calls from 0, and others refuse an id that comes twice.
        call_id = call["id"] or ""
        if call_id in self._used or not (_PORTABLE_ID.fullmatch(call_id) or (is_own and call_id)):
            call_id = f"call_{digest([call_id, len(self._used)])[:24]}"
        self._ids[call["id"]] = call_id
        self._used.add(call_id)
        args = {portable_name(key): value for key, value in call["args"].items()}
        return ToolCall(id=call_id, name=portable_name(call["name"]), args=args, type="tool_call")

    def _add_result(self, message: ToolMessage) -> None:
        update = {
            "tool_call_id": self._ids.get(message.tool_call_id, message.tool_call_id),
            "name": message.name and portable_name(message.name),
        }
        self._append(message.model_copy(update=update))

    def _add_human(self, message: HumanMessage) -> None:
        if isinstance(message.content, str) and not message.content.strip():
            message = HumanMessage(_SILENCE)
        if self._traits.alternates and self._follows(ToolMessage):
            self._append(AIMessage(_SILENCE))
        elif self._traits.alternates and self._follows(HumanMessage):
            message = HumanMessage(f"{self.messages.pop().text}\n\n{message.text}")
        self._append(message)

    def _follows(self, *kinds: type[BaseMessage]) -> bool:
        return bool(self.messages) and isinstance(self.messages[-1], kinds)

    def _append(self, message: BaseMessage) -> None:
        self.messages.append(message)
        if self._traits.signs_prefix:
            calls = message.tool_calls if isinstance(message, AIMessage) else None
            self.origin = _chain(self.origin, [message.type, repr(message.content), calls])


def _chain(before: str, more: Json) -> str:
    return digest([before, more])[:12]


def with_cached_system(messages: Sequence[BaseMessage], mark: Json) -> list[BaseMessage]:
    """The messages with Anthropic's cache mark after the system message, which sessions share."""
    first, *rest = messages
    if isinstance(first, SystemMessage) and first.text:
        first = SystemMessage([{"type": "text", "text": str(first.text), "cache_control": mark}])
    return [first, *rest]


def with_reasoning_content(messages: Sequence[BaseMessage]) -> list[Json]:
    """The messages in OpenAI's format, with the reasoning that DeepSeek wants back."""
    converted = []
    for message in messages:
        if isinstance(message, AIMessage):
            plain = AIMessage(str(message.text), tool_calls=message.tool_calls)
            reasoning = message.additional_kwargs.get("reasoning_content", "")
            converted.append(convert_to_openai_messages(plain) | {"reasoning_content": reasoning})
        else:
            converted.append(convert_to_openai_messages(message))
    return converted
