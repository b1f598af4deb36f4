"""A record of each tool call, chained to the one before so that an edit or a gap shows."""

import hashlib
from datetime import UTC, datetime

from pydantic import ValidationError

from surefoot.checkpoints.database import Database, Transaction
from surefoot.errors import UnknownSession
from surefoot.jsonable import Json, canonical, clip, digest
from surefoot.state import Args, Frozen, Outcome

RESULT_CHARS = 8000


class Evidence(Frozen):
    number: int
    step: int
    tool: str
    args: Args
    write: bool
    status: str
    at: datetime
    result: Json = None
    """The result itself, or the start of its JSON if that is long. The journal has all of it."""
    sha256: str
    link: str = ""

    @classmethod
    def of(
        cls, number: int, step: int, tool: str, args: Args, write: bool, outcome: Outcome
    ) -> "Evidence":
        whole = canonical(outcome.result)
        return cls(
            number=number,
            step=step,
            tool=tool,
            args=args,
            write=write,
            status=outcome.status,
            at=datetime.now(UTC),
            result=outcome.result if len(whole) <= RESULT_CHARS else clip(whole, RESULT_CHARS),
            sha256=hashlib.sha256(whole.encode()).hexdigest(),
        )

    def link_after(self, session_id: str, previous: str) -> str:
        """This record's link in the chain, given the link before it."""
        return digest([session_id, previous, self.model_dump(mode="json", exclude={"link"})])


def chained(session_id: str, link: str, records: list[Evidence]) -> list[Evidence]:
    """The records, each with its link, carrying on from `link`."""
    return [record.but(link=(link := record.link_after(session_id, link))) for record in records]


def append(tx: Transaction, session_id: str, records: list[Evidence]) -> None:
    for record in records:
        row = session_id, record.number, record.model_dump_json()
        tx.change("INSERT INTO surefoot_evidence VALUES (?, ?, ?)", *row)


def latest(db: Database | Transaction, session_id: str, count: int = 2**31) -> list[Evidence]:
    """A session's last records, oldest first."""
    rows = db.rows(
        "SELECT record FROM surefoot_evidence WHERE session_id = ? ORDER BY number DESC LIMIT ?",
        session_id,
        count,
    )
    return [Evidence.model_validate_json(row["record"]) for row in reversed(rows)]


def audit(db: Database, session_id: str) -> list[str]:
    """What is wrong with a session's chain, a line for each fault."""
    with db.transaction(session_id) as tx:
        end = tx.row("SELECT * FROM surefoot_sessions WHERE id = ?", session_id)
        rows = tx.rows("SELECT * FROM surefoot_evidence WHERE session_id = ?", session_id)
    if end is None:
        raise UnknownSession(f"there is no session {session_id!r}")
    stored = {row["number"]: row["record"] for row in rows}
    faults = []
    link: str | None = ""
    for number in range(1, end["evidence"] + 1):
        previous, link = link, None
        if number not in stored:
            faults.append(f"record {number} is missing")
            continue
        try:
            record = Evidence.model_validate_json(stored.pop(number))
        except ValidationError:
            faults.append(f"record {number} was edited")
            continue
        link = record.link
        if previous is not None and link != record.link_after(session_id, previous):
            faults.append(f"record {number} was edited")
    if not faults and link != end["evidence_link"]:
        faults.append("the chain does not end where the session says: its last record was replaced")
    return faults + [f"record {number} was added" for number in sorted(stored)]
