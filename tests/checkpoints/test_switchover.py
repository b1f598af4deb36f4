"""A real standby takes over from its primary, and the agent follows with no restart."""

import asyncio

import pytest

from surefoot import Agent, StoreError
from tests.checkpoints.servers import own_server
from tests.runtime.desk import PLAIN, Bank, asked


@pytest.fixture
def old():
    with own_server() as server:
        yield server


@pytest.fixture
def new(old):
    with own_server(standby_of=old) as server:
        yield server


@pytest.fixture
def store(old, new):
    return f"postgresql://postgres@127.0.0.1:{old.port},127.0.0.1:{new.port}/postgres"


def switch(old, new):
    new.catch_up_with(old)
    old.fence()
    new.promote()


async def test_workers_that_write_or_only_read_follow_a_switchover(desk, shop, old, new):
    worker, reader = desk(), desk()
    chats = await asyncio.gather(*(asked(worker, f"refund 10 PO{n}", f"s{n}") for n in range(6)))
    assert await reader.writes() == []
    switch(old, new)
    await asyncio.gather(*(chat.confirm() for chat in chats))
    assert sorted(shop.refunds) == [(f"PO{n}", 10) for n in range(6)]
    assert len(await reader.writes()) == 6


async def test_a_switchover_in_the_middle_of_a_write_pays_once(desk, old, new, tmp_path):
    bank = Bank(tmp_path)
    tools = bank.tools(at=lambda point: point == "after paying" and switch(old, new))
    chat = await asked(desk(tools))
    assert len((await chat.confirm()).receipts) == 1
    assert (bank.paid, await chat.agent.inbox()) == ([40], [])


async def test_a_turn_fails_clearly_only_while_no_server_takes_writes(desk, shop, old, new):
    chat = await asked(desk())
    new.catch_up_with(old)
    old.restart_as_standby()
    with pytest.raises(StoreError, match="can't use the PostgreSQL store"):
        await chat.say("yes", message_id="m")
    new.promote()
    assert (await chat.say("yes", message_id="m")).receipts
    assert shop.refunds == [("PO1001", 40)]


async def test_a_standby_can_be_read_and_takes_turns_once_it_is_promoted(desk, shop, old, new):
    chat = await asked(desk())
    new.catch_up_with(old)
    async with Agent(shop.tools(), db=new.url, **PLAIN) as chat.agent:
        with pytest.raises(StoreError, match="read-only"):
            await chat.confirm()
        assert [session.id for session in await chat.agent.sessions()] == ["s"]
        new.promote()
        assert (await chat.confirm()).receipts
    assert shop.refunds == [("PO1001", 40)]
