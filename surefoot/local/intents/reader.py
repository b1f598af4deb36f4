"""From a message to its readings: which requests it holds, and which it rules out."""

from functools import cache, lru_cache, partial
from typing import TypeAlias

from surefoot.local.intents.classifier import Classifier, Embedder
from surefoot.local.intents.clauses import Clause, cut, parts, requests
from surefoot.local.intents.encoder import Encoder
from surefoot.local.intents.lookalikes import Lookalikes
from surefoot.local.intents.vocabulary import Intent, Vocabulary, ids_in
from surefoot.state import Reading
from surefoot.text.language import Language

Examples: TypeAlias = tuple[Intent, ...]
Ranking: TypeAlias = list[tuple[str, float]]

_CLEAR = 0.95
"""A part of a message says less than the whole, so it must be this sure to count alone."""
_FAINT = 0.2
_NOT = "~"
_MAX_CHARACTERS = 600
_MOST_SKIMMED = 30


class IntentReader:
    def __init__(
        self, examples: Examples, vocabulary: Vocabulary, embedder: Embedder | None
    ) -> None:
        self.vocabulary = vocabulary
        self.classifier = Classifier({i.name: i.examples for i in examples}, vocabulary, embedder)
        self.negative = {i.name for i in examples if self._is_negative(i.name, i.examples)}
        names = [intent.name for intent in examples]
        self.lookalikes = {i.name: Lookalikes(i, vocabulary, names) for i in examples if i.is_write}
        # What is not one tool may well be another, so each has a classifier of its own for that.
        self._opposites = {
            i.name: Classifier({i.name: i.examples, _NOT: i.not_examples}, vocabulary, embedder)
            for i in examples
            if i.not_examples
        }

    def rank(self, text: str) -> Ranking:
        """Every intent with its probability, which is 0 if the text is more like its opposite."""
        ranked = dict(self.classifier.rank(text))
        for name, opposites in self._opposites.items():
            if ranked[name] >= _FAINT and opposites.rank(text)[0][0] == _NOT:
                ranked[name] = 0
        return sorted(ranked.items(), key=lambda item: -item[1])

    def read(self, text: str, min_confidence: float) -> list[Reading]:
        return _MessageReader(self, min_confidence).readings(text)

    def clauses(self, text: str) -> list[str]:
        is_long = len(text) > _MAX_CHARACTERS
        return [text] if is_long else [clause.text for clause in cut(text, self.vocabulary)]

    def _is_negative(self, intent: str, phrases: tuple[str, ...]) -> bool:
        """Whether a negation is the usual way to ask for it: "don't send me e-mail"."""
        spans = filter(None, map(self.vocabulary.negated, phrases))
        negations = sum(_best(self.classifier.rank(span), 0.5) == intent for span in spans)
        return negations >= len(phrases) / 4


