"""All that Surefoot knows of older stored formats. It is loaded only to open such a store."""

from contextlib import suppress

from surefoot.checkpoints import pendings
from surefoot.checkpoints.database import Transaction
from surefoot.checkpoints.migrations import format_1, format_2
from surefoot.state import Pending

_AT_ONCE = 500


def upgrade_documents(tx: Transaction, version: int) -> None:
    """Rewrite the JSON that a store of format 1 or 2 holds. Its tables are already today's.

    A damaged row is passed over: it must not keep the whole store from opening.
    """
    sql, last = "SELECT id, user_id FROM surefoot_sessions WHERE id > ? ORDER BY id LIMIT ?", ""
    while sessions := tx.rows(sql, last, _AT_ONCE):
        for session in sessions:
            with suppress(ValueError, LookupError, TypeError):
                format_2.upgrade_session(tx, session)
                format_1.tally(tx, session, version)
        last = sessions[-1]["id"]
    cases = "SELECT pending FROM surefoot_pendings WHERE kind <> 'confirm'"
    for row in tx.rows(cases):  # The inbox filters and searches by more than it did.
        with suppress(ValueError):
            pendings.rewrite(tx, Pending.model_validate_json(row["pending"]))
