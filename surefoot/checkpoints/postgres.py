"""The store in PostgreSQL, for workers on any number of machines.

Nothing outlives a transaction (no prepared statement, session lock or session setting), so a
transaction pooler may stand between.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from surefoot.checkpoints import schema
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import StoreError

_CONNECTIONS = 8
_WAIT_SECONDS = 5
_NETWORK = {"connect_timeout": _WAIT_SECONDS, "tcp_user_timeout": 15_000, "keepalives_idle": 10}

# A worker that stalls inside a transaction is cut off, so that it can't keep a session locked.
_BEGIN = """
    SELECT extract(epoch FROM clock_timestamp())::float8 AS now
    FROM (
        SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))
        FROM (
            SELECT set_config('lock_timeout', '10s', true),
                   set_config('idle_in_transaction_session_timeout', '5s', true),
                   CASE WHEN NOT %s THEN set_config('synchronous_commit', 'off', true) END
            OFFSET 0
        ) AS settings OFFSET 0
    ) AS locked
"""
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))"
_TABLES = (
    "SELECT relname FROM pg_class WHERE relname = 'surefoot_format' AND pg_table_is_visible(oid)"
)


class Postgres(Database):
    def __init__(self, url: str) -> None:
        super().__init__(threads=_CONNECTIONS)
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:
            # psycopg's message quotes the URL, password and all.
            raise StoreError("db is not a valid postgresql:// URL") from None
        self._settings: dict[str, Any] = {
            **_NETWORK,
            **given,
            "client_encoding": "utf8",
            "autocommit": True,
            "prepare_threshold": None,
            "row_factory": dict_row,
        }
        self._guard = threading.Lock()
        self._pool: ConnectionPool[Any] | None = None
        self._clock_offset = float("-inf")

    @contextmanager
    def transaction(self, lock: str, *, durable: bool = True) -> Iterator[Transaction]:
        with self._connected() as connection, self._locked(connection, lock, durable) as tx:
            yield tx

    def rows(self, sql: str, *params: Any) -> list[Row]:
        with self._connected() as connection:
            return connection.execute(sql.replace("?", "%s"), params).fetchall()

    def now(self) -> float:
        return float(self.rows("SELECT extract(epoch FROM clock_timestamp()) AS now")[0]["now"])

    def scrub(self) -> None:
        """Dead rows are left to the server's own vacuum."""

    def close(self) -> None:
        with self._guard:
            pool, self._pool = self._pool, None
        if pool is not None:
            pool.close()

    @contextmanager
    def _connected(self) -> Iterator[psycopg.Connection[Any]]:
        pool = connection = None
        try:
            with self._guard:
                pool = self._pool = self._pool or self._open()
            with pool.connection() as connection:
                yield connection
        except psycopg.Error as error:
            if (connection is None or connection.closed) and pool is self._pool:
                # After a restart every pooled connection is dead, and the pool would back off.
                self.close()
            cause = str(error).splitlines()[0] if str(error) else type(error).__name__
            raise StoreError(f"can't use the PostgreSQL store: {cause}") from error

    def _open(self) -> ConnectionPool[Any]:
        # A direct connection first: a pool would hide the cause of a failure behind a timeout.
        with psycopg.connect(**self._settings) as direct, self._locked(direct, "", True) as tx:
            encoding = direct.info.parameter_status("server_encoding")
            if encoding not in ("UTF8", "SQL_ASCII"):
                # A reply that it could not hold would block its session for good.
                raise StoreError(f"the PostgreSQL database is in {encoding}: Surefoot needs UTF8")
            tables = [row["relname"] for row in tx.rows(_TABLES)]
            version = schema.stored_version(tables, tx.rows, "the PostgreSQL store")
            if version < len(schema.MIGRATIONS):
                schema.migrate(tx, version)
        return ConnectionPool(
            kwargs=self._settings,
            min_size=1,
            max_size=_CONNECTIONS + 2,  # rules read the ledger from their own threads
            timeout=_WAIT_SECONDS,
            open=True,
        )

    @contextmanager
    def _locked(
        self, connection: psycopg.Connection[Any], lock: str, durable: bool
    ) -> Iterator[Transaction]:
        def execute(sql: str, params: Sequence[Any]) -> Any:
            return connection.execute(sql.replace("?", "%s"), params)

        def take(name: str) -> Any:
            return execute(_LOCK, [f"surefoot:{name}"])

        # Under a stricter level, the snapshot would be older than the lock.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        with connection.transaction():
            asked = time.monotonic()
            now = connection.execute(_BEGIN, [f"surefoot:{lock}", durable]).fetchall()[0]["now"]
            # One reading is off by its wait for the lock, so the best one that still fits is kept.
            least, most = now - time.monotonic(), now - asked
            offset = self._clock_offset if least <= self._clock_offset <= most else least
            self._clock_offset = offset
            yield Transaction(execute, take, now, offset)
