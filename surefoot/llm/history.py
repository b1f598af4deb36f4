"""A prompt's messages, put as one model takes them.

Each message depends only on those before it. So a prompt that begins with an earlier prompt still
does afterwards, which keeps a provider's cache warm.
"""

import base64
import re
from collections.abc import Sequence

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
)

from surefoot.jsonable import Json, digest
from surefoot.llm.answer import ORIGIN, with_calls
from surefoot.llm.clients import CALL_EXTRAS
from surefoot.llm.finished import words_of
from surefoot.llm.providers import Traits
from surefoot.llm.schemas import portable_name

# Mistral takes no other id, and every provider takes this one.
_PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")
_SILENCE = "…"
# Google's signature for a call that Gemini did not make. Its own client decodes a signature from
# base64 and encodes it for URLs, so it is given what comes out as the same word.
_UNSIGNED = "skip_thought_signature_validator"
_UNSIGNED_FOR_GOOGLES_CLIENT = base64.b64encode(base64.urlsafe_b64decode(_UNSIGNED)).decode()
_SIGNATURES = "__gemini_function_call_thought_signatures__"


class History:
    """The messages for one request. `origin` is the mark for the answer to it.

    A model's own messages go back as they came. Any other is reduced to its words and calls: one
    from another model, or one whose reasoning was signed for a prompt that has since changed.
    """

    def __init__(
        self, messages: Sequence[BaseMessage], traits: Traits, tools: str, options: frozenset[str]
    ) -> None:
        self.messages: list[BaseMessage] = []
        self.origin = _chain(traits.identity, tools) if traits.signs_prefix else traits.identity
        self._traits, self._options = traits, options
        self._alternates = "any_order" not in options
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
        is_own = "reasoning" in self._options and origin == self.origin
        calls = [self._call(call, is_own) for call in message.tool_calls]
        words = words_of(message, is_conversation=True)
        if not (words or calls):
            return  # Providers refuse an empty message.
        speaks_second = self._alternates or self._traits.speaks_second
        if speaks_second and not self._follows(HumanMessage, ToolMessage):
            self._append(HumanMessage(_SILENCE))
        self._append(self._completed(with_calls(message if is_own else AIMessage(words), calls)))

    def _completed(self, message: AIMessage) -> AIMessage:
        """The message with a stand-in for any signature or reasoning that the server insists on."""
        stand_ins: dict[str, Json] = {}
        if "unreasoned_answers" not in self._options and "reasoning" in self._options:
            stand_ins["reasoning_content"] = ""
        if "unsigned_calls" not in self._options and message.tool_calls:
            first = message.tool_calls[0]["id"]
            if not self._traits.provider.startswith("gcp."):
                stand_ins[CALL_EXTRAS] = {first: {"google": {"thought_signature": _UNSIGNED}}}
            elif ORIGIN not in message.response_metadata:
                stand_ins[_SIGNATURES] = {first: _UNSIGNED_FOR_GOOGLES_CLIENT}
        return message.model_copy(
            update={"additional_kwargs": stand_ins | message.additional_kwargs}
        )

    def _call(self, call: ToolCall, is_own: bool) -> ToolCall:
        # Some servers number each answer's calls from 0, and others refuse an id that comes twice.
        call_id = call["id"] or ""
        if call_id in self._used or not (_PORTABLE_ID.fullmatch(call_id) or (is_own and call_id)):
            call_id = made_up_id(call_id, len(self._used))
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
        if self._alternates and self._follows(ToolMessage):
            self._append(AIMessage(_SILENCE))
        elif self._alternates and self._follows(HumanMessage):
            message = _joined(self.messages.pop(), message)
        self._append(message)

    def _follows(self, *kinds: type[BaseMessage]) -> bool:
        return bool(self.messages) and isinstance(self.messages[-1], kinds)

    def _append(self, message: BaseMessage) -> None:
        self.messages.append(message)
        if self._traits.signs_prefix:
            calls = message.tool_calls if isinstance(message, AIMessage) else None
            self.origin = _chain(self.origin, [message.type, repr(message.content), calls])


def made_up_id(*seed: Json) -> str:
    """An id for a call that has none which a provider would take."""
    return digest(seed)[:9]


def _joined(*messages: BaseMessage) -> HumanMessage:
    if all(isinstance(message.content, str) for message in messages):
        return HumanMessage("\n\n".join(message.text for message in messages))
    parts = [[m.content] if isinstance(m.content, str) else m.content for m in messages]
    blocks = [block for part in parts for block in part]
    return HumanMessage([{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks])


def _chain(before: str, more: Json) -> str:
    return digest([before, more])[:12]


def with_cached_system(messages: Sequence[BaseMessage], mark: Json) -> list[BaseMessage]:
    """The messages with Anthropic's cache mark after the system message, which sessions share."""
    first, *rest = messages
    if isinstance(first, SystemMessage) and first.text:
        first = SystemMessage([{"type": "text", "text": str(first.text), "cache_control": mark}])
    return [first, *rest]
