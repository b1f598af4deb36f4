"""What the host's functions have still to be given: stored with its turn, and deleted once given.

Each session has a queue for each channel's messages, and another for its cases. Only the head
of a queue is ever sent, so order holds, and a queue that is stuck holds up no other.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from pydantic import TypeAdapter

from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.checkpoints.lease import Lease
from surefoot.checkpoints.sessions import Message
from surefoot.state import AgentState, Frozen, Pending

HookName: TypeAlias = Literal["on_message", "on_escalation", "on_case_closed"]

_ROW = "session_id = ? AND queue = ? AND turn = ? AND place = ?"


class Recipient(NamedTuple):
    """One function of one channel."""

    channel: str
    hook: HookName

    @property
    def queue(self) -> str:
        return f"{self.channel}/{'messages' if self.hook == 'on_message' else 'cases'}"


_RECIPIENTS = TypeAdapter(list[Recipient])


@dataclass(frozen=True)
class Delivery:
    id: tuple[str, str, int, int]
    """Its session, queue, turn and place in that turn."""
    hook: HookName
    event_key: str
    subject: Message | Pending
    failures: int


def recipients_of(session: Row, known_here: Iterable[Recipient]) -> list[Recipient]:
    """A session remembers its recipients, so a worker that lacks one still records for it."""
    stored = _RECIPIENTS.validate_json(session["recipients"]) if session["recipients"] else []
    return sorted({*stored, *known_here})


def as_column(recipients: list[Recipient]) -> str | None:
    return _RECIPIENTS.dump_json(recipients).decode() if recipients else None


def record(
    tx: Transaction,
    lease: Lease,
    recipients: Iterable[Recipient],
    messages: Iterable[Message],
    before: AgentState,
    after: AgentState,
) -> set[str]:
    """Queue what a turn has said, and the cases that it closed and opened. Returns the queues."""
    old, new = ({case.pending.id: case.pending for case in s.cases} for s in (before, after))
    news: list[tuple[HookName, Frozen]] = [
        *(("on_message", message) for message in messages if message.role != "customer"),
        *(("on_case_closed", case) for id, case in old.items() if id not in new),
        *(("on_escalation", case) for id, case in new.items() if id not in old),
    ]
    rows = [
        (recipient.queue, place, hook, subject.model_dump_json())
        for recipient in recipients
        for place, (hook, subject) in enumerate(news)
        if hook == recipient.hook
    ]
    for row in rows:
        tx.change(
            "INSERT INTO surefoot_outbox (session_id, turn, event_key, queue, place, hook, payload)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            lease.session_id,
            lease.turn,
            lease.event.key,
            *row,
        )
    return {queue for queue, *_ in rows}


def is_waiting(tx: Transaction, session_id: str, queue: str, event_key: str) -> bool:
    """Whether something that this event brought about is still in the queue."""
    sql = "SELECT 1 FROM surefoot_outbox WHERE session_id = ? AND queue = ? AND event_key = ?"
    return tx.row(sql, session_id, queue, event_key) is not None


def claim_next(
    db: Database, session_id: str, queue: str, seconds: float, done: Delivery | None
) -> Delivery | float | None:
    """Delete the delivery that is `done`, and keep other workers from the next for these seconds.

    If the next is claimed or waits for a retry, it returns the seconds until it is due.
    """
    with db.transaction(session_id, durable=False) as tx:
        if done:  # Its session may have been forgotten, and begun anew with the same numbers.
            sql = f"DELETE FROM surefoot_outbox WHERE {_ROW} AND event_key = ?"
            tx.change(sql, *done.id, done.event_key)
        row = tx.row(
            "SELECT * FROM surefoot_outbox WHERE session_id = ? AND queue = ?"
            " ORDER BY turn, place LIMIT 1",
            session_id,
            queue,
        )
        if row is None:
            return None
        if row["due_at"] > tx.now:
            return float(row["due_at"] - tx.now)
        id = session_id, queue, row["turn"], row["place"]
        tx.change(f"UPDATE surefoot_outbox SET due_at = ? WHERE {_ROW}", tx.now + seconds, *id)
    subject = (Message if row["hook"] == "on_message" else Pending).model_validate_json
    return Delivery(id, row["hook"], row["event_key"], subject(row["payload"]), row["failures"])


def put_off(db: Database, delivery: Delivery, seconds: float, *, failed: bool = False) -> None:
    """Extend the claim on a delivery, or set the time of its retry."""
    with db.transaction(delivery.id[0], durable=False) as tx:
        tx.change(
            f"UPDATE surefoot_outbox SET due_at = ?, failures = ? WHERE {_ROW} AND failures = ?",
            tx.now + seconds,
            delivery.failures + failed,
            *delivery.id,
            delivery.failures,
        )


def due(db: Database, queues: Collection[str]) -> list[tuple[str, str]]:
    """Each session and queue, of these queues, whose head may be sent now."""
    rows = db.rows(
        "SELECT session_id, queue FROM surefoot_outbox GROUP BY session_id, queue"
        " HAVING max(due_at) <= ?",
        db.now(),
    )
    return [(row["session_id"], row["queue"]) for row in rows if row["queue"] in queues]


def event_behind(db: Database, session_id: str, message_id: int) -> str | None:
    """The key of the event whose turn wrote this message."""
    sql = "SELECT event_key FROM surefoot_turns WHERE session_id = ? AND number = ?"
    return next((row["event_key"] for row in db.rows(sql, session_id, (message_id + 1) // 2)), None)
