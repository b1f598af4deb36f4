from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from surefoot.evaluation.intervals import mean, pass_hat, share
from surefoot.evaluation.report.confidence import calibrate, confusions
from surefoot.evaluation.report.metrics import by_cause, measure
from surefoot.evaluation.trial.results import (
    Guess,
    ProposedCall,
    SentCall,
    StepResult,
    Trial,
    TrialFailure,
)


def trial(name, *causes, attempts=(), steps=0, cost=0):
    tried = [ProposedCall(call=SentCall(tool="t", args={}), **fields) for fields in attempts]
    moment = StepResult(did="", attempts=tried, trace=[""] * steps, cost=cost)
    failures = [TrialFailure(cause=cause, place="", detail="") for cause in causes]
    return Trial(scenario=name, tags=[name], seed=0, moments=[moment], failures=failures)


def guesses(count, confidence, guess):
    return [
        Guess(text=f"{confidence} {guess} {n}", label="a", guess=guess, confidence=confidence)
        for n in range(count)
    ]


def test_independent_cases_get_wilsons_interval():
    # (0.8 + 3.841/20 ± 1.96 * sqrt(0.016 + 3.841/400)) / 1.3841
    found = share([(1, 1)] * 8 + [(0, 1)] * 2)
    assert (found.value, found.low, found.high) == approx((0.8, 0.4902, 0.9433), abs=1e-4)


@pytest.mark.parametrize("passing", [8, 10])
def test_repeating_scenarios_that_never_vary_narrows_nothing(passing):
    once, often = (share([(k, k)] * passing + [(0, k)] * (10 - passing)) for k in (1, 50))
    assert (often.low, often.high) == approx((once.low, once.high))


def test_a_mean_has_the_normal_interval():
    found = mean([8, 10, 12])  # 10 ± 1.96 * 2 / sqrt(3)
    assert (found.value, found.low, found.high) == approx((10, 7.7368, 12.2632), abs=1e-4)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=3, max_size=7), st.integers(1, 3))
def test_pass_hat_k_is_the_share_of_sets_of_k_trials_that_all_pass(passes, k):
    sets = list(combinations(passes, k))
    found = pass_hat([(sum(passes), len(passes))], k)
    assert found.value == approx(sum(map(all, sets)) / len(sets))
    assert 0 <= found.low <= found.value <= found.high <= 1


def test_success_and_pass_k_over_two_scenarios():
    trials = [*[trial("a")] * 3, trial("b"), trial("b"), trial("b", "wrong reply")]
    metrics = measure(trials)
    assert metrics.success.value == approx(5 / 6)
    # b passes 2 of 3 single trials, 1 of 3 pairs, and not its one triple.
    assert [found.value for found in metrics.pass_k] == approx([5 / 6, 2 / 3, 1 / 2])
    assert metrics.by_tag["b"].value == approx(2 / 3)


def test_each_share_of_calls_has_its_own_denominator():
    attempts = [
        {"invalid": "unknown_tool", "stopped": "unknown_tool", "needed": True},
        {"stopped": "shipped", "needed": True},
        {"stopped": "shipped", "needed": False},
        {"stopped": "shipped"},
        {"failed": True, "succeeded": True},
        {"failed": True},
        {"succeeded": True},
        {"succeeded": True},
    ]
    m = measure([trial("a", attempts=attempts, steps=10, cost=0.5), trial("b", steps=4)])
    shares = (m.invalid_calls, m.necessary_interventions, m.false_interventions, m.recovery)
    assert [(found.sum, found.count) for found in shares] == [(1, 8), (2, 3), (1, 3), (1, 2)]
    assert (m.unjudged_interventions, m.steps.value, m.cost.value) == (1, 7, 0.25)


def test_with_no_failure_recovery_is_unknown_rather_than_perfect():
    assert measure([trial("a")]).recovery.value is None


def test_a_trial_is_filed_once_under_its_first_failure():
    trials = [trial("a", "wrong pause", "wrong reply"), trial("b"), trial("c", "wrong reply")]
    filed = {cause: [t.scenario for t in some] for cause, some in by_cause(trials).items()}
    assert filed == {"wrong pause": ["a"], "wrong reply": ["c"]}


def test_the_threshold_falls_between_the_unreliable_readings_and_the_reliable():
    reliable = guesses(19, 0.9, "a") + guesses(1, 0.9, "b")
    found = calibrate(reliable + guesses(2, 0.5, "a") + guesses(3, 0.5, "b"))
    assert (found.threshold, found.precision.value, found.coverage.value) == (0.7, 0.95, 0.8)
    assert found.error == approx((20 * 0.05 + 5 * 0.1) / 25)


def test_many_sure_readings_do_not_excuse_a_tail_of_coin_tosses():
    read = guesses(50, 0.9, "a") + guesses(1, 0.1, "a") + guesses(1, 0.1, "b")
    assert calibrate(read).threshold == 0.5


def test_no_threshold_is_suggested_from_few_lines_or_bad_ones():
    assert calibrate(guesses(5, 0.9, "a") * 10).threshold is None
    assert calibrate(guesses(30, 0.9, "b")).threshold is None


def test_an_unsure_guess_is_confused_with_none():
    found = confusions(guesses(1, 0.9, "b") + guesses(2, 0.3, "a") + guesses(4, 0.9, "a"), 0.5)
    assert [(c.label, c.guess, c.count) for c in found] == [("a", "none", 2), ("a", "b", 1)]
