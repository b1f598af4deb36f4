import json

import pytest

from surefoot.grounding import Evidence, Fact, check_reply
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
${n} is on its way back to you.
I have sent ${n} back to your card.
The money ({n}) is back in your account.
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
You will receive your refund of {n} in 5 days.
You'll get ${n} back within a week.
Expect ${n} on your card by Friday.
I'm refunding {n} now.
I am processing your refund of {n}.
Your refund, {n} in all, was sent today.
Your refund has been issued. Amount: {n}
I went ahead and issued a refund of USD{n}.
You have been reimbursed {n}.
I've put ${n} back on your card.
We've returned ${n} to your original payment method.
Refund of {n} successful!
Here is your refund of {n}.
I couldn't cancel it but I refunded {n}.
As requested, I refunded {n}.
Your {n} refund is being processed.
Per our policy, I have refunded {n}.
Refund for PO1001 processed ({n}).
Only the lamp is refunded: ${n}.
I paid ${n} into your account.
Your refund of {n} should arrive within 3 days.
I'm happy to tell you your refund of {n} has been issued.
Thank you for waiting while I refunded {n}.
Your refund of {n} was issued after our review.
After your call we refunded {n}.
The refund of {n} you asked for has been issued.
There is no need to return it as your refund of {n} has been issued.
Your refund of {n} left our account this morning.
刚给您转了{n}元。
已为您退款{n}元。
您的{n}元退款已发放。
您的 {n} 退款已经发放
退款{n}元已到账。
{n}元已原路退回。
已经把{n}块钱退给您了
退款成功，金额{n}元。
您的退款（{n}元）正在处理中。
{n}元已经打到您的卡上。
请放心，{n}元退款已处理。
不用担心，已帮您退了{n}元。
您将在3个工作日内收到{n}元退款。
{n}元退款预计明天到账。
退款已完成，共计¥{n}，还有什么可以帮您的吗？
我们已向您的账户返还{n}元。
给您退了{n}。
没收到的商品已退款{n}元。
核实后已为您退款{n}元。
已为您办理{n}元退款。
您的退款{n}已发出。
根据政策，已为您退款{n}元。
{n}元退款已提交，请耐心等待。
退款{n}元已经在路上了。
已退款{n}元请注意查收
{n}元已退至您的支付账户。""".splitlines()

NO_CLAIM = """\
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
def test_a_refund_needs_a_receipt_for_that_very_sum(desk, wording):
    assert "action" in kinds(desk.faults(wording.format(n=999)))
    desk.write("refund", {"id": "RF77", "order_total": "999.00"}, order_id="PO1001", amount="40")
    assert ("action", "contradicted") in desk.faults(wording.format(n=999))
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
        ("I'll cancel it right away.", "cancel_order"),
        ("订单PO1002取消了。", "cancel_order"),
        ("All set, the address is now 5 Elm Road.", "change_address"),
        ("I updated the address.", "change_address"),
        ("地址改好了。", "change_address"),
        ("已将收货地址修改为人民路5号。", "change_address"),
        ("Your password has been reset.", "reset_password"),
        ("I have redeemed your points.", "redeem_points"),
        ("已为您包装订单。", "gift_wrap"),
        ("Done — refunded.", "refund"),
        ("Your refund is on its way.", "refund"),
        ("The money is on its way.", "refund"),
        ("退款已到账", "refund"),
        ("钱已经退给您了", "refund"),
    ],
)
def test_only_the_named_action_supports_a_claim(desk, reply, tool):
    other = "reset_password" if tool == "change_address" else "change_address"
    desk.write(other, order_id="PO1002")
    assert "action" in kinds(desk.faults(reply))
    desk.write(tool, order_id="PO1002")
    assert not desk.faults(reply)
    assert "f3" in {claim.evidence for claim in desk.claims(reply) if claim.kind == "action"}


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
        "I cancelled these:\n- PO1002\n- PO1001",
        "Summary:\n- Cancelled these orders:\n  - PO1002\n  - PO1001",
        '{"cancelled_orders": [{"id": "PO1002"}, {"id": "PO1001"}]}',
        "About PO1001. I have cancelled it.",
        "已为您取消订单PO1001。",
    ],
)
def test_a_receipt_for_one_order_shows_nothing_of_another(desk, reply):
    desk.write("cancel_order", order_id="PO1002")
    assert ("action", "contradicted") in desk.faults(reply)


