"""Confidence against correctness, and which intents are taken for which."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from surefoot.evaluation.intervals import Estimate, share
from surefoot.evaluation.trial.results import Guess
from surefoot.state import Frozen

PRECISION = 0.95
FEWEST_LINES = 20
_BINS = 5


class Bin(Frozen):
    confidence: float
    right: Estimate


class Confusion(Frozen):
    label: str
    guess: str
    count: int
    examples: list[str]


class Calibration(Frozen):
    lines: int = 0
    bins: list[Bin] = []
    error: float | None = None
    """The mean gap between confidence and the share that was right."""
    threshold: float | None = None
    """The `min_confidence` with the most right readings less wrong ones, given `PRECISION`."""
    precision: Estimate = Estimate()
    coverage: Estimate = Estimate()

    def advice(self) -> str:
        """A sentence that suggests a `min_confidence`, or says why there is none."""
        if self.threshold is not None:
            return (
                f"Suggested min_confidence: {self.threshold:.2f}. It acts on "
                f"{self.coverage.as_share()} of {self.lines} lines, and reads "
                f"{self.precision.as_share()} of those rightly."
            )
        if self.lines < FEWEST_LINES:
            return f"A threshold needs {FEWEST_LINES} lines with an intent, not {self.lines}."
        return f"No threshold gets {PRECISION:.0%} of the lines right."


def calibrate(guesses: Sequence[Guess]) -> Calibration:
    """How well confidence predicts a right reading, and the best threshold for it."""
    lines = len({guess.text for guess in guesses})
    scored = [guess for guess in guesses if guess.guess != "none"]
    binned: dict[int, list[Guess]] = defaultdict(list)
    for guess in scored:
        binned[min(int(guess.confidence * _BINS), _BINS - 1)].append(guess)
    bins = [
        Bin(confidence=fmean(guess.confidence for guess in some), right=_right(some))
        for _, some in sorted(binned.items())
    ]
    gaps = sum(abs(b.confidence * b.right.count - b.right.sum) for b in bins)
    found = Calibration(lines=lines, bins=bins, error=gaps / len(scored) if scored else None)
    # Halfway between neighbours, so that a threshold leaves room for lines that were not seen.
    seen_at = sorted({0.0, *(guess.confidence for guess in scored)})
    levels = {round((low + high) / 2, 2) for low, high in pairwise(seen_at)}
    tried = {level: _right([g for g in scored if g.confidence >= level]) for level in levels}
    good = [level for level, right in tried.items() if (right.value or 0) >= PRECISION]
    if lines < FEWEST_LINES or not good:
        return found
    # The lowest passing threshold won't do: many sure readings would hide a few unreliable ones.
    best = max(good, key=lambda level: (2 * tried[level].sum - tried[level].count, level))
    acted_on = Counter(guess.text for guess in scored if guess.confidence >= best)
    seen = Counter(guess.text for guess in guesses)
    coverage = share((acted_on[text], count) for text, count in seen.items())
    return found.but(threshold=best, precision=tried[best], coverage=coverage)


def confusions(guesses: Sequence[Guess], min_confidence: float) -> list[Confusion]:
    """The commonest first. A guess that is too unsure to act on counts as `none`."""
    texts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for guess in guesses:
        taken = guess.guess if guess.confidence >= min_confidence else "none"
        if taken != guess.label:
            texts[guess.label, taken].append(guess.text)
    return [
        Confusion(label=label, guess=taken, count=len(some), examples=[*dict.fromkeys(some)][:3])
        for (label, taken), some in sorted(texts.items(), key=lambda pair: -len(pair[1]))
    ]


def _right(guesses: Sequence[Guess]) -> Estimate:
    right = Counter(guess.text for guess in guesses if guess.guess == guess.label)
    return share((right[text], count) for text, count in Counter(g.text for g in guesses).items())
