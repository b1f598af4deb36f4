"""An index of the pauses in every session's state: the staff inbox, expiry and single use."""

from typing import get_args

from surefoot.checkpoints import endings
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import AlreadyClaimed, StalePending
from surefoot.jsonable import canonical
from surefoot.state import AgentState, CaseKind, Event, Pending
from surefoot.state.session import TAKEN_OVER

CASES = get_args(CaseKind)

ANSWERS = {
    "confirm": ("confirm",),
    "decline": ("confirm", "review", "handoff"),
    "review": ("review",),
    "settle": ("unknown_outcome",),
    "hand_back": ("handoff",),
}
"""The kinds of pause that each kind of event answers."""


def met_by(tx: Transaction, session: Row, event: Event) -> list[Row]:
    """The session's pauses, if this event may answer or carry out any."""
    may_agree = event.kind == "message" and session["asked_id"]
    if not (may_agree or event.kind in ANSWERS or event.kind in ("reply", "take_over")):
        return []
    return tx.rows("SELECT * FROM surefoot_pendings WHERE session_id = ?", session["id"])


def check_answer(tx: Transaction, session_id: str, event: Event, pauses: list[Row]) -> None:
    """Raise `StalePending` if an event can't answer the pause that it names."""
    pending_id = event.pending_id
    if event.kind in ("reply", "take_over", "hand_back"):
        for handoff in (pause for pause in pauses if pause["kind"] == "handoff"):
            pending_id = pending_id or handoff["id"]
            if event.kind != "hand_back":
                check_claim(handoff, event.by)
    if (kinds := ANSWERS.get(event.kind)) is None:
        return
    if pending_id is None:
        last = endings.find(tx, endings.last_handoff(tx, session_id))
        ending = f": its last handoff {last[1]}" if last else ""
        raise StalePending(f"session {session_id!r} is not with staff{ending}")
    named = next((pause for pause in pauses if pause["id"] == pending_id), None)
    row = _unless_ended(tx, named, pending_id, is_for_staff=not event.is_from_customer)
    if row["kind"] not in kinds:
        raise StalePending(
            f"{pending_id!r} is a pause of kind {row['kind']}: {event.kind} can't answer it"
        )
    if event.by:
        check_claim(row, event.by)
    if event.kind == "decline" and row["kind"] == "handoff":
        brief = Pending.model_validate_json(row["pending"]).brief
        if brief and TAKEN_OVER in brief.reasons:
            raise StalePending("staff have taken this conversation over: only they can end that")
    if event.kind == "review" and event.verdict and not event.args:
        brief = Pending.model_validate_json(row["pending"]).brief
        if brief and event.by in brief.approved_by:
            raise StalePending(f"{event.by} has approved this already: it needs someone else too")


def standing(tx: Transaction, session_id: str, pending_id: str) -> Row:
    """A pause that still stands. If it has ended, staff are told how, and by whom."""
    sql = "SELECT * FROM surefoot_pendings WHERE id = ? AND session_id = ?"
    return _unless_ended(tx, tx.row(sql, pending_id, session_id), pending_id, is_for_staff=True)


def _unless_ended(tx: Transaction, row: Row | None, pending_id: str, *, is_for_staff: bool) -> Row:
    if row is None:
        closed = endings.find(tx, pending_id) if is_for_staff else None
        ending = closed[1] if closed else "was answered, replaced or never asked"
        raise StalePending(f"{pending_id!r} is not pending: it {ending}")
    if row["expires_at"] is not None and row["expires_at"] <= tx.now:
        raise StalePending(f"{pending_id!r} has expired")
    return row


def check_claim(case: Row, by: str | None) -> None:
    """Raise `AlreadyClaimed` if the case is another colleague's."""
    if case["owner"] not in (None, by):
        raise AlreadyClaimed(f"{case['owner']} has claimed the case {case['id']!r}")


def tools_needed(pauses: list[Row], event: Event, now: float) -> set[str]:
    """The tools of the pauses that this event may carry out."""
    approved = event.pending_id if event.kind == "review" and event.verdict else None
    if not approved and event.kind not in ("message", "confirm"):
        return set()
    rows = [
        pause
        for pause in pauses
        if (pause["kind"] == "confirm" or pause["id"] == approved) and pause["expires_at"] > now
    ]
    return {call.tool for p in _parsed(rows) for call in (p, *p.calls) if call.tool}


def sync(tx: Transaction, before: AgentState, after: AgentState) -> None:
    """Make the index match the state that a turn has left."""
    old, new, event = _pauses(before), _pauses(after), after.input
    for pending_id in old.keys() - new.keys():
        tx.change("DELETE FROM surefoot_pendings WHERE id = ?", pending_id)
    for pending_id in new.keys() - old.keys():
        insert(tx, *new[pending_id])
    for pending_id, (pending, _) in new.items():
        if pending.kind in CASES and old.get(pending_id) != new[pending_id]:
            rewrite(tx, pending)
    if after.cases and event.kind == "message":
        tx.change("UPDATE surefoot_pendings SET unread = 1 WHERE session_id = ?", after.session_id)
    if event.kind == "review" and event.pending_id in new:  # It needs another colleague's yes.
        sql = "UPDATE surefoot_pendings SET owner = NULL, unread = 1 WHERE id = ?"
        tx.change(sql, event.pending_id)
    if after.handoff and event.kind == "take_over":
        sql = "UPDATE surefoot_pendings SET owner = ?, unread = 0 WHERE id = ?"
        tx.change(sql, event.by, after.handoff.pending.id)
    if after.cases and event.kind == "reply":
        theirs = "session_id = ? AND coalesce(owner, ?) = ?"
        sql = f"UPDATE surefoot_pendings SET unread = 0 WHERE {theirs}"
        tx.change(sql, after.session_id, event.by, event.by)


def insert(tx: Transaction, pending: Pending, write_key: str | None) -> None:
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


def rewrite(tx: Transaction, case: Pending) -> None:
    """Store a case as it is now, with the columns that the inbox filters and searches by."""
    about = [case.brief.asked, *case.brief.reasons] if case.brief else []
    words = [case.id, case.summary, case.tool or "", canonical(list(case.args.values())), *about]
    tx.change(
        "UPDATE surefoot_pendings SET pending = ?, queue = ?, opened_at = ?, words = ?"
        " WHERE id = ?",
        case.model_dump_json(),
        case.queue,
        endings.opened_at(case).timestamp(),
        "\n".join(words),
        case.id,
    )


def expired(db: Database) -> list[Pending]:
    return _parsed(db.rows("SELECT pending FROM surefoot_pendings WHERE expires_at <= ?", db.now()))


def unannounced(db: Database) -> list[Pending]:
    """The cases that `on_escalation` has not yet been called for."""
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
