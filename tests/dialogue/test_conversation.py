"""What must hold in any conversation, with or without a model, in English and in Chinese."""

from decimal import Decimal
from typing import Annotated

import pytest
from langchain_core.messages import AIMessage, ToolMessage

from surefoot import Slot, tool
from surefoot.demo.desk import build_agent
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

A, B = call("lookup", order_id="PO1001"), call("lookup", order_id="PO1002")


@pytest.fixture(params=["en", "zh"])
def own(request):
    """Picks the English or the Chinese of two texts."""
    return lambda en, zh: zh if request.param == "zh" else en


@pytest.fixture
def planned(build, shop, own):
    """Sends an open request to a model that plans everything."""

    async def planned(*answers, repeat=False):
        model = ScriptedModel(answers, repeat=repeat)
        makers = (shop.lookup_tool, shop.refund_tool, shop.address_tool)
        chat = Chat(build([make(examples=[]) for make in makers], model=model))
        await chat.say(own("Sort out PO1001 and PO1002 for me", "帮我处理一下PO1001和PO1002"))
        return chat, model

    return planned


@pytest.fixture
async def desk(db):
    async with build_agent(db) as agent:
        yield Chat(agent, user_id="alice")


async def test_an_answer_that_would_fit_the_next_question_too_fills_only_the_first(build, own):
    @tool(examples=["reserve a table", "我要订位"])
    def reserve(
        adults: Annotated[int, Slot(ask="Adults?")], children: Annotated[int, Slot(ask="Children?")]
    ) -> None:
        """Use to reserve a table."""

    chat = Chat(build([reserve]))
    turn = await chat.say(own("could I reserve us a table", "我想订位"), own("two", "两个"))
    assert (turn.text, turn.pending) == ("Children?", None)
    assert (await chat.say("1")).pending.args == {"adults": 2, "children": 1}


async def test_no_slot_leaks_into_the_next_request(desk, own):
    await desk.say(own("I'd like 40 refunded for PO1002", "请给PO1002退款40元"), own("yes", "确认"))
    turn = await desk.say(own("I want to cancel an order", "我想取消一个订单"))
    assert (turn.pending, len(turn.choices)) == (None, 4)


async def test_that_order_carries_over_and_the_amount_does_not(desk, own):
    await desk.say(own("I'd like 40 refunded for PO1002", "请给PO1002退款40元"), own("yes", "确认"))
    await desk.say(own("I want more compensation for that order", "这个订单我还要赔偿"))
    assert (await desk.agent.state("s")).slots == {"order_id": "PO1002"}


async def test_a_model_that_goes_in_circles_is_halted_and_what_is_known_is_told(planned, shop):
    chat, _ = await planned(A, B, repeat=True)
    assert shop.lookups == ["PO1001", "PO1002", "PO1001"]
    assert "PO1001 is delivered" in chat.turn.text
    assert "PO1002 is paid" in chat.turn.text


async def test_a_read_after_a_write_is_no_duplicate(planned, shop, own):
    last = own("Is there anything else?", "还有别的需要吗？")
    chat, _ = await planned(A, call("refund", order_id="PO1001", amount=40), A, last)
    turn = await chat.say(own("yes", "确认"))
    assert (shop.lookups, turn.text.endswith(last)) == (["PO1001", "PO1001"], True)


@pytest.mark.parametrize(
    ("invented", "error"),
    [
        (call("wipe", order_id="PO1001"), "no such tool"),
        (call("lookup", order_id="PO1001", deep=True), "deep: Extra inputs"),
        (call("lookup", order_id="PO7777"), "'PO7777' came neither"),
    ],
    ids=["tool", "argument", "order"],
)
async def test_what_a_model_invents_gets_one_repair_and_then_a_question(
    planned, shop, invented, error
):
    chat, model = await planned(invented, repeat=True)
    _, repair = model.prompts
    assert error in next(m.content for m in repair if isinstance(m, ToolMessage))
    assert (chat.turn.status, shop.lookups) == ("need_user_input", [])


