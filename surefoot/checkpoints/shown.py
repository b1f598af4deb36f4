"""The part of the journal from which a model's prompt is built."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from surefoot.checkpoints.database import Database
from surefoot.jsonable import Json
from surefoot.state import Event, Frozen, Observation

MOST_TURNS = 200
"""A conversation is folded when it has this many turns, however few tokens they take."""


class Shown(Frozen):
    """One addition: the agent's note, a model's answer, a call's outcome, or a prompt's end."""

    note: str = ""
    quoted: str = ""
    """Earlier words of the customer's that a note refers to. They never stand inside it."""
    answer: Json = None
    call_ids: list[str] = Field(default_factory=list)
    """The agent's own id for each of the answer's calls."""
    observation: Observation | None = None
    prompt: tuple[int, str] | None = None
    """The length and digest of a prompt that ended here."""
    withholds_message: bool = False
    """A message rule refused the turn's message, so no model may read it."""


BY_STEP = TypeAdapter(list[list[Shown]])


@dataclass
class ShownTurn:
    number: int
    event: Event
    shown: Sequence[Shown]
    reply: str

    def __post_init__(self) -> None:
        if any(item.withholds_message for item in self.shown):
            self.event = self.event.but(text="[a message that the desk refused]", attachments=[])


def turns_after(db: Database, session_id: str, number: int) -> list[ShownTurn]:
    """The finished turns that follow this one."""
    rows = db.rows(
        "SELECT number, event, shown, reply FROM surefoot_turns"
        " WHERE session_id = ? AND number > ? AND shown IS NOT NULL ORDER BY number DESC LIMIT ?",
        session_id,
        number,
        MOST_TURNS,
    )
    return [
        ShownTurn(
            row["number"],
            Event.model_validate_json(row["event"]),
            [item for step in BY_STEP.validate_json(row["shown"]) for item in step],
            from_json(row["reply"])["text"],
        )
        for row in reversed(rows)
    ]
