"""A manager's figures, from the sessions' rows, the tallies, the cases and the ledger."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import ceil
from typing import Any, TypeAlias

from pydantic_core import from_json

from surefoot.checkpoints.database import Database, Where
from surefoot.checkpoints.sessions import OUTCOME
from surefoot.errors import SurefootError
from surefoot.state import Frozen
from surefoot.tools.registry import Registry

Counted: TypeAlias = tuple[str, list[Any]]
"""A query for the sessions that a figure counts, and how many times, with its parameters."""

_COMMONEST = 20
_DAY = 86_400
_GROUP = (
    "CASE WHEN had_staff = 1 THEN 'needed_staff' WHEN waits = 'with_customer' THEN 'unfinished'"
    " ELSE 'finished_alone' END"
)
_DAY_NUMBER = f"CAST(started_at AS BIGINT) / {_DAY}"
_TALLIED = {
    "handoffs": "handoff",
    "reviews": "review",
    "refusals": "refusal",
    "objections": "reviewer",
    "not_covered": "not_covered",
    "no_article": "no_article",
}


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
    abandoned: int = 0


class Paid(Frozen):
    """The sum of one argument, in one currency, over a tool's writes that are done."""

    tool: str
    argument: str
    currency: str
    total: Decimal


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
    """What the models cost."""
    abandoned: int
    no_article: dict[str, int]
    objections: dict[str, int]
    decisions: dict[str, dict[str, int]]
    paid: list[Paid]

    def to_csv(self) -> str:
        """Every figure, one to a row. No name can be taken for a spreadsheet's formula."""
        figures = self.model_dump(mode="json", exclude={"days", "paid", "cost"}) | {
            "model_cost": self.cost,
            "days": {str(day.day): day.model_dump(exclude={"day"}) for day in self.days},
            "paid": [(p.tool, f"{p.argument} {p.currency}".strip(), p.total) for p in self.paid],
        }
        writer = csv.writer(text := io.StringIO())
        writer.writerow(["figure", "name", "detail", "value"])
        for *path, value in _leaves(figures):
            names = (f"'{name}" if name.lstrip()[:1] in tuple("=+-@") else name for name in path)
            writer.writerow([*names, *[""] * (3 - len(path)), value])
        return text.getvalue()


def _leaves(value: Any) -> Iterator[tuple[Any, ...]]:
    if isinstance(value, dict):
        yield from ((name, *leaf) for name, inner in value.items() for leaf in _leaves(inner))
    else:
        yield from value if isinstance(value, list) else [(value,)]


def counted(figure: str, since: datetime | None) -> Counted:
    """The sessions behind a figure, which is named by its path, such as `refusals:shipped`."""
    (name, _, key), where = figure.partition(":"), Where()
    table, session, at = "sessions", "id", "started_at"
    first, _, last = key.rpartition(":")
    if name in _TALLIED or name == "decisions":
        table, session, at = "tallies", "session_id", "at"
        tally = (_TALLIED[name], key) if name in _TALLIED else ("decision", f"{last}:{first}")
        where.require("kind = ? AND name = ?", *tally)
    elif figure == "abandoned" or (name == "waits" and last in ("closed", "abandoned")):
        table, session, at = "closed_cases", "session_id", "at"
        where.require("abandoned = ?", int(last != "closed"))
        where.add("kind = ?", first or None)
    elif figure in ("finished_alone", "needed_staff", "unfinished"):
        where.add(f"{_GROUP} = ?", figure)
    elif name == "outcomes":
        where.add(f"{OUTCOME} = ?", key)
    elif name == "days":
        where.add(f"{_DAY_NUMBER} = ?", _day_number(key))
    elif figure != "sessions":
        raise SurefootError(f"the report has no figure {figure!r} that counts sessions")
    where.add(f"{at} >= ?", since.timestamp() if since else 0)
    select = f"SELECT {session} AS counted_id, count(*) AS times FROM surefoot_{table}"
    return f"{select} {where} GROUP BY {session}", where.params


def _day_number(day: str) -> int:
    try:
        return (date.fromisoformat(day) - _date(0)).days
    except ValueError as error:
        raise SurefootError(f"a figure's day is written as 2026-01-31, not {day!r}") from error


def report(db: Database, since: datetime | None, tools: Registry) -> Report:
    start = since.timestamp() if since else 0
    rows = db.rows(
        f"SELECT {_DAY_NUMBER} AS day, {_GROUP} AS share, {OUTCOME} AS ended,"
        " count(*) AS n, sum(tokens + suggestion_tokens) AS tokens,"
        " sum(cost + suggestion_cost) AS cost FROM surefoot_sessions"
        " WHERE started_at >= ? GROUP BY 1, 2, 3",
        start,
    )
    days, outcomes = defaultdict[int, Counter[str]](Counter), Counter[str]()
    for row in rows:
        days[row["day"]][row["share"]] += row["n"]
        outcomes[row["ended"]] += row["n"]
    decisions, waits = defaultdict[str, dict[str, int]](dict), _waits(db, start)
    for name, count in _counts(db, "decision", start).items():
        action, _, by = name.partition(":")
        decisions[by][action] = count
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
        waits=waits,
        abandoned=sum(of_kind.abandoned for of_kind in waits.values()),
        no_article=_counts(db, "no_article", start, _COMMONEST),
        objections=_counts(db, "reviewer", start),
        decisions=_largest_first(decisions),
        paid=_paid(db, start, tools),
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
    return _largest_first(found)


def _largest_first(found: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    return dict(sorted(found.items(), key=lambda item: -sum(item[1].values())))


def _paid(db: Database, start: float, tools: Registry) -> list[Paid]:
    totals = defaultdict[tuple[str, str, str], Decimal](Decimal)
    sql = "SELECT args FROM surefoot_ledger WHERE tool = ? AND state = 'done' AND at >= ?"
    for tool in tools:
        sums = [p for p in tools[tool].parameters.values() if p.kind == "money" or p.slot.currency]
        for args in (from_json(row["args"]) for row in (db.rows(sql, tool, start) if sums else ())):
            for each in sums:
                key = tool, each.name, each.slot.currency or str(args.get("currency") or "")
                value = args.get(each.name) or 0
                for item in value if isinstance(value, list) else [value]:
                    totals[key] += Decimal(str(item))
    return [
        Paid(tool=t, argument=a, currency=c, total=n) for (t, a, c), n in sorted(totals.items())
    ]


def _waits(db: Database, start: float) -> dict[str, Waits]:
    now, closed = db.now(), defaultdict[str, list[float]](list)
    left, sql = Counter[str](), "SELECT kind, waited, abandoned FROM surefoot_closed_cases"
    for row in db.rows(f"{sql} WHERE at >= ?", start):
        if row["abandoned"]:
            left[row["kind"]] += 1
        else:
            closed[row["kind"]].append(row["waited"])
    rows = db.rows(
        "SELECT kind, count(*) AS n, min(opened_at) AS first FROM surefoot_pendings"
        " WHERE kind IN ('review', 'unknown_outcome', 'handoff')"
        " AND coalesce(expires_at, 1e18) > ? GROUP BY kind",
        now,
    )
    waiting = {row["kind"]: (row["n"], row["first"] and now - row["first"]) for row in rows}
    return {
        kind: _summary(sorted(closed[kind]), *waiting.get(kind, (0, None))).but(
            abandoned=left[kind]
        )
        for kind in sorted({*closed, *waiting, *left})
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
