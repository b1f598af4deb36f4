"""A manager's figures, from the sessions' rows, the tallies, the cases and the ledger."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from math import ceil

from surefoot.checkpoints.database import Database
from surefoot.checkpoints.sessions import OUTCOME
from surefoot.state import Frozen

_COMMONEST = 20
_DAY = 86_400


class Day(Frozen):
    """The sessions that began on one day, in UTC."""

    day: date
    finished_alone: int = 0
    needed_staff: int = 0
    unfinished: int = 0


class Waits(Frozen):
    """How long the cases of one kind waited for staff, in seconds, and how many wait now."""

    closed: int
    median: float | None
    p90: float | None
    longest: float | None
    open: int
    oldest_open: float | None


class Report(Frozen):
    """Each mapping lists its largest count first. docs/staff.md defines each figure."""

    since: datetime | None
    sessions: int
    finished_alone: int
    needed_staff: int
    unfinished: int
    days: list[Day]
    outcomes: dict[str, int]
    handoffs: dict[str, int]
    reviews: dict[str, int]
    refusals: dict[str, int]
    writes: dict[str, dict[str, int]]
    waits: dict[str, Waits]
    not_covered: dict[str, int]
    tokens: int
    cost: float


def report(db: Database, since: datetime | None) -> Report:
    start = since.timestamp() if since else 0
    rows = db.rows(
        f"SELECT CAST(started_at AS BIGINT) / {_DAY} AS day, had_staff, {OUTCOME} AS ended,"
        " count(*) AS n, sum(tokens + suggestion_tokens) AS tokens,"
        " sum(cost + suggestion_cost) AS cost FROM surefoot_sessions"
        " WHERE started_at >= ? GROUP BY 1, 2, 3",
        start,
    )
    days, outcomes = defaultdict[int, Counter[str]](Counter), Counter[str]()
    for row in rows:
        alone = "unfinished" if row["ended"] == "with_customer" else "finished_alone"
        days[row["day"]]["needed_staff" if row["had_staff"] else alone] += row["n"]
        outcomes[row["ended"]] += row["n"]
    totals = sum(days.values(), Counter[str]())
    return Report(
        since=since,
        sessions=totals.total(),
        finished_alone=totals["finished_alone"],
        needed_staff=totals["needed_staff"],
        unfinished=totals["unfinished"],
        days=[Day(day=_date(day), **days[day]) for day in sorted(days)],
        outcomes=dict(outcomes.most_common()),
        handoffs=_counts(db, "handoff", start),
        reviews=_counts(db, "review", start),
        refusals=_counts(db, "refusal", start),
        writes=_writes(db, start),
        waits=_waits(db, start),
        not_covered=_counts(db, "not_covered", start, _COMMONEST),
        tokens=sum(row["tokens"] for row in rows),
        cost=sum(row["cost"] for row in rows),
    )


def _date(day: int) -> date:
    return (datetime.fromtimestamp(0, UTC) + timedelta(days=day)).date()


def _counts(db: Database, kind: str, start: float, limit: int = 2**31) -> dict[str, int]:
    rows = db.rows(
        "SELECT name, count(*) AS n FROM surefoot_tallies WHERE kind = ? AND at >= ?"
        " GROUP BY name ORDER BY n DESC, name LIMIT ?",
        kind,
        start,
        limit,
    )
    return {row["name"]: row["n"] for row in rows}


def _writes(db: Database, start: float) -> dict[str, dict[str, int]]:
    rows = db.rows(
        "SELECT tool, state, count(*) AS n FROM surefoot_ledger WHERE at >= ?"
        " GROUP BY tool, state ORDER BY n DESC, tool, state",
        start,
    )
    found = defaultdict[str, dict[str, int]](dict)
    for row in rows:
        found[row["tool"]][row["state"]] = row["n"]
    return dict(sorted(found.items(), key=lambda item: -sum(item[1].values())))


def _waits(db: Database, start: float) -> dict[str, Waits]:
    now, closed = db.now(), defaultdict[str, list[float]](list)
    for row in db.rows("SELECT kind, waited FROM surefoot_closed_cases WHERE at >= ?", start):
        closed[row["kind"]].append(row["waited"])
    rows = db.rows(
        "SELECT kind, count(*) AS n, min(opened_at) AS first FROM surefoot_pendings"
        " WHERE kind IN ('review', 'unknown_outcome', 'handoff')"
        " AND coalesce(expires_at, 1e18) > ? GROUP BY kind",
        now,
    )
    waiting = {row["kind"]: (row["n"], row["first"] and now - row["first"]) for row in rows}
    return {
        kind: _summary(sorted(closed[kind]), *waiting.get(kind, (0, None)))
        for kind in sorted(closed.keys() | waiting.keys())
    }


def _summary(seconds: list[float], still_open: int, oldest: float | None) -> Waits:
    def at(share: float) -> float | None:
        return seconds[ceil(share * len(seconds)) - 1] if seconds else None

    return Waits(
        closed=len(seconds),
        median=at(0.5),
        p90=at(0.9),
        longest=at(1),
        open=still_open,
        oldest_open=oldest,
    )
