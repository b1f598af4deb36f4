"""Telling a session how a write that was under way has ended."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from surefoot.checkpoints import completions, retention, sessions
from surefoot.checkpoints.completions import Completion
from surefoot.checkpoints.database import Database
from surefoot.jsonable import clean
from surefoot.state import COMPLETED, Event, Outcome, Turn
from surefoot.text.templates import pick

Submit: TypeAlias = Callable[[str, None, Event], Awaitable[Turn]]


async def deliver(db: Database, submit: Submit, news: Completion) -> Turn | None:
    """Make it an event of its session. The event's key makes a second delivery harmless."""
    outcome, turn = Outcome(status="ok" if news.ok else "refused", code=COMPLETED), None
    is_forgotten = await db.run(retention.settle_forgotten, news.call.key, outcome)
    if news.session_id and not is_forgotten:
        language = (await db.run(sessions.state, news.session_id)).language
        outcome = outcome.but(message=clean(pick(news.message, language)))
        key = f"{news.call.key}:{COMPLETED}:{news.ok}"
        event = Event.new("late", key, call=news.call, outcome=outcome)
        turn = await submit(news.session_id, None, event)
    await db.run(completions.remove, news)
    return turn
