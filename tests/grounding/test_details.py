import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from surefoot.grounding import ClaimWords, Grounds, check_reply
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
        ("The three of you pay 16560 more, or 25000 points.", None),
        ("It left on 02-Jan-2027, after COVID-19 checks.", None),
        ("I found order PO-1001.", None),
        ("I found order PO100.", "id"),
    ],
)
def test_an_id_must_have_been_given(desk, reply, fault):
    assert {kind for kind, _ in desk.faults(reply)} == ({fault} if fault else set())


def test_nothing_keeps_the_customers_words_after_a_check(desk):
    said = " ".join(["order PO7777 cost me", "731"])
    desk.said.append(said)
    references = sys.getrefcount(said)
    assert not desk.faults("You mentioned PO7777 and $731.")
    assert sys.getrefcount(said) == references


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("See https://shop.example/returns.", "supported"),
        ("See [this](https://shop.example/return).", "unsupported"),
        ("For example, see https://myshop.example/returns.", "unsupported"),
    ],
)
def test_a_link_must_have_been_given(desk, reply, verdict):
    desk.read("search", [{"url": "https://shop.example/returns"}])
    assert [(c.kind, c.verdict) for c in desk.claims(reply)] == [("citation", verdict)]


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
    reply = "".join(pieces) + "\nI have refunded 999 to you, and it is on its way." * 40
    assert "action" in {kind for kind, _ in desk.faults(reply)}


def test_nothing_keeps_a_waiting_requests_summary_after_a_check(desk):
    summary = " ".join(["refund (order id: PO7777, amount:", "$731)"])
    desk.given.append(summary)
    references = sys.getrefcount(summary)
    assert not desk.faults("You mentioned PO7777 and $731.")
    assert sys.getrefcount(summary) == references


def test_the_instructions_vouch_for_their_ids():
    reply, policy = "Use form RF2040; the fee is $7.", "Returns cost $7, on form RF2040."
    words = [load_language("en").section("claims", ClaimWords)]
    claims = check_reply(reply, Grounds([], instructions=policy), words)
    assert {(c.kind, c.verdict, c.evidence) for c in claims} == {
        ("id", "supported", "host"),
    }
