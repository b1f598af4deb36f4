"""All that evaluation takes from an agent behind its public interface."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace

from langchain_core.language_models import BaseChatModel

from surefoot.agent import Agent
from surefoot.checkpoints.database import Database
from surefoot.execution.services import Services
from surefoot.graph.builder import Node
from surefoot.graph.machine import Machine
from surefoot.local.intents.model import IntentModel
from surefoot.replay.recording import Recording
from surefoot.runtime.worker import Worker


def services_of(agent: Agent) -> Services:
    return agent._worker.services


def nodes_of(agent: Agent) -> Mapping[str, Node]:
    return agent._worker.machine.nodes


async def recording_of(agent: Agent, session: str) -> Recording:
    """`history` gives the steps, but not each turn's event and reply."""
    return await Recording.load(agent._worker, session)


def models_of(services: Services) -> Mapping[str, BaseChatModel]:
    return services.models._models


def with_spare_models(services: Services, spares: Mapping[str, BaseChatModel]) -> Services:
    """`spares` fill the roles that have no model."""
    return replace(services, models=services.models.with_spares(spares))


def has_own_embeddings(agent: Agent) -> bool:
    return agent._embeddings not in ("default", None)


def retrained(agent: Agent, examples: Mapping[str, Sequence[str]]) -> IntentModel:
    """An intent model like the agent's, trained on these examples instead."""
    return IntentModel(examples, services_of(agent).languages, agent._embeddings)


def rewired(
    agent: Agent, services: Services, nodes: Mapping[str, Node], db: Database | None = None
) -> Agent:
    """A copy that runs on these, with no watchers and no `on_escalation`."""
    other = copy.copy(agent)
    other._db = db = db or agent._db
    other._worker = Worker(services, db, None)
    other._worker.machine = Machine(db, nodes)
    return other
