"""The shop's own backend. It knows nothing of Surefoot."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

DEFAULT_CUSTOMER = "alice"
CUSTOMERS = (DEFAULT_CUSTOMER, "bob", "chen")
TRADE_ACCOUNTS = ("chen",)
COLLEAGUES = ("kim", "lee", "mei")


@dataclass(frozen=True)
class Order:
    id: str
    customer: str
    item: str
    item_zh: str
    total: str
    status: str
    placed_on: str
    address: str


class Shop:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def orders_of(self, customer: str) -> list[Order]:
        sql = "SELECT * FROM orders WHERE customer = ? ORDER BY placed_on DESC, id DESC"
        return [Order(*row) for row in self._db.execute(sql, [customer])]

    def order(self, order_id: str) -> Order:
        return Order(*self._db.execute("SELECT * FROM orders WHERE id = ?", [order_id]).fetchone())

    def set_address(self, order_id: str, address: str) -> bool:
        sql = "UPDATE orders SET address = ? WHERE id = ? AND status = 'paid'"
        return self._db.execute(sql, [address, order_id]).rowcount == 1

    def cancel(self, order_id: str) -> bool:
        sql = "UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'paid'"
        return self._db.execute(sql, [order_id]).rowcount == 1

    def pay(self, order_id: str, amount: Decimal, key: str) -> None:
        """One key pays once, however often it is sent."""
        sql = "INSERT INTO compensations VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self._db.execute(sql, [key, order_id, str(amount)])

    def has_paid(self, key: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM compensations WHERE key = ?", [key]).fetchone())

    def stock(self) -> None:
        """Create the tables and the first orders, unless they are there."""
        self._db.executescript("""
            CREATE TABLE IF NOT EXISTS orders (
                id TEXT PRIMARY KEY, customer TEXT, item TEXT, item_zh TEXT,
                total TEXT, status TEXT, placed_on TEXT, address TEXT
            );
            CREATE TABLE IF NOT EXISTS compensations (
                key TEXT PRIMARY KEY, order_id TEXT REFERENCES orders, amount TEXT
            );
        """)
        sql = "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self._db.executemany(sql, _first_orders(datetime.now().astimezone().date()))


@contextmanager
def open_shop(path: str | Path) -> Iterator[Shop]:
    """One transaction: committed on the way out, or rolled back on an exception."""
    with closing(sqlite3.connect(path, timeout=10)) as connection, connection:
        yield Shop(connection)


def _first_orders(today: date) -> list[tuple[str, ...]]:
    def ago(days: int) -> str:
        # The date is that many days ago, but never before the first of this month.
        return max(today - timedelta(days), today.replace(day=1)).isoformat()

    last_month = today.replace(day=1) - timedelta(days=3)
    earlier = (last_month.replace(day=1) - timedelta(days=10)).isoformat()
    home, away = "12 Harbour Road, Portsmouth", "7 Mill Lane, Leeds"
    return [
        ("PO1001", "alice", "Coffee machine", "咖啡机", "689.00", "delivered", earlier, home),
        ("PO1002", "alice", "Standing desk", "升降桌", "1299.00", "paid", str(last_month), home),
        ("PO1003", "alice", "Headphones", "耳机", "599.00", "shipped", ago(4), home),
        ("PO1004", "alice", "Keyboard", "键盘", "549.00", "paid", ago(0), home),
        ("PO2001", "bob", "Backpack", "背包", "259.00", "paid", ago(2), away),
        ("PO2002", "bob", "Monitor", "显示器", "899.00", "delivered", earlier, away),
        (
            "PO3001",
            "chen",
            "Laptop",
            "笔记本电脑",
            "6499.00",
            "delivered",
            earlier,
            "上海市静安区南京西路 100 号",
        ),
        (
            "PO3002",
            "chen",
            "Rice cooker",
            "电饭煲",
            "399.00",
            "paid",
            ago(1),
            "上海市静安区南京西路 100 号",
        ),
    ]
