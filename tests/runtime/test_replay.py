import pytest

from surefoot import SurefootError
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores


@pytest.fixture
async def recorded(build, shop):
    """A session with a model's plan, a question, a write, a review and a handoff."""
    model = ScriptedModel([call("lookup", order_id="PO1001"), "Order PO1001 is delivered."])
    chat = Chat(build(shop.tools(), model=model))
    await chat.say(
        "zzz qqq PO1001", "change my delivery address for PO1002", "5 Main Street", "yes"
    )
    turn = await chat.say("refund 500 on PO1001", "yes")
    await chat.agent.review("s", turn.pending.id, approve=True, by="kim")
    await chat.say("let me talk to a person")
    assert (len(shop.refunds), len(shop.lookups), len(shop.addresses)) == (1, 1, 1)
    return chat.agent


async def test_a_replay_calls_nothing_and_changes_nothing_even_after_the_order_ships(
    recorded, build, shop
):
    shop.status["PO1002"] = "shipped"
    silent, before = ScriptedModel([]), (await recorded.state("s"), await recorded.history("s"))
    replay = await build(shop.tools(), model=silent).replay("s")
    assert (replay.diverged, len(replay.steps)) == (None, len(before[1]))
    assert (silent.prompts, len(shop.refunds), len(shop.lookups)) == ([], 1, 1)
    assert (await recorded.state("s"), await recorded.history("s")) == before


async def test_a_replay_starts_at_any_step_and_never_pays(recorded, shop):
    for step in await recorded.history("s"):
        replay = await recorded.replay("s", from_step=step.number)
        assert (replay.steps[0].number, replay.steps[0].node, replay.diverged) == (
            step.number,
            step.node,
            None,
        )
    assert len(shop.refunds) == 1


async def test_changed_wording_diverges_at_the_step_that_says_it(recorded, build, shop):
    replay = await build(shop.tools(reply="Paid."), model=ScriptedModel([])).replay("s")
    assert replay.diverged.node == replay.recorded.node == "validate"
    assert "Paid." in str(replay.diverged.changes)


async def test_a_new_rule_has_no_recording_and_is_not_run(recorded, build, shop):
    ran = []
    replay = await build(shop.tools(rules=[lambda: ran.append(1)]), model=ScriptedModel([])).replay(
        "s"
    )
    assert (replay.diverged.node, replay.diverged.decision.reason, ran) == (
        "safety_check",
        "not_recorded",
        [],
    )


async def test_a_step_that_does_not_exist_is_refused(recorded):
    with pytest.raises(SurefootError, match="has steps 1 to"):
        await recorded.replay("s", from_step=999)
