"""The right to run one event of a session. Every write of a turn is fenced by it."""

from dataclasses import dataclass
from typing import NamedTuple

from langgraph.checkpoint.base import CheckpointTuple

from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.checkpoints.journal import Progress
from surefoot.errors import StoreError
from surefoot.state import Event


class LeaseLost(StoreError):
    """This worker stalled past its lease, and may commit nothing more under it."""


class Head(NamedTuple):
    """Where a user's writes stand."""

    number: int
    """Of the last one. Rules that run after this was read have seen every write up to it."""
    latest_at: float
    """When the user, or this session as a guest, last began one."""
    has_reviews: bool
    """Whether any waits for staff in another session."""


@dataclass(frozen=True)
class Lease:
    """The right to run one event, and all that the run starts from."""

    session: Row
    fence: int
    seconds: float
    turn: int
    event: Event
    attempt: int
    saved: CheckpointTuple | None
    progress: Progress | None
    head: Head | None
    """The user's writes before the turn began, if they were looked up and none was being sent."""

    @property
    def session_id(self) -> str:
        return str(self.session["id"])


def renew(db: Database, lease: Lease) -> None:
    """Extend a lease. Raises `LeaseLost` if it has already lapsed."""
    with db.transaction(lease.session_id, durable=False) as tx:
        fenced(tx, lease, lease_until=tx.now + lease.seconds)


def release(db: Database, lease: Lease, *, failed: bool) -> None:
    """Give the event back unfinished. An outage or a shutdown is not the event's failure."""
    with db.transaction(lease.session_id, durable=False) as tx:
        fenced(tx, lease, lease_until=0)
        if not failed:
            count_attempt(tx, lease.session_id, lease.turn, -1)


def fenced(tx: Transaction, lease: Lease, **columns: object) -> None:
    """Update the session's row, or raise if the lease has lapsed or passed to another worker."""
    if not tx.change(
        f"UPDATE surefoot_sessions SET {', '.join(f'{column} = ?' for column in columns)}"
        " WHERE id = ? AND fence = ? AND lease_until > ?",
        *columns.values(),
        lease.session_id,
        lease.fence,
        tx.now,
    ):
        raise LeaseLost(f"the lease on session {lease.session_id!r} has lapsed")


def count_attempt(tx: Transaction, session_id: str, turn: int, by: int) -> None:
    tx.change(
        "UPDATE surefoot_turns SET attempts = attempts + ? WHERE session_id = ? AND number = ?",
        by,
        session_id,
        turn,
    )
