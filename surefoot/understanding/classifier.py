"""Kernel ridge regression from example phrases to intents.

It is solved in closed form, so training is quick and repeatable. Its scores fall to zero away
from the examples, so one bar for "none of these" serves one intent or hundreds.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot.understanding.ngrams import NgramIndex
from surefoot.understanding.wording import Wording

Floats: TypeAlias = NDArray[np.floating[Any]]

_SPELLING_SHARE = 0.3
_CURVE = 1.5
_RIDGE = 0.1
_SHARPNESS = 16.0
_BAR = 0.25
_BAR_SPELLING = 0.2
_CLAIMED = 0.6
_CLAIMED_SPELLING = 0.45


class Embedder(Protocol):
    """What is needed of a langchain-core `Embeddings`."""

    def embed_documents(self, texts: list[str], /) -> Sequence[Any]: ...
    def embed_query(self, text: str, /) -> Any: ...


class Classifier:
    def __init__(
        self, examples: Mapping[str, Sequence[str]], wording: Wording, embedder: Embedder | None
    ) -> None:
        self._intents = list(examples)
        self._wording = wording
        self._embedder = embedder
        labelled = [
            (text, label)
            for label, (intent, phrases) in enumerate(examples.items())
            for text in dict.fromkeys(map(wording.plain, [*phrases, intent.replace("_", " ")]))
        ]
        texts = [text for text, _ in labelled] + [wording.plain(t) for t in wording.background]
        self._index = NgramIndex([wording.with_gloss(text) for text in texts])
        spelling, meaning = self._index.pairs(), None
        if embedder:
            self._vectors = _unit(embedder.embed_documents([wording.gloss(t) for t in texts]))
            meaning = self._vectors @ self._vectors.T

        # A background phrase that is close to an example is this agent's business after all.
        count = len(labelled)
        likeness, limit = (spelling, _CLAIMED_SPELLING) if meaning is None else (meaning, _CLAIMED)
        kept = likeness[:, :count].max(axis=1) < limit
        kept[:count] = True

        targets = np.zeros((len(texts), len(examples)))
        targets[np.arange(count), [label for _, label in labelled]] = 1
        kernel = _kernel(spelling, meaning)[np.ix_(kept, kept)]
        self._weights = np.zeros(targets.shape, dtype=np.float32)
        self._weights[kept] = np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel)), targets[kept])

    def scores(self, text: str) -> Floats:
        plain = self._wording.plain(text)
        meaning = None
        if self._embedder:
            meaning = self._vectors @ _unit(self._embedder.embed_query(self._wording.gloss(plain)))
        spelling = self._index.compare(self._wording.with_gloss(plain))
        return _kernel(spelling, meaning).astype(np.float32) @ self._weights

    def rank(self, text: str) -> list[tuple[str, float]]:
        """Every intent with its probability, best first. What is missing from 1 is out of scope."""
        if not self._wording.has_words(text):
            return [(intent, 0.0) for intent in self._intents]
        bar = _BAR if self._embedder else _BAR_SPELLING
        odds = np.exp(_SHARPNESS * (self.scores(text).astype(np.float64) - bar))
        chances = odds / (1 + odds.sum())
        return [(self._intents[i], float(chances[i])) for i in np.argsort(-chances, kind="stable")]


def _kernel(spelling: Floats, meaning: Floats | None) -> Floats:
    if meaning is None:
        return spelling
    curved = np.expm1(_CURVE * meaning) / np.expm1(_CURVE)
    mixed: Floats = _SPELLING_SHARE * spelling + (1 - _SPELLING_SHARE) * curved
    return mixed


def _unit(vectors: Any) -> Floats:
    given = np.asarray(vectors, dtype=np.float32)
    unit: Floats = given / (np.linalg.norm(given, axis=-1, keepdims=True) + 1e-9)
    return unit
