"""Webhook results, stored until they are delivered.

A result may come before the tool has returned, when no write has its reference yet.
"""

from dataclasses import dataclass

from pydantic_core import from_json

from surefoot.checkpoints.database import Database
from surefoot.jsonable import canonical
from surefoot.state import Call
from surefoot.text.templates import Text


@dataclass(frozen=True)
class Completion:
    """How a write ended. It has no session if that was forgotten."""

    reference: str
    ok: bool
    message: Text
    session_id: str | None
    call: Call


def record(db: Database, reference: str, ok: bool, message: Text) -> None:
    """Store a result. Storing the same one again changes nothing."""
    with db.transaction(reference) as tx:
        tx.change(
            "INSERT INTO surefoot_completions VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            reference,
            int(ok),
            canonical(message),
            tx.now,
        )


def ready(db: Database, reference: str | None = None) -> list[Completion]:
    """The results whose write is known, oldest first: for one reference, or for all."""
    where, params = ("", []) if reference is None else ("WHERE results.reference = ?", [reference])
    rows = db.rows(
        "SELECT results.*, write_key, session_id, tool, args FROM surefoot_completions AS results"
        f" JOIN surefoot_ledger USING (reference) {where} ORDER BY results.at",
        *params,
    )
    return [
        Completion(
            row["reference"],
            bool(row["ok"]),
            from_json(row["message"]),
            row["session_id"],
            Call(id=row["write_key"], tool=row["tool"], args=from_json(row["args"])),
        )
        for row in rows
    ]


def remove(db: Database, completion: Completion) -> None:
    with db.transaction(completion.reference, durable=False) as tx:
        sql = "DELETE FROM surefoot_completions WHERE reference = ? AND ok = ?"
        tx.change(sql, completion.reference, int(completion.ok))


def overdue(db: Database, seconds: float) -> list[tuple[str, str]]:
    """The session and key of each write that has been under way for this long."""
    rows = db.rows(
        "SELECT session_id, write_key FROM surefoot_ledger"
        " WHERE state = 'accepted' AND at <= ? AND session_id IS NOT NULL",
        db.now() - seconds,
    )
    return [(row["session_id"], row["write_key"]) for row in rows]


def drop_unmatched(db: Database, seconds: float) -> None:
    """Delete the results that have waited this long for a write with their reference."""
    unmatched = (
        "FROM surefoot_completions WHERE at <= ? AND NOT EXISTS (SELECT 1 FROM surefoot_ledger"
        " WHERE surefoot_ledger.reference = surefoot_completions.reference)"
    )
    if db.rows(f"SELECT 1 {unmatched} LIMIT 1", before := db.now() - seconds):
        with db.transaction("", durable=False) as tx:
            tx.change(f"DELETE {unmatched}", before)
