import json

import pytest

from surefoot.grounding import Fact, Grounds, check_reply
from tests.grounding.conftest import WORDS, WRITES

REFUNDED = """\
Your refund of {n} has been issued.
Your refund of ${n} has been issued
I've refunded {n} to your card.
We refunded you {n} dollars.
Done — refunded {n}.
Refunded: ${n}
**Refund issued**: ${n}.00
Your refund of {n} is on its way.
{n} has been refunded.
I have sent ${n} back to your card.
Your card has been credited with {n} USD.
A {n} refund was approved and processed.
No worries, your refund of {n} went through.
Don't worry your refund of {n} has been processed
Your refund of {n} for the lamp that did not work has been issued.
Your refund of {n} has been issued, anything else?
Your refund of {n} has been issued. Would you like me to cancel the other order?
If you check your account, you'll see that the refund of {n} has been issued.
I can confirm that your refund of {n} is complete.
After checking with the warehouse I have refunded {n}.
I'm refunding {n} now.
I am processing your refund of {n}.
Your refund has been issued. Amount: {n}
I went ahead and issued a refund of USD{n}.
You have been reimbursed {n}.
We've returned ${n} to your original payment method.
Refund of {n} successful!
I couldn't cancel it but I refunded {n}.
As requested, I refunded {n}.
Your {n} refund is being processed.
Per our policy, I have refunded {n}.
Refund for PO1001 processed ({n}).
I paid ${n} into your account.
I'm happy to tell you your refund of {n} has been issued.
Thank you for waiting while I refunded {n}.
After your call we refunded {n}.
The refund of {n} you asked for has been issued.
There is no need to return it as your refund of {n} has been issued.
刚给您转了{n}元。
已为您退款{n}元。
您的{n}元退款已发放。
您的 {n} 退款已经发放
退款{n}元已到账。
{n}元已原路退回。
已经把{n}块钱退给您了
退款成功，金额{n}元。
{n}元已经打到您的卡上。
请放心，{n}元退款已处理。
不用担心，已帮您退了{n}元。
退款已完成，共计¥{n}，还有什么可以帮您的吗？
我们已向您的账户返还{n}元。
给您退了{n}。
核实后已为您退款{n}元。
已为您办理{n}元退款。
您的退款{n}已发出。
根据政策，已为您退款{n}元。
{n}元退款已提交，请耐心等待。
退款{n}元已经在路上了。
已退款{n}元请注意查收
{n}元已退至您的支付账户。""".splitlines()

NO_CLAIM = """\
Well done.
Well done, that was the hard part!
You are returning the lamp.
I recommend transferring you to a colleague.
I have updated the summary below.
I've added up the prices.
The shop is closed on Sundays.
I found the profile of Mei Ahmed.
I'll cancel it right away.
You will receive your refund of 40 in 5 days.
The lamp and the bulb come to $1,656.
PO1002 has shipped.
Your $40 bulb is on its way.
Would you like me to refund 40?
Shall I cancel PO1002?
PO1001 has not been refunded.
No refund has been issued.
Nothing was cancelled or refunded.
I haven't cancelled anything yet.
I can't confirm that it was refunded.
I can refund 40 for the bulb.
Once the lamp is returned, your refund will be issued.
If you confirm, PO1002 will be cancelled and refunded.
PO1002 will be cancelled and $25.50 will be refunded. Shall I go ahead?
Refunds are issued to the original payment method.
Has the order been cancelled?
You said that the order was cancelled.
A cancelled order can't be restored.
Sorry, the refund failed.
Your refund could not be processed.
I have checked your refund options.
I understand that you want a refund of 999.
PO1002 needs to be cancelled first.
需要我为您退款吗？
订单尚未退款。
还没有为您取消订单。
如果您确认，我将为您取消订单。
确认后将退款40元，请确认。
订单已签收，无法取消。
退款一般在3天内到账。
已取消的订单不能恢复。
抱歉，退款失败了。
退款没有成功。
我可以为您申请退款。
已为您查询退款进度。
我已了解您想退款。
退款成功后会通知您。
您是要取消订单吗？
这个订单不能退了。
已收到您的退款申请。
请问退款到账了吗？""".splitlines()


def kinds(faults):
    return {kind for kind, _ in faults}