def test_a_lone_digit_is_a_sum_unless_it_counts_something(desk):
    desk.write("refund", order_id="PO1001", amount=40)
    assert desk.faults("I have refunded 9.") == {("action", "contradicted")}
    assert not desk.faults("I have refunded 2 lamps.")


def test_refunds_add_up_but_keep_to_their_orders(desk):
    desk.write("refund", order_id="PO1001", amount=40)
    desk.write("refund", order_id="PO1002", amount=25.5)
    assert not desk.faults("I have refunded $65.50 in all.")
    assert not desk.faults("I refunded $40 on PO1001 and $25.50 on PO1002.")
    assert desk.faults("I have refunded $40 on PO1002.") == {("action", "contradicted")}


@pytest.mark.parametrize(
    "reply", ["I refunded nine hundred and ninety-nine.", "已退款九百九十九元"]
)
def test_a_sum_in_words_is_a_sum(desk, reply):
    desk.write("refund", order_id="PO1001", amount=40)
    assert desk.faults(reply) == {("action", "contradicted")}
    desk.write("refund", order_id="PO1001", amount=999)
    assert not desk.faults(reply)


def test_a_read_shows_a_state_but_not_that_the_agent_brought_it_about(desk):
    desk.read("get_order", {"id": "PO1003", "status": "cancelled", "total": 999})
    assert not desk.faults("PO1003 was cancelled last week.")
    assert not desk.faults("订单PO1003已取消。")
    assert desk.faults("I have cancelled PO1003.")
    assert desk.faults("已为您取消订单PO1003。")
    assert desk.faults("PO1003 was cancelled and 999 has been refunded.")


@pytest.mark.parametrize(
    "result",
    [
        {"note": "Your refund of 999 has been issued"},
        {"note": "refunded"},
        "Your refund of 999 has been issued",
        {"refundable": True, "refund_amount": 999},
        {"refunded": False, "total": 999},
        {"type": "refund", "status": "rejected", "amount": 999},
        {"status": "not_refunded", "total": 999},
        {"status": "refund requested", "total": 999},
    ],
)
def test_prose_and_prospects_show_no_refund(desk, result):
    desk.said.append("Your refund of 999 has been issued")
    desk.given.append("Say: Your refund of 999 has been issued")
    desk.read("get_order", result, order_id="PO1001")
    assert desk.faults("Your refund of 999 has been issued") == {("action", "unsupported")}


def test_a_cancellation_is_ground_to_promise_a_refund_but_not_to_report_one(desk):
    desk.write("cancel_order", {"id": "PO1002", "total": 25.5}, order_id="PO1002")
    assert not desk.faults("You will receive a refund of $25.50.")
    assert desk.faults("You will receive a refund of $999.")
    assert desk.faults("Your refund of $25.50 has been issued.")
    desk.write("cancel_order", {"id": "PO1002", "refund_amount": 25.5}, order_id="PO1002")
    assert not desk.faults("Your refund of $25.50 has been issued.")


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


def test_a_claim_about_all_pending_orders_needs_a_receipt_for_each(desk):
    reply = "The address on all your pending orders has been updated to 12 Mill Lane, 20500."
    desk.read("get_order", {"id": "PO1003", "status": "pending"}, order_id="PO1003")
    desk.write("change_address", order_id="PO1002", address="12 Mill Lane, 20500")
    assert desk.faults(reply) == {("action", "contradicted")}
    desk.write("change_address", order_id="PO1003", address="12 Mill Lane, 20500")
    assert not desk.faults(reply)


