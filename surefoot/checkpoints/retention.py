"""Deleting sessions without resetting a limit or losing a write of unknown outcome."""

from collections.abc import Callable

from pydantic_core import from_json

from surefoot.checkpoints import endings, ledger, pendings, sessions
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import SessionBusy
from surefoot.jsonable import canonical, digest
from surefoot.state import Args, Outcome, Pending

_DISPUTED = Outcome(status="unknown", code="late_result")
"""The backend has contradicted how a write was settled. A forgotten row keeps no other outcome."""
_SCREENED = 2
"""Raised when `impersonal` grows stricter, so that rows are screened again."""


def forget(db: Database, session_id: str, idle_since: float | None = None) -> bool:
    """Delete a session. With `idle_since`, only if it is that old and nothing in it waits."""
    with db.transaction(session_id) as tx:
        session = sessions.row_of(tx, session_id)
        if session is None:
            return False
        busy = tx.row(
            "SELECT 1 FROM surefoot_turns WHERE session_id = ? AND reply IS NULL", session_id
        )
        pauses = tx.rows("SELECT * FROM surefoot_pendings WHERE session_id = ?", session_id)
        if idle_since is not None:
            waits = any((row["expires_at"] or float("inf")) > tx.now for row in pauses)
            sql = "SELECT 1 FROM surefoot_ledger WHERE session_id = ? AND state = 'accepted'"
            if busy or waits or tx.row(sql, session_id) or session["updated_at"] > idle_since:
                return False
        elif busy:
            raise SessionBusy(f"session {session_id!r} is in the middle of a turn: try again")
        for row in pauses:
            if row["kind"] == "unknown_outcome":
                _strip_case(tx, row)
            else:
                tx.change("DELETE FROM surefoot_pendings WHERE id = ?", row["id"])
        keys = [row["write_key"] for row in pauses if row["kind"] == "unknown_outcome"]
        disputed = [key for key in keys if _is_disputed(tx, key)]
        for statement in (
            "DELETE FROM surefoot_sessions WHERE id = ?",
            "DELETE FROM surefoot_turns WHERE session_id = ?",
            "DELETE FROM surefoot_outbox WHERE session_id = ?",
            "DELETE FROM surefoot_evidence WHERE session_id = ?",
            "DELETE FROM surefoot_tallies WHERE session_id = ?",
            "DELETE FROM surefoot_closed_cases WHERE session_id = ?",
            "DELETE FROM surefoot_notes WHERE session_id = ?",
            "DELETE FROM surefoot_checkpoints WHERE thread_id = ?",
            "UPDATE surefoot_ledger SET session_id = NULL, args = bare_args, outcome = NULL"
            " WHERE session_id = ?",
        ):
            tx.change(statement, session_id)
        for key in disputed:
            _mark_disputed(tx, key)
        user = ledger.user_key(session["user_id"])
        tx.change("DELETE FROM surefoot_rates WHERE user_key = ?", user)
    return True


def screen(db: Database, impersonal: Callable[[str, Args], tuple[Args, bool]]) -> bool:
    """Take personal values out of some forgotten writes, and say whether there were any to do.

    `impersonal` gives the arguments that may stay, and whether those are all that the tool takes.
    This also reaches the writes that an earlier release forgot.
    """
    with db.transaction("") as tx:
        left = f"surefoot_ledger.session_id IS NULL AND screened < {_SCREENED}"
        writes = tx.rows(f"SELECT * FROM surefoot_ledger WHERE {left} LIMIT 200")
        cases = tx.rows(
            "SELECT id, write_key, pending FROM surefoot_ledger JOIN surefoot_pendings"
            f" USING (write_key) WHERE {left}"
        )
        for write in writes:
            args, is_whole = impersonal(write["tool"], from_json(write["args"]))
            # A phone number could be guessed from a digest. An unsettled write needs its own.
            keeps_digest = is_whole or write["state"] not in ("done", "failed")
            tx.change(
                "UPDATE surefoot_ledger SET args = ?, bare_args = ?, fingerprint = ?, screened = ?"
                " WHERE write_key = ?",
                *[canonical(args)] * 2,
                write["fingerprint"] if keeps_digest else "",
                _SCREENED,
                write["write_key"],
            )
        for case in cases:
            _strip_case(tx, case)
    return bool(writes)


