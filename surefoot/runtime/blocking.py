"""`agent.sync`: the same calls for threaded code, run on one event loop in the background."""

import asyncio
import inspect
import os
import threading
from collections.abc import Callable, Coroutine
from functools import cache, wraps
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="surefoot-sync", daemon=True).start()
    return loop


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    with _starting:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(work, loop).result()


class Blocking:
    def __init__(self, agent: object) -> None:
        self._agent = agent

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._agent, name)
        if not inspect.iscoroutinefunction(method):
            raise AttributeError(f"agent.{name} is not async: use it without .sync")

        @wraps(method)
        def call(*args: Any, **kwargs: Any) -> Any:
            return wait_for(method(*args, **kwargs))

        return call