class _MessageReader:
    """The reading of one message, in which no part is cut or classified twice."""

    def __init__(self, reader: IntentReader, min_confidence: float) -> None:
        self._vocabulary, self._negative = reader.vocabulary, reader.negative
        self._lookalikes, self._min_confidence = reader.lookalikes, min_confidence
        self._cut = cache(partial(cut, vocabulary=reader.vocabulary))
        self._rank_as_written = cache(reader.rank)
        self._ranks: dict[str, Ranking] = {}

    def readings(self, text: str) -> list[Reading]:
        if len(text) > _MAX_CHARACTERS:
            # People say what they want at the start or the end of a long letter.
            half = _MAX_CHARACTERS // 2
            reading = self._reading(text, f"{text[:half]}\n{text[-half:]}")
            return [reading.but(is_partly_read=self._asks_for_more(reading))]
        found = requests(self._cut(text), self._vocabulary, self._clear_intent)
        readings = [self._reading(request.text, request.gist) for request in found]
        return [reading.but(also=self._left_over(reading)) for reading in readings]

    def _asks_for_more(self, letter: Reading) -> bool:
        """Whether some clause of a long letter is a request that its two ends did not show."""
        clauses = [c for c in dict.fromkeys(self._cut(letter.text)) if not c.tells]
        clauses.sort(key=lambda clause: not clause.asks)
        for clause in clauses[:_MOST_SKIMMED]:
            ranked = self._rank(clause.text[:_MAX_CHARACTERS])
            intent = _best(ranked, self._min_confidence if clause.asks else _CLEAR)
            if intent not in (None, letter.intent):
                return True
        return any(clause.asks for clause in clauses[_MOST_SKIMMED:])

    def _reading(self, text: str, gist: str) -> Reading:
        ranked = self._rank(gist)
        intent = _best(ranked, self._min_confidence)
        return Reading(intent=intent, confidence=ranked[0][1], ranked=ranked, text=text)

    def _clear_intent(self, part: str) -> str | None:
        return _best(self._rank(part), max(self._min_confidence, _CLEAR))

    def _left_over(self, reading: Reading) -> list[Reading]:
        """Parts too weak to count alone, which the reading's intent would leave unanswered."""
        if reading.intent is None:
            return []
        candidates = parts(self._cut(reading.text))
        left = [
            (clause, apart)
            for clause, apart in candidates
            if dict(self._rank(clause.text))[reading.intent] < _FAINT
        ]
        if len(left) == len(candidates):
            # The clauses make the request only when they are read together.
            return []
        found = []
        for clause, apart in left:
            gist = self._vocabulary.conjunction.sub("", clause.text, count=1)
            part = self._reading(clause.text, gist)
            if apart or (part.intent and clause.wonders):
                found.append(part)
            elif clause.asks and not part.intent:
                found.append(part.but(confidence=0))
        return found

    def _rank(self, text: str) -> Ranking:
        """The ranking without the clauses that turn an intent down."""
        if text not in self._ranks:
            kept = [clause for clause in self._cut(text) if not self._turns_down(clause.text)]
            wanted = "".join(clause.text for clause in kept)
            if any(clause.asks for clause in kept) and not ids_in(wanted):
                # In "don't cancel A1001, tell me where it is", the id says what "it" is.
                wanted = " ".join([*ids_in(text), wanted])
            ranked = self._doubted(self._rank_as_written(wanted or text), kept)
            self._ranks[text] = ranked if wanted else [(intent, 0.0) for intent, _ in ranked]
        return self._ranks[text]

    def _doubted(self, ranked: Ranking, clauses: list[Clause]) -> Ranking:
        """The ranking with its first intent made unsure, if only a look-alike speaks for it."""
        intent, confidence = ranked[0]
        if intent not in self._lookalikes or confidence < _FAINT:
            return ranked
        doubts = {clause: self._lookalikes[intent].doubt(clause.text) for clause in clauses}
        plain = "".join(clause.text for clause in clauses if not doubts[clause])
        if not any(doubts.values()) or (
            plain and _best(self._rank_as_written(plain), 0.5) == intent
        ):
            return ranked
        # An aside may still hint at the request, so it is worth asking about. An opposite is not.
        left = 0 if "opposite" in doubts.values() else min(confidence, self._min_confidence / 2)
        return sorted([(intent, left), *ranked[1:]], key=lambda item: -item[1])

    def _turns_down(self, clause: str) -> bool:
        negated = self._vocabulary.negated(clause)
        refused = _best(self._rank_as_written(negated), 0.5) if negated else None
        return refused is not None and refused not in self._negative


def train(
    examples: Examples, languages: tuple[Language, ...], embedder: Embedder | None
) -> IntentReader:
    """A reader for these examples. Agents share one, unless the embedder is the host's."""
    if embedder is None or isinstance(embedder, Encoder):
        return _shared(examples, languages, embedder)
    return IntentReader(examples, _vocabulary(languages, glossed=False), embedder)


@lru_cache(maxsize=16)
def _shared(
    examples: Examples, languages: tuple[Language, ...], encoder: Encoder | None
) -> IntentReader:
    return IntentReader(examples, _vocabulary(languages, glossed=True), encoder)


_vocabulary = lru_cache(maxsize=16)(Vocabulary)


def _best(ranked: Ranking, at_least: float) -> str | None:
    intent, confidence = ranked[0]
    return intent if confidence >= at_least and confidence > 0 else None
