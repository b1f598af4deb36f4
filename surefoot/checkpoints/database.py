"""The little that differs between SQLite and PostgreSQL. Every query above it is written once."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

Row: TypeAlias = Any
"""Columns by name."""


@dataclass(frozen=True)
class Transaction:
    execute: Callable[[str, Sequence[Any]], Any]
    lock: Callable[[str], object]
    """Wait until no other transaction holds this name, and hold it to the end."""
    now: float
    """The database's clock, in seconds. Leases trust no worker's own."""
    clock_offset: float
    """Added to this process's monotonic clock, it gives the database's, erring early."""

    def change(self, sql: str, *params: Any) -> int:
        return int(self.execute(sql, params).rowcount)

    def rows(self, sql: str, *params: Any) -> list[Row]:
        return list(self.execute(sql, params).fetchall())

    def row(self, sql: str, *params: Any) -> Row | None:
        return next(iter(self.rows(sql, *params)), None)


class Database(ABC):
    """Blocking, and safe to share between threads. Any failure is a `StoreError`."""

    def __init__(self, threads: int) -> None:
        # Its own threads, so that hung tools can't keep a lease from being renewed.
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="surefoot-store")

    @abstractmethod
    def transaction(
        self, lock: str, *, durable: bool = True
    ) -> AbstractContextManager[Transaction]:
        """A write transaction that holds `lock`.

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
    def scrub(self) -> None:
        """Remove what copies of deleted rows the database lets us reach."""

    async def run(
        self, work: Callable[Concatenate["Database", P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call `work(self, ...)` off the event loop."""
        return await asyncio.wrap_future(self._threads.submit(work, self, *args, **kwargs))
