"""From a message to its readings: which requests it holds, and which it rules out."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from surefoot.understanding.intents.classifier import Classifier, Embedder
from surefoot.understanding.intents.clauses import Request, cut, parts, requests
from surefoot.understanding.intents.encoder import Encoder, default_encoder
from surefoot.understanding.intents.vocabulary import Vocabulary
from surefoot.understanding.language import Language
from surefoot.understanding.reading import Reading

Examples: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]
Ranking: TypeAlias = list[tuple[str, float]]
Rank: TypeAlias = Callable[[str], Ranking]

_CLEAR = 0.95
"""A part of a message says less than the whole, so it must be this sure to count alone."""
_FAINT = 0.2
_MAX_CHARACTERS = 600


class IntentReader:
    def __init__(
        self, examples: Examples, vocabulary: Vocabulary, embedder: Embedder | None
    ) -> None:
        self._vocabulary = vocabulary
        self._classifier = Classifier(dict(examples), vocabulary, embedder)
        self._negative = {
            intent for intent, phrases in examples if self._is_negative(intent, phrases)
        }

    def read(self, text: str, min_confidence: float) -> list[Reading]:
        as_written = cache(self._classifier.rank)

        @cache
        def rank(part: str) -> Ranking:
            return self._rank_wanted(part, as_written)

        def judge(part: str) -> str | None:
            return _best(rank(part), max(min_confidence, _CLEAR))

        if len(text) > _MAX_CHARACTERS:
            # People say what they want at the start or the end of a long letter.
            half = _MAX_CHARACTERS // 2
            found = [Request(text, f"{text[:half]}\n{text[-half:]}")]
        else:
            found = requests(cut(text, self._vocabulary), self._vocabulary, judge)
        readings = [_reading(r.text, rank(r.gist), min_confidence) for r in found]
        return [r.but(also=self._left_over(r, rank, min_confidence)) for r in readings]

    def _left_over(self, reading: Reading, rank: Rank, min_confidence: float) -> list[Reading]:
        """Parts too weak to count alone, which the reading's intent would leave unanswered."""
        if reading.intent is None or len(reading.text) > _MAX_CHARACTERS:
            return []
        candidates = parts(cut(reading.text, self._vocabulary))
        left = [
            (c, apart) for c, apart in candidates if dict(rank(c.text))[reading.intent] < _FAINT
        ]
        if len(left) == len(candidates):  # only together do they make the request
            return []
        found = []
        for clause, apart in left:
            gist = self._vocabulary.conjunction.sub("", clause.text, count=1)
            part = _reading(clause.text, rank(gist), min_confidence)
            asks = clause.wonders or (clause.asks and part.confidence >= _FAINT)
            if (apart and asks) or (part.intent and (apart or clause.wonders)):
                found.append(part)
        return found

    def _is_negative(self, intent: str, phrases: tuple[str, ...]) -> bool:
        """Whether a negation is the usual way to ask for it: "don't send me e-mail"."""
        spans = filter(None, map(self._vocabulary.negated, phrases))
        negations = sum(_best(self._classifier.rank(span), 0.5) == intent for span in spans)
        return negations >= len(phrases) / 4

    def _rank_wanted(self, text: str, rank: Rank) -> Ranking:
        """The ranking without the clauses that turn an intent down."""
        wanted = ""
        for clause in cut(text, self._vocabulary):
            refused = _best(rank(self._vocabulary.negated(clause.text)), 0.5)
            if refused is None or refused in self._negative:
                wanted += clause.text
        return rank(wanted) if wanted else [(intent, 0.0) for intent, _ in rank(text)]


def train(
    examples: Examples,
    languages: tuple[Language, ...],
    embeddings: Embedder | Literal["default"] | None,
) -> IntentReader:
    if embeddings is None or isinstance(embeddings, str):
        return _shared(examples, languages, default_encoder() if embeddings else None)
    return IntentReader(examples, _vocabulary(languages, glossed=False), embeddings)


@lru_cache(maxsize=16)
def _shared(
    examples: Examples, languages: tuple[Language, ...], encoder: Encoder | None
) -> IntentReader:
    return IntentReader(examples, _vocabulary(languages, glossed=True), encoder)


_vocabulary = lru_cache(maxsize=16)(Vocabulary)


def _reading(text: str, ranked: Ranking, min_confidence: float) -> Reading:
    intent = _best(ranked, min_confidence)
    return Reading(intent=intent, confidence=ranked[0][1], ranked=ranked, text=text)


def _best(ranked: Ranking, at_least: float) -> str | None:
    intent, confidence = ranked[0]
    return intent if confidence >= at_least and confidence > 0 else None
