"""How each case ended and who ended it, kept for as long as its session is."""

from datetime import UTC, datetime
from typing import Literal, TypeAlias

from surefoot.checkpoints.database import Database, Transaction
from surefoot.state import AgentState, Args, Event, Frozen, Pending

Action: TypeAlias = Literal[
    "approved", "changed", "rejected", "happened", "did_not_happen", "taken_over", "handed_back"
]

_WORDING = {
    "approved": "was approved",
    "changed": "was approved on other terms",
    "rejected": "was rejected",
    "happened": "was settled as having happened",
    "did_not_happen": "was settled as not having happened",
    "handed_back": "was handed back",
    "withdrawn": "was withdrawn by the customer",
    "expired": "expired",
    "resolved": "was resolved by the backend's own answer",
    "replaced": "was replaced by another",
}


class Ending(Frozen):
    how: Literal[Action, "withdrawn", "expired", "resolved", "replaced"]
    at: datetime
    by: str | None = None
    reason: str = ""
    args: Args | None = None
    """The terms that staff offered instead."""

    def __str__(self) -> str:
        by = f" by {self.by}" if self.by else ""
        reason = f": {self.reason}" if self.reason else ""
        return f"{_WORDING[self.how]}{by} at {self.at.astimezone(UTC):%Y-%m-%d %H:%M} UTC{reason}"


def action_of(event: Event) -> Action | None:
    """What a colleague decided with this event, if anything."""
    if event.kind == "review":
        return "changed" if event.args else "approved" if event.verdict else "rejected"
    if event.kind == "settle":
        return "happened" if event.verdict else "did_not_happen"
    if event.kind == "take_over":
        return "taken_over"
    return "handed_back" if event.kind == "hand_back" else None


def record(tx: Transaction, before: AgentState, after: AgentState) -> bool:
    """Store the cases that a turn has closed. Returns whether the customer gave up on one."""
    event, still_open = after.input, {case.pending.id for case in after.cases}
    abandoned = False
    for case in (case for case in before.cases if case.pending.id not in still_open):
        ending = _ending(case.pending, event)
        abandoned |= _store(tx, case.pending, ending, event)
        if event.kind == "settle" and ending.by and case.call:
            note_settled(tx, case.call.key, ending.by, ending.at.timestamp())
    return abandoned


def _store(tx: Transaction, case: Pending, ending: Ending, event: Event) -> bool:
    """A handoff has waited until its first reply. A case withdrawn with none was abandoned."""
    opened = opened_at(case)
    replies = tx.rows(
        "SELECT event FROM surefoot_turns WHERE session_id = ? AND event_key LIKE ?",
        case.session_id,
        "reply:%",
    )
    times = [Event.model_validate_json(row["event"]).at for row in replies]
    times = [at for at in times if opened <= at <= ending.at]
    answered = min([ending.at, *(times if case.kind == "handoff" else ())])
    # A message closes a handoff only by opening another.
    has_left = event.kind == "decline" or (event.kind, case.kind) == ("message", "review")
    is_abandoned = ending.how == "withdrawn" and has_left and not times
    tx.change(
        "INSERT INTO surefoot_closed_cases VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO UPDATE SET abandoned = excluded.abandoned",
        case.id,
        case.session_id,
        case.kind,
        ending.at.timestamp(),
        max(0.0, (answered - opened).total_seconds()),
        case.but(opened_at=opened, unread=False).model_dump_json(),
        ending.model_dump_json(),
        int(is_abandoned),
    )
    return is_abandoned


def note_settled(tx: Transaction, write_key: str, by: str, at: float) -> None:
    """Put in the ledger who said whether a write took place."""
    sql = "UPDATE surefoot_ledger SET settled_by = ?, settled_at = ? WHERE write_key = ?"
    tx.change(sql, by, at, write_key)


def find(source: Database | Transaction, pending_id: str | None) -> tuple[Pending, Ending] | None:
    """A closed case, and how it ended."""
    sql = "SELECT pending, ending FROM surefoot_closed_cases WHERE id = ?"
    for row in source.rows(sql, pending_id):
        case = Pending.model_validate_json(row["pending"])
        return case, Ending.model_validate_json(row["ending"])
    return None


def last_handoff(tx: Transaction, session_id: str) -> str | None:
    """The id of the session's latest closed handoff."""
    sql = "SELECT max(id) AS id FROM surefoot_closed_cases WHERE session_id = ? AND kind = ?"
    found: str | None = tx.rows(sql, session_id, "handoff")[0]["id"]
    return found


def opened_at(case: Pending) -> datetime:
    """A forgotten case has its time only at the start of its id, in hexadecimal microseconds."""
    return case.opened_at or datetime.fromtimestamp(int(case.id[:14], 16) / 1e6, UTC)


def _ending(case: Pending, event: Event) -> Ending:
    ends_handoff = event.kind == "hand_back" and case.kind == "handoff"
    is_its_answer = event.pending_id == case.id or ends_handoff
    if event.gave_up:
        return Ending(how="replaced", at=event.at)
    if case.expires_at and case.expired(event.at):
        return Ending(how="expired", at=case.expires_at)
    if is_its_answer and (action := action_of(event)):
        return Ending(how=action, at=event.at, by=event.by, reason=event.text, args=event.args)
    is_customers_doing = event.is_from_customer or event.kind == "identify"
    return Ending(how="withdrawn" if is_customers_doing else "resolved", at=event.at)
