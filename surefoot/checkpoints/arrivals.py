"""Events are recorded in order of arrival, and the oldest is leased to one worker at a time."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from surefoot.checkpoints import bursts, ledger, outbox, pendings, saver
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.checkpoints.journal import Progress
from surefoot.checkpoints.lease import Lease, count_attempt
from surefoot.checkpoints.outbox import Recipient
from surefoot.checkpoints.sessions import check_owner
from surefoot.checkpoints.switches import DISABLED
from surefoot.errors import (
    NotYourSession,
    SessionBusy,
    StalePending,
    TooManyMessages,
    UnknownSession,
)
from surefoot.state import Event, Turn

_HELD_SECONDS = 0.25
UNDELIVERED_QUESTION = "undelivered"
"""It stands for the event that asked a session's question, once its delivery has been given up."""
NOTHING_SEEN = "nothing seen"
"""The `pending_id` of a message that is known to have been written before the last reply."""


@dataclass(frozen=True)
class Arrival:
    session_id: str
    user_id: str | None
    """`None` for staff and for Surefoot's own events."""
    event: Event
    unanswered: Collection[str]
    """The keys of the session's events that this process had not answered when the call came."""
    recipients: Sequence[Recipient] = ()
    """Who is told of this session here. The customer's own channel comes first."""
    called: float = field(default_factory=time.monotonic)
    queued_seconds: float = 0

    def at_the_store(self) -> "Arrival":
        """The arrival with the time that it has queued, in which a turn may have ended."""
        return replace(self, queued_seconds=time.monotonic() - self.called)


@dataclass(frozen=True)
class LeaseTerms:
    """What a worker can take on, and for how long."""

    tools: Collection[str]
    lease_seconds: float
    busy_seconds: float
    session_messages_per_minute: int
    user_messages_per_minute: int
    burst: bursts.BurstLimits
    is_plain_yes: Callable[[str], bool]


def arrive(db: Database, arrival: Arrival, terms: LeaseTerms) -> Turn | Lease | None:
    """Record the event unless it is known, and lease the session's oldest unfinished one.

    Returns the event's `Turn` if it has one, and `None` while another worker holds the session.
    """
    arrival = arrival.at_the_store()
    with db.transaction(arrival.session_id, durable=False) as tx:
        session = _session_of(tx, arrival)
        if session["user_id"] != arrival.event.user_id:  # A login may be repeated.
            check_owner(session, arrival.user_id)
        is_held = session["lease_until"] > tx.now
        if known := session["is_known"] and _known(tx, session, arrival.event):
            if known["reply"] is not None:
                return Turn.model_validate_json(known["reply"])
        elif session["is_behind"] or is_held or arrival.event.kind == "identify":
            _record(tx, session, _admitted(tx, session, arrival, terms))
        else:
            return _record_and_lease(tx, session, arrival, terms)
        return _take(tx, session, terms)


def receive(db: Database, arrival: Arrival, terms: LeaseTerms) -> None:
    """Record a message for good, unless it is known. Nobody waits for its turn."""
    arrival = arrival.at_the_store()
    with db.transaction(arrival.session_id) as tx:
        session = _session_of(tx, arrival)
        check_owner(session, arrival.user_id)
        if not session["is_known"]:
            new = _admitted(tx, session, arrival, terms, by_delivery=True)
            _record(tx, session, new, received_at=tx.now)


def take_over(
    db: Database, session_id: str, terms: LeaseTerms, *, is_patient: bool = False
) -> Lease | float | None:
    """Lease an event that no worker is running, if there is one.

    If `is_patient`, it returns the seconds to wait while a burst may grow or the session is held.
    """
    with db.transaction(session_id, durable=False) as tx:
        sql = f"SELECT *, {DISABLED} FROM surefoot_sessions WHERE id = ?"
        if (session := tx.row(sql, session_id)) is None:
            return None
        if is_patient and (waiting := _unfinished(tx, session_id)):
            if session["lease_until"] > tx.now:
                return _HELD_SECONDS
            if seconds := bursts.seconds_left(waiting, terms.burst, tx.now):
                return seconds
        return _take(tx, session, terms)


def waiting_texts(db: Database, session_id: str) -> list[str]:
    """What the customer has written that no turn has answered yet."""
    events = (Event.model_validate_json(row["event"]) for row in _unfinished(db, session_id))
    return [event.text for event in events if event.kind == "message"]


def abandoned(db: Database) -> list[str]:
    """The sessions that have an unfinished event, and no worker with a lease on them."""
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
                " AND attempts = 0 AND reply IS NULL AND progress IS NULL AND received_at IS NULL",
                arrival.session_id,
                arrival.event.key,
            )
            > 0
        )


def message_ids(db: Database, session_id: str) -> list[str]:
    """The `message_id` of each message that a session has been sent, oldest first."""
    sql = "SELECT event_key FROM surefoot_turns WHERE session_id = ? ORDER BY number"
    keys = (row["event_key"].partition(":") for row in db.rows(sql, session_id))
    return [message_id for kind, _, message_id in keys if kind == "message"]


