"""`agent.sync`: the same calls for threaded code, run on one event loop in the background."""

import asyncio
import inspect
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_starting = threading.Lock()


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="surefoot-sync", daemon=True).start()
    return loop


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on the background loop, and block until it ends."""
    with _starting:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(work, loop).result()


def iterate(stream: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    """Take a stream's items from the background loop, blocking for each."""
    stepping: list[asyncio.Task[Any]] = []

    async def step() -> list[T]:
        stepping[:] = filter(None, [asyncio.current_task()])
        async for item in stream:
            return [item]
        return []

    async def close() -> None:
        # After a KeyboardInterrupt the last step is still waiting, and holds the stream.
        for task in stepping:
            task.cancel()
            await asyncio.wait([task])
        await stream.aclose()

    try:
        while items := wait_for(step()):
            yield from items
    finally:
        # Nothing waits for this: a generator may be collected at exit, or on the loop's own thread.
        asyncio.run_coroutine_threadsafe(close(), _loop(os.getpid()))


class Blocking:
    """Wraps an agent, and runs any of its async methods to the end."""

    def __init__(self, agent: object) -> None:
        self._agent = agent

    # This serves the methods that a subclass of Agent adds. Type checkers must not see it,
    # or they would accept any misspelt name.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            method = getattr(self._agent, name)
            if inspect.isasyncgenfunction(method):
                return wraps(method)(lambda *args, **kwargs: iterate(method(*args, **kwargs)))
            if not inspect.iscoroutinefunction(method):
                raise AttributeError(f"agent.{name} is not async: use it without .sync")
            return wraps(method)(lambda *args, **kwargs: wait_for(method(*args, **kwargs)))


def blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Blocking, P], T]:
    """A method for a `Blocking` class, with the signature and docstring of an async one."""

    @wraps(method)
    def call(self: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> T:
        # Look it up by name, so that an override or a mock is the one that runs.
        result: T = wait_for(getattr(self._agent, method.__name__)(*args, **kwargs))
        return result

    return call


def blocking_stream(
    method: Callable[Concatenate[Any, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate[Blocking, P], Generator[T, None, None]]:
    """The same for a method that returns a stream."""

    @wraps(method)
    def call(self: Blocking, /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        return iterate(getattr(self._agent, method.__name__)(*args, **kwargs))

    return call
