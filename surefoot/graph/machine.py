"""Running the graph for one event, with nothing stored. Live turns and replays both use it."""

from collections.abc import Mapping
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables.config import RunnableConfig, ensure_config, var_child_runnable_config
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.types import Command

from surefoot.checkpoints.database import Database
from surefoot.checkpoints.saver import HeldCheckpoint, Saver, holding
from surefoot.graph.builder import NODES, Invocation, Node, build_graph
from surefoot.state import AgentState

_BLANK = vars(AgentState())


class Machine:
    def __init__(self, db: Database, nodes: Mapping[str, Node] = NODES) -> None:
        self.graph = build_graph(Saver(db), nodes)

    async def run(
        self,
        turn: Invocation,
        state: AgentState,
        saved: CheckpointTuple | None = None,
        host: RunnableConfig | None = None,
    ) -> tuple[AgentState, HeldCheckpoint]:
        """Resume the pause in `saved` with the state's event, or else start a run from the state.

        Returns the last state, and what the saver holds back until the turn commits.
        """
        given: Any = {name: value for name, value in vars(state).items() if value != _BLANK[name]}
        if saved:
            # The stored JSON is parsed once here, or LangGraph would parse it at every step.
            saved.checkpoint["channel_values"].update(given)
            turn.is_resuming, given = True, Command(resume=state.input)
        limits = turn.run.services.limits
        calls_per_step = limits.max_calls_per_step + limits.max_procedure_actions
        config: RunnableConfig = {
            **(host or {}),
            "configurable": {"thread_id": state.session_id},
            # This is a last guard, far above `max_steps`: one call can pass many nodes.
            "recursion_limit": (limits.max_steps + 1) * calls_per_step * 40,
        }
        # Called from a host's node, this graph would count as a subgraph and use the host's saver.
        token = var_child_runnable_config.set(None)
        try:
            with holding(saved) as held:
                steps = self.graph.astream(
                    given, config, context=turn, durability="exit", stream_mode=[]
                )
                async for _ in steps:
                    pass
        finally:
            var_child_runnable_config.reset(token)
        return AgentState.model_validate(held.values), held


def passed_on(config: RunnableConfig | None) -> RunnableConfig:
    """The callbacks, tags and metadata of this config, and of the runnable that is calling.

    A handler that feeds the host's own stream is left out: it would show a model's words before
    they are checked.
    """
    whole = ensure_config(config)
    callbacks = whole.get("callbacks") or []
    if isinstance(callbacks, BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in list(filter(_feeds_a_stream, callbacks.handlers)):
            callbacks.remove_handler(handler)
    else:
        callbacks = [handler for handler in callbacks if not _feeds_a_stream(handler)]
    return {"callbacks": callbacks, "tags": whole["tags"], "metadata": whole["metadata"]}


def _feeds_a_stream(handler: object) -> bool:
    return hasattr(handler, "tap_output_aiter")
