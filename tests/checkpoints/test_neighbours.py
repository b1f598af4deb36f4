"""Agents that share a database, and workers of different versions that share a session."""

import asyncio
from datetime import timedelta

import pytest

from surefoot import Limits, SessionBusy, StalePending, SurefootError, UnknownSession
from tests.runtime.desk import Bank, asked, confirmed, contents, lapse_leases
from tests.runtime.processes import serve
from tests.shop import Chat, Shop, on_both_stores

pytestmark = on_both_stores

NAMES = [None, "shop", "Shop", "航空'; --", "x" * 256]


async def test_agents_with_different_names_see_nothing_of_each_other(desk):
    shops = [Shop() for _ in NAMES]
    agents = [desk(shop.tools(), name=name) for shop, name in zip(shops, NAMES, strict=True)]
    for agent in agents:
        await confirmed(agent, "refund 60 PO1001")  # two of these would be past the limit
        await confirmed(agent, "refund 500 PO1001", "held")
    assert [shop.refunds for shop in shops] == [[("PO1001", 60)]] * len(NAMES)
    first, second, *others = agents
    (case,) = await first.inbox()
    with pytest.raises(StalePending):
        await second.review("held", case.id, approve=True, by="kim")
    assert (await second.purge(timedelta(0)), await second.forget_user("u1")) == (1, 1)
    with pytest.raises(UnknownSession):
        await second.state("s")
    for agent in (first, *others):
        assert (len(await agent.sessions()), len(await agent.inbox())) == (2, 1)
    assert len(await desk(name="Shop").sessions()) == 2


async def test_an_agent_with_no_name_can_join_a_named_one(desk):
    await asked(desk(name="shop"))
    assert await desk().sessions() == []


@pytest.mark.parametrize("name", ["", 7])
def test_a_name_must_be_text(desk, name):
    with pytest.raises(SurefootError, match="name must be"):
        desk(name=name)


@pytest.fixture
def old(desk, shop):
    """A worker from before the refund tool was deployed."""
    return desk([shop.lookup_tool()])


async def test_a_worker_that_lacks_the_tool_leaves_a_pause_standing(desk, old, shop, store):
    chat = await asked(desk())
    case = (await confirmed(chat.agent, "refund 500 PO1002", "held")).turn.pending
    before = contents(store)
    for call in (
        old.confirm("s", chat.turn.pending.id, user_id="u1"),
        old.send("s", "yes", user_id="u1"),
        old.review("held", case.id, approve=True, by="kim"),
    ):
        with pytest.raises(SessionBusy, match="lacks the tool 'refund'"):
            await call
    assert contents(store) == before
    assert "delivered" in (await Chat(old, "held").say("lookup PO1001")).text
    await chat.confirm()
    await chat.agent.review("held", case.id, approve=True, by="kim")
    assert shop.refunds == [("PO1001", 40), ("PO1002", 500)]


async def test_a_pause_whose_tool_is_gone_can_be_declined_or_expire(desk, old):
    question = (await asked(desk(), session="declined")).turn.pending
    await old.decline("declined", question.id, user_id="u1")
    case = (await confirmed(desk(), "refund 500 PO1002", "rejected")).turn.pending
    await old.review("rejected", case.id, approve=False, by="kim")
    brief = desk(limits=Limits(confirm_ttl=0.01))
    await asked(brief, session="unswept")
    await asked(brief, session="swept")
    await asyncio.sleep(0.02)
    await Chat(old, "unswept").say("lookup PO1001")
    assert (await old.sweep()).expired == 1
    for session in ("declined", "rejected", "unswept", "swept"):
        assert "delivered" in (await Chat(old, session).say("lookup PO1001")).text


async def test_an_abandoned_answer_waits_for_its_own_agent_and_tool(
    desk, old, spawn, store, tmp_path
):
    bank = Bank(tmp_path)
    chat = await asked(desk(bank.tools()))
    call = ("confirm", "s", chat.turn.pending.id)
    assert await spawn(serve, store, tmp_path, call, die="after lease").killed()
    lapse_leases(store)
    assert (await desk(bank.tools(), name="other").sweep()).finished == 0
    assert [(await old.sweep()).failed for _ in range(4)] == [["s"]] * 4
    assert ((await chat.agent.sweep()).finished, bank.paid) == (1, [40])
