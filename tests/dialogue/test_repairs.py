"""Customers who change their minds, wander off and complain, in English and in Chinese."""

import ast
import re
from decimal import Decimal
from pathlib import Path

import pytest

from surefoot import Reading
from surefoot.demo.desk import PHRASES, build_agent
from surefoot.demo.shop import open_shop
from surefoot.text.language import load_language
from surefoot.tools.registry import register
from tests.shop import Chat, Shop


class Customer(Chat):
    """Says the English or the Chinese half of each "this | 这个"."""

    def __init__(self, agent, db, language):
        super().__init__(agent, user_id="alice")
        self.db, self.language = db, language

    def own(self, text):
        halves = text.split(" | ")
        return halves[-1] if self.language == "zh" else halves[0]

    async def say(self, *texts):
        return await super().say(*map(self.own, texts))

    def was_told(self, key):
        """Whether the last reply holds this wording, in this customer's language."""
        template = load_language(self.language).table("wording")[key]
        return all(part in self.turn.text for part in re.split(r"\{\w+\}", template))

    @property
    def offered(self):
        pending = self.turn.pending
        return pending and (pending.tool, *pending.args.values())

    @property
    def paid(self):
        with open_shop(self.db) as shop:
            rows = shop._db.execute("SELECT * FROM compensations").fetchall()
        return [(order, Decimal(amount)) for _, order, amount in rows]

    def order(self, order_id):
        with open_shop(self.db) as shop:
            return shop.order(order_id)


@pytest.fixture(params=["en", "zh"])
async def me(request, db):
    async with build_agent(db) as agent:
        yield Customer(agent, db, request.param)


REFUND = "I'd like a refund of 40 for PO1002 | 请给PO1002退款40元"
SOME_REFUND = "I need to be compensated | 我想要点赔偿"
CANCEL = "could you cancel order PO1004 | 麻烦取消订单PO1004"
MOVE = "I need a different address on PO1002 | PO1002我想改一下收货地址"
ADDRESS = "5 Elm Road, Bath | 北京市朝阳区建国路1号"
WHERE = "where has PO1003 got to? | PO1003到哪里了？"
YES, NO = "yes | 确认", "no | 不用了"


# Correcting


async def test_an_earlier_slot_is_corrected_while_a_later_one_is_asked_for(me):
    await me.say(MOVE, "sorry, I meant PO1004 | 不对，应该是PO1004", ADDRESS)
    assert me.offered == ("change_address", "PO1004", me.own(ADDRESS))


async def test_a_no_with_a_new_value_is_a_correction_that_needs_its_own_yes(me):
    first = await me.say(REFUND)
    second = await me.say("no, make it 25 | 不，改成25")
    assert (second.pending.id != first.pending.id, me.paid) == (True, [])
    await me.say(YES)
    assert me.paid == [("PO1002", 25)]


async def test_a_slot_called_wrong_is_asked_for_again_and_the_others_are_kept(me):
    turn = await me.say(MOVE, ADDRESS, "no, that address is wrong | 不对，地址填错了")
    assert turn.pending is None
    await me.say("7 Elm Road, Bath | 北京市朝阳区建国路7号")
    assert me.offered == (
        "change_address",
        "PO1002",
        me.own("7 Elm Road, Bath | 北京市朝阳区建国路7号"),
    )


async def test_a_value_sent_after_a_no_reopens_the_request(me):
    await me.say(REFUND, NO, "30")
    assert (me.offered, me.paid) == (("compensate", "PO1002", "30"), [])


async def test_another_amount_after_a_refund_is_proposed_for_the_same_order(me):
    await me.say(REFUND, YES, "another 15 | 再来15")
    assert (me.offered, me.paid) == (("compensate", "PO1002", "15"), [("PO1002", 40)])


async def test_a_bare_number_that_is_no_place_in_the_list_fills_no_other_slot(me):
    await me.say(SOME_REFUND, "50")
    assert me.was_told("no_match")
    await me.say("PO1002")
    assert me.offered is None


