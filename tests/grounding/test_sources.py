from typing import Annotated

import pytest

from surefoot import Agent, Slot, tool
from surefoot.testing import ScriptedModel, call


@tool(read_only=True)
def track(order_id: str) -> dict:
    """Track an order. Lost parcels are reported on form LP2040."""
    return {"events": ["scanned at the depot"] * 600, "waybill": "WB55120"}


async def replies(tools, script, *messages, **options):
    model = ScriptedModel(script, repeat=True)
    async with Agent(tools, model=model, db=":memory:", embeddings=None) as agent:
        return [(await agent.send("s", m, user_id="u", **options)).text for m in messages]


async def test_the_end_of_a_long_result_counts_in_its_turn_and_in_later_ones():
    told = "The waybill is WB55120."
    script = [call("track", order_id="PO1001"), told, told]
    assert await replies([track], script, "anything on PO1001?", "which waybill?") == [told] * 2


@pytest.mark.parametrize("told", ["Use form LP2040.", "You are looking at CART7781."])
async def test_a_tools_description_and_the_hosts_context_give_ids(told):
    assert await replies([track], [told], "what next?", context={"cart": "CART7781"}) == [told]


async def test_an_earlier_turns_choices_give_ids():
    listed = [{"PO4410": "a lamp"}]

    @tool(read_only=True)
    def look(order_id: Annotated[str, Slot(choices=lambda: listed[0])]) -> str:
        """Look at an order."""
        return "pending"

    model = ScriptedModel(["How can I help?", "That was PO4410."], repeat=True)
    async with Agent([look], model=model, db=":memory:", embeddings=None) as agent:
        await agent.send("s", "I wonder about something", user_id="u")
        listed[0] = {"PO9920": "a bulb"}
        assert (
            await agent.send("s", "and the earlier thing?", user_id="u")
        ).text == "That was PO4410."


async def test_an_objection_to_an_id_does_not_give_it():
    told = await replies([track], ["Your ticket is TK99812."], "what next?", "and then what?")
    assert "TK99812" not in "".join(told)
