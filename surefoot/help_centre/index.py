"""Finding the passages that answer a question, by its words and by its meaning."""

import math
import os
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from surefoot.help_centre.files import Passage, sentences_of
from surefoot.local.intents.encoder import Encoder, default_encoder
from surefoot.text.language import Table, load_language
from surefoot.text.writing import both_ends, split_words

_LANGUAGES = ("en", "zh")
_HAN = re.compile("[\u3400-\u9fff]+")
# People write both "Wi-Fi" and "wifi", but the halves of "cooling-off" are words of their own.
_HYPHEN = re.compile(r"(?:(?<=\b\w)|(?<=\b\w\w))-")
_MOST_TERMS = 60
# The rest were chosen on the tuning questions of benchmarks/articles.
_IN_TITLE, _ELSEWHERE = 1.5, 0.7
"""What a word counts for in a passage's headings, and in the rest of its article. Else it is 1."""
_UNKNOWN_PAIR = 0.3
"""A pair of characters that no article has may well straddle two words."""
_FREQUENCY = 0.1
"""The weight of BM25, which puts the passage first that dwells on the words."""
_WORDS = 0.15
"""The weight of the words beside the meaning."""
_FITS_BY_BOTH, _FITS_BY_WORDS, _FITS_BY_CHARACTERS = 0.38, 0.4, 0.53


class _Pack(Table):
    ignored: str = ""


class Index:
    """Built at the first search, in each process. It blocks, so use it in a worker thread."""

    def __init__(self, passages: Sequence[Passage], *, use_encoder: bool) -> None:
        self._passages, self._use_encoder = passages, use_encoder
        paths = {path: at for at, path in enumerate(dict.fromkeys(p.path for p in passages))}
        self._article = np.array([paths[passage.path] for passage in passages])
        self._keywords = [_keywords(passage) for passage in passages]
        self._locks: dict[int, threading.Lock] = {}
        self._databases: dict[int, Database] = {}
        self._vectors: tuple[NDArray[np.float32], list[int]] | None = None

    def search(self, question: str, most: int) -> list[Passage]:
        """The passages that fit, best first."""
        question = both_ends(question)
        asked = set(dict(_terms(question)))
        # The author has said that a question with one of an article's keywords is about it.
        is_named = [any(keyword <= asked for keyword in keywords) for keywords in self._keywords]
        scores = self._margins(question) + is_named
        return [self._passages[at] for at in np.argsort(-scores)[:most] if scores[at] >= 0]

    def _margins(self, question: str) -> NDArray[np.float64]:
        """By how much each passage is above the least score that counts as an answer."""
        # The encoder knows only English.
        encoder = default_encoder() if self._use_encoder and _is_latin(question) else None
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            words = self._by_words(question)
            if encoder is None:
                return words - (_FITS_BY_WORDS if _is_latin(question) else _FITS_BY_CHARACTERS)
            return self._by_meaning(question, encoder) + _WORDS * words - _FITS_BY_BOTH

    def _by_words(self, question: str) -> NDArray[np.float64]:
        """The share of the question that each passage holds, with rare words counting most."""
        table, articles = self._database().table("passages"), self._article.max() + 1
        held, frequency = np.zeros(len(self._passages)), np.zeros(len(self._passages))
        asked = 0.0
        for term, weight in list(dict(_terms(question)).items())[:_MOST_TERMS]:
            here = np.zeros(len(self._passages))
            for row in table.search(f'"{term}"', columns=["id"], include_rank=True):
                here[row["id"]] = 1
                frequency[row["id"]] -= row["rank"] * weight
            here[[row["id"] for row in table.search(f'title:"{term}"', columns=["id"])]] = _IN_TITLE
            holders = np.unique(self._article[here > 0])
            if not len(holders) and len(term) == 2 and _HAN.fullmatch(term):
                weight *= _UNKNOWN_PAIR
            weight *= math.log(1 + articles / max(len(holders), 1))
            held += weight * np.maximum(here, _ELSEWHERE * np.isin(self._article, holders))
            asked += weight
        if not held.any():
            return held
        dwelling = 1 - _FREQUENCY + _FREQUENCY * frequency / frequency.max()
        return np.asarray(held / asked * dwelling)

    def _by_meaning(self, question: str, encoder: Encoder) -> NDArray[np.float64]:
        """How near the question is to each passage, to its article and to its nearest sentence."""
        if self._vectors is None:
            articles = (list(some) for _, some in groupby(self._passages, key=lambda p: p.path))
            views = [list(_views(passage, article)) for article in articles for passage in article]
            vectors = np.array(encoder.embed_documents([view for some in views for view in some]))
            starts = np.cumsum([0, *map(len, views)])[:-1].tolist()
            self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), starts
        (vectors, starts), asked = self._vectors, encoder.embed_query(question)
        near = (vectors @ asked / np.linalg.norm(asked)).astype(np.float64)
        article, passage = near[starts], near[np.add(starts, 1)]
        return np.asarray(0.4 * article + 0.3 * passage + 0.3 * np.maximum.reduceat(near, starts))

    def _database(self) -> Database:
        if os.getpid() not in self._databases:
            database = Database(sqlite3.connect(":memory:", check_same_thread=False))
            table = database.table("passages")
            table.insert_all(
                {"id": at, "title": _indexed(_heading(p)), "text": _indexed(p.text)}
                for at, p in enumerate(self._passages)
            )
            table.enable_fts(["title", "text"], tokenize="porter unicode61")
            self._databases[os.getpid()] = database
        return self._databases[os.getpid()]


def _views(passage: Passage, article: list[Passage]) -> Iterator[str]:
    """The texts that stand for a passage. Its article is first, and it is second."""
    if not _is_latin(passage.text):
        yield from (".", ".")
        return
    heading = _heading(passage)
    yield " ".join([f"{passage.title}.", *(f"{part.heading}. {part.text}" for part in article)])
    yield from (f"{heading}. {passage.text}", heading, *sentences_of(passage.text))


def _keywords(passage: Passage) -> list[set[str]]:
    listed = re.split("[,;，；、]", passage.keywords)
    return [terms for keyword in listed if (terms := set(dict(_terms(keyword))))]


def _heading(passage: Passage) -> str:
    return ". ".join(filter(None, [passage.title, passage.heading, passage.keywords]))


def _is_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 4 * sum(letter < "\u0250" for letter in letters) > 3 * len(letters)


def _indexed(text: str) -> str:
    return " ".join(term for term, _ in _terms(text))


def _terms(text: str) -> Iterator[tuple[str, float]]:
    """A text's words, each with its weight. Chinese has no spaces, so pairs of characters serve."""
    languages = [load_language(code) for code in _LANGUAGES]
    words = split_words(_HYPHEN.sub("", text), languages).words
    joined = "".join(word if _HAN.fullmatch(word) else f" {word} " for word in words)
    for word in _ignored().sub(" ", joined).split():
        if _HAN.fullmatch(word):
            yield from ((character, 0.5) for character in word)
            yield from ((word[at : at + 2], 1.0) for at in range(len(word) - 1))
        elif word[0].isalnum():
            yield word, 1.0


@cache
def _ignored() -> re.Pattern[str]:
    packs = (load_language(code).section("search", _Pack) for code in _LANGUAGES)
    words = sorted((word for pack in packs for word in pack.ignored.split()), key=len, reverse=True)
    return re.compile("|".join(word if _HAN.fullmatch(word) else rf"\b{word}\b" for word in words))
