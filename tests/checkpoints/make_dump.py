"""Dump a small store in today's format: `python -m tests.checkpoints.make_dump`.

Run it once for each format, when it is released.
An old dump is never made again: later versions must open it.
"""

import asyncio
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from surefoot import Agent, Limits, StoreError
from surefoot.checkpoints.schema import MIGRATIONS
from tests.runtime.desk import PLAIN, Bank, asked, broken, confirmed, connection_to
from tests.shop import Chat, Shop

CENTURY = timedelta(days=36_500)


async def fill(db, folder):
    options = {"db": db, "limits": Limits(confirm_ttl=CENTURY, review_ttl=CENTURY), **PLAIN}
    async with Agent(Shop().tools(), **options) as agent:
        finished = Chat(agent, "finished", "finished")
        await finished.say("refund 40 PO1001", message_id="m1")
        await finished.confirm()
        await asked(agent, "refund 11 PO1001", "confirm", "confirm")
        await Chat(agent, "slot", "slot").say("refund PO1003")
        await confirmed(agent, "refund 500 PO1001", "review", "review")
        await Chat(agent, "handoff", "handoff").say("person 你好 😀")
        crashed = await asked(agent, "refund 13 PO1001", "crashed", "crashed")
        with patch("surefoot.runtime.turn.commit", side_effect=StoreError), suppress(StoreError):
            await crashed.confirm()
    async with Agent(Bank(folder).tools(at=broken), **options) as agent:
        await confirmed(agent, "refund 14 PO1001", "unknown", "unknown")


def main():
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(fill(db := f"{folder}/desk.db", folder))
        with connection_to(db) as connection:
            script = "\n".join(connection.iterdump())  # PostgreSQL reads this SQL too
    dump = Path(__file__).parent / "dumps" / f"format_{len(MIGRATIONS)}.sql"
    with dump.open("x", encoding="utf-8") as file:
        file.write(script + "\n")


if __name__ == "__main__":
    main()
