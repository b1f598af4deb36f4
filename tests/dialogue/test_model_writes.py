"""One request is one write, however a model and a customer word it."""

from datetime import date
from decimal import Decimal
from typing import Annotated

import pytest
from langchain_core.messages import AIMessage

from surefoot import DefinitionError, Refuse, Slot, tool
from surefoot.testing import ScriptedModel, call
from tests.dialogue.test_planning import ASK, REFUND
from tests.shop import Chat

WORDY = "Yes, go ahead and send that money back to the card I paid with."
OTHER, END = call("refund", order_id="PO1002", amount=30), call("end_request")


async def test_a_wordy_yes_runs_the_write_that_the_model_repeats(planned, shop):
    chat, model = planned(REFUND, [REFUND, END])
    shown = (await chat.say(ASK)).pending
    turn = await chat.say(WORDY)
    assert ([r.id for r in turn.receipts], shop.refunds) == ([shown.id], [("PO1001", 40)])
    assert (turn.text, len(model.prompts)) == ("I have refunded 40 on order PO1001.", 2)


@pytest.mark.parametrize(
    ("reply", "then", "options", "sent"),
    [
        (WORDY, REFUND, {"strict_consent": True}, {}),
        (WORDY, "Happy to help.", {}, {}),
        (WORDY, REFUND, {}, {"pending_id": "an older one"}),
        ("Yes, provided that the money reaches me this week", REFUND, {}, {}),
        ("The box was soaked through", REFUND, {}, {}),
    ],
)
async def test_a_model_can_stop_a_yes_and_never_make_one(planned, shop, reply, then, options, sent):
    chat, _ = planned(REFUND, then, "Happy to help.", **options)
    shown = (await chat.say(ASK)).pending
    turn = await chat.say(reply, **sent)
    assert (turn.pending, shop.refunds) == (shown, [])
    await chat.say("yes", "yes")
    assert shop.refunds == [("PO1001", 40)]


async def test_a_near_yes_is_told_that_nothing_is_done_and_is_no_miss(agent):
    chat = Chat(agent)
    turn = await chat.say("refund 40 on PO1001", *[WORDY] * 4)
    assert (
        turn.text
        == "Nothing is done yet: I need a plain yes to go ahead.\nRefund 40 on order PO1001?"
    )


async def test_a_model_replaces_or_withdraws_what_waits(planned, shop):
    chat, _ = planned(
        REFUND, call("refund", order_id="PO1001", amount=20), call("withdraw_changes"), "Fine."
    )
    await chat.say(ASK)
    assert (await chat.say(WORDY)).pending.args["amount"] == "20"
    assert (await chat.say("my neighbour has just brought it round")).pending is None
    assert ((await chat.agent.state("s")).queued, shop.refunds) == ([], [])


async def test_ending_a_request_never_drops_the_rest_of_a_message(planned):
    chat, _ = planned([REFUND, END], "We have shops in many towns.")
    turn = await chat.say(ASK, "yes, and where are your shops?")
    assert turn.text == "I have refunded 40 on order PO1001.\nWe have shops in many towns."


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Sorry about the leak. Shall I add a voucher?", "Sorry about the leak.\n"),
        ("I have refunded you already.", "It goes back to your card.\n"),
    ],
)
async def test_a_models_words_beside_a_write_are_checked_and_shown_above_it(planned, said, shown):
    chat, _ = planned(AIMessage(said, tool_calls=[REFUND]), "It goes back to your card.")
    assert (await chat.say(ASK)).text == f"{shown}Refund 40 on order PO1001?"


async def test_writes_share_one_confirmation_and_keep_their_own_rules_and_keys(planned, shop):
    refused = call("change_address", order_id="PO1001", address="5 Main St")
    third = call("refund", order_id="PO1002", amount=50)
    chat, _ = planned([REFUND, refused, OTHER, third], "Happy to help.", confirm_together=True)
    turn = await chat.say(ASK)
    assert [each.args["amount"] for each in turn.pending.calls] == ["40", "30", "50"]
    assert all(each.summary in turn.text for each in turn.pending.calls)
    assert (await chat.say("say that again")).pending == turn.pending
    done = await chat.confirm()
    assert [receipt.id for receipt in done.receipts] == [c.id for c in turn.pending.calls[:2]]
    assert (shop.refunds, done.pending.kind) == ([("PO1001", 40), ("PO1002", 30)], "review")
    assert (await chat.agent.replay("s")).diverged is None


