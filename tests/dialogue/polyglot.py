"""A reviewer that names languages from a table, and translates by marking each text."""

import json
from collections.abc import Callable

from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from surefoot.testing import ScriptedModel, call


def marked(language, text):
    return f"⟦{language} {text}⟧"


class Polyglot(ScriptedModel):
    """`hears` has a message's language, or its whole form. Any other is in the session's."""

    hears: dict = Field(default_factory=dict)
    translate: Callable = marked
    batches: list = Field(default_factory=list)
    read: list = Field(default_factory=list)
    is_down: bool = False

    def __init__(self, hears, review=None, translate=marked):
        super().__init__([], review)
        self.hears, self.translate = hears, translate

    def _generate(self, messages, *args, **kwargs):
        if "report_translations" not in messages[-1].response_metadata:
            return super()._generate(messages)
        given = json.loads(messages[-1].content)
        if "message" in given:
            self.read.append(given["message"])
            form = self.hears.get(given["message"], given["language_so_far"])
            form = {"written_in": form} if isinstance(form, str) else form
            answer = call("report_language", **form)
        elif self.is_down:
            raise ValueError("the provider is down")
        else:
            self.batches.append(list(given["texts"].values()))
            code = given["into"][-3:-1]
            texts = [{"id": n, "text": self.translate(code, x)} for n, x in given["texts"].items()]
            answer = call("report_translations", texts=texts)
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=[answer]))])
