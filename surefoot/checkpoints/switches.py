"""Which tools are switched off, and who switched each and when.

Every row also holds all that was off once it had been added, so the last row answers a turn.
"""

from datetime import datetime

from pydantic_core import from_json

from surefoot.checkpoints.database import Database
from surefoot.jsonable import canonical
from surefoot.state import Frozen
from surefoot.state.session import Disabled

DISABLED = "(SELECT disabled FROM surefoot_switches ORDER BY number DESC LIMIT 1) AS disabled"
"""A column for a query that is made anyway."""
_RUNNING = (
    "SELECT id FROM surefoot_sessions WHERE lease_until > ?"
    " AND id IN (SELECT session_id FROM surefoot_turns WHERE reply IS NULL)"
)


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


def let_writes_in(db: Database) -> float:
    """Wait until each write that has got past the switch is in the ledger. Returns the time."""
    for session in db.rows(_RUNNING, db.now()):
        # A write holds this lock from its reading of the switches until its row is committed.
        with db.transaction(session["id"], durable=False):
            pass
    return db.now()


def is_writing(db: Database, tool: str | None, began_by: float) -> bool:
    """Whether a live worker is still sending a write: of this tool, or of any."""
    sql = (
        "SELECT 1 FROM surefoot_ledger WHERE state = 'started' AND tool = coalesce(?, tool)"
        f" AND at <= ? AND session_id IN ({_RUNNING})"
    )
    return bool(db.rows(sql, tool, began_by, db.now()))
