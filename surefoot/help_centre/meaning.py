"""Comparing a question with passages by meaning. The encoder knows only English."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from surefoot.help_centre.passages import Article, Passage, sentences_of
from surefoot.help_centre.terms import is_latin
from surefoot.local.intents.encoder import Encoder

_BATCH = 64
_OPENING = 2000
"""The encoder reads no further than this into an article."""


class Meaning:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        # An article's vectors, and the row at which each passage's begin. An edit drops them.
        self._vectors: WeakKeyDictionary[Article, tuple[NDArray[np.float32], list[int]]]
        self._vectors = WeakKeyDictionary()

    def knows(self, articles: Sequence[Article]) -> bool:
        return all(article in self._vectors for article in articles)

    def lacks_at_most(self, most: int, articles: Sequence[Article]) -> bool:
        new = (article for article in articles if article not in self._vectors)
        texts = (text for article in new for views in _views(article) for text in views)
        return next(islice(texts, most, None), None) is None

    def embed(self, articles: Sequence[Article]) -> None:
        for article in (article for article in articles if article not in self._vectors):
            views = list(_views(article))
            texts = [text for some in views for text in some]
            batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
            vectors = np.concatenate([self._encoder.embed_documents(batch) for batch in batches])
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            self._vectors[article] = vectors, list(accumulate(map(len, views[:-1]), initial=0))

    def nearness(self, question: str, articles: Sequence[Article]) -> NDArray[np.float64]:
        """How near the question is to each passage, to its article and to its nearest sentence."""
        asked = self._encoder.embed_query(question)
        asked, scores = asked / np.linalg.norm(asked), []
        for vectors, starts in map(self._vectors.__getitem__, articles):
            near = (vectors @ asked).astype(np.float64)
            article, passage = near[starts], near[np.add(starts, 1)]
            scores.append(0.4 * article + 0.3 * passage + 0.3 * np.maximum.reduceat(near, starts))
        return np.concatenate(scores)


def heading_of(article: Article, passage: Passage) -> str:
    return ". ".join(filter(None, [article.title, passage.heading, article.keywords]))


def _views(article: Article) -> Iterator[list[str]]:
    """The texts that stand for each passage. Its article is first, and it is second."""
    parts = (f"{passage.heading}. {passage.text}" for passage in article.passages)
    whole = " ".join([f"{article.title}.", *parts])[:_OPENING]
    for passage in article.passages:
        heading = heading_of(article, passage)
        views = [whole, f"{heading}. {passage.text}", heading, *sentences_of(passage.text)]
        yield views if is_latin(passage.text) else [".", "."]
