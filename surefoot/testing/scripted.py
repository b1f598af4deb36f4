"""A chat model that says what it is told to."""

from collections.abc import Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field


def call(tool: str, /, **args: Any) -> ToolCall:
    """A tool call for a script."""
    return ToolCall(name=tool, args=args, id=None)


class ScriptedModel(BaseChatModel):
    """Gives its answers in order, and keeps each prompt in `prompts`.

    An answer is text, a `call(...)`, a list of calls, an `AIMessage`, an exception to raise, or a
    function from the prompt to one of those. Past the end it raises, unless `repeat` starts over.
    """

    answers: list[Any]
    repeat: bool = False
    prompts: list[list[BaseMessage]] = Field(default_factory=list)

    def __init__(self, answers: Sequence[Any], *, repeat: bool = False) -> None:
        super().__init__(answers=list(answers), repeat=repeat)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        number = len(self.prompts)
        self.prompts.append(messages)
        if number >= len(self.answers) and not self.repeat:
            raise IndexError(f"the script has {len(self.answers)} answers, and was asked for more")
        answer = self.answers[number % len(self.answers)]
        message = _as_message(answer(messages) if callable(answer) else answer)
        if message.usage_metadata is None:
            read = count_tokens_approximately(messages)
            written = count_tokens_approximately([message])
            usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
            message = message.model_copy(update={"usage_metadata": usage})
        return ChatResult(generations=[ChatGeneration(message=message)])

    async def _agenerate(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> ChatResult:
        return self._generate(messages)


def _as_message(answer: Any) -> AIMessage:
    if isinstance(answer, BaseException):
        raise answer
    if isinstance(answer, AIMessage):
        return answer
    if isinstance(answer, str):
        return AIMessage(answer)
    return AIMessage("", tool_calls=answer if isinstance(answer, list) else [answer])
