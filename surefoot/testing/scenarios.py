"""Scenario files as pytest tests."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from surefoot.evaluation.scenario import Scenario, load_scenarios
from surefoot.runtime.blocking import wait_for

if TYPE_CHECKING:
    from surefoot.evaluation.trial.sandbox import Target

Test = TypeVar("Test", bound=Callable[..., Any])


def each_scenario(*paths: str | os.PathLike[str]) -> Callable[[Test], Test]:
    """Run a test once for each scenario in these files and folders, given as `scenario`."""
    import pytest

    found = load_scenarios(*paths)
    return pytest.mark.parametrize("scenario", found, ids=[scenario.name for scenario in found])


def check_scenario(
    target: "Target", scenario: Scenario | str | os.PathLike[str], *, seed: int = 0
) -> None:
    """Play a scenario, or all those in a file. A failure is an `AssertionError` with the trace.

    `target` is an agent, or a function that builds one. Its own store is never used.
    """
    from surefoot.evaluation.trial import run_trial

    __tracebackhide__ = True
    for one in [scenario] if isinstance(scenario, Scenario) else load_scenarios(scenario):
        trial = wait_for(run_trial(target, one, seed))
        if not trial.passed:
            raise AssertionError(f"{one.name}\n{trial.explain()}")
