"""Finding the passages that answer a question, by its words and by its meaning."""

import math
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surefoot.help_centre.meaning import Meaning, heading_of
from surefoot.help_centre.passages import Article
from surefoot.help_centre.terms import HANGUL, UNSPACED, is_latin, refers_back, terms_of
from surefoot.text.writing import both_ends

_MOST_TERMS = 60
_QUOTE_START = 150
"""A quote is known again by so many characters. The state may have kept only its start."""
_FOLLOW_UP_WORDS = 2
_NEAR_ENOUGH = 0.15
"""A follow-up that shares no word with its article must be this near to it in meaning."""
# The rest were chosen on the tuning questions of benchmarks/articles.
_IN_TITLE, _ELSEWHERE = 1.5, 0.7
"""What a word counts for in a passage's headings, and in the rest of its article. Else it is 1."""
_UNKNOWN_PAIR = 0.3
"""A pair of characters that no article has may well straddle two words, or be an ending."""
_FREQUENCY = 0.1
"""The weight of BM25, which puts the passage first that dwells on the words."""
_WORDS = 0.15
"""The weight of the words beside the meaning."""
_FITS_BY_BOTH, _FITS_BY_WORDS, _FITS_BY_CHARACTERS = 0.38, 0.4, 0.53


@dataclass(frozen=True)
class _Match:
    """Where one term of a question is found."""

    term: str
    weight: float
    held: NDArray[np.float64]
    """What it counts for in each passage."""
    frequency: NDArray[np.float64]
    holders: set[int]
    """The articles that have it."""
    titled: set[int]
    """The articles that have it in their title."""


class Index:
    """It never changes, so any thread or forked process may search it."""

    def __init__(self, articles: list[Article], earlier: "Index | None" = None) -> None:
        self.articles = articles
        known = earlier._rows if earlier else {}
        self._rows: dict[Article, list[tuple[str, str, str]]] = {
            article: known.get(article) or list(_rows(article)) for article in articles
        }
        self._article = np.array([at for at, a in enumerate(articles) for _ in a.passages], int)
        self._quotes = [a.quote(passage) for a in articles for passage in a.passages]
        self._keywords = [_keywords(article) for article in articles]
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute(
                "create virtual table passages using "
                "fts5(title, heading, text, content='', tokenize='porter unicode61')"
            )
            rows = (row for rows in self._rows.values() for row in rows)
            db.executemany("insert into passages values (?, ?, ?)", rows)
            db.commit()
            self._database = db.serialize()

    def search(
        self, question: str, most: int, meaning: Meaning | None, last_quote: str
    ) -> list[str]:
        """Quotes of the passages that fit, best first."""
        if not self.articles:
            return []
        question = both_ends(question)
        matches = list(self._matches(question))
        words, near = self._by_words(matches), None
        if meaning and is_latin(question) and meaning.knows(self.articles):
            near = meaning.nearness(question, self.articles)
            scores = near + _WORDS * words - _FITS_BY_BOTH
        else:
            is_spaced = is_latin(question) or HANGUL.search(question)
            scores = words - (_FITS_BY_WORDS if is_spaced else _FITS_BY_CHARACTERS)
        # The author has said that a question with one of an article's keywords is about it.
        asked = {match.term for match in matches}
        is_named = np.array([any(words <= asked for words in some) for some in self._keywords])
        scores = scores + is_named[self._article]
        last = self._article_of(last_quote)
        if last is not None and not is_named.any() and _follows_up(question, matches, last):
            is_own = self._article == last
            is_near = near is not None and near[is_own].max() >= _NEAR_ENOUGH
            has_answer = is_near or not matches or words[is_own].any()
            scores = np.where(is_own & has_answer, scores - scores.min(), -1)
        ranked = (at for at in np.argsort(-scores, kind="stable") if scores[at] >= 0)
        return list(dict.fromkeys(self._quotes[at] for at in ranked))[:most]

    def _article_of(self, quote: str) -> int | None:
        found = (at for at, one in enumerate(self._quotes) if one.startswith(quote[:_QUOTE_START]))
        at = next(found, None) if quote else None
        return None if at is None else int(self._article[at])

    def _matches(self, question: str) -> Iterator[_Match]:
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(self._database)

            def find(columns: str, term: str) -> tuple[list[int], list[float]]:
                query = f'{{{columns}}}: "{term}"'
                rows = db.execute("select rowid - 1, -rank from passages(?)", [query]).fetchall()
                return [at for at, _ in rows], [rank for _, rank in rows]

            for term, weight in list(dict(terms_of(question)).items())[:_MOST_TERMS]:
                held, frequency = np.zeros((2, len(self._quotes)))
                places, ranks = find("heading text", term)
                held[places], frequency[places] = 1, ranks
                held[find("heading", term)[0]] = _IN_TITLE
                holders, titled = self._article[places], self._article[find("title", term)[0]]
                held = np.maximum(held, _ELSEWHERE * np.isin(self._article, holders))
                yield _Match(term, weight, held, frequency, set(holders), set(titled))

    def _by_words(self, matches: list[_Match]) -> NDArray[np.float64]:
        """The share of the question that each passage holds, with rare words counting most."""
        held, frequency = np.zeros(len(self._quotes)), np.zeros(len(self._quotes))
        asked = 0.0
        for match in matches:
            weight, term = match.weight, match.term
            frequency += match.frequency * weight
            is_piece = HANGUL.fullmatch(term) or (len(term) == 2 and UNSPACED.fullmatch(term))
            if is_piece and not match.holders:
                weight *= _UNKNOWN_PAIR
            weight *= math.log(1 + len(self.articles) / max(len(match.holders), 1))
            held += weight * match.held
            asked += weight
        if not held.any():
            return held
        dwelling = 1 - _FREQUENCY + _FREQUENCY * frequency / frequency.max()
        return np.asarray(held / asked * dwelling)


def _follows_up(question: str, matches: list[_Match], last: int) -> bool:
    """Whether the question is about the article last quoted, and has no subject of its own."""
    missing = [match for match in matches if last not in match.holders]
    if not refers_back(question):
        names_another = any(match.titled and last not in match.titled for match in matches)
        return bool(matches) and not missing and not names_another
    # Each pair of characters comes with its characters, so a word is about four terms.
    words = sum(1 if is_latin(match.term) else 0.25 for match in matches)
    names_another = words > 1 and any(match.titled and len(match.term) > 1 for match in missing)
    return not missing or (words <= _FOLLOW_UP_WORDS and not names_another)


def _rows(article: Article) -> Iterator[tuple[str, str, str]]:
    title = _indexed(article.title)
    for passage in article.passages:
        yield title, _indexed(heading_of(article, passage)), _indexed(passage.text)


def _keywords(article: Article) -> list[set[str]]:
    listed = filter(None, re.split("[,;，；、]", article.keywords))
    return [terms for keyword in listed if (terms := set(dict(terms_of(keyword))))]


def _indexed(text: str) -> str:
    return " ".join(term for term, _ in terms_of(text))
