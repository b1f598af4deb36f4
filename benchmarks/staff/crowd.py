"""A large store, quickly: the rows of a few real sessions, copied under other ids."""

import re
from collections.abc import Collection
from typing import Any

from surefoot import Agent
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.ledger import user_key

JOURNALS = {"turns": "session_id", "checkpoints": "thread_id"}
FIGURES = {"sessions": "id"} | dict.fromkeys(
    ("tallies", "pendings", "closed_cases", "ledger"), "session_id"
)
_ID = re.compile(r"\b([0-9a-f]{22})[0-9a-f]{8}\b")
_TIMES = ("at", "started_at", "updated_at")


async def multiply(
    agent: Agent, session: str, copies: int, tables: dict[str, str], days: int = 0
) -> None:
    """Copy a session into `tables`, spread over the last `days`. Copy 7 of `s` is `s-7`.

    Its user must be named after it, so that each copy has a user of its own.
    """

    def copied(row: dict[str, Any], number: int) -> list[Any]:
        name = f"{session}-{number}"
        for column, value in row.items():
            if column == "user_key":
                row[column] = user_key(name)
            elif column in _TIMES:
                row[column] = value - days * 86_400 * (number / copies) ** 2
            elif isinstance(value, str):
                row[column] = _ID.sub(rf"\g<1>{number:08x}", value.replace(session, name))
        return list(row.values())

    def insert(db: Database, table: str, key: str, numbers: Collection[int]) -> None:
        with db.transaction("") as tx:
            for row in tx.rows(f"SELECT * FROM surefoot_{table} WHERE {key} = ?", session):
                places = ", ".join([f"({', '.join('?' * len(row))})"] * len(numbers))
                values = (value for number in numbers for value in copied(dict(row), number))
                tx.change(f"INSERT INTO surefoot_{table} VALUES {places}", *values)

    for table, key in tables.items():
        for start in range(0, copies, 500):
            await agent._db.run(insert, table, key, range(start, min(start + 500, copies)))
