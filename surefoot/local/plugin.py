"""The local reader as an agent plugs it in: one trained model, and a reader for each message."""

from collections.abc import Sequence
from typing import Literal

from langchain_core.embeddings import Embeddings

from surefoot.execution.run import Run
from surefoot.local.intents.model import IntentModel
from surefoot.local.reader import LocalReader
from surefoot.local.values import check_pack
from surefoot.state import AgentState
from surefoot.text.language import Language
from surefoot.tools.registry import Registry


class LocalReading:
    def __init__(
        self,
        tools: Registry,
        languages: Sequence[Language],
        embeddings: Embeddings | Literal["default"] | None,
    ) -> None:
        for language in languages:
            check_pack(language)
        self.intents = IntentModel.of(tools, languages, embeddings)

    def __call__(self, state: AgentState, run: Run) -> LocalReader:
        return LocalReader(state, run, self.intents)
