"""The ledger: one row for each write, committed before the write is sent.

A row is `started`, and then `done`, `failed` (nothing was changed) or `unknown`. One that the
backend will finish later is `accepted` in between.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic_core import from_json

from surefoot.checkpoints import switches
from surefoot.checkpoints.database import Database, Row, Transaction, Where
from surefoot.checkpoints.journal import Progress
from surefoot.checkpoints.lease import Head, Lease, fenced
from surefoot.jsonable import Json, canonical, digest
from surefoot.state import Approval, Args, Frozen, Outcome, Receipt

_UNSETTLED = "state IN ('started', 'unknown')"
OTHER_REVIEWS = (
    "kind = 'review' AND session_id IN"
    " (SELECT id FROM surefoot_sessions WHERE user_id = ? AND had_staff = 1 AND id <> ?)"
)
"""Among pauses, the reviews in a user's other sessions."""
_STATES = {"ok": "done", "refused": "failed", "accepted": "accepted"}
WriteState = Literal["started", "accepted", "done", "failed", "unknown"]


@dataclass(frozen=True)
class Write:
    """What the ledger keeps of a write. Only `bare_args` outlives a forgotten session."""

    key: str
    tool: str
    args: Args
    bare_args: Args
    fingerprint: str
    approvals: Sequence[Approval] = ()
    switches: Sequence[str] = ()
    """The tools that must all be on: its own, and each procedure that it is a step of."""


class WriteRecord(Frozen):
    """A row of the ledger, for staff. Once forgotten, it names no session or user."""

    id: str
    session_id: str | None = None
    user_id: str | None = None
    tool: str
    args: Args
    summary: str = ""
    state: str
    at: datetime
    result: Json = None
    approved_by: list[str] = []
    approved_at: datetime | None = None
    settled_by: str | None = None
    settled_at: datetime | None = None


class LedgerEntry(Frozen):
    """A row's state, or why there is no new row.

    `new`: this call made the row. `blocked`: the same write by this user is unsettled.
    `overtaken`: another of the user's writes came after the rules ran.
    `under_way`: the backend is still at work on the same write by this user.
    `disabled`: its tool has been switched off.
    """

    state: Literal["new", "blocked", "overtaken", "under_way", "disabled", "absent", WriteState] = (
        "absent"
    )
    outcome: Outcome | None = None


def user_key(user_id: str) -> str:
    """Rows outlive a forgotten user, so they hold a digest in place of the id."""
    return digest(user_id)[:32]


def head(source: Database | Transaction, session: Row) -> Head | None:
    """Where this user's writes stand, or `None` while another session is sending one."""
    user, id = user_key(session["user_id"]), session["id"]
    (row,) = source.rows(
        "SELECT (SELECT coalesce(max(number), 0) FROM surefoot_ledger WHERE user_key = ?) AS last,"
        " (SELECT max(at) FROM surefoot_ledger WHERE user_key = ? OR session_id = ?) AS at,"
        f" EXISTS (SELECT 1 FROM surefoot_pendings WHERE {OTHER_REVIEWS}) AS has_reviews,"
        " (SELECT max(lease_until) FROM surefoot_ledger JOIN surefoot_sessions ON id = session_id"
        f"  WHERE user_key = ? AND {_UNSETTLED} AND state = 'started' AND id <> ?"
        " ) AS sending_until",
        *(user, user, id, session["user_id"], id, user, id),
    )
    if until := row["sending_until"]:
        now = source.now if isinstance(source, Transaction) else source.now()
        if until > now:
            return None
    return Head(int(row["last"]), row["at"] or 0, bool(row["has_reviews"]))


def start(
    db: Database, lease: Lease, write: Write, seen: int | None, progress: Progress
) -> LedgerEntry:
    """Record a write as started, if the user's last write is still the one that the rules saw."""
    user = user_key(lease.session["user_id"])
    with db.transaction(lease.session_id, f"user:{user}") as tx:
        fenced(tx, lease, lease_until=tx.now + lease.seconds)
        (found,) = tx.rows(
            "SELECT EXISTS (SELECT 1 FROM surefoot_ledger WHERE write_key = ?) AS is_known,"
            " (SELECT coalesce(max(number), 0) FROM surefoot_ledger WHERE user_key = ?) AS last,"
            " (SELECT state FROM surefoot_ledger WHERE user_key = ? AND fingerprint = ?"
            f"  AND state NOT IN ('done', 'failed') LIMIT 1) AS twin, {switches.DISABLED}",
            *(write.key, user, user, write.fingerprint),
        )
        if found["is_known"]:
            return find(tx, write.key)
        if switches.parsed(found["disabled"]).keys() & write.switches:
            return LedgerEntry(state="disabled")
        if seen != found["last"]:
            return LedgerEntry(state="overtaken")
        if found["twin"]:
            return LedgerEntry(state="under_way" if found["twin"] == "accepted" else "blocked")
        tx.change(
            "INSERT INTO surefoot_ledger (write_key, user_key, number, session_id, tool, state, at,"
            " fingerprint, args, bare_args) VALUES (?, ?, ?, ?, ?, 'started', ?, ?, ?, ?)",
            write.key,
            user,
            found["last"] + 1,
            lease.session_id,
            write.tool,
            tx.now,
            write.fingerprint,
            canonical(write.args),
            canonical(write.bare_args),
        )
        if write.approvals:
            note_approvals(tx, write.key, write.approvals)
        tx.change(
            "UPDATE surefoot_turns SET progress = ? WHERE session_id = ? AND number = ?",
            progress.model_dump_json(exclude_defaults=True),
            lease.session_id,
            lease.turn,
        )
    return LedgerEntry(state="new")


