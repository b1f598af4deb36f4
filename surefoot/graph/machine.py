"""Running the graph for one event, with nothing stored: live turns and replays both use it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables.config import RunnableConfig, var_child_runnable_config
from langgraph.checkpoint.base import CheckpointTuple, empty_checkpoint
from langgraph.types import Command

from surefoot.checkpoints.buffer import TurnSaver, buffering
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.saver import config_of, is_paused
from surefoot.checkpoints.sessions import state_in
from surefoot.graph.builder import NODES, Node, build_graph, most_steps
from surefoot.graph.transitions import ENTRY
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Event

_CHECKPOINT_VERSION = 4
_BLANK = vars(AgentState())


class Machine:
    def __init__(self, db: Database, nodes: Mapping[str, Node] = NODES) -> None:
        self.graph = build_graph(TurnSaver(db), nodes)

    async def take(
        self, run: Run, state: AgentState, saved: CheckpointTuple | None, event: Event
    ) -> tuple[AgentState, CheckpointTuple]:
        """Resume the pause in `saved` with the event, or else start a run with it."""
        if saved is None or not is_paused(saved):
            return await self.enter(run, state.model_copy(update={"event": event}), ENTRY)
        # Parsed once here, or LangGraph would parse the stored JSON again at every step.
        saved.checkpoint["channel_values"].update(vars(state))
        run.resuming = True
        return await self._invoke(run, saved, Command(resume=event), state)

    async def enter(
        self, run: Run, state: AgentState, node: str
    ) -> tuple[AgentState, CheckpointTuple]:
        """Start a run at a node, from a state. Recovery and replay enter in mid-turn."""
        # The checkpoint that LangGraph would have made on its way to that node.
        values = {name: value for name, value in vars(state).items() if value != _BLANK[name]}
        checkpoint = empty_checkpoint()
        checkpoint["v"] = _CHECKPOINT_VERSION
        checkpoint["channel_values"] = values | {f"branch:to:{node}": None}
        checkpoint["channel_versions"] = dict.fromkeys(checkpoint["channel_values"], 1)
        config = config_of(state.session_id, "", checkpoint["id"])
        saved = CheckpointTuple(config, checkpoint, {"step": 0}, None, [])
        return await self._invoke(run, saved, None, state)

    async def _invoke(
        self, run: Run, saved: CheckpointTuple, given: Any, state: AgentState
    ) -> tuple[AgentState, CheckpointTuple]:
        config: RunnableConfig = {
            "configurable": {"thread_id": state.session_id},
            "recursion_limit": most_steps(run.limits),
        }
        with buffering(saved) as buffer, _apart_from_any_host_graph():
            # The result is read from the checkpoint, so nothing need be streamed.
            async for _ in self.graph.astream(
                given, config, context=run, durability="exit", stream_mode=[]
            ):
                pass
        return state_in(buffer.saved, state.session_id, state.user_id), buffer.saved


@contextmanager
def _apart_from_any_host_graph() -> Iterator[None]:
    """Called from a host's node, ours would count as a subgraph, and use the host's saver."""
    token = var_child_runnable_config.set(None)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)
