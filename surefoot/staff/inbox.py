"""The staff's view of the open cases: finding them, claiming them, and leaving notes on them."""

from datetime import UTC, datetime

from surefoot.checkpoints import endings, pendings, sessions, tallies
from surefoot.checkpoints.database import Database, Row, Transaction, Where
from surefoot.checkpoints.endings import Ending
from surefoot.errors import StalePending, UnknownSession
from surefoot.runtime.arguments import Filter, Id, checked
from surefoot.staff.search import Search
from surefoot.state import Pending, Post

# A write of unknown outcome stays in the inbox when its session is forgotten.
_CASES = (
    "surefoot_pendings AS cases LEFT JOIN surefoot_sessions AS sessions"
    " ON sessions.id = cases.session_id"
)
# These are the exact words of the inbox's partial index, which SQLite would not use otherwise.
_IS_CASE = "kind <> 'confirm'"
_IS_OPEN = f"{_IS_CASE} AND coalesce(expires_at, 1e18) > ?"


@checked
def matching(
    queue: Filter | None = None,
    user_id: Id | None = None,
    kind: str | None = None,
    owner: Filter | None = None,
) -> Where:
    """`None` leaves a filter out. An empty `queue` or `owner` asks for cases that have none."""
    where = Where()
    where.add("coalesce(queue, '') = ?", queue)
    where.add("coalesce(owner, '') = ?", owner)
    where.add("user_id = ?", user_id)
    where.add("kind = ?", kind)
    return where


def page(db: Database, where: Where, search: Search, limit: int, after: str) -> list[Pending]:
    """Oldest first. Ids begin with their time, so a page can follow one that is since resolved."""
    _narrow(db, where, search)
    where.add("cases.id > ?", after)
    found = f"SELECT cases.* FROM {_CASES} {where} ORDER BY cases.id LIMIT ?"
    sql = f"SELECT *, {pendings.LATEST} FROM ({found}) AS cases ORDER BY id"
    return [_case(r).but(latest=pendings.latest(r)) for r in db.rows(sql, *where.params, limit)]


def _narrow(db: Database, where: Where, search: Search) -> None:
    where.add(_IS_OPEN, db.now())
    if search.text and db.rows("SELECT 1 FROM surefoot_pendings WHERE id = ?", search.text):
        where.add("cases.id = ?", search.text)
    else:
        search.narrow(db, where, "cases.session_id", "words")


def unread(db: Database, by: str) -> int:
    """How many open cases have news for a colleague: their own, and those that nobody has."""
    sql = f"SELECT count(*) AS n FROM surefoot_pendings WHERE {_IS_OPEN} AND unread = 1"
    return int(db.rows(f"{sql} AND coalesce(owner, ?) = ?", db.now(), by, by)[0]["n"])


def overview(db: Database, where: Where, search: Search) -> dict[str, int | list[str]]:
    """How many cases pass the filters, and the queues and owners that there are to filter by."""
    _narrow(db, where, search)
    (found,) = db.rows(f"SELECT count(*) AS n FROM {_CASES} {where}", *where.params)
    rows = db.rows(f"SELECT DISTINCT queue, owner FROM surefoot_pendings WHERE {_IS_CASE}")
    return {
        "count": found["n"],
        "queues": sorted({row["queue"] for row in rows} - {None}),
        "owners": sorted({row["owner"] for row in rows} - {None}),
    }


def find(db: Database, pending_id: str) -> tuple[Pending, Ending | None]:
    """A case, open or closed."""
    for row in db.rows(f"SELECT * FROM surefoot_pendings WHERE id = ? AND {_IS_CASE}", pending_id):
        case, expiry = _case(row), row["expires_at"]
        is_over = expiry is not None and expiry <= db.now()
        return case, Ending(how="expired", at=expiry) if is_over else None
    if closed := endings.find(db, pending_id):
        return closed
    raise StalePending(f"there is no case {pending_id!r}: it never was, or has been forgotten")


def claim(db: Database, session_id: str, pending_id: str, by: str, force: bool) -> Pending:
    """Make a colleague the case's owner. The session's lock puts racing claims in order."""
    with db.transaction(session_id) as tx:
        row = _open_case(tx, session_id, pending_id)
        if not force:
            pendings.check_claim(row, by)
        tx.change("UPDATE surefoot_pendings SET owner = ?, unread = 0 WHERE id = ?", by, pending_id)
        return _case(row).but(owner=by, unread=False)


def release(db: Database, session_id: str, pending_id: str, by: str) -> Pending:
    """Give up a claim."""
    with db.transaction(session_id) as tx:
        pendings.check_claim(row := _open_case(tx, session_id, pending_id), by)
        tx.change("UPDATE surefoot_pendings SET owner = NULL WHERE id = ?", pending_id)
        return _case(row).but(owner=None)


def mark_read(db: Database, session_id: str, pending_id: str, by: str) -> Pending:
    """A look by another colleague leaves the owner's mark alone."""
    with db.transaction(session_id, durable=False) as tx:
        case = _case(_open_case(tx, session_id, pending_id))
        if case.owner not in (None, by):
            return case
        tx.change("UPDATE surefoot_pendings SET unread = 0 WHERE id = ?", pending_id)
        return case.but(unread=False)


def add_note(db: Database, session_id: str, text: str, by: str) -> Post:
    """Keep a note beside a session. It is no event, so no turn, model or customer meets it."""
    with db.transaction(session_id) as tx:
        if sessions.row_of(tx, session_id) is None:
            raise UnknownSession(f"there is no session {session_id!r}")
        note = Post(text=text, at=datetime.fromtimestamp(tx.now, UTC), by=by)
        tx.change("INSERT INTO surefoot_notes VALUES (?, ?)", session_id, note.model_dump_json())
        tallies.insert(tx, session_id, tx.now, tallies.pieces(by, text))
        return note


def notes(db: Database, session_id: str) -> list[Post]:
    """A session's notes, oldest first."""
    rows = db.rows("SELECT note FROM surefoot_notes WHERE session_id = ?", session_id)
    return sorted((Post.model_validate_json(row["note"]) for row in rows), key=lambda n: n.at)


def _open_case(tx: Transaction, session_id: str, pending_id: str) -> Row:
    row = pendings.standing(tx, session_id, pending_id)
    if row["kind"] not in pendings.CASES:
        raise StalePending(f"{pending_id!r} does not wait for staff")
    return row


def _case(row: Row) -> Pending:
    case = Pending.model_validate_json(row["pending"])
    return case.but(owner=row["owner"], unread=row["unread"], opened_at=endings.opened_at(case))