async def test_with_the_provider_down_local_understanding_carries_on(db, own):
    model = ScriptedModel([ConnectionError("down")], repeat=True)
    async with build_agent(db, model=model) as agent:
        chat = Chat(agent, user_id="alice")
        asked = await chat.say(own("I'd like 40 refunded for PO1002", "请给PO1002退款40元"))
        turn = await chat.say(own("the moon is lovely tonight", "今晚的月亮真好看"))
        assert model.prompts
        assert turn.pending.id == asked.pending.id
        assert len((await chat.say(own("yes", "确认"))).receipts) == 1


async def test_with_the_provider_down_and_no_examples_a_person_gets_the_request(planned):
    chat, _ = await planned(ConnectionError("down"), repeat=True)
    (case,) = await chat.agent.inbox()
    assert (case.kind, "PO1002" in case.brief.asked) == ("handoff", True)


async def test_every_call_has_its_result_beside_it_across_a_pause(planned, own):
    calls = [A, call("refund", order_id="PO1001", amount=40), B]
    chat, model = await planned(calls, own("Anything else?", "还有别的需要吗？"))
    await chat.say(own("yes", "确认"))
    prompt = model.prompts[-1]
    at = next(n for n, m in enumerate(prompt) if isinstance(m, AIMessage) and m.tool_calls)
    made = [each["id"] for each in prompt[at].tool_calls]
    assert (len(made), [m.tool_call_id for m in prompt[at + 1 : at + 4]]) == (3, made)


async def test_the_limit_holds_for_the_sum_of_refunds_across_sessions(agent, shop, own):
    ask, yes = own("I want a refund of {} for PO1001", "PO1001我要退款{}元"), own("yes", "确认")
    turns = [await Chat(agent, sum).say(ask.format(sum), yes) for sum in ("60", "61", "62")]
    assert [turn.status for turn in turns] == ["done", "escalated", "escalated"]
    assert shop.refunds == [("PO1001", Decimal(60))]


async def test_choices_reach_the_host_as_buttons_that_send_their_key(desk, own):
    turn = await desk.say(own("I want to cancel an order", "我想取消一个订单"))
    assert list(turn.choices) == ["PO1004", "PO1003", "PO1002", "PO1001"]
    assert turn.choices["PO1002"].startswith(own("Standing desk", "升降桌"))
    turn = await desk.say("PO1002")
    assert (turn.pending.args, turn.choices) == ({"order_id": "PO1002"}, {})


async def test_follow_ups_replay_as_they_ran(desk, own):
    await desk.say("PO1004", own("and PO1002?", "PO1002呢"), own("then cancel it", "那就取消它"))
    await desk.say(own("no", "不用了"), "PO1004")
    replay = await desk.agent.replay("s")
    assert [s.decision for s in replay.steps] == [s.decision for s in await desk.agent.history("s")]


async def test_understand_gives_typed_slots_and_a_ranking(desk, own):
    reading = await desk.agent.understand(
        own("I'd like $40 back for po 1002", "请给po1002退款四十块")
    )
    assert reading.intent == reading.ranked[0][0] == "compensate"
    assert reading.slots == {"order_id": "PO1002", "amount": Decimal(40)}
    shares = [share for _, share in reading.ranked]
    assert shares == sorted(shares, reverse=True)
    assert await desk.agent.sessions() == []


async def test_understand_names_no_intent_when_unsure(desk, own):
    reading = await desk.agent.understand(own("who won the cup final?", "昨晚的球赛是谁赢了"))
    assert (reading.intent, reading.confidence < 0.5) == (None, True)


async def test_understand_lists_further_requests(desk, own):
    text = own("cancel PO1004 and tell me where PO1003 is", "取消PO1004，再查一下PO1003到哪了")
    reading = await desk.agent.understand(text)
    assert [(r.intent, r.slots["order_id"]) for r in (reading, *reading.also)] == [
        ("cancel_order", "PO1004"),
        ("query_order", "PO1003"),
    ]
