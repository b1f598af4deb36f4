"""The agent's own saver, which holds a turn's checkpoint back until the turn commits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple

from surefoot.checkpoints.saver import Saver, address_of
from surefoot.errors import SurefootError

NO_LEASE = (
    "agent.graph is for drawing and inspecting: run directly it has no lease and no ledger, so it "
    "refuses. Use agent.send, agent.confirm or agent.as_node()."
)


@dataclass
class Buffer:
    saved: CheckpointTuple


_buffer: ContextVar[Buffer | None] = ContextVar("surefoot_checkpoint", default=None)


@contextmanager
def buffering(saved: CheckpointTuple) -> Iterator[Buffer]:
    buffer = Buffer(saved)
    token = _buffer.set(buffer)
    try:
        yield buffer
    finally:
        _buffer.reset(token)


class TurnSaver(Saver):
    """Inside a turn it only buffers, and outside one it only reads."""

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        buffer = _buffer.get()
        return buffer.saved if buffer else await super().aget_tuple(config)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        saved = _leased().saved
        if saved.pending_writes is not None and address_of(saved.config) == address_of(config):
            saved.pending_writes.extend((task_id, channel, value) for channel, value in writes)

    async def adelete_thread(self, thread_id: str) -> None:
        raise SurefootError("use agent.forget(session), which deletes the rest of the session too")

    async def _keep(self, saved: CheckpointTuple) -> None:
        _leased().saved = saved


def _leased() -> Buffer:
    if (buffer := _buffer.get()) is None:
        raise SurefootError(NO_LEASE)
    return buffer