def _session_of(tx: Transaction, arrival: Arrival) -> Row:
    """The session's row, and whether it has this event already, or any that is unfinished."""
    turns = "EXISTS (SELECT 1 FROM surefoot_turns WHERE session_id = id AND"
    if session := tx.row(
        f"SELECT *, {turns} event_key = ?) AS is_known, {turns} reply IS NULL) AS is_behind,"
        f" {DISABLED} FROM surefoot_sessions WHERE id = ?",
        arrival.event.key,
        arrival.session_id,
    ):
        return session
    if arrival.event.kind not in ("message", "notify"):
        raise UnknownSession(f"there is no session {arrival.session_id!r}")
    return tx.row(
        "INSERT INTO surefoot_sessions (id, user_id, updated_at) VALUES (?, ?, ?)"
        f" RETURNING *, false AS is_known, false AS is_behind, {DISABLED}",
        arrival.session_id,
        arrival.user_id,
        tx.now,
    )


def _known(tx: Transaction, session: Row, event: Event) -> Row | None:
    """The event's row. A login is new again if the session has gone back to its guest since."""
    sql = "SELECT number, event, reply FROM surefoot_turns WHERE session_id = ? AND event_key = ?"
    (known,) = tx.rows(sql, session["id"], event.key)
    if event.kind != "identify" or known["reply"] is None or session["user_id"] == event.user_id:
        return known
    if Event.model_validate_json(known["event"]).nonce == event.nonce:
        return known
    sql = "UPDATE surefoot_turns SET event_key = ? WHERE session_id = ? AND number = ?"
    tx.change(sql, f"{event.key}:{known['number']}", session["id"], known["number"])
    return None


class _Admitted(NamedTuple):
    """A new event as it is stored, what it changes in the session's row, and the pauses it met."""

    key: str
    event: str
    columns: dict[str, object]
    pauses: list[Row]


def _admitted(
    tx: Transaction, session: Row, arrival: Arrival, terms: LeaseTerms, *, by_delivery: bool = False
) -> _Admitted:
    """Raises if the event answers a pause that does not stand, or comes past a limit."""
    event, pauses = arrival.event, pendings.met_by(tx, session, arrival.event)
    pendings.check_answer(tx, session["id"], event, pauses)
    began, count = session["minute_began"], session["minute_messages"]
    if event.kind == "message":
        began, count = (began, count + 1) if tx.now < began + 60 else (tx.now, 1)
        if count > (most := terms.session_messages_per_minute):
            raise TooManyMessages(
                f"session {session['id']!r} is past Limits.messages_per_minute ({most})"
            )
        if _count_for_user(tx, session["user_id"]) > (most := terms.user_messages_per_minute):
            raise TooManyMessages(f"the user is past Limits.user_messages_per_minute ({most})")
        if _was_shown(tx, session, arrival, by_delivery=by_delivery):
            event = event.but(saw=session["asked_by"])
            if event.pending_id is None:
                event = event.but(pending_id=session["asked_id"], is_pending_assumed=True)
    columns = {
        "turns": session["turns"] + 1,
        "minute_began": began,
        "minute_messages": count,
        "recipients": outbox.as_column(outbox.recipients_of(session, arrival.recipients)),
    }
    return _Admitted(event.key, event.model_dump_json(exclude_defaults=True), columns, pauses)


def _record(
    tx: Transaction,
    session: Row,
    new: _Admitted,
    *,
    attempts: int = 0,
    received_at: float | None = None,
) -> None:
    _update(tx, session, new.columns)
    tx.change(
        "INSERT INTO surefoot_turns (session_id, number, event_key, event, attempts, received_at)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        session["id"],
        new.columns["turns"],
        new.key,
        new.event,
        attempts,
        received_at,
    )


def _record_and_lease(tx: Transaction, session: Row, arrival: Arrival, terms: LeaseTerms) -> Lease:
    """An event that has none ahead of it is stored as leased, which halves the statements."""
    new, claim = _admitted(tx, session, arrival, terms), _claim(tx, session, terms)
    event = Event.model_validate_json(new.event)
    _check_tools(tx, session, event, new.pauses, terms, since=event.at.timestamp())
    _record(tx, session, new._replace(columns=new.columns | claim), attempts=1)
    turn = {"number": new.columns["turns"], "attempts": 0, "progress": None}
    return _lease(tx, session, claim, terms, turn, event)


def _update(tx: Transaction, session: Row, columns: Mapping[str, object]) -> None:
    names = ", ".join(f"{column} = ?" for column in columns)
    sql = f"UPDATE surefoot_sessions SET {names} WHERE id = ?"
    tx.change(sql, *columns.values(), session["id"])


