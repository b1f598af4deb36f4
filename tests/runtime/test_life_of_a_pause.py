import asyncio

import pytest

from surefoot import Limits, Refuse, StalePending
from tests.runtime.desk import (
    Bank,
    SlowRefund,
    asked,
    broken,
    confirmed,
    eventually,
    has_reason,
)
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores

BLINK = 0.01


async def test_an_expired_button_is_stale_and_an_expired_yes_asks_again(desk, shop):
    chat = await asked(desk(limits=Limits(confirm_ttl=BLINK)))
    old, chat.agent = chat.turn.pending.id, desk()
    await asyncio.sleep(2 * BLINK)
    with pytest.raises(StalePending, match="expired"):
        await chat.confirm()
    assert (await chat.say("yes")).pending.id != old
    assert shop.refunds == []
    await chat.confirm()
    assert shop.refunds == [("PO1001", 40)]


async def test_a_sweep_expires_old_pauses_once_and_tells_the_customer(desk, shop):
    await asked(desk(limits=Limits(confirm_ttl=BLINK)), session="confirm")
    agent = desk(limits=Limits(review_ttl=BLINK))
    case = (await confirmed(agent, "refund 500 PO1001", "review")).turn.pending
    fresh = await asked(agent, session="fresh")
    await asyncio.sleep(2 * BLINK)
    assert await agent.inbox() == []
    with pytest.raises(StalePending, match="expired"):
        await agent.review("review", case.id, approve=True, by="staff")
    assert [(await agent.sweep()).expired for _ in range(2)] == [2, 0]
    assert "expired" in (await agent.messages("confirm", user_id="u1"))[-1].text
    assert "lapsed" in (await agent.messages("review", user_id="u1"))[-1].text
    await fresh.confirm()
    assert shop.refunds == [("PO1001", 40)]


async def test_a_confirmation_works_once_whichever_way_it_is_answered(desk, shop):
    agent = desk()
    for session, first in [("typed", "yes"), ("declined", "no")]:
        chat = await asked(agent, session=session)
        key = chat.turn.pending.id
        await chat.say(first)
        for press in (agent.confirm, agent.decline):
            with pytest.raises(StalePending):
                await press(session, key, user_id="u1")
        await chat.say("yes", pending_id=key)
    assert shop.refunds == [("PO1001", 40)]


async def test_a_pause_answers_only_to_its_own_session_and_kind(desk, shop):
    agent = desk()
    question = (await asked(agent, session="t")).turn.pending
    case = (await confirmed(agent, "refund 500 PO1002")).turn.pending
    for call in (
        agent.confirm("s", question.id, user_id="u1"),
        agent.confirm("s", case.id, user_id="u1"),
        agent.settle("s", case.id, happened=True, by="staff"),
        agent.review("t", question.id, approve=True, by="staff"),
    ):
        with pytest.raises(StalePending):
            await call
    assert shop.refunds == []


async def test_of_two_opposite_reviews_only_one_counts(desk, shop):
    case = (await confirmed(desk(), "refund 500 PO1001")).turn.pending
    answers = await asyncio.gather(
        *(desk().review("s", case.id, approve=yes, by="staff") for yes in (True, False, True)),
        return_exceptions=True,
    )
    stale = [isinstance(answer, StalePending) for answer in answers]
    assert (stale, len(shop.refunds)) in [([False, True, False], 1), ([True, False, True], 0)]


async def test_the_customer_keeps_talking_during_a_review(desk, shop):
    chat = await confirmed(desk(), "refund 500 PO1001")
    case = chat.turn.pending
    assert "PO1003 is shipped" in (await chat.say("lookup PO1003")).text
    assert "already looking" in (await chat.say("refund 500 PO1001")).text
    question = (await chat.say("change_address PO1002 to 1 Mill Lane")).pending
    assert [waiting.id for waiting in await chat.agent.inbox()] == [case.id]
    turn = await chat.agent.review("s", case.id, approve=True, by="staff")
    assert (shop.refunds, shop.addresses, turn.pending) == ([("PO1001", 500)], {}, question)
    await chat.confirm()
    assert shop.addresses == {"PO1002": "1 Mill Lane"}


async def test_a_withdrawn_request_cannot_be_approved(desk, shop):
    chat = await confirmed(desk(), "refund 500 PO1001")
    case = chat.turn.pending
    assert "withdrawn" in (await chat.decline()).text
    with pytest.raises(StalePending):
        await chat.agent.review("s", case.id, approve=True, by="staff")
    assert (shop.refunds, await chat.agent.inbox()) == ([], [])


async def test_approval_waives_no_refusal(desk, shop):
    case = (await confirmed(desk(), "refund 500 PO1001")).turn.pending
    agent = desk(shop.tools(rules=[lambda: Refuse("frozen", "That account is frozen.")]))
    assert "frozen" in (await agent.review("s", case.id, approve=True, by="staff")).text
    assert shop.refunds == []


