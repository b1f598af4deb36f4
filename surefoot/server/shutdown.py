"""Ending event streams when the host's server is told to stop.

A server waits for its open responses before it stops, and ASGI tells an app nothing until then. So
this module listens for the same signals, and passes each one on to the server's own handler.
"""

import asyncio
import signal
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import ClassVar, TypeVar

T = TypeVar("T")

_STOPPING_SECONDS = 5  # A server that is still serving after this long has ignored the signal.

_waits: dict[asyncio.Timeout, asyncio.AbstractEventLoop] = {}


@dataclass
class _Handler:
    servers_own: Callable[[int, FrameType | None], object]
    stopping_until: ClassVar[float] = 0

    def __call__(self, number: int, frame: FrameType | None) -> None:
        _Handler.stopping_until = time.monotonic() + _STOPPING_SECONDS
        for wait, loop in list(_waits.items()):
            loop.call_soon_threadsafe(_end, wait)
        self.servers_own(number, frame)


def _end(wait: asyncio.Timeout) -> None:
    if _waits.pop(wait, None):
        wait.reschedule(0)


def listen_for_shutdown() -> None:
    """Call this while serving: a server sets its handlers after the app is built."""
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGINT):
            if callable(handler := signal.getsignal(number)) and not isinstance(handler, _Handler):
                signal.signal(number, _Handler(handler))


async def until_shutdown(items: AsyncIterator[T]) -> AsyncIterator[T]:
    """The items, until the process gets SIGTERM or SIGINT."""
    with suppress(TimeoutError, StopAsyncIteration):
        while True:
            async with asyncio.timeout(None) as wait:
                _waits[wait] = asyncio.get_running_loop()
                try:
                    if time.monotonic() < _Handler.stopping_until:
                        return
                    item = await anext(items)
                finally:
                    _waits.pop(wait, None)
            yield item
