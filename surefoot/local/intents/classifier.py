"""Kernel ridge regression from example phrases to intents.

It is solved in closed form, so training is quick and repeatable. Its scores fall to zero away
from the examples, so the same bar for "none of these" serves one intent or hundreds.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot.local.intents import cholesky
from surefoot.local.intents.encoder import Encoder
from surefoot.local.intents.ngrams import Indices, NgramIndex
from surefoot.local.intents.vocabulary import Vocabulary
from surefoot.text.typos import Typos

Floats: TypeAlias = NDArray[np.float32]

_SPELLING_SHARE = 0.15
_CURVE = 1.8
_RIDGE = 0.08
_BACKGROUND_RIDGE = 0.5
"""Background phrases are a guess at what is out of scope, so they are fitted more loosely."""
_SHARPNESS = 28.0
_PULL, _TYPICAL = 0.4, 0.45
"""A score gains this share of the cosine to its intent's mean vector, above a typical one."""
_PLAIN_LEAD = 0.5
"""With this lead on spelling alone, the encoder is not asked: it would agree."""
_SPELLING_SHORTFALL = 0.15
"""How much less alike two phrases of one meaning are by spelling than by embedding."""


class Embedder(Protocol):
    """What is needed of a langchain-core `Embeddings`."""

    def embed_documents(self, texts: list[str], /) -> Sequence[Any]: ...
    def embed_query(self, text: str, /) -> Any: ...


class Classifier:
    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        vocabulary: Vocabulary,
        embedder: Embedder | None,
    ) -> None:
        self._intents = list(examples)
        self._vocabulary = vocabulary
        self._embedder = embedder
        # A clause is ranked more than once while its message is read.
        self._scores = lru_cache(maxsize=16)(self._score)
        labelled = [
            (text, label)
            for label, (intent, phrases) in enumerate(examples.items())
            for text in dict.fromkeys(map(vocabulary.plain, [*phrases, intent.replace("_", " ")]))
        ]
        count = len(labelled)
        texts = [*(text for text, _ in labelled), *map(vocabulary.plain, vocabulary.background)]
        targets = np.zeros((len(texts), len(examples)), dtype=np.float32)
        targets[np.arange(count), [label for _, label in labelled]] = 1
        # The more examples an intent has, the closer its own messages come to one of them.
        richness = math.log(min(max(count / len(examples), 3), 20))
        self._bar = 0.088 * richness
        # A background phrase this close to an example is the agent's business after all.
        reach = 0.5 + 0.08 * richness

        # Without a vocabulary, a slip can't be told from a word that the examples lack.
        self._typos = Typos(texts, embedder.knows) if isinstance(embedder, Encoder) else None
        self._index = NgramIndex([vocabulary.with_gloss(text) for text in texts])
        own, background = np.arange(count), np.arange(count, len(texts))
        if embedder is None:
            likeness = self._index.pairs(background, own) + _SPELLING_SHORTFALL
        else:
            vectors = _unit(embedder.embed_documents([vocabulary.gloss(text) for text in texts]))
            # Some models find all sentences alike; what unrelated phrases share is taken out.
            self._centre = vectors[count:].sum(axis=0) / max(len(background), 1)
            self._vectors = _unit(vectors - self._centre)
            self._means = _unit(targets.T @ self._vectors)
            likeness = self._vectors[count:] @ self._vectors[:count].T
        kept = np.concatenate([own, background[likeness.max(axis=1) < reach]])
        bands = [(kept[rows], kept[: rows.stop]) for rows in cholesky.bands(len(kept))]
        spelling = [self._index.pairs(rows, columns) for rows, columns in bands]
        if embedder is not None:
            both = [
                _kernel(band, self._vectors[rows] @ self._vectors[columns].T)
                for band, (rows, columns) in zip(spelling, bands, strict=True)
            ]
            self._by_both = _fit(both, targets, kept)
        self._by_spelling = _fit(spelling, targets, kept)

    def _score(self, text: str) -> Floats:
        plain = self._vocabulary.plain(text)
        plain = self._typos.mend(plain) if self._typos else plain
        spelling = self._index.compare(self._vocabulary.with_gloss(plain)).astype(np.float32)
        scores: Floats = spelling @ self._by_spelling
        first, second = heapq.nlargest(2, [*scores.tolist(), 0, 0])
        if self._embedder is None or first - second >= _PLAIN_LEAD:
            return scores
        vector = _unit(self._embedder.embed_query(self._vocabulary.gloss(plain)))
        vector = _unit(vector - self._centre)
        scores = _kernel(spelling, self._vectors @ vector) @ self._by_both
        scores += _PULL * (self._means @ vector - _TYPICAL)
        return scores

    def rank(self, text: str) -> list[tuple[str, float]]:
        """Every intent with its probability, best first. What is missing from 1 is out of scope."""
        if not self._vocabulary.has_words(text):
            return [(intent, 0.0) for intent in self._intents]
        odds = np.exp(_SHARPNESS * (self._scores(text).astype(np.float64) - self._bar))
        chances = odds / (1 + odds.sum())
        return [(self._intents[i], float(chances[i])) for i in np.argsort(-chances, kind="stable")]


def _fit(kernel: Sequence[Floats], targets: Floats, kept: Indices) -> Floats:
    """The weight of each phrase for each intent. `kernel` is in bands, and is used up."""
    ridge = np.where(targets[kept].any(axis=1), _RIDGE, _BACKGROUND_RIDGE)
    for rows, band in zip(cholesky.bands(len(kept)), kernel, strict=True):
        band[:, rows] += np.diag(ridge[rows])
    weights = np.zeros_like(targets)
    weights[kept] = cholesky.solve(kernel, targets[kept])
    return weights


def _kernel(spelling: Floats, meaning: Floats) -> Floats:
    curved = np.expm1(_CURVE * meaning) / math.expm1(_CURVE)
    mixed: Floats = _SPELLING_SHARE * spelling + (1 - _SPELLING_SHARE) * curved
    return mixed


def _unit(vectors: Any) -> Floats:
    given = np.asarray(vectors, dtype=np.float32)
    unit: Floats = given / (np.linalg.norm(given, axis=-1, keepdims=True) + 1e-9)
    return unit
