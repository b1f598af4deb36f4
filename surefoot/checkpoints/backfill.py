"""Working out, for the sessions of a format 1 store, what format 2 notes as each turn commits."""

from contextlib import suppress
from itertools import islice

from pydantic import ValidationError

from surefoot.checkpoints import endings, ledger, pendings
from surefoot.checkpoints.changes import states
from surefoot.checkpoints.database import Row, Transaction
from surefoot.checkpoints.journal import recorded_turns
from surefoot.checkpoints.tallies import Tally
from surefoot.state import Approval, Pending

_AT_ONCE = 500


def backfill(tx: Transaction) -> None:
    """A damaged row is passed over: it must not keep the whole store from opening."""
    sql, last = "SELECT id, user_id FROM surefoot_sessions WHERE id > ? ORDER BY id LIMIT ?", ""
    while sessions := tx.rows(sql, last, _AT_ONCE):
        for session in sessions:
            with suppress(ValidationError, LookupError):
                _session(tx, session)
        last = sessions[-1]["id"]
    for row in tx.rows("SELECT pending FROM surefoot_pendings WHERE kind <> 'confirm'"):
        with suppress(ValidationError):
            pendings.rewrite(tx, Pending.model_validate_json(row["pending"]))


def _session(tx: Transaction, session: Row) -> None:
    turns, columns = recorded_turns(tx, session["id"]), dict[str, object]()
    every = states(session["id"], session["user_id"], turns)
    before = next(every)
    for turn in turns:
        *_, after = islice(every, len(turn.steps))
        tally, event = Tally(before, after, turn.steps), turn.event
        columns |= tally.columns()
        tally.store(tx)
        endings.record(tx, before, after)
        if event.kind == "review" and event.verdict and event.by:
            call = before.case(event.pending_id).call
            ledger.note_approvals(
                tx, call.key if call else "", [Approval(by=event.by, at=event.at)]
            )
        before = after
    if columns:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE surefoot_sessions SET {assignments} WHERE id = ?"
        tx.change(sql, *columns.values(), session["id"])
