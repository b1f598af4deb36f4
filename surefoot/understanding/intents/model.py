"""Reading intents locally, from the tools' examples."""

import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from surefoot.text.language import Language
from surefoot.understanding.reading import Reading

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from surefoot.understanding.intents.reader import IntentReader


class IntentModel:
    """Cheap to make: NumPy, the encoder and the training all wait for `prepare`."""

    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        languages: Sequence[Language],
        embeddings: "Embeddings | Literal['default'] | None" = "default",
    ) -> None:
        self._examples = tuple((name, tuple(texts)) for name, texts in examples.items() if texts)
        self._languages = tuple(languages)
        self._embeddings = embeddings
        self._lock = threading.Lock()
        self._reader: IntentReader | None = None

    def prepare(self) -> None:
        """Load and train, once. Like `read`, it blocks, so call it in a worker thread."""
        with self._lock:
            if self._examples and self._reader is None:
                from surefoot.understanding.intents.reader import train

                self._reader = train(self._examples, self._languages, self._embeddings)

    def read(self, text: str, min_confidence: float) -> list[Reading]:
        """One reading for each request, in order. Their texts add up to the message.

        A reading's `also` holds the parts of its text that seem to ask for something else.
        """
        self.prepare()
        if self._reader is None:
            return [Reading(confidence=0, text=text)]
        return self._reader.read(text, min_confidence)
