"""A whole run: its trials, their metrics, and a record of all that they depended on."""

import asyncio
import platform
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from surefoot.agent import Agent
from surefoot.errors import SurefootError
from surefoot.evaluation.report.metrics import Metrics, measure
from surefoot.evaluation.scenario.keys import Scenario
from surefoot.evaluation.scenario.names import check_names
from surefoot.evaluation.trial.play import run_trial
from surefoot.evaluation.trial.results import Trial
from surefoot.evaluation.trial.sandbox import Target, built
from surefoot.jsonable import Json, clip, digest
from surefoot.llm import prompts
from surefoot.state import Frozen
from surefoot.text.files import read_text
from surefoot.tools.contract import explain

_PACKAGES = ("surefoot", "langgraph", "langchain-core", "pydantic", "numpy", "onnxruntime")


class RunReport(Frozen):
    format: Literal[1] = 1
    started: datetime
    record: dict[str, Json]
    """Seeds, versions, prompts and settings, by dotted name."""
    metrics: Metrics
    trials: list[Trial]


async def evaluate(
    target: Target,
    scenarios: Sequence[Scenario],
    seeds: Sequence[int],
    *,
    jobs: int = 1,
    on_trial: Callable[[Trial], object] = lambda trial: None,
) -> RunReport:
    """Each scenario once with each seed. Every file is checked before the first trial."""
    started, semaphore = datetime.now(UTC), asyncio.Semaphore(jobs)
    async with built(target, seeds[0]) as agent:
        services = agent.worker.services
    for scenario in scenarios:
        check_names(scenario, services.tools)

    async def one(scenario: Scenario, seed: int) -> Trial:
        async with semaphore:
            trial = await run_trial(target, scenario, seed)
        on_trial(trial)
        return trial

    trials = await asyncio.gather(*(one(scenario, n) for scenario in scenarios for n in seeds))
    record = {"seeds": list(seeds), **_settings(agent)}
    record |= {f"scenario.{s.name}": digest(s.model_dump(mode="json"))[:12] for s in scenarios}
    return RunReport(started=started, record=record, metrics=measure(trials), trials=trials)


def load_report(path: Path) -> RunReport:
    try:
        return RunReport.model_validate_json(read_text(path))
    except ValidationError as error:
        cause = clip(explain(error), 200)
        raise SurefootError(f"{path} is not the JSON of an evaluation: {cause}") from None


def _settings(agent: Agent) -> dict[str, Json]:
    services = agent.worker.services
    record: dict[str, Json] = {"version.python": platform.python_version()}
    record |= {f"version.{n}": found.version for n in _PACKAGES for found in distributions(name=n)}
    # A model's name and class only: its other fields may hold a key.
    for role, model in services.models.by_role.items():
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
    record["custom_embeddings"] = agent.embeddings not in ("default", None)
    for name, tool in services.tools.items():
        record[f"tool.{name}"] = {
            "description": tool.description,
            "arguments": digest(tool.schema["function"]["parameters"])[:12],
            "examples": digest(tool.examples)[:12],
            "read_only": tool.read_only,
            "rules": [rule.name for rule in tool.rules],
        }
    return record
