import asyncio
from datetime import timedelta

import pytest

from surefoot import Limits, StalePending
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores


async def asked(agent, session="s", amount="40", user_id="u1"):
    chat = Chat(agent, session, user_id)
    await chat.say(f"refund {amount} on PO1001")
    return chat


@pytest.mark.parametrize("staff", ["Would you take a voucher?", "Your parcel is late."])
@pytest.mark.parametrize("answer", ["yes please", "no", "好的"])
async def test_an_answer_after_staff_wrote_is_left_to_staff(agent, shop, staff, answer):
    chat = await asked(agent)
    shown = chat.turn.pending
    await agent.reply("s", staff, by="kim")
    turn = await chat.say(answer, "yes", pending_id=shown.id)
    assert (turn.status, shown.summary in turn.text, shop.refunds) == ("escalated", False, [])
    (case,) = await agent.inbox()
    assert answer in case.brief.asked
    assert (await agent.hand_back("s", by="kim")).pending.id == shown.id
    assert (await chat.say("yes")).receipts
    assert shop.refunds == [("PO1001", 40)]


async def test_after_staff_wrote_the_request_or_the_button_still_works(agent, shop):
    for session in "ab":
        chat = await asked(agent, session, user_id=session)
        shown = chat.turn.pending
        await agent.reply(session, "Would you take a voucher?", by="kim")
        await chat.say("yes")
        if session == "a":
            assert shown.summary in (await chat.say("refund 40 on PO1001")).text
            assert (await chat.say("yes")).receipts
        else:
            assert (await agent.confirm(session, shown.id, user_id=session)).receipts
    assert len(shop.refunds) == 2


async def test_a_reworded_confirmation_is_asked_again(build, shop):
    old = (await asked(build(shop.tools()))).turn.pending
    chat = Chat(build(shop.tools(confirm="Give {amount} in store credit?")))
    turn = await chat.say("yes")
    assert (turn.pending.summary, shop.refunds) == ("Give 40 in store credit?", [])
    with pytest.raises(StalePending):
        await chat.agent.confirm("s", old.id, user_id="u1")
    assert (await chat.confirm()).receipts


async def test_a_write_that_went_through_lately_is_called_a_repeat(agent, build, shop):
    first, meanwhile = await asked(agent, "a"), await asked(agent, "b", "40.00")
    await first.confirm()
    for turn in (await meanwhile.confirm(), (await asked(agent, "c")).turn):
        notice, question = turn.pending.summary.splitlines()
        assert "already went through 1 minute ago" in notice
        assert question.startswith("Refund 40")
    assert len(shop.refunds) == 1
    assert (await meanwhile.say("yes")).receipts
    forgetful = build(shop.tools(), limits=Limits(repeat_window=timedelta(microseconds=1)))
    for other in (await asked(agent, "d", user_id="u2"), await asked(forgetful, "e")):
        assert other.turn.text == "Refund 40 on order PO1001?"


async def test_twins_confirmed_at_once_pay_once_before_the_customer_is_told(agent, shop):
    chats = [await asked(agent, session) for session in "abc"]
    await asyncio.gather(*(chat.confirm() for chat in chats))
    assert shop.refunds == [("PO1001", 40)]
    assert sum("already went through" in chat.turn.text for chat in chats) == 2


async def test_a_review_is_opened_once_and_a_later_one_names_the_repeat(agent, shop):
    chats = [await asked(agent, session, "500") for session in "abc"]
    await asyncio.gather(*(chat.confirm() for chat in chats))
    assert "already looking" in (await asked(agent, "d", "500.00")).turn.text
    (case,) = await agent.inbox()
    assert not case.brief.repeat
    await agent.review(case.session_id, case.id, approve=True, by="kim")
    await (await asked(agent, "e", "500")).confirm()
    (case,) = await agent.inbox()
    assert "already went through" in case.brief.repeat
    assert shop.refunds == [("PO1001", 500)]
