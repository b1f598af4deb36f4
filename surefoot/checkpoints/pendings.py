"""An index of the pauses in every session's state: the staff inbox, expiry and single use."""

from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.state import AgentState, Event, Pending

ANSWERS = {
    "confirm": "confirm",
    "decline": "confirm",
    "review": "review",
    "settle": "unknown_outcome",
    "hand_back": "handoff",
}
"""The kind of pause that each kind of event answers."""


def why_stale(tx: Transaction, session_id: str, event: Event) -> str | None:
    """Why an event can't answer the pause that it names, if it can't."""
    if (kind := ANSWERS.get(event.kind)) is None:
        return None
    rows = tx.rows(
        "SELECT id, kind, expires_at FROM surefoot_pendings WHERE session_id = ?", session_id
    )
    if kind == "handoff":
        is_handed_over = any(row["kind"] == kind for row in rows)
        return None if is_handed_over else f"session {session_id!r} is not with staff"
    row = next((row for row in rows if row["id"] == event.pending_id), None)
    if row is None:
        return f"{event.pending_id!r} is not pending: it was answered, replaced or never asked"
    withdraws = event.kind == "decline" and row["kind"] == "review"
    if row["kind"] != kind and not withdraws:
        return (
            f"{event.pending_id!r} is a pause of kind {row['kind']}: {event.kind} can't answer it"
        )
    if row["expires_at"] is not None and row["expires_at"] <= tx.now:
        return f"{event.pending_id!r} has expired"
    return None


def tools_needed(tx: Transaction, session: Row, event: Event) -> set[str]:
    """The tools of the pauses that this event may carry out, or put to the customer again."""
    approved = event.pending_id if event.kind == "review" and event.verdict else None
    if not approved and not (session["asked_id"] and event.kind in ("message", "confirm")):
        return set()
    rows = tx.rows(
        "SELECT pending FROM surefoot_pendings WHERE session_id = ?"
        " AND (kind = 'confirm' OR id = ?) AND expires_at > ?",
        session["id"],
        approved,
        tx.now,
    )
    return {pending.tool for pending in _parsed(rows) if pending.tool}


def sync(tx: Transaction, before: AgentState, after: AgentState) -> None:
    old, new = _pauses(before), _pauses(after)
    for pending_id in old.keys() - new.keys():
        tx.change("DELETE FROM surefoot_pendings WHERE id = ?", pending_id)
    for pending_id in new.keys() - old.keys():
        pending, write_key = new[pending_id]
        tx.change(
            "INSERT INTO surefoot_pendings (id, session_id, kind, expires_at, write_key, pending)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            pending.id,
            pending.session_id,
            pending.kind,
            pending.expires_at and pending.expires_at.timestamp(),
            write_key,
            pending.model_dump_json(),
        )


def inbox(db: Database, limit: int, after: str) -> list[Pending]:
    """Oldest first. Ids begin with their time, so a page can follow one that is since resolved."""
    return _parsed(
        db.rows(
            "SELECT pending FROM surefoot_pendings WHERE kind <> 'confirm' AND id > ?"
            " AND coalesce(expires_at, 1e18) > ? ORDER BY id LIMIT ?",
            after,
            db.now(),
            limit,
        )
    )


def expired(db: Database) -> list[Pending]:
    return _parsed(db.rows("SELECT pending FROM surefoot_pendings WHERE expires_at <= ?", db.now()))


def unannounced(db: Database) -> list[Pending]:
    return _parsed(
        db.rows(
            "SELECT pending FROM surefoot_pendings WHERE kind <> 'confirm' AND announced = 0"
            " ORDER BY id"
        )
    )


def mark_announced(db: Database, pending: Pending) -> None:
    with db.transaction(pending.session_id, durable=False) as tx:
        tx.change("UPDATE surefoot_pendings SET announced = 1 WHERE id = ?", pending.id)


def _pauses(state: AgentState) -> dict[str, tuple[Pending, str | None]]:
    pauses = [(case.pending, case.call.key if case.call else None) for case in state.cases]
    if state.pending_confirm:
        pauses.append((state.pending_confirm, None))
    return {pending.id: (pending, write_key) for pending, write_key in pauses}


def _parsed(rows: list[Row]) -> list[Pending]:
    return [Pending.model_validate_json(row["pending"]) for row in rows]
