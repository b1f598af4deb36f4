"""LangGraph checkpoints as readable JSON, in the same database and transaction as the rest.

The stock savers commit on their own, so they can't be fenced with the ledger and the reply.
"""

from collections.abc import AsyncIterator, Sequence
from typing import Any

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
from langgraph.types import Interrupt
from pydantic_core import from_json, to_json

from surefoot.checkpoints.database import Database, Row, Transaction

_INTERRUPT = "__interrupt__"
_WHERE_ONE = "WHERE thread_id = ? AND namespace = ? AND id = ?"


class Saver(BaseCheckpointSaver[int]):
    """A whole async saver for JSON values, that writes at once."""

    def __init__(self, db: Database) -> None:
        super().__init__()
        self._db = db

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return next(iter(_find(self._db, {"checkpoint_ns": "", **config["configurable"]}, 1)), None)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._db.run(lambda db: self.get_tuple(config))

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = await self._db.run(_find, config["configurable"] if config else {})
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
        saved = CheckpointTuple(
            config_of(*address_of(config)[:2], checkpoint["id"]),
            checkpoint,
            get_checkpoint_metadata(config, metadata),
            config if config["configurable"].get("checkpoint_id") else None,
            [],
        )
        await self._keep(saved)
        return saved.config

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        await self._db.run(_add_writes, address_of(config), _numbered(task_id, writes))

    async def adelete_thread(self, thread_id: str) -> None:
        def delete(db: Database) -> None:
            with db.transaction(thread_id) as tx:
                tx.change("DELETE FROM surefoot_checkpoints WHERE thread_id = ?", thread_id)

        await self._db.run(delete)

    async def _keep(self, saved: CheckpointTuple) -> None:
        def insert(db: Database) -> None:
            with db.transaction(address_of(saved.config)[0]) as tx:
                _insert(tx, saved)

        await self._db.run(insert)


def is_paused(saved: CheckpointTuple) -> bool:
    return any(channel == _INTERRUPT for _, channel, _ in saved.pending_writes or ())


def load(tx: Transaction, session_id: str) -> CheckpointTuple | None:
    row = tx.row("SELECT * FROM surefoot_checkpoints WHERE thread_id = ?", session_id)
    return None if row is None else _from_row(row)


def replace(tx: Transaction, session_id: str, saved: CheckpointTuple) -> None:
    """A session keeps one checkpoint. Earlier states are rebuilt from the journal."""
    tx.change("DELETE FROM surefoot_checkpoints WHERE thread_id = ?", session_id)
    _insert(tx, saved)


def address_of(config: RunnableConfig) -> tuple[str, str, str]:
    where = config["configurable"]
    return str(where["thread_id"]), where.get("checkpoint_ns", ""), where.get("checkpoint_id", "")


def config_of(thread_id: str, namespace: str, checkpoint_id: str) -> RunnableConfig:
    where = {"thread_id": thread_id, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
    return {"configurable": where}


def _numbered(task_id: str, writes: Sequence[tuple[str, Any]]) -> list[list[Any]]:
    return [[task_id, WRITES_IDX_MAP.get(c, n), c, value] for n, (c, value) in enumerate(writes)]


def _insert(tx: Transaction, saved: CheckpointTuple) -> None:
    writes = [w for task, c, v in saved.pending_writes or () for w in _numbered(task, [(c, v)])]
    tx.change(
        "INSERT INTO surefoot_checkpoints VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (thread_id, namespace, id) DO UPDATE SET parent_id = excluded.parent_id,"
        " checkpoint = excluded.checkpoint, metadata = excluded.metadata",
        *address_of(saved.config),
        address_of(saved.parent_config)[2] if saved.parent_config else None,
        *(to_json(part).decode() for part in (saved.checkpoint, saved.metadata, writes)),
    )


def _add_writes(db: Database, address: tuple[str, str, str], new: list[list[Any]]) -> None:
    with db.transaction(address[0]) as tx:
        row = tx.row(f"SELECT writes FROM surefoot_checkpoints {_WHERE_ONE}", *address)
        writes = {tuple(write[:2]): write for write in (from_json(row["writes"]) if row else ())}
        # LangGraph's rule: an ordinary write is kept once, and a special one (below 0) replaced.
        writes |= {tuple(w[:2]): w for w in new if w[1] < 0 or tuple(w[:2]) not in writes}
        tx.change(
            "INSERT INTO surefoot_checkpoints (thread_id, namespace, id, writes)"
            " VALUES (?, ?, ?, ?)"
            " ON CONFLICT (thread_id, namespace, id) DO UPDATE SET writes = excluded.writes",
            *address,
            to_json(list(writes.values()), fallback=repr).decode(),
        )


def _find(db: Database, where: dict[str, Any], limit: int = 2**31) -> list[CheckpointTuple]:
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
    if channel == _INTERRUPT and isinstance(value, list):
        return [Interrupt(item["value"], item["id"]) for item in value]
    return value
