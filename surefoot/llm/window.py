"""A model's context window: how much of a prompt it holds, and a prompt cut down to that."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from surefoot.jsonable import Json, canonical, shortened
from surefoot.llm.prompts import STATE

_LEAST_ROOM, _LEAST_CHARS = 300, 200
_PER_MESSAGE, _PER_IMAGE = 5, 1000
_ALL_BUT_DENSE = bytes(set(range(256)) - set(b'0123456789{}[]":,-_/'))
# The words of llama.cpp, vLLM and servers like them. LangChain has a class for the large providers.
_TOO_LONG = re.compile(
    r"exceed.{0,30}context[ _](size|length|window|limit)|context[ _](size|length).{0,12}exceeded"
    r"|maximum (context|model) length|(prompt|input).{0,30} too long",
    re.I,
)
_STATED = re.compile(r"(?:context size \(|maximum (?:context|model) length (?:is|of) )(\d+)", re.I)


class Overflow(Exception):
    """A prompt, with its answer, does not fit the model's context window."""


@dataclass
class Window:
    """One model's window, as far as its profile or its server has said."""

    tokens: int | None
    max_output: int | None
    cuts_silently: bool

    def room(self, messages: Sequence[BaseMessage], tools: Sequence[Json]) -> int | None:
        """The tokens that are left beside the system message, the tools and the answer."""
        if not self.tokens:
            return None
        system = "".join(m.text for m in messages[:1] if isinstance(m, SystemMessage))
        for_answer = min(self.max_output or self.tokens // 8, self.tokens // 2)
        room = self.tokens - for_answer - len(f"{system}{canonical(tools)}".encode()) // 4
        if room < _LEAST_ROOM and self.cuts_silently:
            raise Overflow(
                f"a window of {self.tokens} tokens is too small for the tools and policy"
            )
        # This is only an estimate, so a server that would refuse the prompt is left to do so.
        return room if room >= _LEAST_ROOM else None

    def is_exceeded(self, error: Exception) -> bool:
        """Whether an error says that the prompt is too long. A size that it states is kept."""
        if stated := _STATED.search(str(error)):
            self.tokens = int(stated[1])
        # The class is known by its name, since older versions of langchain-core lack it.
        kinds = {kind.__name__ for kind in type(error).__mro__}
        return "ContextOverflowError" in kinds or bool(_TOO_LONG.search(str(error)))

    def was_filled(self, read: int, written: int) -> bool:
        """Whether an answer that was cut off ran into the window's end, and not into its cap."""
        return read > 1500 and written < min(self.max_output or 256, 256)


def size_of(messages: Sequence[BaseMessage]) -> int:
    """The tokens of all but the system message. The estimate errs on the high side."""
    size = 0
    for message in messages:
        if not isinstance(message, SystemMessage):
            size += _PER_MESSAGE + size_of_text(message.text)
        if isinstance(message, AIMessage):
            size += size_of_text(canonical(message.tool_calls))
        elif isinstance(message.content, list):
            size += _PER_IMAGE * sum(block["type"] != "text" for block in message.content_blocks)
    return size


def size_of_text(text: str) -> int:
    """Prose has four bytes to a token. A digit, a mark of JSON or a Chinese character is one."""
    data = text.encode(errors="replace")
    dense = len(data.translate(None, _ALL_BUT_DENSE))
    return (len(data) + 3 * dense + (len(data) - len(text)) // 2) // 4


def lengths(longest: int, least: int = _LEAST_CHARS) -> Iterator[int]:
    """Ever smaller limits on a text's length, down to `least`."""
    while longest > least:
        yield (longest := max(longest * 4 // 5, least))


def fitted(messages: Sequence[BaseMessage], room: int) -> Sequence[BaseMessage]:
    """The prompt with its longest messages shortened, each with a word on what is left out.

    The customer's last message and the desk's last note of its state are the last to be touched.
    """
    human = [message for message in messages if isinstance(message, HumanMessage)]
    notes = [message for message in human if message.text.startswith(STATE)]
    shorter = messages
    for spared in ({id(message) for message in (*human[-1:], *notes[-1:])}, set()):
        for length in lengths(max(len(message.text) for message in messages)):
            shorter = [m if id(m) in spared else _cut(m, length) for m in messages]
            if size_of(shorter) <= room:
                return shorter
    return shorter


def _cut(message: BaseMessage, length: int) -> BaseMessage:
    text = message.content
    if isinstance(message, SystemMessage) or not isinstance(text, str) or len(text) <= length:
        return message
    half = length // 2
    short = f"{text[:half]}… [{len(text) - 2 * half} characters left out] …{text[-half:]}"
    if isinstance(message, ToolMessage):
        with suppress(ValueError):
            short = canonical(shortened(json.loads(text), length))
    return message.model_copy(update={"content": short})
