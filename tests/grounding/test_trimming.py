import pytest

from surefoot.grounding import without_claims
from tests.grounding.conftest import WORDS


def trimmed(desk, reply):
    failing = [claim for claim in desk.claims(reply) if claim.verdict != "supported"]
    assert failing
    return without_claims(reply, failing, WORDS)


@pytest.mark.parametrize(
    ("reply", "rest"),
    [
        (
            "PO1001 was **delivered**. I’ve refunded the lamp. Which day suits you for a pickup?",
            "PO1001 was **delivered**. Which day suits you for a pickup?",
        ),
        (
            "PO1002 is still pending.\n\nYour ticket is TK99812.\n\nThe total is $25.50.",
            "PO1002 is still pending.\n\nThe total is $25.50.",
        ),
        (
            "订单PO1001已签收。已为您退款！请问哪天方便取件？",
            "订单PO1001已签收。请问哪天方便取件？",
        ),
    ],
)
def test_the_rest_is_kept_as_it_was_typed(desk, reply, rest):
    assert trimmed(desk, reply) == rest
    assert not desk.faults(rest)


@pytest.mark.parametrize(
    "reply",
    [
        "I have refunded you.",
        "I have cancelled PO1002. Is there anything else I can help with?",
        "I have refunded the lamp. Please look for it on your next statement.",
        "I have cancelled these:\n- the lamp from last week\n- the bulb from last week",
        "Your order has:\n- a lamp at $959.00\n- a bulb, BULB-909\nThe order was delivered.",
        '{"message": "PO1002 is pending. I have refunded you. The total is $25.50."}',
    ],
)
def test_nothing_is_kept_where_the_rest_cannot_stand_alone(desk, reply):
    assert trimmed(desk, reply) == ""
