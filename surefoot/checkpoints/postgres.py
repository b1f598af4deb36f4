"""The store in PostgreSQL, for workers on any number of machines.

Nothing outlives a transaction (no prepared statement, session lock or session setting), so a
transaction pooler may stand between.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar, cast

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ReadOnlySqlTransaction
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from surefoot.checkpoints import schema
from surefoot.checkpoints.database import Database, Row, Transaction
from surefoot.errors import StoreError

T = TypeVar("T")

_SILENCE_SECONDS = 12.0  # This is a little longer than the wait for a lock.
_WAIT_SECONDS = 5
_NETWORK = {"connect_timeout": _WAIT_SECONDS, "tcp_user_timeout": 15_000, "keepalives_idle": 10}

# A worker that stalls inside a transaction is cut off, so that it can't keep a session locked.
_BEGIN = """
    SELECT extract(epoch FROM clock_timestamp())::float8 AS now,
           current_setting('transaction_read_only')::boolean AS is_read_only
    FROM (
        SELECT count(pg_advisory_xact_lock(hashtextextended(name, 0)))
        FROM (
            SELECT set_config('lock_timeout', '10s', true),
                   set_config('idle_in_transaction_session_timeout', '5s', true),
                   CASE WHEN NOT %s THEN set_config('synchronous_commit', 'off', true) END
            OFFSET 0
        ) AS settings, unnest(%s::text[]) AS name
    ) AS locked
"""
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))"
_TABLE = "SELECT 1 FROM pg_class WHERE relname = 'surefoot_format' AND pg_table_is_visible(oid)"


class _Connection(psycopg.Connection[Any]):
    """Gives up on a silent server. TCP's own timeouts miss one behind a proxy that still lives."""

    is_patient = False

    @property
    def is_read_only(self) -> bool:
        """What the server last reported of itself, which costs no query."""
        settings = ("in_hot_standby", "default_transaction_read_only")
        return "on" in map(self.info.parameter_status, settings)

    def wait(self, gen: PQGen[T], *args: Any, **options: Any) -> T:
        try:
            return super().wait(gen if self.is_patient else _with_deadline(gen), *args, **options)
        except TimeoutError:
            self.close()
            raise psycopg.OperationalError(f"no answer for {_SILENCE_SECONDS:g} s") from None


def _with_deadline(exchange: PQGen[T]) -> PQGen[T]:
    deadline = time.monotonic() + _SILENCE_SECONDS
    try:
        waits_for = next(exchange)
        while (ready := (yield waits_for)) or time.monotonic() < deadline:
            waits_for = exchange.send(ready)
    except StopIteration as end:
        return cast(T, end.value)
    raise TimeoutError


class _ConnectionLost(StoreError):
    """The pool has been dropped, and a new connection may well work."""


def _twice_if_lost(attempt: Callable[[], T]) -> T:
    """A connection that was dropped, or left on a former primary, shows that only when used."""
    try:
        return attempt()
    except _ConnectionLost:
        return attempt()


