"""Searching the sessions."""

from datetime import UTC, datetime, timedelta

from surefoot.checkpoints.database import Database, Where
from surefoot.checkpoints.sessions import OUTCOME, Session, session_of
from surefoot.errors import SurefootError
from surefoot.runtime.arguments import When


def matching(
    user_id: str | None,
    search: str | None,
    since: When | None,
    until: When | None,
    tool: str | None,
    outcome: str | None,
    reason: str | None,
) -> Where:
    """`None` leaves a filter out. A tool, outcome or reason may be that of any request."""
    tallied = (
        "id IN (SELECT session_id FROM surefoot_tallies WHERE name = ? AND kind IN ({}))".format
    )
    reasons = "'refusal', 'rule', 'blocked_reply', 'review', 'handoff', 'unknown_outcome'"
    where, start, end = Where(), moment("since", since), moment("until", until)
    where.add("user_id = ?", user_id)
    where.search(search, "id", "user_id", "first_message")
    where.add("updated_at >= ?", start and start.timestamp())
    where.add("started_at < ?", end and end.timestamp())
    where.add(tallied("'tool'"), tool)
    where.add(f"{OUTCOME} = ? OR " + tallied("'outcome'"), outcome)
    where.add(tallied(reasons), reason)
    return where


def recent(db: Database, where: Where, limit: int, offset: int) -> list[Session]:
    """A page of the matching sessions, newest first."""
    sql = f"SELECT * FROM surefoot_sessions {where} ORDER BY updated_at DESC, id LIMIT ? OFFSET ?"
    return [session_of(row) for row in db.rows(sql, *where.params, limit, offset)]


def moment(name: str, value: When | None) -> datetime | None:
    """A moment, or a length of time back from now. One with no time zone is in the server's."""
    if value is None:
        return None
    try:
        return datetime.now(UTC) - value if isinstance(value, timedelta) else value.astimezone(UTC)
    except (OverflowError, ValueError) as error:
        raise SurefootError(f"{name} is out of range: {value}") from error
