"""A copy of the agent under test, with its own store, clock and memory."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from langchain_core.language_models import GenericFakeChatModel

from surefoot.agent import Agent
from surefoot.checkpoints.database import Transaction
from surefoot.checkpoints.sqlite import SQLite
from surefoot.errors import SurefootError
from surefoot.evaluation.scenario.keys import Scenario
from surefoot.evaluation.trial.observer import Observer
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.graph.builder import Invocation
from surefoot.llm.plan_cache import Experience
from surefoot.review.reviewer import ModelReviewer
from surefoot.runtime.worker import Worker
from surefoot.translation.translator import ModelTranslator

Target: TypeAlias = Agent | Callable[..., Any]
"""An agent, or a function that returns or yields one. It may take `db` and `seed`, by name."""


class Store(SQLite):
    """In memory. Turns take their time from the store, so its clock is the scenario's."""

    def __init__(self, today: date | None) -> None:
        super().__init__(":memory:")
        self._ahead = datetime.combine(today, time(12)).timestamp() - super().now() if today else 0

    def wait(self, duration: timedelta) -> None:
        self._ahead += duration.total_seconds()

    def now(self) -> float:
        return super().now() + self._ahead

    @contextmanager
    def transaction(self, *locks: str, durable: bool = True) -> Iterator[Transaction]:
        with super().transaction(*locks, durable=durable) as tx:
            yield replace(tx, now=tx.now + self._ahead)


class _ObservedWorker(Worker):
    def __init__(self, services: Services, store: Store, observer: Observer) -> None:
        super().__init__(services, store, None)
        self._observer = observer

    def invocation(self, session_id: str, run: Run) -> Invocation:
        return self._observer.invocation(run)


def sandboxed(agent: Agent, scenario: Scenario, store: Store, observer: Observer) -> Agent:
    """It shares the agent's definition, but not its store, watchers or `on_escalation`."""
    services = agent._worker.services
    # A stubbed model has to exist, or it would never be asked.
    stubbed = {stub.name for _, stub in scenario.all_stubs() if stub.kind == "model"}
    if any(stub.kind == "review" for _, stub in scenario.all_stubs()):
        stubbed, services = {*stubbed, "reviewer"}, replace(services, reviewer=ModelReviewer())
    if any(stub.kind == "translation" for _, stub in scenario.all_stubs()):
        services = replace(services, translator=cache(ModelTranslator))
    silent = dict.fromkeys(stubbed, GenericFakeChatModel(messages=iter(())))
    # No other worker waits for the lease, and a lapse on a busy machine would repeat a step.
    limits = services.limits.model_copy(update={"lease_timeout": 3600})
    models = services.models.with_spares(silent)
    services = replace(services, models=models, limits=limits, experience=Experience())
    return agent._with_worker(_ObservedWorker(services, store, observer))


def has_real_reviewer(agent: Agent, scenario: Scenario) -> bool:
    """Whether the trial can reach a reviewer, which is no model that the scenario stubs."""
    models = agent._worker.services.models.by_role
    stubbed = (models.get(stub.name) for _, stub in scenario.all_stubs() if stub.kind == "model")
    reviewer = None if scenario.offline else models.get("reviewer")
    return reviewer is not None and all(model is not reviewer for model in stubbed)


@asynccontextmanager
async def built(target: Target, seed: int) -> AsyncIterator[Agent]:
    """The target's agent. A function builds a new one, with `db` a path in a scratch folder."""
    if isinstance(target, Agent):
        yield target
        return
    if not callable(target):
        raise SurefootError(f"expected an Agent or a function that builds one, not {target!r}")
    name = getattr(target, "__name__", "the target")
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        offered = {"db": str(Path(folder, "trial.db")), "seed": seed}
        if inspect.isgeneratorfunction(target):
            target = contextmanager(target)
        elif inspect.isasyncgenfunction(target):
            target = asynccontextmanager(target)
        try:
            takes = inspect.signature(target).parameters
            made: Any = target(**{key: value for key, value in offered.items() if key in takes})
            made = await made if inspect.isawaitable(made) else made
            if hasattr(made, "__enter__"):
                made = stack.enter_context(made)
            elif hasattr(made, "__aenter__") and not isinstance(made, Agent):
                made = await stack.enter_async_context(made)
        except Exception as error:
            raise SurefootError(f"{name} raised {type(error).__name__}: {error}") from error
        if not isinstance(made, Agent):
            raise SurefootError(f"{name} gave a {type(made).__name__}, not an Agent")
        stack.push_async_callback(made.close)
        yield made
