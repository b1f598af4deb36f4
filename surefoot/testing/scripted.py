"""A chat model that says what it is told to."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from surefoot.llm.forms import REVIEW, TRANSLATIONS


def call(tool: str, /, **args: Any) -> ToolCall:
    """A tool call for a script."""
    return ToolCall(name=tool, args=args, id=None)


class ScriptEnded(IndexError):
    """The log gives only an error's class, so this one says what happened."""


class ScriptedModel(BaseChatModel):
    """Gives its answers in order, and keeps each prompt in `prompts`.

    An answer is text, a `call(...)`, a list of calls, an `AIMessage`, an exception to raise, or a
    function from the prompt to one of those. Past the end it raises, unless `repeat` starts over.

    As a reviewer it uses up no answer, and adds nothing to `prompts`. `review(kind, subject)`
    returns a reason to object, or `None`. `kind` is `write`, `reply`, `consent` or `condition`,
    and `subject` is the call as text, or the reply or message. It names no language, and
    translates nothing.
    """

    answers: list[Any]
    repeat: bool = False
    review: Callable[[str, str], str | None] | None = None
    prompts: list[list[BaseMessage]] = Field(default_factory=list)

    def __init__(
        self,
        answers: Sequence[Any],
        review: Callable[[str, str], str | None] | None = None,
        *,
        repeat: bool = False,
    ) -> None:
        super().__init__(answers=list(answers), review=review, repeat=repeat)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        about = messages[-1].response_metadata if messages else {}
        if TRANSLATIONS in about:
            return ChatResult(generations=[ChatGeneration(message=AIMessage("{}"))])
        asked = about.get(REVIEW)
        message = self._reviewed(**asked) if asked else self._next_answer(messages)
        if message.usage_metadata is None:
            read = count_tokens_approximately(messages)
            written = count_tokens_approximately([message])
            usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
            message = message.model_copy(update={"usage_metadata": usage})
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _next_answer(self, messages: list[BaseMessage]) -> AIMessage:
        number = len(self.prompts)
        self.prompts.append(messages)
        if number >= len(self.answers) and not self.repeat:
            raise ScriptEnded(f"the script has {len(self.answers)} answers, and was asked for more")
        answer = self.answers[number % len(self.answers)]
        return _as_message(answer(messages) if callable(answer) else answer)

    def _reviewed(self, kind: str, subjects: list[str], decisions: list[str]) -> AIMessage:
        found = [self.review and self.review(kind, subject) for subject in subjects]
        reasons = {number: reason for number, reason in enumerate(found, 1) if reason}
        form = {"reason": " ".join(dict.fromkeys(reasons.values())), "numbers": list(reasons)}
        return _as_message(call(REVIEW, decision=decisions[bool(reasons)], confidence=1, **form))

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
