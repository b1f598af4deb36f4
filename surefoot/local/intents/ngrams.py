"""Likeness of spelling: TF-IDF over character n-grams, in any script."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.intp]

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no space between words: Thai, Lao, kana and Han."""

_WORD = re.compile(rf"([{UNSPACED}]+)|([^\W{UNSPACED}]+)")


class NgramIndex:
    """An inverted index that gives a text's cosine to each of the indexed texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._ids: dict[str, int] = {}
        self._rows = [
            np.array([self._ids.setdefault(g, len(self._ids)) for g in _grams(text)], dtype=np.intp)
            for text in texts
        ]
        grams = np.concatenate(self._rows)
        owners = np.repeat(np.arange(self._size), [len(row) for row in self._rows])
        self._counts = np.bincount(grams)
        self._starts = np.cumsum(self._counts) - self._counts
        self._owners = owners[np.argsort(grams, kind="stable")]
        self._weights = (1 + np.log((1 + self._size) / (1 + self._counts))) ** 2
        self._unseen = (1 + np.log(1 + self._size)) ** 2
        self._norms = np.sqrt(np.bincount(owners, self._weights[grams], self._size)) + 1e-9

    def pairs(self, rows: Indices, columns: Indices) -> NDArray[np.float32]:
        """The cosine of each indexed text in `rows` to each in `columns`."""
        cosines = np.empty((len(rows), len(columns)), dtype=np.float32)
        for at, row in enumerate(rows):
            cosines[at] = self._cosines(self._rows[row], 0)[columns]
        return cosines

    def compare(self, text: str) -> NDArray[np.float64]:
        grams = _grams(text)
        known = np.array([self._ids[g] for g in grams if g in self._ids], dtype=np.intp)
        return self._cosines(known, len(grams) - len(known))

    def _cosines(self, grams: Indices, unseen: int) -> NDArray[np.float64]:
        counts, weights = self._counts[grams], self._weights[grams]
        shifts = np.repeat(self._starts[grams] - np.cumsum(counts) + counts, counts)
        owners = self._owners[shifts + np.arange(len(shifts))]
        shared = np.bincount(owners, np.repeat(weights, counts), self._size)
        # Unseen n-grams count in the length, so a text that is mostly new is like nothing.
        length = np.sqrt(weights.sum() + unseen * self._unseen) + 1e-9
        cosines: NDArray[np.float64] = shared / (self._norms * length)
        return cosines


def _grams(text: str) -> tuple[str, ...]:
    found: list[str] = []
    words: list[str] = []
    for unspaced, word in _WORD.findall(text):
        run, sizes = (unspaced, (1, 2)) if unspaced else (f" {word} ", (3, 4))
        found += (run[i : i + n] for n in sizes for i in range(len(run) - n + 1))
        if word:
            words.append(run)
    return tuple(dict.fromkeys([*found, *words, *map("".join, pairwise(words))]))
