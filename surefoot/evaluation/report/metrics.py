"""What a set of trials says of an agent. docs/evaluation.md defines each figure."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from surefoot.evaluation.intervals import Estimate, mean, pass_hat, share
from surefoot.evaluation.report.confidence import Calibration, calibrate
from surefoot.evaluation.trial.results import ProposedCall, StepResult, Trial
from surefoot.state import Frozen


class Metrics(Frozen):
    success: Estimate
    pass_k: list[Estimate]
    """For k = 1, 2 and so on."""
    by_tag: dict[str, Estimate]
    invalid_calls: Estimate
    necessary_interventions: Estimate
    false_interventions: Estimate
    unjudged_interventions: int
    recovery: Estimate
    steps: Estimate
    tokens: Estimate
    cost: Estimate
    calibration: Calibration

    def rows(self) -> list[tuple[str, str, str]]:
        """For people: each figure's name, its value and interval, and what was counted."""
        k = len(self.pass_k)
        shares = [
            ("task success", self.success, "trials"),
            *([(f"pass^{k}", self.pass_k[-1], "scenarios")] if k > 1 else []),
            ("invalid calls", self.invalid_calls, "proposed calls"),
            ("necessary interventions", self.necessary_interventions, "judged stops"),
            ("false interventions", self.false_interventions, "judged stops"),
            ("recovery", self.recovery, "failed calls"),
        ]
        return [
            *((name, e.as_share(), f"{e.sum:g} of {e.count} {unit}") for name, e, unit in shares),
            ("steps", self.steps.as_number(), "a trial"),
            ("tokens", self.tokens.as_number(0), "a trial"),
            ("cost", self.cost.as_number(4), "a trial, at the agent's prices"),
        ]


def passes(trials: Sequence[Trial]) -> dict[str, tuple[int, int]]:
    """For each scenario, how many of its trials passed, and of how many."""
    groups = _by_scenario(trials)
    return {name: (sum(t.passed for t in some), len(some)) for name, some in groups.items()}


def by_cause(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    """Each failed trial under its first failure, from which the rest tend to follow."""
    groups: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.failures:
            groups[trial.failures[0].cause].append(trial)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def measure(trials: Sequence[Trial]) -> Metrics:
    """All the figures for a set of trials."""
    groups = list(_by_scenario(trials).values())
    passed = passes(trials).values()
    attempts = [[attempt for trial in group for attempt in trial.attempts] for group in groups]

    def among(
        counts: Callable[[ProposedCall], object], hits: Callable[[ProposedCall], object]
    ) -> Estimate:
        counted = ([attempt for attempt in some if counts(attempt)] for some in attempts)
        return share((sum(bool(hits(attempt)) for attempt in some), len(some)) for some in counted)

    def a_trial(amount: Callable[[StepResult], float]) -> Estimate:
        return mean([fmean(sum(map(amount, t.moments)) for t in group) for group in groups])

    def tagged(tag: str) -> Estimate:
        return share(passes([trial for trial in trials if tag in trial.tags]).values())

    unjudged = [a for trial in trials for a in trial.attempts if a.stopped and a.needed is None]
    tags = sorted({tag for trial in trials for tag in trial.tags})
    return Metrics(
        success=share(passed),
        pass_k=[pass_hat(passed, k + 1) for k in range(min(map(len, groups), default=0))],
        by_tag={tag: tagged(tag) for tag in tags},
        invalid_calls=among(lambda a: True, lambda a: a.invalid),
        necessary_interventions=among(lambda a: a.needed is not None, lambda a: a.needed),
        false_interventions=among(lambda a: a.needed is not None, lambda a: not a.needed),
        unjudged_interventions=len(unjudged),
        recovery=among(lambda a: a.failed, lambda a: a.succeeded),
        steps=a_trial(lambda moment: len(moment.trace)),
        tokens=a_trial(lambda moment: moment.tokens),
        cost=a_trial(lambda moment: moment.cost),
        calibration=calibrate([guess for trial in trials for guess in trial.guesses]),
    )


def _by_scenario(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.scenario].append(trial)
    return groups