@pytest.mark.parametrize(
    "remark",
    ["who won yesterday's game? | 昨天的比赛谁赢了", "any news from yesterday | 昨天的天气真好"],
)
async def test_a_date_that_is_said_of_something_else_finds_no_order(me, remark):
    assert "PO100" not in (await me.say(remark)).text


async def test_going_back_at_a_confirmation_asks_for_the_last_value_again(me):
    await me.say(REFUND, "go back | 返回", "25")
    assert me.offered == ("compensate", "PO1002", "25")


async def test_going_back_with_nothing_to_go_back_to_starts_nothing(me):
    await me.say("go back | 返回上一步")
    assert me.was_told("nothing_earlier")
    assert not me.turn.choices


async def test_a_weakly_read_second_question_is_answered(me):
    turn = await me.say(
        "can I pay by card and where are my headphones | 能用信用卡付款吗，另外耳机到哪了"
    )
    assert "PO1003" in turn.text
    assert len(turn.text.splitlines()) > 1


async def test_a_second_question_worded_like_a_statement_is_answered(me):
    turn = await me.say(
        "how long is the warranty and has my desk shipped | 保修多久？还有我的升降桌发了没"
    )
    assert "PO1002" in turn.text


async def test_a_second_question_that_no_tool_covers_is_not_passed_over(me):
    turn = await me.say("where is PO1003 and do you sell cats? | PO1003到哪了，另外你们卖猫吗")
    assert "PO1003" in turn.text
    assert me.was_told("part_out_of_scope")


async def test_a_request_about_something_else_starts_no_write(me):
    for text in ("cancel my account | 取消我的账户", "what's your address | 你们公司地址在哪"):
        assert (await me.agent.understand(me.own(text))).intent in (None, "shop_policy")


async def test_a_write_just_reported_is_not_reported_again_when_the_next_is_refused(me):
    turn = await me.say("refund 15 on PO1001 and cancel PO1003 | PO1001退我15，另外取消PO1003", YES)
    assert (len(turn.receipts), len(turn.text.splitlines())) == (1, 2)


async def test_a_value_sent_after_a_write_does_not_repeat_it(me):
    await me.say(REFUND, YES, "30", YES)
    assert me.paid == [("PO1002", 40)]


async def test_another_order_after_a_refusal_is_for_the_same_request(me):
    await me.say("could you cancel order PO1003 | 麻烦取消订单PO1003", "PO1004 then | 那PO1004吧")
    assert me.offered == ("cancel_order", "PO1004")


async def test_a_request_made_instead_keeps_the_order_and_drops_the_first(me):
    await me.say(CANCEL, "no, I want to change the address instead | 不，我想改地址", ADDRESS)
    turn = await me.say(YES)
    order = me.order("PO1004")
    assert (order.status, order.address, turn.status) == ("paid", me.own(ADDRESS), "done")


async def test_an_answer_to_a_later_question_is_kept(me):
    await me.say("I have to change an address | 我需要改收货地址", ADDRESS, "PO1002")
    assert me.offered == ("change_address", "PO1002", me.own(ADDRESS))


async def test_an_answer_that_sounds_like_a_lookup_is_still_the_answer(me):
    await me.say(
        "I have to change an address | 我需要改收货地址", "the keyboard | 上个月那单", ADDRESS
    )
    assert me.offered == ("change_address", me.own("PO1004 | PO1002"), me.own(ADDRESS))


async def test_an_unclear_remark_about_the_last_order_is_offered_what_can_be_done(me):
    await me.say("could you cancel order PO1001 | 麻烦取消订单PO1001")
    await me.say("but its faulty | 可是它有毛病啊", "compensate", "20")
    assert me.offered == ("compensate", "PO1001", "20")


# Stopping


@pytest.mark.parametrize("words", ["oh, forget it | 算了吧", "no | 别"])
async def test_a_request_is_cancelled_at_a_question(me, words):
    turn = await me.say(SOME_REFUND, words)
    assert (turn.status, me.was_told("cancelled")) == ("done", True)


async def test_a_yes_after_cancelling_confirms_nothing(me):
    await me.say(REFUND, "never mind | 算了", YES)
    assert (me.was_told("nothing_to_confirm"), me.paid) == (True, [])


