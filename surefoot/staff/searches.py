"""Listing the sessions and the writes that pass some filters."""

from datetime import UTC, datetime, timedelta

from surefoot.checkpoints import ledger
from surefoot.checkpoints.database import Database, Where
from surefoot.checkpoints.sessions import OUTCOME, Session, session_of
from surefoot.errors import SurefootError
from surefoot.runtime.arguments import When
from surefoot.staff import report
from surefoot.staff.search import Search

_IDS_PER_QUERY = 500


def matching(
    user_id: str | None,
    since: When | None,
    until: When | None,
    tool: str | None,
    outcome: str | None,
    reason: str | None,
    failure: str | None = None,
) -> Where:
    """`None` leaves a filter out. A tool, outcome or reason may be that of any request."""
    tallied = (
        "id IN (SELECT session_id FROM surefoot_tallies WHERE name = ? AND kind IN ({}))".format
    )
    reasons = "'refusal', 'rule', 'blocked_reply', 'review', 'handoff', 'unknown_outcome'"
    where, start, end = Where(), moment("since", since), moment("until", until)
    where.add("user_id = ?", user_id)
    where.add("updated_at >= ?", start and start.timestamp())
    where.add("started_at < ?", end and end.timestamp())
    where.add(tallied("'tool'"), tool)
    where.add(f"{OUTCOME} = ? OR " + tallied("'outcome'"), outcome)
    where.add(tallied(reasons), reason)
    where.add(tallied("'failure'"), failure)
    return where


def recent(
    db: Database,
    where: Where,
    search: Search,
    figure: report.Counted | None,
    limit: int,
    offset: int,
) -> list[Session]:
    """A page of the matching sessions, newest first."""
    search.narrow(db, where, "surefoot_sessions.id")
    counted, params = figure or ("", [])
    joined = counted and f"JOIN ({counted}) AS counted ON counted_id = id"
    sql = f"SELECT * FROM surefoot_sessions {joined} {where} ORDER BY updated_at DESC, id"
    rows = db.rows(f"{sql} LIMIT ? OFFSET ?", *params, *where.params, limit, offset)
    return _with_failures(db, [session_of(row) for row in rows])


def _with_failures(db: Database, page: list[Session]) -> list[Session]:
    kinds: dict[str, list[str]] = {session.id: [] for session in page}
    sql = "SELECT * FROM surefoot_tallies WHERE session_id IN ({}) AND kind = 'failure'"
    ids = list(kinds)
    for some in (ids[at : at + _IDS_PER_QUERY] for at in range(0, len(ids), _IDS_PER_QUERY)):
        for row in db.rows(sql.format(", ".join("?" * len(some))), *some):
            kinds[row["session_id"]].append(row["name"])
    return [session.but(failures=sorted(kinds[session.id])) for session in page]


def writes(
    db: Database, where: Where, search: Search, limit: int, offset: int
) -> list[ledger.WriteRecord]:
    """A page of the matching writes. A forgotten one is found only by what the ledger keeps."""
    kept = "lower(tool || ' ' || args || coalesce(approved_by, '') || coalesce(settled_by, ''))"
    search.narrow(db, where, "surefoot_ledger.session_id", kept)
    return ledger.writes(db, where, limit, offset)


def moment(name: str, value: When | None) -> datetime | None:
    """A moment, or a length of time back from now. One with no time zone is in the server's."""
    if value is None:
        return None
    try:
        return datetime.now(UTC) - value if isinstance(value, timedelta) else value.astimezone(UTC)
    except (OverflowError, ValueError) as error:
        raise SurefootError(f"{name} is out of range: {value}") from error
