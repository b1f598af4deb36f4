"""Following a session. Messages come from the store, so any worker may have written them."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import suppress

from surefoot.checkpoints import sessions
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.sessions import Message
from surefoot.errors import UnknownSession
from surefoot.runtime.worker import Worker

_POLL_SECONDS = 0.5
_POLL_SECONDS_IN_A_TURN = 0.05


async def follow(
    worker: Worker, session_id: str, user_id: str, after: int
) -> AsyncGenerator[Message | str, None]:
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    steps: deque[str] = deque(maxlen=100)

    def watch(of_session: str, step: Step) -> None:
        if of_session == session_id:
            steps.append(step.node)
            loop.call_soon_threadsafe(woken.set)

    worker.watchers.append(watch)
    try:
        while True:
            woken.clear()
            seconds = _POLL_SECONDS_IN_A_TURN if steps else _POLL_SECONDS
            # Steps are only told once this has shown that the session is the caller's.
            with suppress(UnknownSession):
                for message in await worker.db.run(sessions.messages, session_id, user_id, after):
                    after = message.id
                    while steps and message.role == "agent":
                        yield steps.popleft()
                    yield message
                    if message.role == "customer" and not steps:
                        yield "perceive"  # another worker has it, and its steps can't be seen
                while steps:
                    yield steps.popleft()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await woken.wait()
    finally:
        worker.watchers.remove(watch)
