"""Results that come after a write's turn has ended: from a webhook, or from a slow tool."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_exponential

from surefoot.checkpoints import completions, retention, sessions
from surefoot.checkpoints.completions import Completion
from surefoot.checkpoints.database import Database
from surefoot.errors import SessionBusy, StoreError, UnknownSession
from surefoot.jsonable import clean
from surefoot.state import COMPLETED, Call, Event, Outcome, Turn
from surefoot.text.templates import pick, version_in
from surefoot.tools.registry import Registry

Submit: TypeAlias = Callable[[str, None, Event], Awaitable[Turn]]

_LATE_RESULT_SECONDS = 600


async def pass_on(db: Database, submit: Submit, reference: str) -> Turn | None:
    """Tell a session how the write with this reference has ended, if that is known."""
    ready = await db.run(completions.ready, reference)
    return [None, *[await deliver(db, submit, completion) for completion in ready]][-1]


async def deliver(db: Database, submit: Submit, completion: Completion) -> Turn | None:
    """Make a webhook's result an event. Its key makes a second delivery harmless."""
    outcome, turn = Outcome(status="ok" if completion.ok else "refused", code=COMPLETED), None
    is_forgotten = await db.run(retention.settle_forgotten, completion.call.key, outcome)
    if completion.session_id and not is_forgotten:
        state, text = await db.run(sessions.state, completion.session_id), completion.message
        is_own = not text or version_in(text, state.language)
        outcome = outcome.but(
            message=clean(pick(text, state.language)),
            is_untranslated=state.language in state.translations and not is_own,
        )
        key = f"{completion.call.key}:{COMPLETED}:{completion.ok}"
        event = Event.new("late", key, call=completion.call, outcome=outcome)
        turn = await submit(completion.session_id, None, event)
    await db.run(completions.remove, completion)
    return turn


async def report_late(
    db: Database,
    submit: Submit,
    tools: Registry,
    session_id: str,
    call: Call,
    running: Outcome | asyncio.Task[Outcome],
) -> None:
    """Wait for a write that outlived its turn, and tell its session how it ended."""
    outcome = running if isinstance(running, Outcome) else await running
    # An idempotent write may have been sent twice, and a refusal speaks for only one try.
    is_final = outcome.status == "refused" and not tools[call.tool].idempotent
    if outcome.status not in ("ok", "accepted") and not is_final:
        return
    event = Event.new("late", f"{call.key}:{outcome.status}", call=call, outcome=outcome)
    async for attempt in AsyncRetrying(
        retry=retry_if_exception_type((StoreError, SessionBusy, UnknownSession)),
        stop=stop_after_delay(_LATE_RESULT_SECONDS),
        wait=wait_exponential(0.1, max=5),
    ):
        with attempt:
            if not await db.run(retention.settle_forgotten, call.key, outcome):
                await submit(session_id, None, event)
