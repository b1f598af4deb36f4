"""What a guest was refused is taken up when they log in."""

from surefoot import Context, Refuse, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat


def members_only(ctx: Context):
    return Refuse("log_in", "Please log in.") if ctx.user_id == "guest" else None


async def log_in(agent):
    return await agent.identify("s", user_id="u1", previous="guest")


async def test_a_refused_write_is_put_to_the_user_for_confirmation(build, shop):
    agent = build(shop.tools(rules=[members_only]))
    assert "log in" in (await Chat(agent, "s", "guest").say("refund 40 on PO1001")).text
    turn = await log_in(agent)
    assert (turn.pending.args, shop.refunds) == ({"order_id": "PO1001", "amount": "40"}, [])
    assert (await agent.replay("s")).diff == ""


async def test_a_request_that_the_guest_has_moved_on_from_is_left(build, shop):
    agent = build(shop.tools(rules=[members_only]))
    await Chat(agent, "s", "guest").say("refund 40 on PO1001", "never mind")
    assert (await log_in(agent)).pending is None


async def test_a_model_takes_its_refused_plan_up_again(build):
    @tool(read_only=True, rules=[members_only])
    def balance() -> int:
        """Use to see the balance."""
        return 12

    model = ScriptedModel([call("balance"), "Please log in.", call("balance"), "You owe 12."])
    agent = build([balance], model=model, embeddings=None)
    await Chat(agent, "s", "guest").say("what do I owe?")
    assert (await log_in(agent)).text == "You are logged in now.\nYou owe 12."
