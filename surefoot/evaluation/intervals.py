"""Estimates with 95% intervals. Trials of one scenario are alike, so the scenario is the sample."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean, stdev

from surefoot.state import Frozen

_Z = NormalDist().inv_cdf(0.975)


class Estimate(Frozen):
    """`value` is `None` where there was nothing to count."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    sum: float = 0
    count: int = 0

    def as_share(self) -> str:
        if self.value is None:
            return "none seen"
        return f"{self.value:.1%} ({self.low:.0%} to {self.high:.0%})"

    def as_number(self, digits: int = 1) -> str:
        if self.value is None:
            return "none seen"
        spread = "" if self.low is None else f" ({self.low:.{digits}f} to {self.high:.{digits}f})"
        return f"{self.value:.{digits}f}{spread}"


def share(groups: Iterable[tuple[float, int]]) -> Estimate:
    """A share from `(hits, cases)` for each group.

    The interval is Wilson's, for as many independent cases as the groups' spread is worth.
    """
    counted = [(hits, cases) for hits, cases in groups if cases]
    if not counted:
        return Estimate()
    hits, cases = sum(hits for hits, _ in counted), sum(cases for _, cases in counted)
    p = hits / cases
    variance = sum((some - p * of) ** 2 for some, of in counted) / cases**2
    n = min(cases, p * (1 - p) / variance) if variance > 1e-12 else len(counted)
    middle = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    low, high = max(0, min(p, middle - half)), min(1, max(p, middle + half))
    return Estimate(value=p, low=low, high=high, sum=hits, count=cases)


def mean(values: Sequence[float], lowest: float = 0) -> Estimate:
    """The mean of some amounts that can't be below `lowest`, with the normal interval."""
    if not values:
        return Estimate()
    found = Estimate(value=fmean(values), sum=sum(values), count=len(values))
    if len(values) == 1:
        return found
    half = _Z * stdev(values) / sqrt(len(values))
    return found.but(low=max(lowest, fmean(values) - half), high=fmean(values) + half)


def pass_hat(groups: Iterable[tuple[int, int]], k: int) -> Estimate:
    """The chance that k trials of a scenario all pass, from `(passed, trials)` for each."""
    return share((comb(passed, k) / comb(trials, k), 1) for passed, trials in groups)


def chance_of(pairs: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> float:
    """The two-sided p-value of a change, from each scenario's `(passed, trials)` then and now.

    It is Fisher's exact test, with each scenario as a stratum.
    """
    chances, seen = {0: 1.0}, 0
    for (was, before), (passed, trials) in pairs:
        seen, both, added = seen + passed, was + passed, defaultdict[int, float](float)
        for now in range(min(both, trials) + 1):
            chance = comb(trials, now) * comb(before, both - now) / comb(before + trials, both)
            for total, so_far in chances.items() if chance else ():
                added[total + now] += so_far * chance
        chances = added
    low = sum(chance for total, chance in chances.items() if total <= seen)
    return min(1, 2 * min(low, 1 - low + chances[seen]))
