"""A clause that no tool's examples cover is not dropped in silence."""

from decimal import Decimal
from typing import Annotated

import pytest

from surefoot import Slot, tool
from surefoot.testing import ScriptedModel
from tests.shop import Chat

OrderId = Annotated[str, Slot(pattern=r"PO\d{4}")]
NOTICES = ("I have not answered the other part", "您的另一个问题我还没有解答")
SECOND_REQUESTS = [
    "refund 40 on PO1001 and also change my address",
    "change my address and refund 40 on PO1001",
    "refund 40 on PO1001, it is late, and change my address",
    "订单PO1001退款40，另外帮我改地址",
    "订单PO1001退款40，再把地址改了",
]
IN_DOUBT = [
    "go ahead and refund 40 on PO1001",
    "refund 40 on PO1001. How do I get an invoice?",
    "can you help me? refund 40 on PO1001",
    "refund 40 on PO1001, it came late and badly damaged",
]
WHOLE = ["refund 40 on PO1001, and thank you so much", "refund PO1001 and make it 40"]


@tool(examples=["refund 40 on order PO1001", "I want my money back", "refund my order"])
def refund(order_id: OrderId, amount: Decimal) -> None:
    """Use to refund an order."""


@tool(read_only=True, examples=["where is my order PO1001", "track my order", "order status"])
def track(order_id: OrderId) -> str:
    """Use to track an order."""
    return "shipped"


@pytest.mark.parametrize("text", [*SECOND_REQUESTS, *IN_DOUBT, *WHOLE])
async def test_a_model_reads_the_message_unless_all_of_it_is_accounted_for(build, text):
    model = ScriptedModel(["Which address?" if text.isascii() else "请问是哪个地址？"])
    await Chat(build([refund, track], model=model)).say(text)
    is_shown = [any(text in message.text for message in prompt) for prompt in model.prompts]
    assert is_shown == ([] if text in WHOLE else [True])


@pytest.mark.parametrize("text", [*SECOND_REQUESTS, *IN_DOUBT, *WHOLE])
async def test_with_no_model_the_customer_is_told_of_a_second_request(build, text):
    chat = Chat(build([refund, track]))
    turn = await chat.say(text, "yes")
    assert [receipt.tool for receipt in turn.receipts] == ["refund"]
    assert any(notice in turn.text for notice in NOTICES) == (text in SECOND_REQUESTS)
    assert (await chat.agent.replay("s")).diverged is None
