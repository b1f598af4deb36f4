"""A word that any request for a tool may hold picks none of the customer's records."""

from typing import Annotated

import pytest

from surefoot import Slot, tool
from tests.shop import Chat

BIKES = {"BK1": "Tandem", "BK2": "Cargo bike", "BK3": "Helmet"}


@tool(read_only=True, examples=["is my bike back yet", "is my helmet back yet"], reply="{result}")
def check(booking_id: Annotated[str, Slot(ask="Which?", choices=lambda: BIKES)]) -> str:
    return booking_id


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        (["is my bike back yet"], "Which?"),
        (["is my bike back yet", "the bike"], "BK2"),
        (["is my cargo bike back yet"], "BK2"),
        (["is my helmet back yet"], "BK3"),
    ],
)
async def test_a_word_of_the_examples_is_no_clue_unless_it_is_a_whole_label(build, said, reply):
    turn = await Chat(build([check], embeddings=None), "s", "u1").say(*said)
    assert turn.text.splitlines()[0] == reply
