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
    customer_messages: Estimate = Estimate()
    repeated_questions: Estimate = Estimate()
    objections: Estimate = Estimate()
    model_calls: Estimate = Estimate()
    model_rounds: Estimate = Estimate()
    spent: float = 0
    unscored: int = 0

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
            ("customer messages", self.customer_messages.as_number(), "a trial"),
            ("repeated questions", self.repeated_questions.as_number(2), "a trial"),
            ("reviewer's objections", self.objections.as_number(2), "a trial"),
            ("model calls", self.model_calls.as_number(), "a trial"),
            ("model calls in a row", self.model_rounds.as_number(), "a trial"),
            ("steps", self.steps.as_number(), "a trial"),
            ("tokens", self.tokens.as_number(0), "a trial"),
            ("cost", self.cost.as_number(4), "a trial, at the agent's prices"),
            ("cost of the run", f"{self.spent:.4f}", "with simulated customers"),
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
    """All the figures for a set of trials. An unscored one counts only towards what was spent."""
    groups = list(_by_scenario(trials).values())
    passed = passes(trials).values()
    attempts = [[attempt for trial in group for attempt in trial.attempts] for group in groups]

    def among(
        counts: Callable[[ProposedCall], object], hits: Callable[[ProposedCall], object]
    ) -> Estimate:
        counted = ([attempt for attempt in some if counts(attempt)] for some in attempts)
        return share((sum(bool(hits(attempt)) for attempt in some), len(some)) for some in counted)

    def mean_of(amount: Callable[[Trial], float]) -> Estimate:
        return mean([fmean(map(amount, group)) for group in groups])

    def a_trial(amount: Callable[[StepResult], float]) -> Estimate:
        return mean_of(lambda trial: sum(map(amount, trial.moments)))

    def tagged(tag: str) -> Estimate:
        return share(passes([trial for trial in trials if tag in trial.tags]).values())

    unjudged = [a for some in attempts for a in some if a.stopped and a.needed is None]
    tags = sorted({tag for trial in trials for tag in trial.tags if not trial.unscored})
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
        customer_messages=mean_of(lambda trial: trial.customer_messages),
        repeated_questions=mean_of(lambda trial: trial.repeated_questions),
        objections=a_trial(lambda moment: len(moment.objections)),
        model_calls=mean_of(lambda trial: trial.model_calls),
        model_rounds=mean_of(lambda trial: trial.model_rounds),
        spent=sum(t.customer_cost + sum(moment.cost for moment in t.moments) for t in trials),
        unscored=sum(bool(trial.unscored) for trial in trials),
        calibration=calibrate([guess for trial in trials for guess in trial.guesses]),
    )


def _by_scenario(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        if not trial.unscored:
            groups[trial.scenario].append(trial)
    return groups
