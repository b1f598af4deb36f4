"""The store in one SQLite file, which any number of processes on one machine may share."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from surefoot.checkpoints import schema
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import StoreError

_BUSY_SECONDS = 10.0
_SCRUB_MILLISECONDS = 20


class SQLite(Database):
    THREADS = 1

    def __init__(self, path: str, name: str | None = None) -> None:
        if sqlite3.sqlite_version_info < (3, 36):  # RETURNING needs 3.35, and serialize() 3.36.
            raise StoreError(
                f"Surefoot needs SQLite 3.36 or later, and this Python has {sqlite3.sqlite_version}"
                ": use a Python with a newer one, or PostgreSQL"
            )
        self._in_memory = path == ":memory:"
        self._path = path if self._in_memory else str(Path(path).expanduser().absolute())
        self._connection: sqlite3.Connection | None = None
        super().__init__(name)
        # A wrong file is refused now, and not at the first message.
        with self._connected():
            self.close()

    @contextmanager
    def transaction(self, *locks: str, durable: bool = True) -> Iterator[Transaction]:
        with self._connected() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with self._immediate(connection) as tx:
                yield tx

    def rows(self, sql: str, *params: Any) -> list[Row]:
        with self._connected() as connection:
            return connection.execute(self._own(sql), params).fetchall()

    def now(self) -> float:
        return time.time()

    def scrub(self) -> bool:
        # Emptying the log waits for its readers and blocks every writer, so each try is short.
        with self._connected() as connection:
            connection.execute(f"PRAGMA busy_timeout = {_SCRUB_MILLISECONDS}")
            try:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()["busy"]
            finally:
                connection.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000:.0f}")

    def close(self) -> None:
        with self._guard:
            if self._connection is not None and not self._in_memory:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._guard:
            try:
                self._connection = self._connection or self._open()
                yield self._connection
            except sqlite3.Error as error:
                raise StoreError(f"can't use the SQLite store {self._path}: {error}") from error

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            version = self._version(connection)
            # Without this, free pages would keep the text of forgotten sessions.
            connection.execute("PRAGMA secure_delete = ON")
            # Switching to WAL ignores the busy timeout when two processes try at once.
            Retrying(
                retry=retry_if_exception(lambda error: "locked" in str(error)),
                stop=stop_after_delay(_BUSY_SECONDS),
                wait=wait_random(0.005, 0.05),
                reraise=True,
            )(lambda: connection.execute("PRAGMA journal_mode = WAL").fetchall())
            if version < len(schema.MIGRATIONS):
                with self._immediate(connection) as tx:
                    schema.migrate(tx, self._version(connection))
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        def query(sql: str) -> list[Row]:
            return connection.execute(self._own(sql)).fetchall()

        sql = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY type"
        tables = [row["name"] for row in query(sql)]
        if tables and not any(fnmatch(table, "surefoot_*format") for table in tables):
            raise StoreError(
                f"{self._path} is another program's database, with the table {tables[0]!r}. "
                "It was left untouched: give Surefoot a new file."
            )
        if self._own("surefoot_format") not in tables:
            return 0
        return schema.stored_version(query, self._path)

    @contextmanager
    def _immediate(self, connection: sqlite3.Connection) -> Iterator[Transaction]:
        def execute(sql: str, params: Sequence[Any]) -> sqlite3.Cursor:
            return connection.execute(self._own(sql), params)

        connection.execute("BEGIN IMMEDIATE")
        try:
            # SQLite has one writer at a time, so this transaction already holds every name.
            yield Transaction(execute, lambda name: None, time.time())
            connection.commit()
        finally:
            if connection.in_transaction:
                connection.rollback()
