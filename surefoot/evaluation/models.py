"""The chat models that evaluation itself uses: naming one, asking it, and what a run may spend."""

import asyncio
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from surefoot.errors import SurefootError
from surefoot.jsonable import clean, clip
from surefoot.llm.finished import why_unfinished

TIMEOUT = 120


class Unscored(SurefootError):
    """The work can't go on, through no fault of the agent."""


def named_model(name: str) -> BaseChatModel:
    """`model@URL` for an OpenAI-style endpoint, or a name for LangChain's `init_chat_model`."""
    try:
        if found := re.fullmatch(r"(.+?)@(https?://.+)", name):
            # OpenAI's own key must not go to whatever address was typed.
            key = os.environ.get("SUREFOOT_MODEL_KEY") or "none"
            client = import_module("langchain_openai").ChatOpenAI
            model = client(model=found[1], base_url=found[2], api_key=key, max_retries=0)
        else:
            model = import_module("langchain.chat_models").init_chat_model(name)
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0].replace("_", "-")
        raise SurefootError(f"the model {name!r} needs: pip install {package}") from error
    except Exception as error:
        raise SurefootError(f"can't make the model {name!r}: {clip(str(error), 200)}") from error
    return cast(BaseChatModel, model)


async def ask(model: BaseChatModel, prompt: Sequence[BaseMessage], seconds: float) -> AIMessage:
    """One whole answer, with no retry beyond the client's own. Anything less is `Unscored`."""
    try:
        async with asyncio.timeout(seconds):
            message = await model.ainvoke(prompt)
    except TimeoutError:
        raise Unscored(f"the model gave no answer in {seconds:g} seconds") from None
    except Exception as error:
        cause = clip(clean(f"{type(error).__name__}: {error}"), 300)
        raise Unscored(f"the model failed: {cause}") from error
    if code := why_unfinished(message):
        raise Unscored(f"the model's answer was {code.replace('_', ' ')}")
    return message


@dataclass
class Budget:
    """What a run's trials have spent between them, at the agent's prices."""

    cap: float | None = None
    spent: float = 0

    def check(self) -> None:
        if self.cap is not None and self.spent >= self.cap:
            raise Unscored(f"the run reached its cap on cost, {self.cap:g}")
