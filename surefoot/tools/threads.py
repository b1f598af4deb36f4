"""Threads for blocking work that may never return.

`ThreadPoolExecutor` does not fit: calls that hang fill it for everyone, the interpreter joins its
threads at exit, and after a fork it waits for threads that no longer exist.
"""

import asyncio
import os
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
_Inbox: TypeAlias = SimpleQueue[tuple[Hashable, Callable[[], Any], Future[Any]]]

PER_LANE = 256
_IDLE_SECONDS = 60
_POLL_SECONDS = 0.02


class _Threads:
    """Daemon threads, started on demand. Each lane has a limit of its own on busy threads."""

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):  # Windows has no fork.
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._busy: Counter[Hashable] = Counter()
        self._idle: list[_Inbox] = []

    def start(self, lane: Hashable, work: Callable[[], T]) -> Future[Future[T]] | None:
        """Hand the work to a thread, or return `None` if its lane is full.

        The outcome is wrapped in a future of its own, which keeps exceptions away from asyncio.
        It would never deliver a `StopIteration`, and would drop a `TimeoutError`'s traceback.
        """
        with self._lock:
            if self._busy[lane] >= PER_LANE:
                return None
            if self._idle:
                inbox = self._idle.pop()
            else:
                inbox = SimpleQueue()
                serve = partial(self._serve, inbox)
                threading.Thread(target=serve, name="surefoot-tool", daemon=True).start()
            self._busy[lane] += 1
            future: Future[Future[T]] = Future()
            inbox.put((lane, work, future))
        return future

    def _serve(self, inbox: _Inbox) -> None:
        while True:
            try:
                self._run(inbox, *inbox.get(timeout=_IDLE_SECONDS))
            except Empty:
                with self._lock:
                    if inbox.empty():
                        return self._idle.remove(inbox)

    def _run(
        self, inbox: _Inbox, lane: Hashable, work: Callable[[], Any], future: Future[Any]
    ) -> None:
        outcome: Future[Any] = Future()
        if is_wanted := future.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
        # The thread is free before its caller hears, so that the next call can use it again.
        with self._lock:
            self._busy -= Counter([lane])
            self._idle.append(inbox)
        if is_wanted:
            future.set_result(outcome)


_threads = _Threads()


async def in_thread(lane: Hashable, work: Callable[[], T]) -> T:
    """Run blocking work. It waits only for work in its own lane, and not once it is cancelled."""
    work = partial(copy_context().run, work)
    while (running := _threads.start(lane, work)) is None:
        await asyncio.sleep(_POLL_SECONDS)
    return (await asyncio.wrap_future(running)).result()
