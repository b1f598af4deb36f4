"""Kernel ridge regression from example phrases to intents.

It is solved in closed form, so training is quick and repeatable. Its scores fall to zero away
from the examples, so the same bar for "none of these" serves one intent or hundreds.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot.understanding.ngrams import NgramIndex
from surefoot.understanding.wording import Wording

Floats: TypeAlias = NDArray[np.floating[Any]]

_SPELLING_SHARE = 0.15
_CURVE = 1.8
_RIDGE = 0.08
_SHARPNESS = 25.0
_PLAIN_LEAD = 0.5
"""With this lead on spelling alone, the encoder is not asked: it would agree."""
_CLAIMED_BY_MEANING, _CLAIMED_BY_SPELLING = 0.6, 0.45
"""A background phrase this close to an example is the agent's business after all."""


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
        count = len(labelled)
        texts = [text for text, _ in labelled] + [wording.plain(t) for t in wording.background]
        targets = np.zeros((len(texts), len(examples)))
        targets[np.arange(count), [label for _, label in labelled]] = 1
        # The more examples an intent has, the higher its own messages score.
        self._bar = 0.07 + 0.06 * math.log(min(count / len(examples), 40))

        self._index = NgramIndex([wording.with_gloss(text) for text in texts])
        spelling = self._index.pairs()
        claimed = spelling[:, :count].max(axis=1) >= _CLAIMED_BY_SPELLING
        if embedder is not None:
            vectors = _unit(embedder.embed_documents([wording.gloss(text) for text in texts]))
            # Some models find all sentences alike; what unrelated phrases share is taken out.
            self._centre = vectors[count:].sum(axis=0) / max(len(texts) - count, 1)
            self._vectors = _unit(vectors - self._centre)
            meaning = self._vectors @ self._vectors.T
            claimed = meaning[:, :count].max(axis=1) >= _CLAIMED_BY_MEANING
            self._by_both = _fit(_kernel(spelling, meaning), targets, claimed)
        self._by_spelling = _fit(spelling, targets, claimed)

    def scores(self, text: str) -> Floats:
        plain = self._wording.plain(text)
        spelling = self._index.compare(self._wording.with_gloss(plain)).astype(np.float32)
        scores: Floats = spelling @ self._by_spelling
        second, first = np.sort(np.append(scores, 0))[-2:]
        if self._embedder is None or (first - max(second, 0) >= _PLAIN_LEAD):
            return scores
        vector = _unit(self._embedder.embed_query(self._wording.gloss(plain)))
        return _kernel(spelling, self._vectors @ _unit(vector - self._centre)) @ self._by_both

    def rank(self, text: str) -> list[tuple[str, float]]:
        """Every intent with its probability, best first. What is missing from 1 is out of scope."""
        if not self._wording.has_words(text):
            return [(intent, 0.0) for intent in self._intents]
        odds = np.exp(_SHARPNESS * (self.scores(text).astype(np.float64) - self._bar))
        chances = odds / (1 + odds.sum())
        return [(self._intents[i], float(chances[i])) for i in np.argsort(-chances, kind="stable")]


def _fit(kernel: Floats, targets: Floats, claimed: NDArray[np.bool_]) -> Floats:
    kept = targets.any(axis=1) | ~claimed
    system = kernel[np.ix_(kept, kept)] + _RIDGE * np.eye(kept.sum())
    weights = np.zeros(targets.shape, dtype=np.float32)
    weights[kept] = np.linalg.solve(system, targets[kept])
    return weights


def _kernel(spelling: Floats, meaning: Floats) -> Floats:
    curved = np.expm1(_CURVE * meaning) / math.expm1(_CURVE)
    mixed: Floats = _SPELLING_SHARE * spelling + (1 - _SPELLING_SHARE) * curved
    return mixed


def _unit(vectors: Any) -> Floats:
    given = np.asarray(vectors, dtype=np.float32)
    unit: Floats = given / (np.linalg.norm(given, axis=-1, keepdims=True) + 1e-9)
    return unit