def finish(db: Database, lease: Lease, key: str, outcome: Outcome) -> None:
    """Record how a write ended, if the lease still holds."""
    # If a power cut loses this, the row reads `started`, which is safe.
    with db.transaction(lease.session_id, durable=False) as tx:
        fenced(tx, lease, fence=lease.fence)
        mark(tx, key, outcome)


def state_after(outcome: Outcome) -> str:
    """The ledger's state for a write with this outcome."""
    return _STATES.get(outcome.status, "unknown")


def mark(tx: Transaction, key: str, outcome: Outcome) -> None:
    """Set a row's state from an outcome. A forgotten write keeps no result."""
    tx.change(
        "UPDATE surefoot_ledger SET state = ?, reference = coalesce(?, reference),"
        " outcome = CASE WHEN session_id IS NOT NULL THEN ? END WHERE write_key = ?",
        state_after(outcome),
        outcome.reference,
        outcome.model_dump_json(exclude_defaults=True),
        key,
    )


def note_approvals(tx: Transaction, key: str, approvals: Sequence[Approval]) -> None:
    """Keep who approved a write, and when the last of them did."""
    tx.change(
        "UPDATE surefoot_ledger SET approved_by = ?, approved_at = ? WHERE write_key = ?",
        canonical(list(dict.fromkeys(approval.by for approval in approvals))),
        approvals[-1].at.timestamp(),
        key,
    )


def matching(
    user_id: str | None,
    since: datetime | None = None,
    tool: str | None = None,
    state: str | None = None,
) -> Where:
    """`None` leaves a filter out."""
    where = Where()
    where.add("user_key = ?", user_id and user_key(user_id))
    where.add("at >= ?", since and since.timestamp())
    where.add("tool = ?", tool)
    where.add("state = ?", state)
    return where


def writes(db: Database, where: Where, limit: int, offset: int) -> list[WriteRecord]:
    """Newest first."""
    rows = db.rows(
        "SELECT surefoot_ledger.*, (SELECT user_id FROM surefoot_sessions WHERE id = session_id)"
        f" AS user_id FROM surefoot_ledger {where} ORDER BY at DESC, number DESC LIMIT ? OFFSET ?",
        *where.params,
        limit,
        offset,
    )
    return [
        WriteRecord.model_validate(
            {
                **row,
                "id": row["write_key"],
                "args": from_json(row["args"]),
                "result": from_json(row["outcome"] or "{}").get("result"),
                "approved_by": from_json(row["approved_by"] or "[]"),
            }
        )
        for row in rows
    ]


def granted(db: Database, user_id: str, tool: str, since: float, but_for: str) -> list[Receipt]:
    """A user's writes with a tool since a time, less the failed ones and `but_for`."""
    rows = db.rows(
        "SELECT write_key, args, outcome, at FROM surefoot_ledger WHERE user_key = ? AND tool = ?"
        " AND at >= ? AND state <> 'failed' AND write_key <> ? ORDER BY number",
        user_key(user_id),
        tool,
        since,
        but_for,
    )
    return [
        Receipt(
            id=row["write_key"],
            tool=tool,
            args=from_json(row["args"]),
            result=from_json(row["outcome"] or "{}").get("result"),
            at=datetime.fromtimestamp(row["at"], UTC),
        )
        for row in rows
    ]


def find(source: Database | Transaction, key: str) -> LedgerEntry:
    for row in source.rows("SELECT state, outcome FROM surefoot_ledger WHERE write_key = ?", key):
        outcome = Outcome.model_validate_json(row["outcome"]) if row["outcome"] else None
        return LedgerEntry(state=row["state"], outcome=outcome)
    return LedgerEntry(state="absent")
