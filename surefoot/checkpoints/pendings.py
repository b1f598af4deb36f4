"""An index of the pauses in every session's state: the staff inbox, expiry and single use."""

from math import inf
from typing import get_args

from surefoot.checkpoints import endings
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import AlreadyClaimed, StalePending
from surefoot.jsonable import clip
from surefoot.state import AgentState, CaseKind, Event, Pending, Post
from surefoot.state.session import TAKEN_OVER
from surefoot.text.folding import collapsed
from surefoot.text.templates import show, versions

CASES = get_args(CaseKind)

LATEST = (
    "(SELECT event FROM surefoot_turns AS turns WHERE turns.session_id = cases.session_id"
    " AND (substr(event_key, 1, 8) = 'message:' OR substr(event_key, 1, 6) = 'reply:')"
    " AND reply IS NOT NULL ORDER BY number DESC LIMIT 1) AS latest"
)
"""A column beside `cases`: the last message that the customer or a colleague typed."""
_LATEST_CHARS = 300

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
    if event.kind in ("reply", "take_over") and not event.is_relayed:
        cases = _open_cases(tx, pauses)
        only_handoffs = event.kind == "take_over" or any(
            case["owner"] == event.by for case in cases
        )
        for case in (case for case in cases if case["kind"] == "handoff" or not only_handoffs):
            check_claim(case, event.by)
    if event.kind == "hand_back":
        pending_id = pending_id or next((p["id"] for p in pauses if p["kind"] == "handoff"), None)
    if (kinds := ANSWERS.get(event.kind)) is None:
        return
    if pending_id is None:
        last = endings.find(tx, endings.last_handoff(tx, session_id))
        ending = f": its last handoff {last[1]}" if last else ""
        raise StalePending(f"session {session_id!r} is not with staff{ending}")
    named = next((pause for pause in pauses if pause["id"] == pending_id), None)
    row = _unless_ended(tx, named, pending_id, is_for_staff=not event.is_from_customer)
    if event.kind == "review" and event.args and row["kind"] == "confirm":  # It is a new offer.
        for handoff in (pause for pause in pauses if pause["kind"] == "handoff"):
            check_claim(handoff, event.by)
    elif row["kind"] not in kinds:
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
        if not event.is_relayed:
            _claim_by_reply(tx, after)


def _claim_by_reply(tx: Transaction, state: AgentState) -> None:
    """Give the handoff, or else the oldest case, to a colleague who replies and has none."""
    by, sql = state.input.by, "SELECT * FROM surefoot_pendings WHERE session_id = ? ORDER BY id"
    cases = _open_cases(tx, tx.rows(sql, state.session_id))
    if any(case["owner"] == by for case in cases):
        return
    for case in sorted(cases, key=lambda case: case["kind"] != "handoff")[:1]:
        brief = state.case(case["id"]).pending.brief
        if not (case["owner"] or (brief and by in brief.approved_by)):  # That needs someone else.
            tx.change("UPDATE surefoot_pendings SET owner = ? WHERE id = ?", by, case["id"])


def _open_cases(tx: Transaction, pauses: list[Row]) -> list[Row]:
    return [p for p in pauses if p["kind"] in CASES and (p["expires_at"] or inf) > tx.now]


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
    tx.change(
        "UPDATE surefoot_pendings SET pending = ?, queue = ?, opened_at = ?, words = ?"
        " WHERE id = ?",
        case.model_dump_json(),
        case.queue,
        endings.opened_at(case).timestamp(),
        searchable(case),
        case.id,
    )


def searchable(case: Pending) -> str:
    """The words that staff can see on a case, folded for search."""
    words = [case.summary, case.tool or "", case.queue or "", *map(show, case.args.values())]
    if brief := case.brief:
        why = (text for message in brief.messages.values() for text in versions(message))
        words += [brief.asked, *brief.reasons, *why]
    return collapsed(" ".join(words))


def expired(db: Database) -> list[Pending]:
    return _parsed(db.rows("SELECT pending FROM surefoot_pendings WHERE expires_at <= ?", db.now()))


def unannounced(db: Database) -> list[Pending]:
    """The cases that `on_escalation` has not yet been called for."""
    rows = db.rows(
        f"SELECT pending, {LATEST} FROM surefoot_pendings AS cases"
        " WHERE kind <> 'confirm' AND announced = 0 ORDER BY id"
    )
    return [Pending.model_validate_json(row["pending"]).but(latest=latest(row)) for row in rows]


def latest(row: Row) -> Post | None:
    """The message in a row's `LATEST`."""
    if row["latest"] is None:
        return None
    event = Event.model_validate_json(row["latest"])
    last = event.messages[-1]
    text = last.text or " ".join(file.name or file.url for file in last.attachments)
    return Post(text=clip(text, _LATEST_CHARS), at=event.at, by=event.by)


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
