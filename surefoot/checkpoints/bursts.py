"""Messages that `receive` stored in quick succession, joined so that they are read as one.

Each keeps its row, and so its `message_id` and its line in the transcript. The last row holds the
joined event, and the turn. The others are finished with an empty reply and no steps.
"""

from itertools import pairwise
from typing import NamedTuple

from surefoot.checkpoints.database import Row, Transaction
from surefoot.state import Event, Turn

MOST_MESSAGES = 20
"""A burst ends here, so that a customer who never pauses is still answered."""


class BurstLimits(NamedTuple):
    burst_wait: float
    max_message_chars: int
    max_attachments: int


def first_burst(waiting: list[Row], limits: BurstLimits) -> list[Row]:
    """Of a session's unfinished rows, those at the front that are read as one."""
    head = waiting[0]
    if head["received_at"] is None or head["attempts"] or len(waiting) == 1:
        return [head]
    burst, joined = [head], _event(head)
    if joined.parts:  # It was joined before, and then given back in an outage.
        return burst
    for last, row in pairwise(waiting):
        if row["received_at"] is None:
            break
        event = _event(row)
        # A question that was shown between two messages may have the second as its answer.
        is_apart = (event.saw, event.pending_id) != (joined.saw, joined.pending_id)
        joined = joined.followed_by(event)
        if (
            is_apart
            or row["received_at"] - last["received_at"] > limits.burst_wait
            or len(joined.text) > limits.max_message_chars
            or len(joined.attachments) > limits.max_attachments
        ):
            break
        burst.append(row)
    return burst


def seconds_left(waiting: list[Row], limits: BurstLimits, now: float) -> float:
    """How long the first burst still waits for another message."""
    head, last = waiting[0], waiting[-1]
    if last["received_at"] is None or head["attempts"] or len(waiting) == MOST_MESSAGES:
        return 0
    is_open = len(first_burst(waiting, limits)) == len(waiting)
    return max(0, last["received_at"] + limits.burst_wait - now) if is_open else 0


def join(tx: Transaction, session: Row, burst: list[Row]) -> Event:
    """Store a burst as one event, and return that."""
    joined = _event(burst[0])
    sql = "UPDATE surefoot_turns SET event = ?, reply = ? WHERE session_id = ? AND number = ?"
    for earlier, row in pairwise(burst):
        silence = Turn(session_id=session["id"], status=session["status"], text="")
        bare = _event(earlier).but(secret=None).model_dump_json(exclude_defaults=True)
        tx.change(sql, bare, silence.model_dump_json(), session["id"], earlier["number"])
        joined = joined.followed_by(_event(row))
    if joined.parts:
        whole = joined.model_dump_json(exclude_defaults=True)
        tx.change(sql, whole, None, session["id"], burst[-1]["number"])
    return joined


def _event(row: Row) -> Event:
    return Event.model_validate_json(row["event"])
