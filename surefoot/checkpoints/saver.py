"""LangGraph checkpoints as readable JSON, in the same database and transaction as the rest.

The stock savers commit on their own, so they can't be fenced with the ledger and the reply.
"""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.types import INTERRUPT
from langgraph.types import Interrupt
from pydantic_core import from_json, to_json

from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import SurefootError

Address: TypeAlias = tuple[str, str, str]
"""A checkpoint's thread, namespace and id."""
Write: TypeAlias = list[Any]
"""A task's id, the write's index, its channel and its value."""

_WHERE_ONE = "WHERE thread_id = ? AND namespace = ? AND id = ?"


@dataclass
class HeldCheckpoint:
    """The checkpoint that a turn begins from, and the one that waits for its commit."""

    saved: CheckpointTuple | None
    latest: CheckpointTuple | None = None
    writes: dict[Address, list[Write]] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, Any]:
        """The state in the latest checkpoint."""
        return self.latest.checkpoint["channel_values"] if self.latest else {}

    def store(self, tx: Transaction, earlier: CheckpointTuple | None) -> None:
        """A session keeps one checkpoint. Earlier states are rebuilt from the journal."""
        assert self.latest is not None
        writes = self.writes.get(address_of(self.latest.config), [])
        if earlier is None:
            _put(self.latest, writes, tx)
            return
        tx.change(
            "UPDATE surefoot_checkpoints SET thread_id = ?, namespace = ?, id = ?, parent_id = ?,"
            f" checkpoint = ?, metadata = ?, writes = ? {_WHERE_ONE}",
            *_columns(self.latest, writes),
            *address_of(earlier.config),
        )


_held: ContextVar[HeldCheckpoint | None] = ContextVar("surefoot_checkpoints", default=None)


@contextmanager
def holding(saved: CheckpointTuple | None) -> Iterator[HeldCheckpoint]:
    """Within this block, the saver's changes are collected and not made."""
    token = _held.set(held := HeldCheckpoint(saved))
    try:
        yield held
    finally:
        _held.reset(token)


class Saver(BaseCheckpointSaver[int]):
    """An async saver for JSON values. In a turn, its statements join the turn's transaction."""

    def __init__(self, db: Database) -> None:
        super().__init__()
        self.db = db

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return next(iter(_find(self.db, {"checkpoint_ns": "", **config["configurable"]}, 1)), None)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        held = _held.get()
        return held.saved if held else await self.db.run(lambda db: self.get_tuple(config))

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = await self.db.run(_find, config["configurable"] if config else {})
        if before:
            found = [
                s for s in found if s.checkpoint["id"] < before["configurable"]["checkpoint_id"]
            ]
        wanted = (filter or {}).items()
        for saved in [s for s in found if all(s.metadata.get(k) == v for k, v in wanted)][:limit]:
            yield saved

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread_id, namespace, parent_id = address_of(config)
        new = CheckpointTuple(
            config_of(thread_id, namespace, checkpoint["id"]),
            checkpoint,
            get_checkpoint_metadata(config, metadata),
            config_of(thread_id, namespace, parent_id),
        )
        if held := _held.get():
            held.latest = new
        else:
            await self._change(thread_id, partial(_put, new, []))
        return new.config

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        new = [[task_id, WRITES_IDX_MAP.get(c, n), c, value] for n, (c, value) in enumerate(writes)]
        address = address_of(config)
        if held := _held.get():
            held.writes[address] = _merged(held.writes.get(address, []), new)
        else:
            await self._change(address[0], partial(_add_writes, address, new))

    async def adelete_thread(self, thread_id: str) -> None:
        def delete(tx: Transaction) -> None:
            if tx.row("SELECT 1 FROM surefoot_sessions WHERE id = ?", thread_id):
                raise SurefootError("use agent.forget(session), which deletes all of a session")
            tx.change("DELETE FROM surefoot_checkpoints WHERE thread_id = ?", thread_id)

        await self._change(thread_id, delete)

    async def _change(self, thread_id: str, change: Callable[[Transaction], None]) -> None:
        def at_once(db: Database) -> None:
            with db.transaction(thread_id) as tx:
                change(tx)

        await self.db.run(at_once)


