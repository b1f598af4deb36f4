"""An agent that takes terse commands, and a bank that any process can pay from."""

import asyncio
import os
import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from surefoot import Context, Reading, tool
from tests.shop import Chat, Money, OrderId, within_limit

PATIENCE = 60
"""Seconds after which a wait is taken for a hang. No passing test comes near it."""


def commands(text, state):
    """Reads "refund 40 PO1001", "lookup PO1001", "change_address PO1002 to X" and "person"."""
    readings = []
    for part in text.split("; "):
        verb, _, rest = part.partition(" ")
        rest, _, address = rest.partition(" to ")
        found = {"order_id": re.search(r"PO\d+", rest), "amount": re.search(r"\b\d+\b", rest)}
        slots = {name: match[0] for name, match in found.items() if match}
        if verb == "person":
            return Reading(act="person")
        readings.append(
            Reading(intent=verb, slots=slots | ({"address": address} if address else {}))
        )
    return readings[0].but(also=readings[1:])


PLAIN = {"understanding": commands, "embeddings": None, "languages": ["en"]}


@pytest.fixture
def desk(build, shop):
    """Like `build`, where language is beside the point. By default it has the shop's tools."""
    return lambda tools=None, **options: build(tools or shop.tools(), **PLAIN | options)


class Bank:
    """Each payment is a line in a file, so it outlives the process that made it."""

    def __init__(self, folder):
        self.path = Path(folder) / "payments"
        self.path.touch()

    @property
    def payments(self):
        return [line.split() for line in self.path.read_text().splitlines()]

    @property
    def paid(self):
        return [Decimal(amount) for _, _, amount in self.payments]

    def has(self, key):
        return any(paid == key for paid, _, _ in self.payments)

    def tools(self, kind="plain", at=lambda point: None, **options):
        """`kind` is plain, idempotent or verify. `at` is called on each side of the payment."""

        def refund(ctx: Context, order_id: OrderId, amount: Money) -> None:
            """Use when the customer wants money back."""
            at("before paying")
            if not (kind == "idempotent" and self.has(ctx.idempotency_key)):
                file = os.open(self.path, os.O_WRONLY | os.O_APPEND)
                os.write(file, f"{ctx.idempotency_key} {order_id} {amount}\n".encode())
                os.close(file)
            at("after paying")

        defaults = {
            "rules": [within_limit],
            "idempotent": kind == "idempotent",
            "verify": (lambda ctx: self.has(ctx.idempotency_key)) if kind == "verify" else None,
        }
        return [tool(refund, **defaults | options)]


class SlowRefund:
    """A refund that answers only when it is let go."""

    def __init__(self, shop, answer=None, **options):
        self.entered, self.go, self.calls = asyncio.Event(), asyncio.Event(), 0

        async def refund(order_id: OrderId, amount: Money):
            """Use when the customer wants money back."""
            self.calls += 1
            self.entered.set()
            await self.go.wait()
            if answer is None:
                shop.refunds.append((order_id, amount))
            return answer

        self.tools = [tool(refund, rules=[within_limit], **options), shop.lookup_tool()]


def broken(point):
    """For `Bank.tools(at=...)`: the money leaves, and then the connection drops."""
    if point == "after paying":
        raise ConnectionError


async def asked(agent, text="refund 40 PO1001", session="s", user_id="u1"):
    chat = Chat(agent, session, user_id)
    assert (await chat.say(text)).pending.kind == "confirm"
    return chat


async def confirmed(agent, *args, **options):
    chat = await asked(agent, *args, **options)
    await chat.confirm()
    return chat


async def eventually(look):
    async with asyncio.timeout(PATIENCE):
        while not (found := await look()):
            await asyncio.sleep(0.02)
    return found


async def has_reason(chat, reason):
    return reason in await chat.reasons()


def connection_to(store):
    if "://" not in store:
        return closing(sqlite3.connect(store, PATIENCE, isolation_level=None))
    import psycopg

    return psycopg.connect(store, autocommit=True)


def sql(store, statement, *params):
    """What an operator would do with `sqlite3` or `psql`."""
    with connection_to(store) as connection:
        marked = statement.replace("?", "%s") if "://" in store else statement
        cursor = connection.execute(marked, params)
        return cursor.fetchall() if cursor.description else []


TABLES = ("format", "sessions", "turns", "checkpoints", "pendings", "ledger", "evidence", "rates")


def contents(store):
    with connection_to(store) as connection:
        return {
            table: sorted(connection.execute(f"SELECT * FROM surefoot_{table}"), key=repr)
            for table in TABLES
        }


def lapse_leases(store):
    """Stands for the wait until a lease runs out: a short lease would lapse on a busy machine."""
    sql(store, "UPDATE surefoot_sessions SET lease_until = 1 WHERE lease_until > 0")