async def test_the_reason_for_a_no_starts_nothing(me):
    turn = await me.say(CANCEL, "no, keep the order | 不用了，订单留着")
    assert (turn.status, turn.pending, me.order("PO1004").status) == ("done", None, "paid")


async def test_starting_over_forgets_the_request_and_its_order(me):
    await me.say(REFUND, "let's start again | 我们重新开始吧")
    assert me.was_told("restarted")
    turn = await me.say("cancel that order please | 请取消那个订单")
    assert (turn.pending, len(turn.choices)) == (None, 4)


# Wandering


async def test_a_policy_question_is_answered_and_the_request_goes_on(me):
    turn = await me.say(MOVE, "how many years of warranty do I get? | 你们保修几年？")
    assert me.own("2-year | 2 年") in turn.text
    assert me.was_told("back_to")
    await me.say(ADDRESS)
    assert me.offered == ("change_address", "PO1002", me.own(ADDRESS))


async def test_the_same_confirmation_returns_after_a_lookup(me):
    first = await me.say(REFUND)
    turn = await me.say(WHERE)
    assert ("PO1003" in turn.text, turn.pending.id, me.paid) == (True, first.pending.id, [])


async def test_a_date_in_passing_does_not_swap_the_order(me):
    first = await me.say(REFUND)
    assert (await me.say("today's weather is foul | 今晚的月亮真好看")).pending == first.pending


async def test_a_question_about_money_does_not_start_a_refund_amid_a_cancellation(me):
    await me.say(CANCEL, "do I get my money back? | 钱会退吗")
    assert me.offered == ("cancel_order", "PO1004")


async def test_an_order_found_by_listing_answers_the_request_that_was_put_aside(me):
    await me.say(SOME_REFUND, "which orders do I have? | 我都有啥订单", "3", "20")
    assert me.offered == ("compensate", "PO1002", "20")


async def test_two_requests_in_one_message_are_done_in_turn(me):
    await me.say("cancel PO1004 and tell me where PO1003 is | 取消PO1004，再查一下PO1003到哪了")
    turn = await me.say(YES)
    assert (me.order("PO1004").status, "PO1003" in turn.text) == ("cancelled", True)


async def test_two_orders_in_one_request_each_need_their_own_yes(me):
    await me.say("cancel PO1004 and PO1002 | 把PO1004和PO1002都取消", YES)
    assert me.offered == ("cancel_order", "PO1002")
    await me.say(NO)
    assert (me.order("PO1004").status, me.order("PO1002").status) == ("cancelled", "paid")


async def test_a_question_after_a_yes_is_about_the_same_order(me):
    turn = await me.say(MOVE, ADDRESS, "yes, and when will it arrive? | 好的，什么时候能到？")
    assert (len(turn.receipts), "1299.00" in turn.text) == (1, True)


async def test_a_bare_order_is_looked_up_and_so_is_the_next(me):
    assert "549.00" in (await me.say("hi | 你好", "PO1004")).text
    assert "1299.00" in (await me.say("and PO1002? | PO1002呢")).text
    assert "PO1002" not in (await me.say("what about the other one | 另一个呢")).choices
    assert len(me.turn.choices) == 3


async def test_a_bare_order_after_a_write_is_a_lookup_unless_it_comes_with_a_too(me):
    await me.say(CANCEL, YES, "PO1002 too | PO1002也一样")
    assert me.offered == ("cancel_order", "PO1002")
    turn = await me.say(YES, "PO1003")
    assert (turn.pending, "599.00" in turn.text) == (None, True)


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_the_customer_picks_between_two_likely_requests(db, language):
    def torn(text, state):
        return Reading(confidence=0.4, ranked=[("query_order", 0.4), ("cancel_order", 0.4)])

    async with build_agent(db, understanding=torn) as agent:
        me = Customer(agent, db, language)
        turn = await me.say("do something about PO1004 | 处理一下我的PO1004")
        assert list(turn.choices) == ["query_order", "cancel_order"]
        assert (await me.say(YES)).choices == turn.choices
        await me.say("the second one | 第二个")
        assert me.offered == ("cancel_order", "PO1004")


