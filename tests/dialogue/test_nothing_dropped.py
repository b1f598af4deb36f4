"""Each request is served, or the customer is told."""

from datetime import datetime
from typing import Annotated

import pytest

from surefoot import Limits, SessionBusy, Slot, tool

Order = Annotated[str, Slot(pattern=r"PO\d+")]


@tool(examples=["cancel my order"], confirm="Cancel {order_id}?", reply="Cancelled.")
def cancel(order_id: Order) -> None: ...


@tool(examples=["where is my order"], read_only=True, reply="It is on its way.")
def look_up(order_id: Order) -> str:
    return "shipped"


@pytest.mark.parametrize("most", [5, 50])
@pytest.mark.parametrize("joint", [", ", ", and cancel order "])
async def test_many_requests_are_served_or_named(build, most, joint):
    agent = build([cancel, look_up], embeddings=None, limits=Limits(max_requests=most))
    orders = [f"PO{n}" for n in range(100, 124)]
    first = turn = await agent.send("s", "cancel order " + joint.join(orders), user_id="u")
    while turn.pending:
        turn = await agent.confirm("s", turn.pending.id, user_id="u")
    served = [write.args["order_id"] for write in await agent.writes()]
    assert len(served) == min(most + 1, 24)
    assert [order for order in orders if order not in served and order not in first.text] == []


async def test_half_a_time_outlasts_a_digression(build):
    @tool(examples=["book me in"])
    def book(when: datetime) -> None: ...

    agent = build([book, look_up], embeddings=None)
    for text in ("book me in on 5 May 2040", "where is my order PO1001?", "3pm"):
        turn = await agent.send("s", text, user_id="u")
    assert turn.pending.args == {"when": "2040-05-05T15:00:00"}


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("no", "left that as it is"),
        ("I want a person", "passing you to a colleague"),
        ("where is my order PO7?", "can't go on|changed on our side"),
    ],
)
async def test_a_removed_tool_locks_nobody_out(build, text, reply):
    before, after = build([cancel, look_up], embeddings=None), build([look_up], embeddings=None)
    await before.send("s", "cancel order PO1", user_id="u")
    with pytest.raises(SessionBusy, match="lacks the tool 'cancel'"):
        await after.send("s", "yes", user_id="u")
    turn = await after.send("s", text, user_id="u")
    assert any(words in turn.text for words in reply.split("|"))
    assert "yes" not in [message.text for message in await after.messages("s", user_id="u")]