def is_paused(saved: CheckpointTuple | None) -> bool:
    """Whether a checkpoint waits at an `interrupt()`."""
    return any(channel == INTERRUPT for _, channel, _ in (saved and saved.pending_writes) or ())


def load(source: Database | Transaction, session_id: str) -> CheckpointTuple | None:
    """A session's checkpoint."""
    return next(iter(_find(source, {"thread_id": session_id}, 1)), None)


def address_of(config: RunnableConfig) -> Address:
    where = config["configurable"]
    return str(where["thread_id"]), where.get("checkpoint_ns", ""), where.get("checkpoint_id", "")


def config_of(thread_id: str, namespace: str, checkpoint_id: str) -> RunnableConfig:
    where = {"thread_id": thread_id, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
    return {"configurable": where}


def _put(saved: CheckpointTuple, writes: list[Write], tx: Transaction) -> None:
    tx.change(
        "INSERT INTO surefoot_checkpoints VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (thread_id, namespace, id) DO UPDATE SET parent_id = excluded.parent_id,"
        " checkpoint = excluded.checkpoint, metadata = excluded.metadata",
        *_columns(saved, writes),
    )


def _columns(saved: CheckpointTuple, writes: list[Write]) -> tuple[str | None, ...]:
    return (
        *address_of(saved.config),
        (saved.parent_config and address_of(saved.parent_config)[2]) or None,
        to_json(saved.checkpoint).decode(),
        to_json(saved.metadata).decode(),
        to_json(writes, fallback=repr).decode(),
    )


def _merged(old: list[Write], new: list[Write]) -> list[Write]:
    """LangGraph's rule: an ordinary write is kept once, and a special one (below 0) replaced."""
    writes = {tuple(write[:2]): write for write in old}
    writes |= {tuple(w[:2]): w for w in new if w[1] < 0 or tuple(w[:2]) not in writes}
    return list(writes.values())


def _add_writes(address: Address, new: list[Write], tx: Transaction) -> None:
    row = tx.row(f"SELECT writes FROM surefoot_checkpoints {_WHERE_ONE}", *address)
    writes = _merged(from_json(row["writes"]) if row else [], new)
    tx.change(
        "INSERT INTO surefoot_checkpoints (thread_id, namespace, id, writes) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (thread_id, namespace, id) DO UPDATE SET writes = excluded.writes",
        *address,
        to_json(writes, fallback=repr).decode(),
    )


def _find(
    db: Database | Transaction, where: dict[str, Any], limit: int = 2**31
) -> list[CheckpointTuple]:
    columns = {"thread_id": "thread_id", "checkpoint_ns": "namespace", "checkpoint_id": "id"}
    given = {
        column: str(where[key]) for key, column in columns.items() if where.get(key) is not None
    }
    rows = db.rows(
        "SELECT * FROM surefoot_checkpoints WHERE checkpoint IS NOT NULL"
        f"{''.join(f' AND {column} = ?' for column in given)} ORDER BY id DESC LIMIT ?",
        *given.values(),
        limit,
    )
    return [_from_row(row) for row in rows]


def _from_row(row: Row) -> CheckpointTuple:
    thread = row["thread_id"], row["namespace"]
    return CheckpointTuple(
        config_of(*thread, row["id"]),
        from_json(row["checkpoint"]),
        from_json(row["metadata"]),
        config_of(*thread, row["parent_id"]) if row["parent_id"] else None,
        [(task, c, _revived(c, value)) for task, _, c, value in from_json(row["writes"])],
    )


def _revived(channel: str, value: Any) -> Any:
    if channel == INTERRUPT and isinstance(value, list):
        return [Interrupt(item["value"], item["id"]) for item in value]
    return value
