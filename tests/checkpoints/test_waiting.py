"""Order, rates, idle followers, and a host that is slow to hear of a case."""

import asyncio
import time
from contextlib import aclosing

import pytest

from surefoot import Limits, Message, TooManyMessages
from surefoot.checkpoints import arrivals, sessions
from surefoot.runtime import follow
from tests.runtime.desk import PATIENCE, asked, eventually, sql
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores


async def test_a_yes_that_is_stored_late_does_not_answer_a_question_it_preceded(desk, shop):
    chat = Chat(agent := desk())
    run = agent._db.run

    async def slow_for_the_yes(work, *args):
        if work is arrivals.arrive and args[0].event.text == "yes":
            await asking
        return await run(work, *args)

    agent._db.run = slow_for_the_yes
    asking = asyncio.create_task(chat.say("refund 40 PO1001"))
    turn = await asyncio.create_task(chat.say("yes"))
    assert (turn.pending.kind, shop.refunds) == ("confirm", [])
    assert (await chat.say("yes")).receipts


async def test_a_clock_that_is_set_back_does_not_void_a_yes(desk, monkeypatch):
    chat = await asked(desk())
    monkeypatch.setattr("time.time", lambda now=time.time: now() - 3600)
    assert (await chat.say("yes")).receipts


async def test_a_user_cannot_escape_the_rate_limit_through_new_sessions(desk, store):
    agents = [desk(limits=Limits(user_messages_per_minute=3)) for _ in range(2)]
    calls = (Chat(agents[n % 2], f"s{n}").say("lookup PO1001") for n in range(8))
    answers = await asyncio.gather(*calls, return_exceptions=True)
    assert sum(isinstance(answer, TooManyMessages) for answer in answers) == 5
    assert len(await agents[0].sessions()) == 3
    await Chat(agents[0], "t", "u2").say("lookup PO1001")
    with pytest.raises(TooManyMessages, match="user_messages_per_minute"):
        await Chat(agents[0], "new").say("lookup PO1001")
    sql(store, "UPDATE surefoot_rates SET minute_began = minute_began - 60")
    await Chat(agents[0], "new").say("lookup PO1001")


async def test_idle_followers_share_one_poll_and_still_hear_another_worker(desk, monkeypatch):
    async def first_reply(session):
        async with aclosing(agent.follow(session, user_id="u1")) as news:
            async for item in news:
                if isinstance(item, Message) and item.role == "agent":
                    return item.text
        return None

    async def counted(work, *args):
        reads.append(work)
        return await run(work, *args)

    async def has_polled_thrice():
        return reads.count(sessions.recently_active) > 3

    monkeypatch.setattr(follow, "_POLL_SECONDS", 0.02)
    agent, reads = desk(), []
    run, agent._db.run = agent._db.run, counted
    tabs = [asyncio.create_task(first_reply(f"s{n}")) for n in range(100)]
    await eventually(has_polled_thrice)
    reads.clear()
    await eventually(has_polled_thrice)
    assert sessions.messages not in reads
    await Chat(desk(), "s7").say("lookup PO1001")
    assert "delivered" in await asyncio.wait_for(tabs[7], PATIENCE)
    assert reads.count(sessions.messages) <= 4
    for tab in tabs:
        tab.cancel()
    await asyncio.wait(tabs)
    assert agent._worker.followers._by_loop == {}


async def test_a_slow_host_holds_up_neither_the_reply_nor_the_sweep(desk):
    async def open_ticket(case):
        begun.append(case.session_id)
        await go.wait()

    async def all_begun():
        return len(begun) == 4

    begun, go = [], asyncio.Event()
    agent = desk(on_escalation=open_ticket, limits=Limits(tool_timeout=10 * PATIENCE))
    async with asyncio.timeout(PATIENCE):
        assert (await Chat(agent, "live").say("person")).status == "escalated"
        for session in "abc":
            await Chat(desk(), session).say("person")
        sweeping = asyncio.create_task(agent.sweep())
        await eventually(all_begun)
        go.set()
        assert (await sweeping).announced == 3
    await agent.close()
    assert ((await agent.sweep()).announced, sorted(begun)) == (0, ["a", "b", "c", "live"])