@pytest.mark.parametrize("happened", [True, False])
async def test_staff_settle_an_unknown_outcome_either_way(desk, tmp_path, happened):
    bank = Bank(tmp_path)
    case = (await confirmed(desk(bank.tools(at=broken)), "refund 60 PO1001")).turn.pending
    agent = desk(bank.tools())
    turn = await agent.settle("s", case.id, happened=happened, by="staff")
    assert (len(turn.receipts), await agent.inbox()) == (happened, [])
    assert await agent.settle("s", case.id, happened=happened, by="staff") == turn
    with pytest.raises(StalePending):
        await agent.settle("s", case.id, happened=not happened, by="staff")
    again = await confirmed(agent, "refund 60 PO1001")
    assert again.turn.status == ("escalated" if happened else "done")  # it counts, or it does not


async def test_an_unsettled_write_blocks_the_same_write_in_any_session(desk, tmp_path):
    bank = Bank(tmp_path)
    await confirmed(desk(bank.tools(at=broken)))
    agent = desk(bank.tools())
    assert "already looking" in (await confirmed(agent, session="t")).turn.text
    assert bank.paid == [40]
    await confirmed(agent, session="v", user_id="u2")
    assert bank.paid == [40, 40]


@pytest.mark.parametrize("answer", [None, Refuse("no_funds")], ids=["paid", "refused"])
@pytest.mark.parametrize("happened", [True, False])
async def test_a_late_result_reopens_a_case_settled_the_other_way(desk, shop, answer, happened):
    slow = SlowRefund(shop, answer, timeout=BLINK)
    chat = await confirmed(desk(slow.tools))
    await chat.agent.settle("s", chat.turn.pending.id, happened=happened, by="staff")
    slow.go.set()
    agrees = happened == (answer is None)
    await eventually(lambda: has_reason(chat, f"late_result_{'agrees' if agrees else 'differs'}"))
    inbox = await chat.agent.inbox()
    assert [case.kind for case in inbox] == ([] if agrees else ["unknown_outcome"])
    for case in inbox:
        turn = await chat.agent.settle("s", case.id, happened=not happened, by="staff")
        assert len(turn.receipts) == len(shop.refunds)
    assert slow.calls == 1


async def test_a_late_result_that_fails_its_check_still_reopens_the_case(desk, shop):
    slow = SlowRefund(shop, timeout=BLINK, check=lambda: Refuse("odd"))
    chat = await confirmed(desk(slow.tools))
    await chat.agent.settle("s", chat.turn.pending.id, happened=False, by="staff")
    slow.go.set()
    assert (await eventually(chat.agent.inbox))[0].brief.reasons == ["late_result_differs"]


async def test_a_late_refusal_of_one_try_does_not_settle_an_idempotent_write(desk, shop):
    slow = SlowRefund(shop, Refuse("duplicate"), timeout=BLINK, idempotent="naturally")
    agent = (await confirmed(desk(slow.tools))).agent
    slow.go.set()
    await agent.close()
    assert (slow.calls, [case.kind for case in await agent.inbox()]) == (2, ["unknown_outcome"])


async def test_after_a_handoff_staff_speak_until_they_hand_back(desk, shop):
    chat = await asked(agent := desk())
    key = chat.turn.pending.id
    assert (await chat.say("person")).pending.kind == "handoff"
    assert [(await chat.say(text)).text for text in ("yes", "lookup PO1001")] == ["", ""]
    with pytest.raises(StalePending):
        await agent.confirm("s", key, user_id="u1")
    for _ in range(2):
        await agent.reply("s", "Let me look.", by="staff", message_id="r1")
    said = await agent.messages("s", user_id="u1")
    assert [message.text for message in said if message.role == "staff"] == ["Let me look."]
    assert (shop.lookups, shop.refunds) == ([], [])

    await agent.hand_back("s", by="staff")
    with pytest.raises(StalePending):
        await agent.hand_back("s", by="staff")
    assert "delivered" in (await chat.say("lookup PO1001")).text
    assert await agent.inbox() == []


async def test_the_inbox_pages_oldest_first_past_a_case_that_is_gone(desk):
    agent = desk()
    for session in "edcba":
        await Chat(agent, session).say("person")
    page = await agent.inbox(limit=2)
    await agent.hand_back(page[-1].session_id, by="staff")
    page += await agent.inbox(limit=2, after=page[-1])
    page += await agent.inbox(after=page[-1].id)
    assert [case.session_id for case in page] == list("edcba")


async def test_messages_after_an_id_are_just_the_later_ones(desk):
    chat = await confirmed(agent := desk(), "refund 500 PO1001")
    await agent.reply("s", "One moment.", by="staff")
    await agent.review("s", chat.turn.pending.id, approve=True, by="staff")
    said = await agent.messages("s", user_id="u1")
    assert [message.role for message in said] == ["customer", "agent"] * 2 + ["staff", "agent"]
    assert said[-1].receipts
    for position, message in enumerate(said, 1):
        assert await agent.messages("s", user_id="u1", after=message.id) == said[position:]


async def test_a_case_that_the_host_could_not_be_told_of_is_told_by_a_sweep(desk):
    def down(case):
        raise ConnectionError

    await Chat(desk(on_escalation=down)).say("person")
    told = []
    agent = desk(on_escalation=told.append)
    assert [(await agent.sweep()).announced for _ in range(2)] == [1, 0]
    assert told == await agent.inbox()