class Postgres(Database):
    THREADS = 8

    def __init__(self, url: str, name: str | None = None) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:
            # psycopg's message quotes the URL, password and all.
            raise StoreError("db is not a valid postgresql:// URL") from None
        self._settings: dict[str, Any] = {
            **_NETWORK,
            # Of several hosts, libpq would take the first that answers, even if it is a standby.
            **({"target_session_attrs": "read-write"} if "," in str(given.get("host")) else {}),
            **given,
            "client_encoding": "utf8",
            "autocommit": True,
            "prepare_threshold": None,
            "row_factory": dict_row,
        }
        self._pool: ConnectionPool[_Connection] | None = None
        self._opened_read_only = False
        super().__init__(name)

    @contextmanager
    def transaction(self, *locks: str, durable: bool = True) -> Iterator[Transaction]:
        @contextmanager
        def begun() -> Iterator[Transaction]:
            with self._connected() as connection, self._locked(connection, locks, durable) as tx:
                yield tx

        # Only the beginning is tried again: a commit that got no answer may have taken effect.
        with ExitStack() as stack:
            yield _twice_if_lost(lambda: stack.enter_context(begun()))

    def rows(self, sql: str, *params: Any) -> list[Row]:
        def read() -> list[Row]:
            with self._connected() as connection:
                rows = connection.execute(self._own(sql), params).fetchall()
                if connection.is_read_only and not self._opened_read_only:
                    # A former primary still answers, with rows that may be out of date.
                    raise ReadOnlySqlTransaction("the server has become read-only")
                return rows

        return _twice_if_lost(read)

    def now(self) -> float:
        return float(self.rows("SELECT extract(epoch FROM clock_timestamp()) AS now")[0]["now"])

    def scrub(self) -> bool:
        """Dead rows are left to the server's own vacuum."""
        return True

    def close(self) -> None:
        with self._guard:
            pool, self._pool = self._pool, None
        if pool is not None:
            pool.close()

    def _own(self, sql: str) -> str:
        return super()._own(sql).replace("?", "%s")

    @contextmanager
    def _connected(self) -> Iterator[_Connection]:
        pool = connection = None
        try:
            with self._guard:
                pool = self._pool = self._pool or self._open()
            with pool.connection() as connection:
                yield connection
        except psycopg.Error as error:
            cause = str(error).splitlines()[0] if str(error) else type(error).__name__
            problem = f"can't use the PostgreSQL store: {cause}"
            is_demoted = isinstance(error, ReadOnlySqlTransaction)
            if pool is None or (connection and not connection.closed and not is_demoted):
                raise StoreError(problem) from error
            if pool is self._pool:
                # After a restart every pooled connection is dead, and the pool would back off.
                # After a switchover, every one leads to the wrong server.
                self.close()
            raise _ConnectionLost(problem) from error

    def _open(self) -> ConnectionPool[_Connection]:
        # A direct connection first: a pool would hide the cause of a failure behind a timeout.
        with (
            _Connection.connect(**self._settings) as direct,
            self._locked(direct, [""], durable=True, must_write=False) as tx,
        ):
            self._opened_read_only = direct.is_read_only  # A report may be read from a replica.
            encoding = direct.info.parameter_status("server_encoding")
            if encoding not in ("UTF8", "SQL_ASCII"):
                # A reply that it could not hold would block its session for good.
                raise StoreError(f"the PostgreSQL database is in {encoding}: Surefoot needs UTF8")
            version = (
                schema.stored_version(tx.rows, "the PostgreSQL store") if tx.row(_TABLE) else 0
            )
            if version < len(schema.MIGRATIONS):
                direct.is_patient = True  # Migrating a large table takes a long time.
                schema.migrate(tx, version)
        return ConnectionPool(
            connection_class=_Connection,
            kwargs=self._settings,
            min_size=1,
            max_size=self.THREADS + 2,  # Rules read the ledger from their own threads.
            timeout=_WAIT_SECONDS,
            open=True,
        )

    @contextmanager
    def _locked(
        self, connection: _Connection, locks: Sequence[str], durable: bool, must_write: bool = True
    ) -> Iterator[Transaction]:
        def execute(sql: str, params: Sequence[Any]) -> Any:
            return connection.execute(self._own(sql), params)

        def take(name: str) -> Any:
            return execute(_LOCK, [f"{self._prefix[:-1]}:{name}"])

        # Under a stricter level, the snapshot would be older than the lock.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        with connection.transaction():
            names = [f"{self._prefix[:-1]}:{lock}" for lock in locks]
            begun = execute(_BEGIN, [durable, names]).fetchone()
            if must_write and begun["is_read_only"]:
                raise ReadOnlySqlTransaction("the server is read-only")
            yield Transaction(execute, take, begun["now"])
