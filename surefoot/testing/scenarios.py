"""Scenario files as pytest tests."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from unittest import SkipTest

from surefoot.evaluation.scenario import Scenario, load_scenarios
from surefoot.runtime.blocking import wait_for

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from surefoot.evaluation.trial.sandbox import Target

_VARIABLE = "SUREFOOT_CUSTOMER_MODEL"

Test = TypeVar("Test", bound=Callable[..., Any])


def each_scenario(*paths: str | os.PathLike[str]) -> Callable[[Test], Test]:
    """Run a test once for each scenario in these files and folders, given as `scenario`."""
    import pytest

    found = load_scenarios(*paths)
    return pytest.mark.parametrize("scenario", found, ids=[scenario.name for scenario in found])


def check_scenario(
    target: "Target",
    scenario: Scenario | str | os.PathLike[str],
    *,
    seed: int = 0,
    customer_model: "BaseChatModel | str | None" = None,
    model_timeout: float = 120,
    save: str | os.PathLike[str] | None = "failed-scenarios",
) -> None:
    """Play a scenario, or all those in a file. A failure is an `AssertionError` with the trace.

    `target` is an agent, or a function that builds one. Its own store is never used.
    `customer_model`, or else the one that `SUREFOOT_CUSTOMER_MODEL` names, plays a simulated
    customer, whose failure is saved in the folder `save`. An unscored trial skips the test.
    """
    from surefoot.evaluation.models import named_model
    from surefoot.evaluation.trial import run_trial
    from surefoot.evaluation.trial.customer import CustomerModel
    from surefoot.evaluation.trial.saving import save_failure

    __tracebackhide__ = True
    model, unscored = customer_model or os.environ.get(_VARIABLE), []
    for one in [scenario] if isinstance(scenario, Scenario) else load_scenarios(scenario):
        customers = None
        if one.customer and model:
            player = named_model(model) if isinstance(model, str) else model
            customers = CustomerModel(player, model_timeout)
        trial = wait_for(run_trial(target, one, seed, customers=customers))
        if trial.failures:
            if one.customer and save:
                wait_for(save_failure(target, one, trial, Path(save)))
            raise AssertionError(f"{one.name}\n{trial.explain()}")
        if trial.unscored:
            unscored.append(f"{one.name}: {trial.unscored}")
    if unscored:
        raise SkipTest("; ".join(unscored) + ("" if model else f". Name one in {_VARIABLE}"))
