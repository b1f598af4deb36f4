"""From a message to its readings: which requests it holds, and which it rules out."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from surefoot.understanding.classifier import Classifier, Embedder
from surefoot.understanding.clauses import cut, requests
from surefoot.understanding.encoder import Encoder, default_encoder
from surefoot.understanding.language import Language
from surefoot.understanding.reading import Reading
from surefoot.understanding.wording import Wording

Examples: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]
Ranking: TypeAlias = list[tuple[str, float]]
Rank: TypeAlias = Callable[[str], Ranking]

_CLEAR = 0.7
"""A part of a message says less than the whole, so it must be this sure to count alone."""
_MAX_CHARACTERS = 600


class IntentReader:
    def __init__(self, examples: Examples, wording: Wording, embedder: Embedder | None) -> None:
        self._wording = wording
        self._classifier = Classifier(dict(examples), wording, embedder)
        # For a tool with the example "don't send me e-mail", the negation is the request.
        self._negative = {
            intent
            for intent, phrases in examples
            for negated in filter(None, map(wording.negated, phrases))
            if _best(self._rank(negated), 0.5) == intent
        }

    def read(self, text: str, min_confidence: float) -> list[Reading]:
        plain_rank = cache(self._rank)

        @cache
        def rank(part: str) -> Ranking:
            return self._heeding_negation(part, plain_rank)

        def judge(part: str) -> str | None:
            return _best(rank(part), max(min_confidence, _CLEAR))

        clauses = cut(text, self._wording) if len(text) <= _MAX_CHARACTERS else []
        found = requests(clauses, self._wording, judge) if len(clauses) > 1 else []
        parts = [part for part, _ in found] if len(found) > 1 else [text]
        readings: list[Reading] = []
        for at, part in enumerate(parts):
            ranked = rank(part)
            if len(found) > 1 and ranked[0][0] != found[at][1] and readings:
                ranked = readings[-1].ranked
            intent = _best(ranked, min_confidence)
            readings.append(
                Reading(intent=intent, confidence=ranked[0][1], ranked=ranked, text=part)
            )
        return readings

    def _rank(self, text: str) -> Ranking:
        return self._classifier.rank(text)

    def _heeding_negation(self, text: str, rank: Rank) -> Ranking:
        if len(text) > _MAX_CHARACTERS:
            text = f"{text[: _MAX_CHARACTERS // 2]} {text[-_MAX_CHARACTERS // 2 :]}"
        if not self._wording.negated(text):
            return rank(text)
        unwanted, rest = set(), ""
        for clause in cut(text, self._wording):
            intent = _best(rank(self._wording.negated(clause.text)), 0.5)
            if intent and intent not in self._negative:
                unwanted.add(intent)
            else:
                rest += clause.text
        return rank(rest)


def train(
    examples: Examples,
    languages: tuple[Language, ...],
    embeddings: Embedder | Literal["default"] | None,
) -> IntentReader:
    if embeddings is None or isinstance(embeddings, str):
        return _shared(examples, languages, default_encoder() if embeddings else None)
    return IntentReader(examples, _wording(languages, glossed=False), embeddings)


@lru_cache(maxsize=16)
def _shared(
    examples: Examples, languages: tuple[Language, ...], encoder: Encoder | None
) -> IntentReader:
    return IntentReader(examples, _wording(languages, glossed=True), encoder)


_wording = lru_cache(maxsize=16)(Wording)


def _best(ranked: Ranking, at_least: float) -> str | None:
    intent, confidence = ranked[0]
    return intent if confidence >= at_least and confidence > 0 else None
