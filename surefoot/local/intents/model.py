"""Reading intents locally, from the tools' examples."""

import os
import threading
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self

from surefoot.local.intents.vocabulary import Intent
from surefoot.state import Reading
from surefoot.text.language import Language
from surefoot.tools.contract import Contract

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from surefoot.local.intents.classifier import Embedder
    from surefoot.local.intents.reader import IntentReader


class IntentModel:
    """Cheap to make: NumPy, the encoder and the training all wait for `prepare`."""

    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        languages: Sequence[Language],
        embeddings: "Embeddings | Literal['default'] | None" = "default",
        not_examples: Mapping[str, Sequence[str]] = {},
        writes: Collection[str] = (),
    ) -> None:
        self._examples = tuple(
            Intent(name, tuple(texts), tuple(not_examples.get(name, ())), name in writes)
            for name, texts in examples.items()
            if texts
        )
        self._languages = tuple(languages)
        self._embeddings = embeddings
        # A lock for each process, since a fork may copy one that is held.
        self._locks: dict[int, threading.Lock] = {}
        self._embedder: Embedder | None = None
        self._reader: IntentReader | None = None

    @classmethod
    def of(
        cls,
        tools: Mapping[str, Contract],
        languages: Sequence[Language],
        embeddings: "Embeddings | Literal['default'] | None",
    ) -> Self:
        """The model for an agent's tools."""
        examples = {name: tool.examples for name, tool in tools.items()}
        opposites = {name: tool.not_examples for name, tool in tools.items()}
        writes = [name for name, tool in tools.items() if not tool.read_only]
        return cls(examples, languages, embeddings, opposites, writes)

    @property
    def is_hosts_own(self) -> bool:
        """Whether it uses the host's embeddings, which may call a provider."""
        return self._embeddings not in ("default", None)

    def prepare(self) -> None:
        """Load and train. Like `read`, it blocks, so call it in a worker thread.

        It trains once, and once more if the default encoder arrives after its deadline.
        """
        if not self._examples or self._embedder is not None:
            return
        from surefoot.local.intents.encoder import default_encoder
        from surefoot.local.intents.reader import train

        lock = self._locks.setdefault(os.getpid(), threading.Lock())
        # While another thread trains with a late encoder, the reader without it serves.
        if not lock.acquire(blocking=self._reader is None):
            return
        try:
            embedder = default_encoder() if isinstance(self._embeddings, str) else self._embeddings
            if self._reader is None or embedder is not self._embedder:
                self._reader = train(self._examples, self._languages, embedder)
                self._embedder = embedder
        finally:
            lock.release()

    def clauses(self, text: str) -> list[str]:
        """The clauses of a text that has been read."""
        return self._reader.clauses(text) if self._reader else [text]

    def read(self, text: str, min_confidence: float) -> list[Reading]:
        """One reading for each request, in order. Their texts add up to the message.

        A reading's `also` holds the parts of its text that seem to ask for something else.
        One that may only be a way of speaking, as "can you help?" is, has a confidence of 0.
        """
        self.prepare()
        if self._reader is None:
            return [Reading(confidence=0, text=text)]
        return self._reader.read(text, min_confidence)
