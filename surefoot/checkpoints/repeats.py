"""Twins of a write: the same tool and arguments by the same user, in any session."""

from collections.abc import Callable

from pydantic import Field

from surefoot.checkpoints.database import Database, Transaction
from surefoot.checkpoints.ledger import OTHER_REVIEWS, user_key
from surefoot.state import AgentState, Args, Call, Frozen, Pending


class Twins(Frozen):
    done_at: float = 0
    """When the latest twin went through, if one has."""
    waiting: list[Args] = Field(default_factory=list)
    """The arguments of this tool's writes that wait for review in the user's other sessions."""


class TwinOpened(Exception):
    """Another session opened the same review while this turn ran. The turn must run again."""


def find(db: Database, state: AgentState, tool: str, fingerprint: str, since: float) -> Twins:
    """The last twin that went through since a time, and the writes that may be waiting twins."""
    rows = db.rows(
        "SELECT max(at) AS at, NULL AS pending FROM surefoot_ledger"
        # The user may have made it in this session, as a guest.
        " WHERE (user_key = ? OR session_id = ?) AND fingerprint = ? AND state = 'done' AND at >= ?"
        " UNION ALL SELECT NULL, pending FROM surefoot_pendings"
        f" WHERE expires_at > ? AND {OTHER_REVIEWS}",
        *(user_key(state.user_id), state.session_id, fingerprint, since),
        *(state.input.at.timestamp(), state.user_id, state.session_id),
    )
    reviews = (Pending.model_validate_json(row["pending"]) for row in rows if row["pending"])
    waiting = [review.args for review in reviews if review.tool == tool]
    return Twins(done_at=max(row["at"] or 0 for row in rows), waiting=waiting)


def refuse_second_review(
    tx: Transaction, before: AgentState, after: AgentState, is_twin: Callable[[Call, Pending], bool]
) -> None:
    """Raise `TwinOpened` if a review that this turn opened has a twin by now."""
    known = {case.call.key for case in before.cases if case.call}
    calls = (case.call for case in after.cases if case.pending.kind == "review")
    if opened := [call for call in calls if call and call.key not in known]:
        tx.lock(f"user:{user_key(after.user_id)}")
        if any(is_twin(call, review) for review in _reviews(tx, after) for call in opened):
            raise TwinOpened


def reviews_over_time(db: Database, user_id: str, but_for: str) -> list[tuple[Pending, float]]:
    """The reviews in a user's sessions but one, open or closed, each with the time of its end."""
    rows = db.rows(
        f"SELECT pending, expires_at AS at FROM surefoot_pendings WHERE {OTHER_REVIEWS}"
        f" UNION ALL SELECT pending, at FROM surefoot_closed_cases WHERE {OTHER_REVIEWS}",
        *[user_id, but_for] * 2,
    )
    return [(Pending.model_validate_json(row["pending"]), row["at"]) for row in rows]


def _reviews(source: Database | Transaction, state: AgentState) -> list[Pending]:
    rows = source.rows(
        f"SELECT pending FROM surefoot_pendings WHERE expires_at > ? AND {OTHER_REVIEWS}",
        state.input.at.timestamp(),
        state.user_id,
        state.session_id,
    )
    return [Pending.model_validate_json(row["pending"]) for row in rows]
