"""Giving the outbox to the host's functions: at least once, in order, and with back-off."""

import asyncio
import inspect
import random
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from surefoot.checkpoints import outbox
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.outbox import Delivery, HookName, Recipient
from surefoot.checkpoints.sessions import Message
from surefoot.errors import DefinitionError, StoreError, Undeliverable, UnknownSession
from surefoot.execution.services import Services
from surefoot.jsonable import digest
from surefoot.runtime.jobs import Jobs
from surefoot.state import Attachment, Event, Turn
from surefoot.state.session import UNDELIVERED
from surefoot.tools.threads import in_thread

if TYPE_CHECKING:
    from surefoot.llm.photos import Photos

_LONGEST_BACKOFF = 300
_LAST_MOMENT = 0.25


@dataclass(frozen=True)
class Channel:
    """The functions that are told about each session whose id begins with `prefix`."""

    name: str
    prefix: str
    hooks: Mapping[HookName, Callable[..., Any] | None]
    media: Callable[[Attachment], Any] | None


class Deliveries:
    """One agent's channels, and the jobs that empty their queues."""

    def __init__(
        self,
        services: Services,
        db: Database,
        submit: Callable[[str, None, Event], Awaitable[Turn]],
    ) -> None:
        self._db, self._submit = db, submit
        self._limits, self._telemetry = services.limits, services.telemetry
        self._channels: list[Channel] = []
        self._functions: dict[str, dict[HookName, Callable[..., Any]]] = {}
        self._jobs = Jobs("a delivery", self._empty, services.telemetry)
        self.delivered = 0
        """How many deliveries this process has made."""

    @property
    def has_any(self) -> bool:
        return bool(self._functions)

    def add(self, channel: Channel) -> None:
        if any(other.name == channel.name for other in self._channels):
            raise DefinitionError(f"the agent has a channel named {channel.name!r} already")
        self._channels = sorted([channel, *self._channels], key=lambda each: -len(each.prefix))
        for hook, function in channel.hooks.items():
            if function:
                self._functions.setdefault(Recipient(channel.name, hook).queue, {})[hook] = function

    def recipients(self, session_id: str) -> list[Recipient]:
        """Who is told of a session. The channel with the longest prefix is the customer's own."""
        return [
            Recipient(channel.name, hook)
            for channel in self._channels
            if session_id.startswith(channel.prefix)
            for hook, function in channel.hooks.items()
            if function
        ]

    def photos(self, session_id: str) -> "Photos | None":
        """A turn's photos. Each `media` function is asked in turn, the session's own first."""
        own = [c.media for c in self._channels if c.media and session_id.startswith(c.prefix)]
        if not own:
            return None
        from surefoot.llm.photos import Photos

        async def fetch(file: Attachment) -> Any:
            for media in own:
                if (data := await _call(session_id, partial(media, file))) is not None:
                    return data
            return None

        return Photos(fetch, self._limits, self._telemetry)

    def start(self, session_id: str, queues: Iterable[str]) -> list[asyncio.Task[None]]:
        """Begin to empty those of a session's queues whose functions this process has."""
        return [self._jobs.start((session_id, q)) for q in queues if q in self._functions]

    async def start_due(self) -> list[asyncio.Task[None]]:
        """Begin on every queue that is due, whichever worker filled it."""
        due = await self._db.run(outbox.due, self._functions) if self._functions else []
        return [self._jobs.running(key) or self._jobs.start(key) for key in due]

    async def settle(self, session_id: str) -> None:
        """Give a delivery that is just ending a moment, since a quick answer may overtake it."""
        own = [each.queue for each in self.recipients(session_id) if each.hook == "on_message"]
        if own and (job := self._jobs.running((session_id, own[0]))):
            await asyncio.wait([job], timeout=_LAST_MOMENT)

    async def finish(self, seconds: float) -> None:
        await self._jobs.finish(seconds)

    async def _empty(self, key: tuple[str, str]) -> float | None:
        lease = self._limits.lease_timeout
        found = await self._db.admit(outbox.claim_next, *key, lease, None)
        while isinstance(found, Delivery):
            renewing = asyncio.create_task(self._renew(found))
            try:
                is_over = await self._attempt(found)
            finally:
                renewing.cancel()
            if not is_over:
                seconds = self._limits.delivery_backoff * 2 ** min(found.failures, 30)
                # Without the jitter, all that failed in one outage would come back at once.
                seconds = min(seconds, _LONGEST_BACKOFF) * random.uniform(0.8, 1)
                await self._db.run(outbox.put_off, found, seconds, failed=True)
                return seconds
            found = await self._db.run(outbox.claim_next, *key, lease, found)
        return found

    async def _attempt(self, delivery: Delivery) -> bool:
        """Whether the delivery is over: it was made, or has become a case."""
        session_id, queue, *_ = delivery.id
        about = [session_id] if delivery.hook == "on_message" else []
        try:
            function = partial(self._functions[queue][delivery.hook], *about, delivery.subject)
            async with asyncio.timeout(self._limits.tool_timeout):
                await _call((session_id, queue), function)
        except Exception as error:
            self._telemetry.warn(delivery.hook, error)
            is_last = delivery.failures + 1 >= self._limits.delivery_attempts
            if not (is_last or isinstance(error, Undeliverable)):
                return False
            await self._open_case(delivery)
        else:
            self.delivered += 1
        return True

    async def _open_case(self, delivery: Delivery) -> None:
        subject = delivery.subject
        if isinstance(subject, Message):
            text, asked_by = subject.text, delivery.event_key
        elif subject.brief and subject.brief.reasons == [UNDELIVERED]:
            return  # A case about this case could not be told either, and so on without end.
        else:
            text, asked_by = subject.summary, None
        event = Event.new("undelivered", digest(delivery.id), text=text, pending_id=asked_by)
        with suppress(UnknownSession):  # It has been forgotten in the meantime.
            await self._submit(delivery.id[0], None, event)

    async def _renew(self, delivery: Delivery) -> None:
        while True:
            await asyncio.sleep(self._limits.lease_timeout / 4)
            with suppress(StoreError):
                await self._db.run(outbox.put_off, delivery, self._limits.lease_timeout)


async def _call(lane: Hashable, function: Callable[[], Any]) -> Any:
    """Call a function of the host's. One that blocks holds up nothing outside its own lane."""
    is_async = inspect.iscoroutinefunction(function)
    result = function() if is_async else await in_thread(lane, function)
    return await result if inspect.isawaitable(result) else result
