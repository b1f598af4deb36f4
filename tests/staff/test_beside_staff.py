"""Taking a conversation over, and asking what the agent would do with it."""

from decimal import Decimal

import pytest

from surefoot import AlreadyClaimed, Limits, Refuse, Review, StalePending, UnknownSession
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat, on_both_stores


def writes_of(suggestion):
    return [(each.tool, each.args["order_id"]) for each in suggestion.calls]


@on_both_stores
async def test_the_agent_is_silent_from_take_over_until_hand_back(agent, shop):
    chat = Chat(agent)
    asked = await chat.say("refund 40 on PO1001")
    taken = await agent.take_over("s", by="ann")
    assert (taken.status, taken.text) == ("escalated", "")
    for answer, pending in (agent.confirm, asked.pending), (agent.decline, taken.pending):
        with pytest.raises(StalePending):
            await answer("s", pending.id, user_id="u1")
    assert (await chat.say("yes", "refund 40 on PO1001", "yes")).text == ""
    assert shop.refunds == []
    assert [(case.kind, case.owner) for case in await agent.inbox()] == [("handoff", "ann")]
    assert ("taken_over", "ann") in [(m.action, m.by) for m in await agent.transcript("s")]
    await agent.hand_back("s", by="ann")
    await chat.say("refund 40 on PO1001", "yes")
    assert shop.refunds == [("PO1001", Decimal(40))]
    assert (await agent.replay("s")).diverged is None


async def test_taking_over_keeps_an_open_handoff_and_respects_its_owner(agent):
    asked = await Chat(agent).say("I want to speak to a person")
    for _ in range(2):
        assert (await agent.take_over("s", by="ann")).pending.id == asked.pending.id
    with pytest.raises(AlreadyClaimed):
        await agent.take_over("s", by="bo")
    with pytest.raises(UnknownSession):
        await agent.take_over("nobody", by="bo")
    with pytest.raises(UnknownSession):
        await agent.suggest("nobody")


@on_both_stores
async def test_every_conversation_can_start_with_staff(build, shop):
    agent = build(shop.tools(), start_with_staff=True)
    chat = Chat(agent)
    await agent.notify("s", "Your parcel is late.", user_id="u1")
    assert (await agent.suggest("s")).text == ""
    assert (await chat.say("where is PO1001")).status == "escalated"
    assert shop.lookups == []
    assert [(case.summary, case.owner) for case in await agent.inbox()] == [
        ("where is PO1001", None)
    ]
    before = await agent.state("s"), await agent.transcript("s"), await agent.history("s")
    assert (await agent.suggest("s")).text == "Order PO1001 is delivered."
    assert before == (await agent.state("s"), await agent.transcript("s"), await agent.history("s"))
    await agent.hand_back("s", by="ann")
    assert (await chat.say("where is PO1002")).text == "Order PO1002 is paid."
    assert (await agent.replay("s")).diverged is None


async def test_suggestions_follow_a_request_up_to_its_write_and_never_make_it(build, shop):
    agent = build(shop.tools(), start_with_staff=True)
    chat, texts = Chat(agent), []
    for text in "I want my money back", "PO1001", "40":
        await chat.say(text)
        texts.append((await agent.suggest("s")).text)
        await agent.reply("s", texts[-1], by="ann")
    assert (texts[0], texts[2]) == ("Which order is it?", "Refund 40 on order PO1001?")
    await chat.say("yes")
    suggestion = await agent.suggest("s")
    assert (suggestion.text, writes_of(suggestion)) == ("", [("refund", "PO1001")])
    assert shop.refunds == []
    assert await agent.writes() == []


async def test_a_write_that_needs_no_consent_is_only_named(build, shop):
    agent = build(shop.tools(confirm=None, needs_consent=False), start_with_staff=True)
    await Chat(agent).say("refund 40 on PO1001")
    assert writes_of(await agent.suggest("s")) == [("refund", "PO1001")]
    await agent.disable("refund", message="Paused.")
    suggestion = await agent.suggest("s")
    assert (suggestion.text, suggestion.calls) == ("Paused.", [])
    assert shop.refunds == []
    assert await agent.writes() == []


async def test_a_rule_that_refuses_still_holds_and_one_that_fetches_staff_is_met(build, shop):
    def to_staff(text):
        return Review("watched", "One moment.")

    def no_swearing(text):
        return Refuse("rude", "Please be polite.") if "damn" in text else None

    agent = build(shop.tools(), message_rules=[to_staff, no_swearing])
    chat = Chat(agent)
    await chat.say("where is PO1001")
    assert (await agent.suggest("s")).text == "Order PO1001 is delivered."
    await chat.say("where is the damn parcel")
    assert (await agent.suggest("s")).text == "Please be polite."


@on_both_stores
async def test_a_models_suggestion_is_counted_and_held_to_the_budget(build, shop):
    model = ScriptedModel([call("lookup", order_id="PO1001"), "PO1001 is delivered.", "Unused."])
    options = {"model": model, "start_with_staff": True}
    agent = build([shop.lookup_tool(examples=[])], **options)
    chat = Chat(agent)
    await chat.say("about PO1001")
    await agent.reply("s", "What about it?", by="ann")
    await chat.say("has it", "arrived?")
    suggestion = await agent.suggest("s")
    assert suggestion.text == "PO1001 is delivered."
    assert suggestion.tokens > 0
    assert str(model.prompts[0]).count("arrived?") == 1
    assert "What about" in str(model.prompts[0])
    await chat.say("hello?")
    assert (await agent.report()).tokens == suggestion.tokens
    limits = Limits(max_session_tokens=suggestion.tokens)
    thrifty = build([shop.lookup_tool(examples=[])], limits=limits, **options)
    assert (await thrifty.suggest("s")).tokens == 0
