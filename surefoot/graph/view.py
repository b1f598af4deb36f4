"""`agent.graph`: the compiled graph, to draw and to read."""

from collections.abc import AsyncIterator, Iterator
from itertools import islice
from typing import Any, NoReturn, Self

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import StateSnapshot

from surefoot.checkpoints.changes import states
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.journal import recorded_turns
from surefoot.checkpoints.saver import Saver, address_of, config_of
from surefoot.checkpoints.sessions import find
from surefoot.errors import SurefootError, UnknownSession
from surefoot.graph.builder import Graph
from surefoot.state import AgentState


class GraphView(CompiledStateGraph[AgentState, Any, Any, Any]):
    """Its history is rebuilt from the journal, since a session keeps only its last checkpoint."""

    checkpointer: Saver

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """A read-only copy of a graph."""
        return cls(**{name: part for name, part in vars(graph).items() if name[0] != "_"})

    def get_state_history(
        self,
        config: RunnableConfig,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[StateSnapshot]:
        """The state after each step, newest first."""
        session_id, _, only = address_of(config)
        found = (
            snapshot
            for snapshot in reversed(_snapshots(self.checkpointer.db, session_id))
            if only in ("", id := address_of(snapshot.config)[2])
            and not (before and id >= before["configurable"]["checkpoint_id"])
            and (filter or {}).items() <= (snapshot.metadata or {}).items()
        )
        return islice(found, limit)

    async def aget_state_history(
        self, config: RunnableConfig, **options: Any
    ) -> AsyncIterator[StateSnapshot]:
        """The state after each step, newest first."""
        db = self.checkpointer.db
        for snapshot in await db.run(lambda _: self.get_state_history(config, **options)):
            yield snapshot

    def get_state(self, config: RunnableConfig, **options: Any) -> StateSnapshot:
        """The state as it stands, or after the step that a snapshot's config names."""
        earlier = self.get_state_history(config) if address_of(config)[2] else iter(())
        found = next(earlier, None) or super().get_state(config, **options)
        return found._replace(values=found.values and dict(AgentState(**found.values)))

    async def aget_state(self, config: RunnableConfig, **options: Any) -> StateSnapshot:
        """The same as `get_state`."""
        return await self.checkpointer.db.run(lambda _: self.get_state(config, **options))

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise SurefootError(
            "agent.graph is for drawing and inspecting: run directly it has no lease and no "
            "ledger, so it refuses. Use agent.send, agent.confirm or agent.as_node()."
        )

    stream = astream = bulk_update_state = abulk_update_state = _refuse


def _snapshots(db: Database, session_id: str) -> list[StateSnapshot]:
    try:
        user_id = find(db, session_id).user_id
    except UnknownSession:
        return []
    turns = recorded_turns(db, session_id)
    steps = [step for turn in turns for step in turn.steps]
    found: list[StateSnapshot] = []
    for step, state in zip(steps, islice(states(session_id, user_id, turns), 1, None), strict=True):
        verdict = step.decision.verdict
        about: Any = {"source": "loop", "step": step.number, "turn": step.turn, "node": step.node}
        found.append(
            StateSnapshot(
                values=dict(state),
                next={"end": (), "pause": (step.node,)}.get(verdict, (verdict,)),
                config=config_of(session_id, "", f"step-{step.number:09}"),
                metadata=about,
                created_at=state.input.at.isoformat(),
                parent_config=found[-1].config if found else None,
                tasks=(),
                interrupts=(),
            )
        )
    return found