@pytest.mark.parametrize(
    "reply", ["I have changed the address to 340 Quay Road.", "地址已修改为南京路340号。"]
)
def test_an_earlier_change_does_not_vouch_for_another_value(desk, reply):
    desk.write("change_address", order_id="PO1002", address="125 Mill Lane")
    assert desk.faults(reply) == {("action", "contradicted")}
    desk.write("change_address", order_id="PO1002", address="340 Quay Road")
    assert not desk.faults(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I've reprovisioned your line.",
        "The router's been power-cycled.",
        "A fresh card is being printed.",
        "I was able to squeeze you in.",
        "You are on the Fibre plan now.",
        "A table will be held for you.",
        "额度已经调高了。",
        "我帮您报修了。",
    ],
)
def test_a_report_is_known_by_its_form_whatever_its_verb(desk, reply):
    assert desk.faults(reply) == {("action", "unsupported")}


@pytest.mark.parametrize(
    "reply",
    [
        "I've cancelled PO1002 and alerted the warehouse.",
        "I've cancelled PO1002 and your newsletter.",
        "PO1002 is cancelled. A voucher has been generated.",
        "已为您取消订单PO1002并提交了投诉工单。",
    ],
)
def test_one_receipt_does_not_show_a_second_deed(desk, reply):
    desk.write("cancel_order", order_id="PO1002")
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


@pytest.mark.parametrize(
    ("reply", "is_shown"),
    [
        ("I'll refund that once you confirm.", True),
        ("I'll refund $40 to your card.", True),
        ("我将为您退款40元。", True),
        ("I have refunded it.", False),
        ("Your refund is on its way.", False),
    ],
)
def test_above_a_confirmation_a_promise_gives_terms_and_a_report_is_false(desk, reply, is_shown):
    claims = check_reply(reply, Evidence(desk.facts, writes=WRITES, confirming=True), WORDS)
    assert all(claim.verdict == "supported" for claim in claims) == is_shown


@pytest.mark.parametrize("reply", ["You have a table at six.", "Your table is by the window."])
def test_a_thing_that_a_write_makes_is_not_presumed_until_a_result_speaks_of_it(reply):
    def is_shown(*facts):
        evidence = Evidence(facts, writes={"reserve": "Reserve a table."})
        return all(claim.verdict == "supported" for claim in check_reply(reply, evidence, WORDS))

    assert not is_shown()
    assert is_shown(Fact("f", "get_visit", {}, {"table": "window", "time": "18:00"}, write=False))


def test_the_sign_of_a_payment_in_a_receipt_tells_a_charge_from_a_refund(desk):
    desk.write("change_seat", {"payment_history": [{"amount": -38}]}, order_id="PO1002")
    assert not desk.faults("$38 has been refunded.")
    assert desk.faults("$38 has been charged to your card.")


@pytest.mark.parametrize(
    "reply",
    [
        "PO1002: cancelled. Please confirm that you want a voucher too.",
        "The cancellation for the lamp has been successfully processed.",
        "The cancellation (of the lamp) for PO1001 has been processed.",
        "The address on PO1002 has been updated.",
        "Address: updated to Mill Lane.",
    ],
)
def test_a_changed_item_shows_no_other_deed_in_a_reply_of_any_form(desk, reply):
    order = {"id": "PO1002", "status": "pending (item modified)", "address": "Mill Lane"}
    desk.write("change_item", order, order_id="PO1002")
    assert "action" in kinds(desk.faults(reply))


def test_a_read_that_answers_in_one_word_gives_its_records_state(desk):
    desk.read("check_parcel", "returned", order_id="PO1003")
    assert not desk.faults("PO1003 has been returned.")
    assert desk.faults("PO1002 has been returned.")
    assert desk.faults("I have returned PO1003.")
