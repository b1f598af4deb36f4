"""Which tools are switched off, and who switched each and when.

Every row also holds all that was off once it had been added, so the last row answers a turn.
"""

import time
from datetime import datetime

from pydantic_core import from_json

from surefoot.checkpoints.database import Database
from surefoot.jsonable import canonical
from surefoot.state import Frozen
from surefoot.state.session import Disabled

DISABLED = "(SELECT disabled FROM surefoot_switches ORDER BY number DESC LIMIT 1) AS disabled"
"""A column for a query that is made anyway."""
_WAIT_SECONDS = 5


class Switch(Frozen):
    """One call of `disable` or `enable`."""

    tool: str
    enabled: bool
    message: str | dict[str, str] = ""
    by: str | None = None
    at: datetime


def parsed(column: str | None) -> Disabled:
    found: Disabled = from_json(column) if column else {}
    return found


def read(db: Database) -> str | None:
    column: str | None = db.rows(f"SELECT {DISABLED}")[0]["disabled"]
    return column


def record(db: Database, tool: str, message: str | dict[str, str] | None, by: str | None) -> Switch:
    """Switch a tool off with a message, or on with `None`."""
    with db.transaction("switches:") as tx:
        (last,) = tx.rows(f"SELECT {DISABLED}, (SELECT count(*) FROM surefoot_switches) AS n")
        after = parsed(last["disabled"]) | {tool: message}
        switch = Switch.model_validate(
            {
                "tool": tool,
                "enabled": message is None,
                "message": message or "",
                "by": by,
                "at": tx.now,
            }
        )
        tx.change(
            "INSERT INTO surefoot_switches VALUES (?, ?, ?)",
            last["n"] + 1,
            switch.model_dump_json(),
            canonical({name: text for name, text in after.items() if text is not None}),
        )
    return switch


def history(db: Database) -> list[Switch]:
    rows = db.rows("SELECT switch FROM surefoot_switches ORDER BY number DESC")
    return [Switch.model_validate_json(row["switch"]) for row in rows]


def wait_for_writes(db: Database, tool: str | None) -> None:
    """Give the writes that got past the switch a few seconds to end: a tool's, or any."""
    running = (
        "SELECT id FROM surefoot_sessions WHERE lease_until > ?"
        " AND id IN (SELECT session_id FROM surefoot_turns WHERE reply IS NULL)"
    )
    for session in db.rows(running, db.now()):
        # A write that has read the switches, and is not yet in the ledger, holds this lock.
        with db.transaction(session["id"], durable=False):
            pass
    sql = (
        "SELECT 1 FROM surefoot_ledger WHERE state = 'started' AND tool = coalesce(?, tool)"
        f" AND at <= ? AND session_id IN ({running})"
    )
    began = db.now()
    while (now := db.now()) < began + _WAIT_SECONDS and db.rows(sql, tool, began, now):
        time.sleep(0.02)
