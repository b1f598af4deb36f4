"""A whole run: its trials, their metrics, and a record of all that they depended on."""

import asyncio
import platform
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from surefoot.agent import Agent
from surefoot.errors import SurefootError
from surefoot.evaluation.models import Budget
from surefoot.evaluation.report.metrics import Metrics, measure
from surefoot.evaluation.scenario.keys import Scenario
from surefoot.evaluation.scenario.names import check_names
from surefoot.evaluation.trial.customer import CustomerModel
from surefoot.evaluation.trial.play import run_trial
from surefoot.evaluation.trial.results import Trial
from surefoot.evaluation.trial.sandbox import Target, built
from surefoot.evaluation.trial.saving import save_failure
from surefoot.jsonable import Json, clip, digest
from surefoot.llm import prompts
from surefoot.state import Frozen
from surefoot.text.files import read_text
from surefoot.tools.contract import explain

_DEFAULT_CAP = 10
_PACKAGES = ("surefoot", "langgraph", "langchain-core", "pydantic", "numpy", "onnxruntime")


class RunReport(Frozen):
    format: Literal[1] = 1
    started: datetime
    record: dict[str, Json]
    """Seeds, versions, prompts and settings, by dotted name."""
    metrics: Metrics
    trials: list[Trial]
    drafts: int = 0
    cap: float | None = None
    unpriced: list[str] = Field(default_factory=list)
    """The roles of the models whose cost is not counted."""

    def notes(self) -> list[str]:
        """What a reader needs to know beside the figures."""
        causes = Counter(trial.unscored for trial in self.trials if trial.unscored)
        notes = [f"Unscored ({count}): {cause}." for cause, count in causes.items()]
        saved = dict.fromkeys(trial.saved_as for trial in self.trials if trial.saved_as)
        notes += [f"Saved as an offline scenario: {path}" for path in saved]
        if self.drafts:
            notes.append(
                f"Drafts that nobody has checked: {self.drafts}. One may fail by its own fault."
            )
        if self.cap and self.unpriced:
            notes.append(f"No price, so not in the cost or its cap: {', '.join(self.unpriced)}.")
        return notes


async def evaluate(
    target: Target,
    scenarios: Sequence[Scenario],
    seeds: Sequence[int],
    customers: CustomerModel | None = None,
    *,
    jobs: int = 1,
    max_cost: float | None = None,
    save: Path | None = None,
    on_trial: Callable[[Trial], object] = lambda trial: None,
) -> RunReport:
    """Each scenario once with each seed. Every file is checked before the first trial."""
    started, semaphore = datetime.now(UTC), asyncio.Semaphore(jobs)
    async with built(target, seeds[0]) as agent:
        services = agent._worker.services
    for scenario in scenarios:
        check_names(scenario, services.tools)
    models = services.models.by_role | ({"customer": customers.model} if customers else {})
    unpriced = [role for role, model in models.items() if not services.models.price_of(model)]
    if max_cost and unpriced:
        raise SurefootError(f"a cap on cost needs Agent(prices=...) for: {', '.join(unpriced)}")
    budget = Budget(max_cost or (_DEFAULT_CAP if customers else None))

    async def one(scenario: Scenario, seed: int) -> Trial:
        async with semaphore:
            trial = await run_trial(target, scenario, seed, customers=customers, budget=budget)
            if save and scenario.customer and trial.failures:
                await save_failure(target, scenario, trial, save)
        on_trial(trial)
        return trial

    # Every scenario is tried once before any is tried again, in case the cap ends the run.
    trials = await asyncio.gather(*(one(scenario, n) for n in seeds for scenario in scenarios))
    trials = [trial for at in range(len(scenarios)) for trial in trials[at :: len(scenarios)]]
    record = {"seeds": list(seeds), **_settings(agent, models)}
    record |= {f"scenario.{s.name}": digest(s.model_dump(mode="json"))[:12] for s in scenarios}
    report = RunReport(started=started, record=record, metrics=measure(trials), trials=trials)
    return report.but(drafts=sum(s.draft for s in scenarios), cap=budget.cap, unpriced=unpriced)


def load_report(path: Path) -> RunReport:
    try:
        return RunReport.model_validate_json(read_text(path))
    except ValidationError as error:
        cause = clip(explain(error), 200)
        raise SurefootError(f"{path} is not the JSON of an evaluation: {cause}") from None


def _settings(agent: Agent, models: Mapping[str, object]) -> dict[str, Json]:
    services = agent._worker.services
    record: dict[str, Json] = {"version.python": platform.python_version()}
    record |= {f"version.{n}": found.version for n in _PACKAGES for found in distributions(name=n)}
    # A model's name and class only: its other fields may hold a key.
    for role, model in models.items():
        name = getattr(model, "model_name", None) or getattr(model, "model", "")
        record[f"model.{role}"] = f"{type(model).__name__} {name}".strip()
    record["prompt.instructions"] = services.instructions
    record |= {
        f"prompt.{name.strip('_').lower()}": text
        for name, text in vars(prompts).items()
        if name.isupper() and isinstance(text, str)
    }
    record |= {f"limits.{k}": v for k, v in services.limits.model_dump(mode="json").items()}
    record["languages"] = [language.code for language in services.languages]
    record["strict_replies"] = services.strict_replies
    record["custom_understanding"] = services.understanding is not None
    record["custom_embeddings"] = agent._embeddings not in ("default", None)
    for name, tool in services.tools.items():
        record[f"tool.{name}"] = {
            "description": tool.description,
            "arguments": digest(tool.schema["function"]["parameters"])[:12],
            "examples": digest(tool.examples)[:12],
            "read_only": tool.read_only,
            "rules": [rule.name for rule in tool.rules],
        }
    return record
