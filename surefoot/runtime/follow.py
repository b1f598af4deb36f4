"""Following sessions. Messages come from the store, so any worker may have written them.

A follower reads the store only when it is woken. This process's turns wake it at once, and one
poll for all followers notices the turns of other workers.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from surefoot.checkpoints import sessions
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.sessions import Message
from surefoot.errors import StoreError, UnknownSession

_POLL_SECONDS = 0.5


@dataclass(eq=False)
class _Follower:
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    steps: deque[str] = field(default_factory=lambda: deque(maxlen=100))


class _LoopFollowers:
    """The followers on one event loop, by session, and the poll that they share."""

    def __init__(self, db: Database) -> None:
        self.by_session: dict[str, set[_Follower]] = {}
        self.polling = asyncio.create_task(self._poll(db))

    def wake(self, session_id: str, step: str | None = None) -> None:
        for follower in self.by_session.get(session_id, ()):
            follower.steps += [step] if step else []
            follower.woken.set()

    async def _poll(self, db: Database) -> None:
        # A turn that spans a poll is seen running, and then seen to have changed. One that falls
        # between two polls is dated after the first of them.
        since: float | None = None
        before: set[tuple[str, int, int]] = set()
        while True:
            # `None` wakes everyone: at the first poll, in an outage, or if the clock is set back.
            changed = None
            with suppress(StoreError):
                now = await db.run(lambda db: db.now())
                after = await db.run(sessions.recently_active, (since or now) - _POLL_SECONDS)
                if since and since <= now:
                    changed = {session_id for session_id, *_ in before ^ after}
                since, before = now, after
            for session_id in self.by_session if changed is None else changed:
                self.wake(session_id)
            await asyncio.sleep(_POLL_SECONDS)


class Followers:
    """Everyone who follows a session from this process, on any event loop."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._by_loop: dict[asyncio.AbstractEventLoop, _LoopFollowers] = {}

    def wake(self, session_id: str, step: str | None = None) -> None:
        """Tell a session's followers that a step has run, or that the turn is committed."""
        for loop, group in list(self._by_loop.items()):
            if session_id in group.by_session and not loop.is_closed():
                loop.call_soon_threadsafe(group.wake, session_id, step)

    async def follow(
        self, session_id: str, user_id: str, after: int
    ) -> AsyncGenerator[Message | str, None]:
        """The session's messages after this id, and the names of its steps, as they come."""
        with self._joined(session_id) as follower:
            steps = follower.steps
            while True:
                follower.woken.clear()
                # Steps are only yielded once this read has shown that the session is the caller's.
                with suppress(UnknownSession):
                    updates = await self._db.run(sessions.messages, session_id, user_id, after)
                    for message in updates:
                        after = message.id
                        while steps and message.role == "agent":
                            yield steps.popleft()
                        yield message
                        if message.role == "customer" and not steps:
                            # Another worker has the turn, and its steps can't be seen from here.
                            yield "perceive"
                    while steps:
                        yield steps.popleft()
                await follower.woken.wait()

    @contextmanager
    def _joined(self, session_id: str) -> Iterator[_Follower]:
        loop, follower = asyncio.get_running_loop(), _Follower()
        group = self._by_loop[loop] = self._by_loop.get(loop) or _LoopFollowers(self._db)
        of_session = group.by_session.setdefault(session_id, set())
        of_session.add(follower)
        try:
            yield follower
        finally:
            of_session.remove(follower)
            if not of_session:
                del group.by_session[session_id]
            if not group.by_session:
                self._by_loop.pop(loop).polling.cancel()
