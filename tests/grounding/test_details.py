import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from surefoot.grounding import ClaimWords, Evidence, check_reply
from surefoot.text.language import load_language

seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("I found order #PO1001.", None),
        ("I found order PO1009.", "id"),
        ("您的订单PO1009找到了。", "id"),
        ("Your ticket number is 48213.", "id"),
        ("Write to help@shop.example.", "id"),
        ("Give me the number, such as PO0000.", None),
        ("请提供订单号，例如PO0000。", None),
        ("The 256GB, 15-inch one takes 5-7 days from 2025-03-01.", None),
        ("The lamp costs $959.", None),
        ("The lamp costs $958.", "amount"),
        ("台灯的价格是958元。", "amount"),
        ("Both orders come to $1,024.50.", None),
        ("Both orders come to $1,024.60.", "amount"),
        ("The lamp is $959.00 and the bulb $40.00, so $919.00 more.", None),
        ("That is about $25.", None),
        ("LAMP-101 costs $40.00.", "amount"),
        ("PO1001 has been delivered, and PO1002 is pending.", None),
        ("PO1002 has been delivered.", "status"),
        ("PO1002 has shipped.", "status"),
        ("PO1001 has shipped.", None),
        ("PO1002 has not shipped.", None),
        ("Order PO1002\n- Status: delivered", "status"),
        ("订单PO1002已发货。", "status"),
        ("订单PO1001已签收，PO1002还在备货中。", None),
        ("Your parcel is delayed.", "status"),
    ],
)
def test_ids_amounts_and_statuses_must_be_the_tools(desk, reply, fault):
    assert {kind for kind, _ in desk.faults(reply)} == ({fault} if fault else set())


def test_the_newest_status_counts(desk):
    desk.read("get_order", {"id": "PO1002", "status": "in_transit"})
    assert not desk.faults("PO1002 has shipped.")
    assert desk.faults("PO1002 is pending.") == {("status", "contradicted")}


def test_the_customers_figure_can_be_quoted_but_proves_nothing(desk):
    desk.said.append("I have 730 on my card")
    assert [claim.evidence for claim in desk.claims("You mentioned $730.")] == ["customer"]
    for reply in ("Your balance is $730.", "You paid $730.", "您的余额是730元。"):
        assert desk.faults(reply) == {("amount", "unsupported")}


def test_nothing_keeps_the_customers_words_after_a_check(desk):
    said = " ".join(["order PO7777 cost me", "731"])
    desk.said.append(said)
    references = sys.getrefcount(said)
    assert not desk.faults("You mentioned PO7777 and $731.")
    assert sys.getrefcount(said) == references


def test_a_price_is_not_a_balance(desk):
    desk.read("get_wallet", {"balance": 12.5})
    assert not desk.faults("Your balance is $12.50.")
    assert desk.faults("Your balance is $999.") == {("amount", "contradicted")}


def test_a_reads_own_arguments_prove_no_amount(desk):
    desk.read("search", [], max_price=730)
    assert desk.faults("It costs $730.") == {("amount", "unsupported")}


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("See https://shop.example/returns.", "supported"),
        ("See [this](https://shop.example/return).", "unsupported"),
        ('According to the Returns Guide, "send it back within 30 days".', "supported"),
        ('According to the Returns Guide, "we pay for the postage".', "contradicted"),
        ('According to the Returns Guide, "parcels leave daily".', "contradicted"),
        ("According to the Returns Guide, you have 90 days.", "contradicted"),
        ("According to the Warranty Handbook, it is covered.", "unsupported"),
        ('Our policy says "send it back within 30 days".', "supported"),
        ('Our policy says "keep it for nothing".', "unsupported"),
        ("根据《保修条款》，“整机保修两年”。", "supported"),
        ("根据《保修条款》，“终身免费维修”。", "contradicted"),
        ("根据《会员手册》，运费全免。", "unsupported"),
    ],
)
def test_a_source_must_be_returned_and_hold_the_quote(desk, reply, verdict):
    url = "https://shop.example/returns"
    hits = [
        {"title": "Returns Guide", "url": url, "text": "Send it back within 30 days."},
        {"title": "Shipping", "text": "Parcels leave daily."},
        {"title": "保修条款", "text": "整机保修两年。"},
    ]
    desk.read("search", hits, query="Warranty Handbook")
    assert [c.verdict for c in desk.claims(reply) if c.kind == "citation"] == [verdict]


@seeded
@given(cents=st.integers(1, 10**8).filter(lambda cents: cents != 4000))
def test_no_other_sum_passes_for_the_one_refunded(desk, cents):
    if len(desk.facts) == 2:
        desk.write("refund", order_id="PO1001", amount="40.00")
    assert ("action", "contradicted") in desk.faults(f"I have refunded ${cents / 100:,.2f}.")


PIECES = [
    *'$.,:-()"{}[]?\n《》²٣',
    " ",
    "refund",
    " has been ",
    "已",
    "退款",
    "9" * 40,
    "1.5",
    "PO1001",
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["status", "amount", ""]), inner)
    ),
    max_leaves=8,
)


@seeded
@given(pieces=st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30), result=JSON)
def test_any_reply_and_result_are_judged_and_no_read_is_a_receipt(desk, pieces, result):
    del desk.facts[2:]
    desk.read("look", result)
    assert "action" in {kind for kind, _ in desk.faults("".join(pieces) + "\nI refunded 999.")}


def test_nothing_keeps_a_waiting_requests_summary_after_a_check(desk):
    summary = " ".join(["refund (order id: PO7777, amount:", "$731)"])
    desk.given.append(summary)
    references = sys.getrefcount(summary)
    assert not desk.faults("You mentioned PO7777 and $731.")
    assert sys.getrefcount(summary) == references


def test_the_instructions_vouch_for_their_ids_and_amounts():
    reply, policy = "Use form RF2040; the fee is $7.", "Returns cost $7, on form RF2040."
    words = [load_language("en").section("claims", ClaimWords)]
    claims = check_reply(reply, Evidence([], instructions=policy), words)
    assert {(c.kind, c.verdict, c.evidence) for c in claims} == {
        ("id", "supported", "host"),
        ("amount", "supported", "host"),
    }


@pytest.mark.parametrize(("code", "is_shown"), [("paid", True), ("delivered", False)])
def test_a_field_beside_a_status_spells_it_out_only_if_no_pack_knows_the_code(desk, code, is_shown):
    desk.read("get_order", {"status": code, "summary": "台灯，待发货"}, order_id="PO1003")
    assert (not desk.faults("订单 PO1003：台灯，待发货。")) == is_shown
