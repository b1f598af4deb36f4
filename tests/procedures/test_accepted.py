import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest

from surefoot import Accepted, Context, Limits, Refuse, Stopped, SurefootError, procedure, tool
from tests.runtime.desk import PLAIN, confirmed, eventually
from tests.shop import Chat, Money, OrderId, on_both_stores

pytestmark = on_both_stores

SOON_OVERDUE = Limits(accepted_ttl=timedelta(microseconds=1))


def at_most_100(ctx, amount):
    if amount + sum(earlier.args["amount"] for earlier in ctx.granted("refund")) > 100:
        return Refuse("limit", "That is over the limit.")
    return None


def slow_refund(before_returning=None, **options):
    async def refund(ctx: Context, order_id: OrderId, amount: Money) -> Accepted:
        if before_returning:
            await before_returning()
        return Accepted(f"re_{amount}")

    return tool(refund, rules=[at_most_100], reply="Refunded {amount}.", **options)


@pytest.fixture
def agent(build):
    return build([slow_refund()], **PLAIN)


async def texts(agent):
    return [m.text for m in await agent.messages("s", user_id="u1") if m.role == "agent"]


async def test_the_receipt_comes_with_the_webhook_and_only_once(agent, build):
    chat = await confirmed(agent)
    assert ("under way" in chat.turn.text, chat.turn.receipts) == (True, [])
    assert "under way" in (await chat.say("any news?")).text
    elsewhere = build([slow_refund()], **PLAIN)
    first, second = await asyncio.gather(
        agent.complete("re_40", ok=True), elsewhere.complete("re_40", ok=True)
    )
    turn = first or second
    assert (turn.text, len(turn.receipts)) == ("Refunded 40.", 1)
    assert await agent.complete("re_40", ok=True) == turn
    assert (await texts(agent)).count("Refunded 40.") == 1
    assert (await agent.replay("s")).diff == ""
    assert await agent.audit("s") == []


async def test_it_counts_towards_limits_until_it_fails(agent):
    await confirmed(agent, "refund 70 PO1001")
    other = Chat(agent, "other")
    assert (await other.say("refund 50 PO1001")).text.startswith("That is over the limit.")
    turn = await agent.complete("re_70", ok=False, message={"en": "The card has expired."})
    assert ("did not go through" in turn.text, turn.receipts) == (True, [])
    assert turn.text.endswith("The card has expired.")
    assert (await other.say("refund 50 PO1001")).pending.kind == "confirm"


async def test_the_same_write_is_not_made_while_it_is_under_way(agent):
    chat = await confirmed(agent)
    assert "under way" in (await chat.say("refund 40 PO1001")).text
    assert chat.turn.pending is None
    assert "under way" in (await confirmed(agent, session="other")).turn.text
    assert len(await agent.writes()) == 1


async def test_a_webhook_may_come_before_the_tool_has_returned(build):
    async def webhook():
        assert await agent.complete("re_40", ok=True) is None

    agent = build([slow_refund(webhook)], **PLAIN)
    await confirmed(agent)
    assert (await texts(agent))[-1] == "Refunded 40."


async def test_one_that_never_comes_goes_to_staff_and_may_still_settle_it(build):
    agent = build([slow_refund()], limits=SOON_OVERDUE, **PLAIN)
    await confirmed(agent)
    assert [(await agent.sweep()).expired for _ in range(2)] == [1, 0]
    [case] = await agent.inbox()
    assert (case.kind, case.brief.reasons) == ("unknown_outcome", ["never_completed"])
    assert "re_40" in case.brief.failed[-1]
    assert (await agent.complete("re_40", ok=True)).receipts
    assert await agent.inbox() == []
    assert (await agent.replay("s")).diff == ""


async def test_a_webhook_that_contradicts_the_first_goes_to_staff(agent):
    await confirmed(agent)
    await agent.complete("re_40", ok=True)
    await agent.complete("re_40", ok=False)
    assert [case.brief.reasons for case in await agent.inbox()] == [["late_result_differs"]]


async def test_a_tool_that_accepts_after_its_timeout_is_still_completed(build):
    go = asyncio.Event()
    agent = build([slow_refund(go.wait, timeout=0.05)], **PLAIN)
    assert (await confirmed(agent)).turn.pending.kind == "unknown_outcome"
    await agent.complete("re_40", ok=True)
    go.set()

    async def is_told():
        return "Refunded 40." in await texts(agent)

    await eventually(is_told)
    assert await agent.inbox() == []


async def test_it_outlives_a_purge_and_is_settled_after_a_forget(agent):
    await confirmed(agent)
    assert await agent.purge(timedelta(0)) == 0
    await agent.forget("s")
    assert await agent.complete("re_40", ok=False) is None
    assert [write.state for write in await agent.writes()] == ["failed"]


@pytest.mark.parametrize("by_staff", [True, False])
async def test_one_that_never_comes_goes_to_staff_after_a_forget_too(build, by_staff):
    told = []
    agent = build([slow_refund()], limits=SOON_OVERDUE, on_escalation=told.append, **PLAIN)
    await confirmed(agent)
    await agent.forget("s")
    assert [(await agent.sweep()).expired for _ in range(2)] == [1, 0]
    [case] = await agent.inbox()
    assert (case.kind, case.args["order_id"], len(told)) == ("unknown_outcome", "PO1001", 1)
    if by_staff:
        await agent.settle(case.session_id, case.id, happened=True, by="sam")
    else:
        await agent.complete("re_40", ok=True)
    assert ([write.state for write in await agent.writes()], await agent.inbox()) == (["done"], [])


@pytest.mark.parametrize(("ok", "ending"), [(True, "All done."), (False, "I will ring you.")])
async def test_a_procedure_waits_for_it(build, ok, ending):
    refund = slow_refund()

    @procedure
    async def settle(flow):
        try:
            await flow.call(refund, order_id="PO1001", amount=Decimal(40))
            await flow.say("All done.")
        except Stopped:
            await flow.say("I will ring you.")

    agent = build([settle, refund], **PLAIN)
    assert ending not in (await confirmed(agent, "settle")).turn.text
    assert (await agent.complete("re_40", ok=ok)).text.endswith(ending)


async def test_bad_arguments_are_refused(agent):
    with pytest.raises(SurefootError, match="True or False"):
        await agent.complete("re_40", ok="false")
    with pytest.raises(SurefootError, match="reference"):
        await agent.complete("", ok=True)
