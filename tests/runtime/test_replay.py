import pytest

from surefoot import Review, SurefootError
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
    assert "-  - I have refunded 500 on order PO1001.\n+  - Paid." in replay.diff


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


async def test_one_rule_run_afresh_shows_only_its_own_change(recorded, build, shop):
    def within_limit(amount):
        return Review("over_limit") if amount > 1000 else None

    shop.status["PO1002"] = "shipped"
    today = build(shop.tools(rules=[within_limit]), model=ScriptedModel([]))
    assert (await today.replay("s")).diverged is None
    changed = await today.replay("s", fresh_rules=["within_limit"])
    assert (changed.recorded.decision.verdict, changed.diverged.decision.verdict) == (
        "escalate",
        "execute",
    )
    assert (await today.replay("s", fresh_rules=True)).diverged.decision.reason == "shipped"
    with pytest.raises(SurefootError, match="no rule is named 'typo'"):
        await today.replay("s", fresh_rules=["typo"])
    assert len(shop.refunds) == 1


async def test_a_fresh_rule_sees_the_ledger_as_it_stood(agent):
    await Chat(agent).say("refund 60 on PO1001", "yes", "refund 30 on PO1002", "yes")
    assert (await agent.replay("s", fresh_rules=True)).diverged is None


async def test_a_fork_with_no_change_tells_the_same_story(recorded):
    fork = await recorded.fork("s", 1)
    told = [m.text for m in await recorded.messages("s", user_id="u1") if m.role == "agent"]
    assert ([turn.text for turn in fork.turns], fork.unrecorded) == (told, [])


@pytest.mark.parametrize("change", [{"text": "refund 25 on PO1001"}, {"slots": {"amount": 25}}])
async def test_a_fork_simulates_its_write_and_leaves_the_session_alone(agent, shop, change):
    chat = Chat(agent)
    await chat.say("refund 40 on PO1001")
    await chat.confirm()
    before = await agent.history("s")
    fork = await agent.fork("s", 1, **change)
    assert [turn.text for turn in fork.turns] == [
        "Refund 25 on order PO1001?",
        "I have refunded 25 on order PO1001.",
    ]
    assert (fork.unrecorded[-1].name, fork.unrecorded[-1].output["code"]) == ("refund", "simulated")
    assert (len(shop.refunds), await agent.history("s")) == (1, before)


async def test_a_fork_with_new_slots_at_any_step_never_pays(agent, shop):
    await Chat(agent).say("refund 40 on PO1001", "yes")
    for step in (await agent.history("s"))[:-2]:
        assert (await agent.fork("s", step.number, slots={"amount": 500})).turns[0].pending.args[
            "amount"
        ] == "500"
    assert len(shop.refunds) == 1


async def test_a_fork_with_another_model_reports_the_read_that_was_never_recorded(recorded, shop):
    other = ScriptedModel([call("refund", order_id="PO1001", amount=1)], repeat=True)
    assert (await recorded.fork("s", 2, model=other)).turns[0].pending.tool == "refund"
    fork = await recorded.fork("s", 1, text="where is my order PO1003")
    assert (fork.unrecorded[0].name, fork.unrecorded[0].input) == ("lookup", {"order_id": "PO1003"})
    assert shop.lookups == ["PO1001"]


async def test_drift_sets_a_live_answer_beside_each_recorded_one(recorded):
    same = ScriptedModel([call("lookup", order_id="PO1001"), "It was delivered."])
    assert [d.verdict for d in await recorded.drift("s", model=same)] == ["same", "wording"]
    assert same.prompts[0][-1].content == "zzz qqq PO1001"
    drifted = ScriptedModel(["No idea."])
    assert [d.verdict for d in await recorded.drift("s", model=drifted)] == ["calls", "no_answer"]