# Talk about the conversation


async def test_why_is_answered_and_the_question_put_again(me):
    asked = await me.say(MOVE)
    turn = await me.say("why do you need that? | 为什么要问这个？")
    assert me.was_told("why_slot")
    assert turn.text.endswith(asked.text)


async def test_why_not_repeats_the_refusal_and_offers_a_person(me):
    refusal = await me.say("could you cancel order PO1003 | 麻烦取消订单PO1003")
    turn = await me.say("why not? | 为什么不行")
    assert turn.text.startswith(refusal.text)
    assert me.was_told("offer_person")


@pytest.mark.parametrize("before", [REFUND, MOVE, WHERE])
async def test_say_that_again_repeats_the_last_reply(me, before):
    first = await me.say(before)
    again = await me.say("say that again? | 请再说一遍")
    assert (again.text, again.pending, me.paid) == (first.text, first.pending, [])


async def test_greetings_and_thanks_are_returned_and_lose_nothing(me):
    await me.say("hello there | 您好")
    assert me.was_told("greet")
    assert me.was_told("abilities")
    await me.say(MOVE, "thanks a lot | 非常感谢")
    assert me.was_told("thanks")
    await me.say("hang on | 稍等", ADDRESS)
    assert me.offered == ("change_address", "PO1002", me.own(ADDRESS))


async def test_a_request_out_of_scope_is_told_what_can_be_done(me):
    await me.say("who won the cup final? | 球赛是谁赢了")
    assert me.was_told("out_of_scope")
    assert me.was_told("abilities")


async def test_a_wish_for_a_person_drops_the_confirmation(me):
    turn = await me.say(REFUND, "I want to talk to a person | 我要找人工客服", YES)
    (case,) = await me.agent.inbox()
    assert (turn.status, case.kind, me.paid) == ("escalated", "handoff", [])


async def test_a_person_is_offered_after_three_failed_tries_at_one_question(me):
    await me.say(SOME_REFUND, "dunno | 不知道", "no idea | 忘了")
    assert not me.was_told("offer_person")
    await me.say("whatever | 随便")
    assert me.was_told("offer_person")
    assert (await me.say("yes | 好的")).pending.kind == "handoff"


async def test_a_complaint_gets_an_apology_and_the_offer_of_a_person(me):
    await me.say("this is useless | 什么垃圾客服")
    assert me.was_told("apology")
    assert (await me.say("yes | 好的")).pending.kind == "handoff"


async def test_a_review_can_be_asked_after_and_withdrawn(me):
    await me.say("I'd like a refund of 300 for PO1002 | 请给PO1002退款300元", YES)
    await me.say("any news? | 有消息了吗")
    assert me.was_told("still_waiting")
    await me.say("forget it, withdraw my request | 算了，撤回申请")
    assert me.was_told("withdrawn")
    assert (await me.agent.inbox(), me.order("PO1002").status) == ([], "paid")


@pytest.mark.parametrize(
    ("answers", "key"), [([], "not_yet"), ([YES], "last_done"), ([NO], "not_done")]
)
async def test_is_it_done_gets_the_truth(me, answers, key):
    await me.say(REFUND, *answers, "is it done? | 办好了吗")
    assert me.was_told(key)
    assert len(me.paid) == (key == "last_done")


@pytest.mark.parametrize("name", ["test_repairs", "test_conversation", "test_languages"])
def test_no_sentence_in_these_tests_is_a_training_example(name):
    def plain(text):  # training ignores ids, numbers and punctuation
        return re.sub(r"po\d+|[\d\W]", "", text.casefold())

    examples = [text for texts in PHRASES.values() for text in texts]
    examples += [text for tool in register(Shop().tools()).values() for text in tool.examples]
    tree = ast.parse(Path(__file__).with_name(f"{name}.py").read_text("utf-8"))
    strings = [n.value for n in ast.walk(tree) if isinstance(getattr(n, "value", None), str)]
    said = {plain(half) for text in strings for half in text.split(" | ")}
    assert said & set(map(plain, examples)) == set()