def _strip_case(tx: Transaction, case: Row) -> None:
    """Staff must still settle it, so it stays in the inbox, with only what the ledger keeps."""
    (write,) = tx.rows("SELECT * FROM surefoot_ledger WHERE write_key = ?", case["write_key"])
    bare = Pending.model_validate_json(case["pending"]).but(
        args=from_json(write["bare_args"]),
        summary=f"{write['tool']} {write['bare_args']}, idempotency key {write['write_key']}",
        quote=None,
        brief=None,
    )
    pendings.rewrite(tx, bare)


def escalate_overdue(db: Database, seconds: float) -> int:
    """Open a case for each forgotten write that has been under way for this long."""
    overdue = "FROM surefoot_ledger WHERE state = 'accepted' AND session_id IS NULL AND at <= ?"
    before, opened = db.now() - seconds, 0
    for row in db.rows(f"SELECT write_key {overdue}", before):
        with db.transaction(key := row["write_key"]) as tx:
            if write := tx.row(f"SELECT * {overdue} AND write_key = ?", before, key):
                ledger.mark(tx, key, Outcome(status="unknown"))
                _open_case(tx, write)
                opened += 1
    return opened


def idle(db: Database, since: float) -> list[str]:
    """The sessions with no turn after this time."""
    rows = db.rows("SELECT id FROM surefoot_sessions WHERE updated_at <= ?", since)
    return [row["id"] for row in rows]


def drop_bare_rows(db: Database, before: float) -> None:
    """Delete the settled ledger rows of forgotten sessions. Limits no longer see them."""
    with db.transaction("") as tx:
        tx.change(
            "DELETE FROM surefoot_ledger WHERE session_id IS NULL AND at <= ?"
            " AND state IN ('done', 'failed')",
            before,
        )


def forgotten_write(db: Database, session_id: str, pending_id: str) -> str | None:
    """The key of the write behind a case that has outlived its session."""
    rows = db.rows(
        "SELECT write_key FROM surefoot_pendings JOIN surefoot_ledger USING (write_key)"
        " WHERE id = ? AND surefoot_pendings.session_id = ? AND surefoot_ledger.session_id IS NULL",
        pending_id,
        session_id,
    )
    return str(rows[0]["write_key"]) if rows else None


def settle_forgotten(db: Database, key: str, outcome: Outcome, by: str | None = None) -> bool:
    """Record how a write ended, if its session is forgotten and so has no turn to do it in.

    If the backend contradicts a settled write, as when a payment bounces, only staff can settle it.
    """
    with db.transaction(key) as tx:
        write = tx.row(
            "SELECT * FROM surefoot_ledger WHERE write_key = ? AND session_id IS NULL", key
        )
        if write is None:
            return False
        state = ledger.state_after(outcome)
        if by:
            for case in tx.rows("SELECT * FROM surefoot_pendings WHERE write_key = ?", key):
                pendings.check_claim(case, by)
            endings.note_settled(tx, key, by, tx.now)
        if write["state"] in ("done", "failed"):
            if not by and state in ("done", "failed") and state != write["state"]:
                _mark_disputed(tx, key)
                _open_case(tx, write)
                return True
        elif by or not _is_disputed(tx, key):
            ledger.mark(tx, key, outcome)
            tx.change("UPDATE surefoot_ledger SET screened = 0 WHERE write_key = ?", key)
        else:
            return True
        tx.change("DELETE FROM surefoot_pendings WHERE kind <> 'confirm' AND write_key = ?", key)
    return True


def _open_case(tx: Transaction, write: Row) -> None:
    """Ask staff what became of a forgotten write."""
    key = write["write_key"]
    # The session's id is gone, and staff need one to settle by, so the key stands in.
    case = Pending(
        id=f"{round(tx.now * 1e6):014x}{digest(key)[:16]}",
        session_id=f"forgotten-{key}",
        kind="unknown_outcome",
        tool=write["tool"],
        summary="",
    )
    pendings.insert(tx, case, key)
    _strip_case(tx, tx.rows("SELECT * FROM surefoot_pendings WHERE id = ?", case.id)[0])


def _is_disputed(tx: Transaction, key: str) -> bool:
    outcome = ledger.find(tx, key).outcome
    return outcome is not None and (outcome.status, outcome.code) == ("unknown", _DISPUTED.code)


def _mark_disputed(tx: Transaction, key: str) -> None:
    sql = "UPDATE surefoot_ledger SET state = 'unknown', outcome = ? WHERE write_key = ?"
    tx.change(sql, _DISPUTED.model_dump_json(exclude_defaults=True), key)
