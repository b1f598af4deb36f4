"""Reading sessions: their rows, state and transcript."""

from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

from langgraph.checkpoint.base import CheckpointTuple

from surefoot.checkpoints import saver
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.checkpoints.endings import Action, action_of
from surefoot.checkpoints.tallies import SessionOutcome
from surefoot.errors import NotYourSession, UnknownSession
from surefoot.incidents import FailureKind
from surefoot.state import (
    AgentState,
    Args,
    Attachment,
    Event,
    Frozen,
    Pending,
    Receipt,
    Status,
    Turn,
)

Button: TypeAlias = Literal["confirm", "decline"]

OUTCOME = "coalesce(waits, outcome)"
"""Whom a session waits for, or else how its last request ended."""


class Session(Frozen):
    id: str
    user_id: str
    status: Status
    steps: int
    updated_at: datetime
    started_at: datetime | None = None
    first_message: str = ""
    outcome: SessionOutcome = "no_request"
    reason: str = ""
    """The code of the refusal or the kind of the failure, if that is the outcome."""
    failures: list[FailureKind] = []
    """The kinds of failure in any of its steps. Only `Agent.sessions` fills this."""
    times: int = 1
    """In the list behind a figure of the report, how many times that figure counts it."""


class Controls(Frozen):
    """What a channel needs, besides a turn's `choices`, to draw that turn with its own buttons."""

    body: str | None = None
    buttons: dict[Button, str] = {}
    pressed: str = ""
    """The label of the button that began the turn."""


class Message(Frozen):
    """One line of the transcript. `id` only grows: pass the last one seen as `after`."""

    id: int
    role: Literal["customer", "agent", "staff", "decision"]
    text: str
    at: datetime
    body: str = ""
    """The text without its numbered list, for a channel that draws `choices` itself.

    For a `button`, it is the label that the customer pressed.
    """
    buttons: dict[Button, str] = {}
    """The label of each button that answers `pending`."""
    button: Button | None = None
    """The button that the customer pressed."""
    status: Status | None = None
    pending: Pending | None = None
    choices: dict[str, str] = {}
    receipts: list[Receipt] = []
    attachments: list[Attachment] = []
    by: str | None = None
    """Which colleague wrote or decided. Only the staff's transcript has this, and decisions."""
    action: Action | None = None
    args: Args | None = None


def row_of(source: Database | Transaction, session_id: str) -> Row | None:
    return next(iter(source.rows("SELECT * FROM surefoot_sessions WHERE id = ?", session_id)), None)


def find(db: Database, session_id: str, user_id: str | None = None) -> Session:
    if (row := row_of(db, session_id)) is None:
        raise UnknownSession(f"there is no session {session_id!r}")
    check_owner(row, user_id)
    return session_of(row)


def check_owner(session: Row, user_id: str | None) -> None:
    """Raise `NotYourSession` if the session is another user's. Staff pass `None`."""
    if user_id is not None and session["user_id"] != user_id:
        raise NotYourSession(f"session {session['id']!r} belongs to another user")


def state(db: Database, session_id: str) -> AgentState:
    session = find(db, session_id)
    return state_in(saver.load(db, session_id), session_id, session.user_id)


def spend_on_suggestions(db: Database, session_id: str, tokens: int, cost: float) -> list[Any]:
    """Add to what a session's suggestions have spent, and return its tokens and cost so far."""
    with db.transaction(session_id, durable=False) as tx:
        row = tx.row(
            "UPDATE surefoot_sessions SET suggestion_tokens = suggestion_tokens + ?,"
            " suggestion_cost = suggestion_cost + ? WHERE id = ? RETURNING *",
            *(tokens, cost, session_id),
        )
    return [row["suggestion_tokens"], row["suggestion_cost"]] if row else [0, 0]


def state_in(saved: CheckpointTuple | None, session_id: str, user_id: str) -> AgentState:
    """The state that a checkpoint holds, or a new one if there is none."""
    values = saved.checkpoint["channel_values"] if saved else {}
    return AgentState.model_validate({**values, "session_id": session_id, "user_id": user_id})


def messages(db: Database, session_id: str, user_id: str | None, after: int) -> list[Message]:
    """The transcript. With no `user_id` it is the staff's, with their names and decisions."""
    find(db, session_id, user_id)
    # An event that only waits is left out: it would show before the reply that precedes it.
    rows = db.rows(
        "SELECT number, event, reply, controls FROM surefoot_turns WHERE session_id = ?"
        " AND number >= ? AND (reply IS NOT NULL OR attempts > 0) ORDER BY number",
        session_id,
        after // 2 + 1,
    )
    found = (message for row in rows for message in _messages(row, is_for_staff=user_id is None))
    return [message for message in found if message.id > after]


def recently_active(db: Database, since: float) -> set[tuple[str, int, int]]:
    """The sessions that are in a turn, or ended one lately, each with a mark of its progress."""
    select = "SELECT id, fence, surefoot_sessions.steps FROM surefoot_sessions WHERE"
    rows = db.rows(
        f"{select} updated_at >= ? UNION ALL"
        f" {select} id IN (SELECT session_id FROM surefoot_turns WHERE reply IS NULL)",
        since,
    )
    return {(row["id"], row["fence"], row["steps"]) for row in rows}


def earlier_messages(db: Database, session_id: str, before: int, count: int) -> list[str]:
    """What the customer wrote in the turns before this one."""
    rows = db.rows(
        "SELECT event FROM surefoot_turns WHERE session_id = ? AND number < ?"
        " AND steps IS NOT NULL ORDER BY number DESC LIMIT ?",
        session_id,
        before,
        count,
    )
    events = [Event.model_validate_json(row["event"]) for row in reversed(rows)]
    return [event.text for event in events if event.kind == "message"]


def session_of(row: Row) -> Session:
    updated_at = datetime.fromtimestamp(row["updated_at"], UTC)
    waiting = {"outcome": row["waits"], "reason": ""} if row["waits"] else {}
    return Session.model_validate({**row, **waiting, "updated_at": updated_at})


def messages_of(
    number: int,
    event: Event,
    reply: Turn | None,
    controls: Controls | None,
    is_for_staff: bool = False,
) -> list[Message]:
    """The lines that one turn adds to the transcript."""
    own, found = event.messages[-1], []  # A burst's earlier messages have rows of their own.
    incoming = Message(
        id=number * 2 - 1, role="customer", text=own.text, body=own.text, at=event.at
    )
    if event.kind == "message":
        found.append(incoming.but(attachments=own.attachments))
    elif event.kind == "reply":
        found.append(incoming.but(role="staff", by=event.by if is_for_staff else None))
    elif is_for_staff and reply and not event.gave_up and (action := action_of(event)):
        found.append(incoming.but(role="decision", by=event.by, action=action, args=event.args))
    elif event.kind in ("confirm", "decline") and reply:
        found.append(incoming.but(button=event.kind, body=controls.pressed if controls else ""))
    if reply and reply.text:
        parts = {name: value for name, value in reply if name != "session_id"}
        drawn = controls or Controls()
        parts |= {"body": drawn.body or reply.text, "buttons": drawn.buttons}
        found.append(Message(id=incoming.id + 1, role="agent", at=event.at, **parts))
    return found


def _messages(row: Row, is_for_staff: bool) -> list[Message]:
    reply = Turn.model_validate_json(row["reply"]) if row["reply"] else None
    controls = Controls.model_validate_json(row["controls"]) if row["controls"] else None
    event = Event.model_validate_json(row["event"])
    return messages_of(row["number"], event, reply, controls, is_for_staff)
