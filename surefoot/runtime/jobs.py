"""Work in the background, of which one task runs at a time for each key."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextvars import Context
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from surefoot.telemetry import Telemetry

Key = TypeVar("Key", bound=Hashable)

AT_ONCE = 256
"""How many jobs of one kind run on an event loop. The others wait their turn."""


@dataclass
class _OnLoop(Generic[Key]):
    running: dict[Key, asyncio.Task[None]] = field(default_factory=dict)
    again: set[Key] = field(default_factory=set)
    timers: dict[Key, asyncio.TimerHandle] = field(default_factory=dict)
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))


class Jobs(Generic[Key]):
    """`work(key)` returns the seconds after which it wants to run again, or `None`.

    The store says what there is to do, so a job that fails or is cancelled loses nothing.
    """

    def __init__(
        self, name: str, work: Callable[[Key], Awaitable[float | None]], telemetry: Telemetry
    ) -> None:
        self._name, self._work, self._telemetry = name, work, telemetry
        self._by_loop: dict[asyncio.AbstractEventLoop, _OnLoop[Key]] = {}

    def start(self, key: Key) -> asyncio.Task[None]:
        """Run the job now. If it is running, it runs once more, since it may have missed news."""
        here = self._here()
        if timer := here.timers.pop(key, None):
            timer.cancel()
        here.again.add(key)
        if key not in here.running:
            # A job outlives the request that woke it, so it takes none of that request's context.
            here.running[key] = asyncio.create_task(self._run(here, key), context=Context())
        return here.running[key]

    def start_in(self, seconds: float, key: Key) -> None:
        """Run the job later, unless a time is set for it already."""
        if key not in (timers := self._here().timers):
            timers[key] = asyncio.get_running_loop().call_later(seconds, self.start, key)

    def running(self, key: Key) -> asyncio.Task[None] | None:
        return self._here().running.get(key)

    async def finish(self, seconds: float | None = None) -> list[Key]:
        """Wait for this loop's jobs, and cancel any that outlast the seconds.

        Returns the keys that had a time set. They will not run.
        """
        here = self._here()
        while tasks := list(here.running.values()):
            _, late = await asyncio.wait(tasks, timeout=seconds)
            if late:
                for task in here.running.values():
                    task.cancel()
                break
        put_off, here.timers = here.timers, {}
        for timer in put_off.values():
            timer.cancel()
        return list(put_off)

    def _here(self) -> _OnLoop[Key]:
        if (loop := asyncio.get_running_loop()) not in self._by_loop:
            for closed in [other for other in list(self._by_loop) if other.is_closed()]:
                self._by_loop.pop(closed, None)
            self._by_loop[loop] = _OnLoop()
        return self._by_loop[loop]

    async def _run(self, here: _OnLoop[Key], key: Key) -> None:
        try:
            seconds = None
            async with here.slots:
                while key in here.again:
                    here.again.remove(key)
                    seconds = await self._work(key)
            if seconds is not None:
                self.start_in(seconds, key)
        except Exception as error:
            self._telemetry.warn(self._name, error)
        finally:
            del here.running[key]