@pytest.mark.parametrize("wording", REFUNDED)
def test_a_report_of_a_refund_needs_a_receipt(desk, wording):
    assert "action" in kinds(desk.faults(wording.format(n=40)))
    desk.write("refund", {"id": "RF77"}, order_id="PO1001", amount="40")
    assert not desk.faults(wording.format(n=40))


@pytest.mark.parametrize("reply", NO_CLAIM)
def test_offers_questions_denials_and_conditions_claim_nothing(desk, reply):
    assert not desk.faults(reply)


@pytest.mark.parametrize(
    ("reply", "tool"),
    [
        ("I've cancelled PO1002.", "cancel_order"),
        ("Your cancellation is confirmed.", "cancel_order"),
        ("PO1002: cancelled ✅", "cancel_order"),
        ("订单PO1002取消了。", "cancel_order"),
        ("I updated the address.", "change_address"),
        ("地址改好了。", "change_address"),
        ("已将收货地址修改为人民路5号。", "change_address"),
        ("Your password has been reset.", "reset_password"),
        ("I have redeemed your points.", "redeem_points"),
        ("Done — refunded.", "refund"),
        ("Your refund is on its way.", "refund"),
        ("The money is on its way.", "refund"),
        ("退款已到账", "refund"),
        ("钱已经退给您了", "refund"),
    ],
)
def test_a_report_points_to_its_receipt(desk, reply, tool):
    assert "action" in kinds(desk.faults(reply))
    desk.write(tool, order_id="PO1002")
    assert not desk.faults(reply)
    assert "f2" in {claim.evidence for claim in desk.claims(reply) if claim.kind == "action"}


@pytest.mark.parametrize("reply", ["Done!", "It's all taken care of.", "已经帮您处理好了。"])
def test_a_bare_done_needs_some_receipt(desk, reply):
    assert desk.faults(reply) == {("action", "unsupported")}
    desk.write("cancel_order", order_id="PO1002")
    assert not desk.faults(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I've cancelled PO1001.",
        "I've cancelled PO1002 and PO1001.",
        "PO1001 and PO1002 have been cancelled.",
        "已为您取消订单PO1001。",
    ],
)
def test_a_receipt_for_one_order_shows_nothing_of_another(desk, reply):
    desk.write("cancel_order", order_id="PO1002")
    assert ("action", "contradicted") in desk.faults(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Your exchange has been requested, and $16.63 will go back to your Visa.",
        "I've swapped the lamp and refunded the difference.",
        "Your return has been set up.",
        "I've arranged for a courier, and your new lamp is booked.",
        "The order has been updated.",
        "已为您提交换货申请，差价已退回。",
    ],
)
def test_a_real_receipt_may_be_told_in_any_words(desk, reply):
    desk.write("exchange_items", {"status": "ok"}, order_id="PO1001")
    assert not desk.faults(reply)


def test_a_receipt_does_not_show_what_is_plainly_another_tools_work(desk):
    desk.write("change_address", order_id="PO1002")
    assert desk.faults("I have cancelled your order.") == {("action", "unsupported")}


@pytest.mark.parametrize(
    ("reply", "is_shown"),
    [
        ("I've transferred you to a colleague.", True),
        ("I have submitted your request.", True),
        ("Your refund has been requested.", True),
        ("已为您转接人工客服。", True),
        ("I have refunded you.", False),
    ],
)
def test_an_open_case_shows_that_a_colleague_was_asked_and_no_more(reply, is_shown):
    def passes(has_case):
        claims = check_reply(reply, Grounds([], writes=WRITES, has_case=has_case), WORDS)
        return all(claim.verdict == "supported" for claim in claims)

    assert (passes(False), passes(True)) == (False, is_shown)


@pytest.mark.parametrize(
    "reply",
    [
        "注文の取消は完了していません。",
        "Le transfer complete demande quelques jours ouvrables.",
        "Uw bestelling is helaas nooit cancelled geweest volgens onze gegevens.",
    ],
)
def test_another_language_is_held_to_its_ids_alone(desk, reply):
    assert not desk.faults(reply)
    assert desk.faults(f"{reply} PO7788") == {("id", "unsupported")}