@pytest.mark.parametrize(
    ("answer", "paid"),
    [
        ("yes", 2),
        ("Yes to both!", 2),
        ("两个都确认", 2),
        ("no", 0),
        ("yes, refund PO1001", 0),
        ("yes to all three", 0),
        ("yes, not all of them", 0),
    ],
)
async def test_two_requests_in_one_message_are_answered_together(build, shop, answer, paid):
    chat = Chat(build(shop.tools(), confirm_together=True))
    assert len((await chat.say("refund 40 on PO1001 and refund 30 on PO1002")).pending.calls) == 2
    await chat.say(answer)
    assert len(shop.refunds) == paid


async def test_values_are_shown_as_a_person_reads_them(build):
    names = {"I1": "Kettle"}

    @tool(examples=["return an item"], reply="{item_id} ({item_id:>3}) is back for {amount}.")
    def take_back(
        item_id: Annotated[str, Slot(pattern=r"I\d", label="item", describe=names.get)],
        amount: Annotated[Decimal, Slot(currency="USD")],
        day: date,
    ) -> None:
        """Use to take an item back."""

    chat = Chat(build([take_back], locale="en-US"))
    turn = await chat.say("return an item", "I1", "1234.5", "2031-03-04")
    details = "take back (item: Kettle, amount: $1,234.50, day: Tuesday, March 4, 2031)"
    assert turn.text == f"Please confirm: {details}."
    turn = await chat.confirm()
    assert (turn.text, turn.receipts[0].summary) == ("Kettle ( I1) is back for $1,234.50.", details)


async def test_an_agents_rules_hold_for_every_write_and_no_read(build, shop):
    def frozen(ctx):
        return Refuse("frozen", f"No {ctx.tool} today.")

    chat = Chat(build(shop.tools(), rules=[frozen]))
    assert (await chat.say("refund 40 on PO1001")).text == "No refund today."
    assert "delivered" in (await chat.say("where is my order PO1001")).text
    with pytest.raises(DefinitionError, match="of tool 'change_address' takes 'amount'"):
        build(shop.tools(), rules=[lambda amount: None])


async def test_a_list_that_the_model_adds_to_replaces_the_write_that_waits(build):
    sent = []

    @tool
    def send_back(order_id: str, item_ids: list[str]) -> None:
        """Use to return items."""
        sent.append(item_ids)

    one, both = (call("send_back", order_id="#W1", item_ids=ids) for ids in (["7"], ["7", "8"]))
    chat = Chat(build([send_back], model=ScriptedModel([one, both, "Happy to help."])))
    turn = await chat.say("return 7 from #W1", "oh, and I would also like the lamp 8 gone", "yes")
    assert (sent, turn.pending) == ([["7", "8"]], None)


async def test_a_doubt_about_a_models_values_goes_to_the_model(planned):
    chat, model = planned(REFUND, "Happy to help.")
    shown = (await chat.say(ASK)).pending
    turn = await chat.say("The next thing is about a different order.")
    assert (turn.pending, len(model.prompts)) == (shown, 2)


@pytest.mark.parametrize(("reply", "paid"), [("Ugh. Yes, do it.", 1), ("Make it 30. Yes.", 0)])
async def test_an_exclamation_ahead_of_a_yes_is_no_other_value(planned, shop, reply, paid):
    chat, _ = planned(REFUND, [REFUND, END])
    await chat.say(ASK, reply)
    assert len(shop.refunds) == paid


@pytest.mark.parametrize(
    ("confirm", "text"),
    [
        ("Send to {line1} {line2}, {city}?", "Send to 5 Elm St, Bath?"),
        ("Send to {line1}, {line2}, {city}?", "Send to 5 Elm St, Bath?"),
        ("寄到{city}，{line1}，{line2}？", "寄到Bath，5 Elm St？"),
        ("Send to {line2}{city}?", "Send to Bath?"),
        (None, "Please confirm: move.\n- line1: 5 Elm St\n- city: Bath"),
    ],
)
async def test_an_empty_value_leaves_no_gap_or_label(build, confirm, text):
    def move(line1: str, line2: str, city: str) -> None: ...

    model = ScriptedModel([call("move", line1="5 Elm St", line2="", city="Bath")])
    assert (await Chat(build([tool(move, confirm=confirm)], model=model)).say(ASK)).text == text
