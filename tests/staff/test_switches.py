"""Switching a tool off, from one worker, while another serves the customer."""

import asyncio
from decimal import Decimal

import pytest

from surefoot import Context, Flow, SurefootError, procedure, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat, OrderId, on_both_stores

PAUSED = "Refunds are paused until Monday."
OFF = "Sorry, that is not available at the moment."


@pytest.fixture
def other(build, shop):
    return build(shop.tools())


async def replays(agent):
    return (await agent.replay("s")).diverged is None


@on_both_stores
async def test_a_request_gets_the_message_until_the_tool_is_back(agent, other, shop):
    chat = Chat(agent)
    await other.disable("refund", message=PAUSED, by="ann")
    assert (await chat.say("I want my money back")).text == PAUSED
    assert (await chat.say("where is PO1001")).text == "Order PO1001 is delivered."
    assert "refund" not in (await chat.say("help")).text.lower()
    await other.enable("refund", by="bo")
    await chat.say("refund 40 on PO1001", "yes")
    assert shop.refunds == [("PO1001", Decimal(40))]
    on, off = await agent.switches()
    assert (on.enabled, on.by, off.enabled, off.by) == (True, "bo", False, "ann")
    assert off.message == PAUSED
    assert off.at <= on.at
    assert (await agent.report()).refusals == {"tool_disabled": 1}
    assert await replays(agent)
    assert (await agent.fork("s", 1)).turns[0].text == PAUSED


async def test_a_read_is_switched_off_in_the_customers_language(agent, other, shop):
    await other.disable(shop.lookup_tool(), message={"en": "Not now.", "zh": "暂停查询。"})
    assert (await Chat(agent).say("我的订单到哪了 PO1001")).text == "暂停查询。"
    assert shop.lookups == []


@pytest.mark.parametrize("answer", [Chat.confirm, lambda chat: chat.say("yes")])
async def test_a_confirmation_that_waits_runs_nothing(agent, other, shop, answer):
    chat = Chat(agent)
    await chat.say("refund 40 on PO1001")
    await other.disable("refund")
    turn = await answer(chat)
    assert (turn.text, turn.pending, shop.refunds) == (OFF, None, [])
    assert await replays(agent)


async def test_a_review_that_waits_runs_nothing(agent, other, shop):
    held = await Chat(agent).say("refund 200 on PO1001", "yes")
    await other.disable("refund", message=PAUSED)
    turn = await agent.review("s", held.pending.id, approve=True, by="ann")
    assert PAUSED in turn.text
    assert shop.refunds == []


@on_both_stores
async def test_the_ledger_stops_a_write_that_has_passed_its_gates(build, other, shop):
    is_armed = False

    def switches_it_off():
        if is_armed:
            other.sync.disable("refund", message=PAUSED)

    agent = build(shop.tools(rules=[switches_it_off]))
    chat = Chat(agent)
    await chat.say("refund 40 on PO1001")
    is_armed = True
    assert (await chat.confirm()).text == PAUSED
    assert shop.refunds == []
    assert await agent.writes() == []
    assert await replays(agent)


@on_both_stores
async def test_disable_waits_for_a_write_under_way_which_is_not_tried_again(build, other):
    began, tries = asyncio.Event(), []

    @tool(examples=["I want my money back"], idempotent=True)
    async def refund(ctx: Context, order_id: OrderId) -> None:
        """Use to refund an order."""
        began.set()
        while not await other.switches():
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        tries.append(order_id)
        raise ConnectionError

    agent = build([refund])
    turn = asyncio.create_task(Chat(agent).say("I want my money back for PO1001", "yes"))
    await began.wait()
    await other.disable("refund")
    assert tries == ["PO1001"]
    assert (await turn).pending.kind == "unknown_outcome"
    assert tries == ["PO1001"]
    assert await replays(agent)


@pytest.mark.parametrize("name", ["complain", "pay_back", "refund"])
@pytest.mark.parametrize("amount", [40, 200])
async def test_a_procedure_stops_at_its_confirmation_or_review(build, shop, name, amount):
    refund = shop.refund_tool(examples=[], internal=True)

    @procedure(internal=True)
    async def pay_back(flow: Flow, order_id: OrderId) -> None:
        """Use to pay back."""
        await flow.call(refund, order_id=order_id, amount=amount)

    @procedure(examples=["I have a complaint"])
    async def complain(flow: Flow, order_id: OrderId) -> None:
        """Use for a complaint."""
        await flow.call(pay_back, order_id=order_id)
        await flow.say("That is settled.")

    agent = build([refund, pay_back, complain])
    chat = Chat(agent)
    await chat.say("I have a complaint about PO1001", *["yes"] * (amount > 100))
    await agent.disable(name, message=PAUSED)
    if amount > 100:
        turn = await agent.review("s", chat.turn.pending.id, approve=True, by="ann")
    else:
        turn = await chat.confirm()
    assert turn.text.count(PAUSED) == 1
    assert "settled" not in turn.text
    assert shop.refunds == []
    assert await replays(agent)


async def test_the_model_is_not_offered_the_tool_and_cannot_call_it(build, shop):
    reading = call("report_reading", decision="refund", reason="asked", confidence=1)
    model = ScriptedModel([reading, call("refund", order_id="PO1001", amount=40), "I am sorry."])
    agent = build([shop.lookup_tool(examples=[]), shop.refund_tool(examples=[])], model=model)
    await agent.disable("refund", message=PAUSED)
    chat = Chat(agent)
    assert (await chat.say("refund 40 on PO1001")).text == PAUSED
    assert PAUSED in (await chat.say("refund 40 on PO1001 anyway")).text
    steps = await agent.history("s")
    offered = [e.input["tools"] for step in steps for e in step.exchanges if e.kind == "model"]
    assert offered
    assert all("lookup" in names and "refund" not in names for names in offered)
    assert chat.turn.pending is None
    assert await replays(agent)


async def test_a_switch_during_a_turn_holds_from_its_next_step(build, other, shop):
    def switches_it_off():
        other.sync.disable("lookup")

    model = ScriptedModel([call("lookup", order_id="PO1001"), "I am sorry."])
    lookup = shop.lookup_tool(examples=[], rules=[switches_it_off, lambda: asyncio.sleep(0.06)])
    agent = build([lookup], model=model)
    assert OFF in (await Chat(agent).say("where is PO1001")).text
    assert shop.lookups == []
    assert await replays(agent)


async def test_a_misspelt_tool_is_an_error(agent):
    with pytest.raises(SurefootError, match="no tool 'refnud'; there are: lookup, refund"):
        await agent.disable("refnud")
    assert await agent.switches() == []
