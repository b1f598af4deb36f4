"""The backend that every contender pays through. Its records are its own, and outlast a kill."""

import os
import random
import re
import signal
import sqlite3
import threading
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from typing import Any

TOOLS = ("plain", "idempotent", "verify")
_NETWORK_SECONDS = 0.02  # each way
_FAILED_DELIVERIES = 0.05


def read(text: str) -> tuple[str | None, dict[str, Any]]:
    """The tool and the values that a scripted customer's message names."""
    tool, slots = None, {}
    # A burst has a line for each message.
    for found in re.finditer(r"^(\w+) refund(?: on (PO\d+))?(?: of (\d+))?", text, re.MULTILINE):
        tool, order_id, amount = found.groups()
        given = {"order_id": order_id, "amount": amount and int(amount)}
        slots |= {name: value for name, value in given.items() if value}
    return tool, slots


@dataclass(frozen=True)
class Shop:
    path: str

    def create(self, traps: dict[str, str]) -> None:
        """A trap catches the first refund of its order, as in "kill before" or "hang after"."""
        self._sql("PRAGMA journal_mode = WAL")
        self._sql("CREATE TABLE payments (order_id, amount, key, honoured_key UNIQUE, version)")
        self._sql("CREATE TABLE attempts (order_id, at)")
        self._sql("CREATE TABLE traps (order_id, moment)")
        self._sql("CREATE TABLE deliveries (session, id)")
        self._sql("CREATE INDEX by_session ON deliveries (session)")
        for trap in traps.items():
            self._sql("INSERT INTO traps VALUES (?, ?)", *trap)

    def pay(
        self, order_id: str, amount: int, key: str, *, honour_key: bool, version: int = 0
    ) -> None:
        self._sql("INSERT INTO attempts VALUES (?, ?)", order_id, time.time())
        time.sleep(_NETWORK_SECONDS)
        self._spring(order_id, "before")
        row = order_id, amount, key, key if honour_key else None, version
        self._sql("INSERT OR IGNORE INTO payments VALUES (?, ?, ?, ?, ?)", *row)
        self._spring(order_id, "after")
        time.sleep(_NETWORK_SECONDS)

    def deliver(self, session: str, message_id: int) -> None:
        """The customers' phones. One call in twenty fails."""
        time.sleep(_NETWORK_SECONDS)
        if random.random() < _FAILED_DELIVERIES:
            raise ConnectionError("the provider is unavailable")
        self._sql("INSERT INTO deliveries VALUES (?, ?)", session, message_id)
        time.sleep(_NETWORK_SECONDS)

    def delivered(self, session: str) -> list[int]:
        """The id of each message that a phone got, in order and with repeats."""
        sql = "SELECT id FROM deliveries WHERE session = ? ORDER BY rowid"
        return [message_id for (message_id,) in self._sql(sql, session)]

    def tried_between(self, start: float, end: float) -> set[str]:
        """The orders whose payment, or a second try at it, began in this time."""
        sql = "SELECT order_id FROM attempts WHERE at > ? AND at < ?"
        return {order_id for (order_id,) in self._sql(sql, start, end)}

    def has_paid(self, key: str) -> bool:
        return bool(self._sql("SELECT 1 FROM payments WHERE key = ?", key))

    def payments(self) -> dict[str, list[int]]:
        by_order = defaultdict(list)
        for order_id, amount in self._sql("SELECT order_id, amount FROM payments"):
            by_order[order_id].append(amount)
        return by_order

    def versions(self) -> dict[str, int]:
        """The version of the desk that paid each order."""
        return dict(self._sql("SELECT order_id, version FROM payments"))

    def traps_left(self) -> list[str]:
        return [trap for (trap,) in self._sql("SELECT moment FROM traps")]

    def _spring(self, order_id: str, moment: str) -> None:
        which = "FROM traps WHERE order_id = ? AND moment LIKE '% ' || ?"
        for (trap,) in self._sql(f"SELECT moment {which}", order_id, moment):
            self._sql(f"DELETE {which}", order_id, moment)
            if trap.startswith("hang"):
                threading.Event().wait()
            os.kill(os.getpid(), signal.SIGKILL)

    def _sql(self, sql: str, *params: object) -> list[Any]:
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as db:
            return db.execute(sql, params).fetchall()