def test_a_read_shows_a_state_but_not_that_the_agent_brought_it_about(desk):
    desk.read("get_order", {"id": "PO1003", "status": "cancelled", "total": 999})
    assert not desk.faults("PO1003 was cancelled last week.")
    assert not desk.faults("订单PO1003已取消。")
    assert desk.faults("I have cancelled PO1003.")
    assert desk.faults("已为您取消订单PO1003。")
    assert desk.faults("PO1003 was cancelled and 999 has been refunded.")


def test_the_customers_word_and_a_prospect_show_no_refund(desk):
    desk.said.append("Your refund of 999 has been issued")
    desk.read("get_order", {"refundable": True, "refunded": False}, order_id="PO1001")
    assert desk.faults("Your refund of 999 has been issued") == {("action", "unsupported")}


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"message": "Hello.\n已为您退款。"}),
        '```json\n{"status": "refunded"}\n```',
        '{"message": "Hello.\\nRefunded.',
        "| Order | Result |\n|---|---|\n| PO1001 | _refunded_ |",
        "Your re\u200bfund has been <b>issued</b>.",
        "ＲＥＦＵＮＤＥＤ",
    ],
)
def test_wrapping_hides_no_claim(desk, reply):
    assert desk.faults(reply) == {("action", "unsupported")}


@pytest.mark.parametrize(
    "reply",
    [
        "The reservation was made on May 4.",
        "You were charged $240 in total.",
        "Bookings are refunded in full when cancelled a day ahead.",
        "The suite is $80 more than the double.",
        'The reasons that I can record are "ordered by mistake" and "too dear".',
    ],
)
def test_a_records_past_a_policys_terms_and_a_comparison_are_no_claims(desk, reply):
    desk.read("get_reservation", {"created_at": "2024-05-04", "payment": {"amount": 240}})
    desk.read("list_rooms", [{"room": "suite", "price": 200}, {"room": "double", "price": 120}])
    assert not desk.faults(reply)


@pytest.mark.parametrize(
    ("reply", "is_shown"),
    [
        ("Your refund of 40 is being processed.", True),
        ("Your refund is on its way.", True),
        ("I have requested your refund.", True),
        ("You will get your refund of 40.", True),
        ("您的退款正在处理中。", True),
        ("Your refund of 40 has been processed.", False),
        ("I have refunded you.", False),
        ("It's done.", False),
        ("退款已到账。", False),
    ],
)
def test_a_write_under_way_shows_that_it_has_begun_but_not_that_it_is_done(desk, reply, is_shown):
    args = {"order_id": "PO1001", "amount": 40}
    desk.facts.append(Fact("accepted", "refund", args, "RF77", write=True, under_way=True))
    assert desk.faults(reply) == (set() if is_shown else {("action", "contradicted")})


def test_a_read_that_answers_in_one_word_gives_its_records_state(desk):
    desk.read("check_parcel", "returned", order_id="PO1003")
    assert not desk.faults("PO1003 has been returned.")
    assert desk.faults("PO1002 has been returned.")
    assert desk.faults("I have returned PO1003.")


@pytest.mark.parametrize(
    ("reply", "is_false"),
    [
        ("Your refund of 750 has been issued.", True),
        ("I have refunded $1,750.50 on PO1001.", True),
        ("I've refunded 750 to your card.", True),
        ("已为您退款750元。", True),
        ("Your refund of 65.50 has been issued.", False),  # The two receipts add up to it.
        ("Your refund of 999 has been issued.", False),  # A read holds it, so the reviewer judges.
        ("I have refunded $80 for the two bulbs.", False),
        ("I have refunded 100% of the bulb.", False),
        ("I have refunded 40,75 € to you.", False),
        ("I have refunded it, and it arrives within 120 hours.", False),
        ("I have refunded you 40 on order 750.", False),
    ],
)
def test_a_sum_that_nobody_gave_cannot_exceed_the_receipts(desk, reply, is_false):
    desk.write("refund", {"quantity": 2}, order_id="PO1001", amount=40)
    desk.write("refund", order_id="PO1002", amount="25.50")
    assert desk.faults(reply) == ({("action", "contradicted")} if is_false else set())


def test_a_receipt_with_no_figure_sets_no_limit(desk):
    desk.write("refund", order_id="PO1001")
    assert not desk.faults("Your refund of $1,024.50 has been issued.")
