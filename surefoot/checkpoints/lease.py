"""Events arrive in order, and one worker at a time holds a session to run the oldest."""

from dataclasses import dataclass
from datetime import UTC, datetime

from langgraph.checkpoint.base import CheckpointTuple

from surefoot.checkpoints import pendings, saver
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.checkpoints.journal import Progress
from surefoot.errors import (
    NotYourSession,
    StalePending,
    StoreError,
    TooManyMessages,
    UnknownSession,
)
from surefoot.graph.state import Event, Turn


class LeaseLost(StoreError):
    """This worker stalled past its lease, and may commit nothing more under it."""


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

    @property
    def session_id(self) -> str:
        return str(self.session["id"])


@dataclass(frozen=True)
class Arrival:
    session_id: str
    user_id: str | None
    """`None` for staff and for Surefoot's own events."""
    event: Event
    since: float
    """When the host made the call, on this process's monotonic clock."""


def arrive(db: Database, arrival: Arrival, seconds: float, per_minute: int) -> Turn | Lease | None:
    """Record the event unless it is known, and lease the session's oldest unfinished one.

    Returns the event's `Turn` if it has one, and `None` while another worker holds the session.
    """
    with db.transaction(arrival.session_id, durable=False) as tx:
        session = _session(tx, arrival.session_id) or _create(tx, arrival)
        check_owner(session, arrival.user_id)
        known = tx.row(
            "SELECT reply FROM surefoot_turns WHERE session_id = ? AND event_key = ?",
            arrival.session_id,
            arrival.event.key,
        )
        if known is None:
            _record(tx, session, arrival, per_minute)
        elif known["reply"] is not None:
            return Turn.model_validate_json(known["reply"])
        return _take(tx, session, seconds)


def take_over(db: Database, session_id: str, seconds: float) -> Lease | None:
    """Lease an event that its worker left unfinished, if there is one."""
    with db.transaction(session_id, durable=False) as tx:
        session = _session(tx, session_id)
        return None if session is None else _take(tx, session, seconds)


def abandoned(db: Database) -> list[str]:
    rows = db.rows(
        "SELECT DISTINCT session_id FROM surefoot_turns WHERE reply IS NULL"
        " AND (SELECT lease_until FROM surefoot_sessions WHERE id = session_id) <= ?",
        db.now(),
    )
    return [row["session_id"] for row in rows]


def withdraw(db: Database, arrival: Arrival) -> bool:
    """Take back an event that no worker has begun."""
    with db.transaction(arrival.session_id) as tx:
        return (
            tx.change(
                "DELETE FROM surefoot_turns WHERE session_id = ? AND event_key = ?"
                " AND attempts = 0 AND reply IS NULL AND progress IS NULL",
                arrival.session_id,
                arrival.event.key,
            )
            > 0
        )


def renew(db: Database, lease: Lease) -> None:
    with db.transaction(lease.session_id, durable=False) as tx:
        fenced(tx, lease, lease_until=tx.now + lease.seconds)


def release(db: Database, lease: Lease, *, failed: bool) -> None:
    """Give the event back unfinished. An outage or a shutdown is not the event's failure."""
    with db.transaction(lease.session_id, durable=False) as tx:
        fenced(tx, lease, lease_until=0)
        if not failed:
            _update_turn(tx, lease.session_id, lease.turn, "attempts = attempts - 1")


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


def check_owner(session: Row, user_id: str | None) -> None:
    if user_id is not None and session["user_id"] != user_id:
        raise NotYourSession(f"session {session['id']!r} belongs to another user")


def _session(tx: Transaction, session_id: str) -> Row | None:
    return tx.row("SELECT * FROM surefoot_sessions WHERE id = ?", session_id)


def _create(tx: Transaction, arrival: Arrival) -> Row:
    if arrival.event.kind != "message":
        raise UnknownSession(f"there is no session {arrival.session_id!r}")
    return tx.row(
        "INSERT INTO surefoot_sessions (id, user_id, updated_at) VALUES (?, ?, ?) RETURNING *",
        arrival.session_id,
        arrival.user_id,
        tx.now,
    )


def _record(tx: Transaction, session: Row, arrival: Arrival, per_minute: int) -> None:
    event = arrival.event
    if problem := pendings.why_stale(tx, session["id"], event):
        raise StalePending(problem)
    began, count = session["minute_began"], session["minute_messages"]
    if event.kind == "message":
        began, count = (began, count + 1) if tx.now < began + 60 else (tx.now, 1)
        if count > per_minute:
            raise TooManyMessages(
                f"session {session['id']!r} is past Limits.messages_per_minute ({per_minute})"
            )
        # A yes can only answer a question that had been put when the host made the call.
        arrived_at = arrival.since + tx.clock_offset
        if event.pending_id is None and session["asked_at"] <= arrived_at:
            event = event.but(pending_id=session["asked_id"])
    tx.change(
        "UPDATE surefoot_sessions SET turns = turns + 1, minute_began = ?, minute_messages = ?"
        " WHERE id = ?",
        began,
        count,
        session["id"],
    )
    tx.change(
        "INSERT INTO surefoot_turns (session_id, number, event_key, event) VALUES (?, ?, ?, ?)",
        session["id"],
        session["turns"] + 1,
        event.key,
        event.model_dump_json(exclude_defaults=True),
    )


def _take(tx: Transaction, session: Row, seconds: float) -> Lease | None:
    if session["lease_until"] > tx.now:
        return None
    while row := tx.row(
        "SELECT number, attempts, event, progress FROM surefoot_turns"
        " WHERE session_id = ? AND reply IS NULL ORDER BY number LIMIT 1",
        session["id"],
    ):
        # The turn's clock is the moment it runs, so that a late recovery can't beat an expiry.
        event = Event.model_validate_json(row["event"]).but(at=datetime.fromtimestamp(tx.now, UTC))
        progress = Progress.model_validate_json(row["progress"]) if row["progress"] else None
        if progress is None and pendings.why_stale(tx, session["id"], event):
            # Overtaken while it waited. Its caller's next look raises `StalePending`.
            tx.change(
                "DELETE FROM surefoot_turns WHERE session_id = ? AND number = ?",
                session["id"],
                row["number"],
            )
            continue
        # From the clock, so that no number comes twice, even for a session made anew.
        fence = max(session["fence"] + 1, int(tx.now * 1e6))
        tx.change(
            "UPDATE surefoot_sessions SET fence = ?, lease_until = ? WHERE id = ?",
            fence,
            tx.now + seconds,
            session["id"],
        )
        _update_turn(tx, session["id"], row["number"], "attempts = attempts + 1")
        saved, attempt = saver.load(tx, session["id"]), row["attempts"] + 1
        return Lease(session, fence, seconds, row["number"], event, attempt, saved, progress)
    return None


def _update_turn(tx: Transaction, session_id: str, number: int, change: str) -> None:
    tx.change(
        f"UPDATE surefoot_turns SET {change} WHERE session_id = ? AND number = ?",
        session_id,
        number,
    )
