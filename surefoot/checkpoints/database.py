"""The little that differs between SQLite and PostgreSQL. Every query above it is written once."""

import asyncio
import os
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeAlias, TypeVar
from weakref import WeakSet, WeakValueDictionary

from surefoot.errors import StoreError
from surefoot.jsonable import digest

P = ParamSpec("P")
R = TypeVar("R")

Row: TypeAlias = Any
"""Columns by name."""

_QUEUE_SECONDS = 30
_ADMITTED_AT_ONCE = 8


@dataclass(frozen=True)
class Transaction:
    execute: Callable[[str, Sequence[Any]], Any]
    lock: Callable[[str], object]
    """Wait until no other transaction holds this name, and hold it to the end."""
    now: float
    """The database's clock, in seconds. Leases trust no worker's own."""

    def change(self, sql: str, *params: Any) -> int:
        """Run a statement, and return how many rows it changed."""
        return int(self.execute(sql, params).rowcount)

    def rows(self, sql: str, *params: Any) -> list[Row]:
        return list(self.execute(sql, params).fetchall())

    def row(self, sql: str, *params: Any) -> Row | None:
        return next(iter(self.rows(sql, *params)), None)


class Where:
    """A WHERE clause. It prints as SQL, and every value goes into `params`, so it stays text."""

    def __init__(self) -> None:
        self._clauses = ["1 = 1"]
        self.params: list[Any] = []

    def __str__(self) -> str:
        return f"WHERE {' AND '.join(self._clauses)}"

    def add(self, clause: str, value: Any) -> None:
        """Require a clause, with the value at each `?`, unless the value is `None`."""
        if value is not None:
            self.require(clause, *[value] * clause.count("?"))

    def require(self, clause: str, *values: Any) -> None:
        """Require a clause, with a value for each `?`."""
        self._clauses.append(f"({clause})")
        self.params += values


class Database(ABC):
    """Blocking, and safe to share between threads and across a fork. A failure is a `StoreError`.

    An agent with a name has tables of its own, so no query can reach another agent's rows.
    """

    THREADS: ClassVar[int]

    def __init__(self, name: str | None) -> None:
        self.name, self._prefix = name, "surefoot_"
        if name is not None:
            self._prefix += f"{re.sub('[^a-z0-9]', '', name.lower())[:12]}_{digest(name)[:8]}_"
        self._guard = threading.RLock()
        self._failing_since: float | None = None
        self._start_threads()
        with _registering:
            _databases.add(self)

    @abstractmethod
    def transaction(self, *locks: str, durable: bool = True) -> AbstractContextManager[Transaction]:
        """A write transaction that holds these locks, which it takes in order.

        One that is not `durable` outlives a killed process, but perhaps not a power cut, until
        the next durable one is committed.
        """

    @abstractmethod
    def rows(self, sql: str, *params: Any) -> list[Row]:
        """One query, outside any transaction."""

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def close(self) -> None:
        """Close the connections. The next use opens them again."""

    @abstractmethod
    def scrub(self) -> bool:
        """Try to remove the copies of deleted rows that we can reach, and say if that worked."""

    async def run(
        self, work: Callable[Concatenate["Database", P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call `work(self, ...)` off the event loop."""
        return await self._queue(partial(work, self, *args, **kwargs), time.monotonic())

    async def admit(
        self, work: Callable[Concatenate["Database", P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Like `run`, for a call that may begin a turn. Only a few are in flight at once.

        Each takes a few passes of the event loop, so the busier the loop, the more slowly turns
        begin. A burst that began all at once would starve the renewal of its own leases.
        """
        # Each kind of work has its own line, so a backlog of turns delays no webhook's answer.
        since, line = time.monotonic(), (id(asyncio.get_running_loop()), work)
        async with self._admissions.setdefault(line, asyncio.Semaphore(_ADMITTED_AT_ONCE)):
            return await self._queue(partial(work, self, *args, **kwargs), since)

    async def _queue(self, work: Callable[[], R], since: float) -> R:
        def unless_down() -> R:
            # A backlog waits for as long as the store works. In an outage, each call would
            # otherwise wait out the timeouts of all those before it.
            began, failing_since = time.monotonic(), self._failing_since
            if failing_since and began > max(since, failing_since) + _QUEUE_SECONDS:
                raise StoreError(f"the store has been failing for {_QUEUE_SECONDS} s")
            try:
                done = work()
            except StoreError:
                self._failing_since = failing_since or began
                raise
            self._failing_since = None
            return done

        return await asyncio.wrap_future(self._threads.submit(unless_down))

    def _own(self, sql: str) -> str:
        """The statement, with this agent's tables in place of the `surefoot_` ones."""
        return sql.replace("surefoot_", self._prefix)

    def _start_threads(self) -> None:
        # The store has its own threads, so that hung tools can't keep a lease from being renewed.
        self._threads = ThreadPoolExecutor(self.THREADS, thread_name_prefix="surefoot-store")
        # An agent may serve several event loops, and a semaphore belongs to one.
        self._admissions: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()


# Neither a connection nor a thread survives a fork. Each store is closed just before one, and
# kept closed until it is over. Parent and child then open connections of their own.
_databases: WeakSet[Database] = WeakSet()
_registering = threading.RLock()


def _before_fork() -> None:
    _registering.acquire()
    for db in _databases:
        db._guard.acquire()
        db.close()


def _after_fork() -> None:
    for db in _databases:
        db._guard.release()
    _registering.release()


def _after_fork_in_child() -> None:
    for db in _databases:
        db._start_threads()
    _after_fork()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child
    )