def _was_shown(tx: Transaction, session: Row, arrival: Arrival, *, by_delivery: bool) -> bool:
    """Whether the sender of a message can have seen the question that stands."""
    asked_by = session["asked_by"]
    if arrival.event.pending_id == NOTHING_SEEN:
        return False
    if tx.now - arrival.queued_seconds < session["updated_at"] < tx.now:
        return False
    if asked_by in arrival.unanswered or (by_delivery and asked_by == UNDELIVERED_QUESTION):
        return False
    if not (asked_by and by_delivery):
        return True
    everyone = [*arrival.recipients, *outbox.recipients_of(session, ())]
    queue = next((each.queue for each in everyone if each.hook == "on_message"), None)
    return not (queue and outbox.is_waiting(tx, session["id"], queue, asked_by))


def _count_for_user(tx: Transaction, user_id: str) -> int:
    """Count one more message, and return how many the user has sent in the current minute."""
    is_over = "rate.minute_began <= excluded.minute_began - 60"
    (row,) = tx.rows(
        "INSERT INTO surefoot_rates AS rate VALUES (?, ?, 1) ON CONFLICT (user_key) DO UPDATE SET"
        f" minute_messages = CASE WHEN {is_over} THEN 1 ELSE rate.minute_messages + 1 END,"
        f" minute_began = CASE WHEN {is_over} THEN excluded.minute_began ELSE rate.minute_began END"
        " RETURNING minute_messages",
        ledger.user_key(user_id),
        tx.now,
    )
    return int(row["minute_messages"])


def _take(tx: Transaction, session: Row, terms: LeaseTerms) -> Lease | None:
    if session["lease_until"] > tx.now:
        return None
    while waiting := _unfinished(tx, session["id"]):
        *_, row = burst = bursts.first_burst(waiting, terms.burst)
        event = bursts.join(tx, session, burst)
        pauses = pendings.met_by(tx, session, event)
        try:
            if row["progress"] is None:
                pendings.check_answer(tx, session["id"], event, pauses)
            if event.kind == "identify" and session["user_id"] != event.user_id:
                check_owner(session, event.previous)
        except (StalePending, NotYourSession):
            # The event went stale while it waited. Its caller's next poll raises the same error.
            tx.change(
                "DELETE FROM surefoot_turns WHERE session_id = ? AND number = ?",
                session["id"],
                row["number"],
            )
            continue
        # A write that was started can't wait: without its tool, it goes to staff.
        if row["progress"] is None:
            since = row["received_at"] or event.at.timestamp()
            _check_tools(tx, session, event, pauses, terms, since=since)
        claim = _claim(tx, session, terms)
        if event.kind == "identify":  # From here on, rules and the ledger are about the new user.
            claim["user_id"] = event.user_id
        _update(tx, session, claim)
        count_attempt(tx, session["id"], row["number"], 1)
        return _lease(tx, session, claim, terms, row, event)
    return None


def _check_tools(
    tx: Transaction,
    session: Row,
    event: Event,
    pauses: list[Row],
    terms: LeaseTerms,
    since: float,
) -> None:
    """Leave an event to a worker that has its tool, unless none has come and the session sticks."""
    needed = pendings.tools_needed(pauses, event, tx.now)
    missing = sorted(needed.difference(terms.tools) if tx.now - since < terms.busy_seconds else ())
    if missing and (event.kind != "message" or terms.is_plain_yes(event.text)):
        raise SessionBusy(
            f"this worker lacks the tool {missing[0]!r}, which a pause in session "
            f"{session['id']!r} needs. The pause stands until it is declined or expires."
        )


def _unfinished(source: Database | Transaction, session_id: str) -> list[Row]:
    return source.rows(
        "SELECT number, attempts, event, progress, received_at FROM surefoot_turns"
        " WHERE session_id = ? AND reply IS NULL ORDER BY number LIMIT ?",
        session_id,
        bursts.MOST_MESSAGES,
    )


def _is_early(session: Row, event: Event) -> bool:
    """Whether a message was sent before the question that stands now had been shown."""
    names_it = event.pending_id is not None and event.pending_id == session["asked_id"]
    is_other = session["asked_by"] not in (None, event.saw)
    return event.kind == "message" and is_other and not names_it


def _claim(tx: Transaction, session: Row, terms: LeaseTerms) -> dict[str, Any]:
    # From the clock, so that no number comes twice, even for a session made anew.
    fence = max(session["fence"] + 1, int(tx.now * 1e6))
    return {"fence": fence, "lease_until": tx.now + terms.lease_seconds}


def _lease(
    tx: Transaction, session: Row, claim: dict[str, Any], terms: LeaseTerms, turn: Row, event: Event
) -> Lease:
    session = {**session, **claim}
    may_write = session["asked_id"] is not None or event.kind == "review"
    # The turn's clock is the moment it runs, so that a late recovery can't beat an expiry.
    now = datetime.fromtimestamp(tx.now, UTC)
    return Lease(
        session=session,
        fence=claim["fence"],
        seconds=terms.lease_seconds,
        turn=turn["number"],
        event=event.but(at=now, is_early=_is_early(session, event)),
        attempt=turn["attempts"] + 1,
        saved=saver.load(tx, session["id"]) if session["steps"] else None,
        progress=Progress.model_validate_json(turn["progress"]) if turn["progress"] else None,
        head=ledger.head(tx, session) if may_write else None,
    )
