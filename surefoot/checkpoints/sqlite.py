"""The store in one SQLite file, which any number of processes on one machine may share."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlite_utils
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from surefoot.checkpoints import schema
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import StoreError

_BUSY_SECONDS = 10.0


class SQLite(Database):
    def __init__(self, path: str) -> None:
        super().__init__(threads=1)
        self._in_memory = path == ":memory:"
        self._path = path if self._in_memory else str(Path(path).expanduser().absolute())
        self._guard = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        # A wrong file is refused now. No connection stays open, so a server may fork after this.
        with self._connected():
            self.close()

    @contextmanager
    def transaction(self, lock: str, *, durable: bool = True) -> Iterator[Transaction]:
        with self._connected() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with _immediate(connection) as tx:
                yield tx

    def rows(self, sql: str, *params: Any) -> list[Row]:
        with self._connected() as connection:
            return connection.execute(sql, params).fetchall()

    def now(self) -> float:
        return time.time()

    def scrub(self) -> None:
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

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
            self._path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            db = sqlite_utils.Database(connection, execute_plugins=False)
            connection.row_factory = sqlite3.Row
            version = self._version(db)
            connection.execute("PRAGMA secure_delete = ON")  # or free pages keep what is forgotten
            # Switching to WAL ignores the busy timeout when two processes try at once.
            Retrying(
                retry=retry_if_exception(lambda error: "locked" in str(error)),
                stop=stop_after_delay(_BUSY_SECONDS),
                wait=wait_random(0.005, 0.05),
                reraise=True,
            )(db.enable_wal)
            if version < len(schema.MIGRATIONS):
                with _immediate(connection) as tx:
                    schema.migrate(tx, self._version(db))
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, db: sqlite_utils.Database) -> int:
        tables = db.table_names() + db.view_names()
        version = schema.stored_version(tables, lambda sql: db.execute(sql).fetchall(), self._path)
        if tables and not version:
            raise StoreError(
                f"{self._path} is another program's database, with the table {tables[0]!r}. "
                "It was left untouched: give Surefoot a new file."
            )
        return version


@contextmanager
def _immediate(connection: sqlite3.Connection) -> Iterator[Transaction]:
    connection.execute("BEGIN IMMEDIATE")
    try:
        # SQLite has one writer at a time, so this transaction already holds every name.
        now = time.time()
        yield Transaction(connection.execute, lambda name: None, now, now - time.monotonic())
        connection.commit()
    finally:
        if connection.in_transaction:
            connection.rollback()
