"""Procedures, secrets, logins, reviews and joint confirmations, where they meet."""

import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest

from surefoot import Accepted, Limits, Refuse, tool
from surefoot.testing import ScriptedModel, call
from tests.procedures.desk import CODE, Code
from tests.shop import OrderId

SETTLE, ASIDE = "settle my account", "my cousin Vera has moved us to her zebra farm"


@pytest.fixture
def tools(desk):
    """The desk, with a procedure whose first write finishes later, and two writes of its own."""

    @tool(internal=True, confirm="Fetch the router?")
    def fetch_router() -> Accepted:
        desk.writes.append("fetched")
        return Accepted("van")

    @tool(examples=["transfer 50"], confirm="Transfer {amount}?")
    def transfer(amount: Decimal, code: Code) -> None:
        desk.writes.append(amount)

    @tool(examples=["return order PO1001"], confirm="Return {order_id}?")
    def send_back(order_id: OrderId) -> Refuse | None:
        return Refuse("no") if order_id == "PO1009" else desk.writes.append(order_id)

    async def body(flow):
        await flow.call(fetch_router)
        await flow.call(desk.pay, amount=20)

    return [*desk.with_body(body), fetch_router, transfer, send_back]


@pytest.mark.parametrize("is_under_way", [True, False])
async def test_a_login_neither_repeats_a_procedures_write_nor_loses_the_rest(
    chat_with, tools, desk, is_under_way
):
    chat = chat_with(tools)
    await chat.say(SETTLE, "yes")
    if not is_under_way:
        await chat.agent.complete("van", ok=True)
    turn = await chat.agent.identify("s", user_id="ann", previous="u1")
    turn = await chat.agent.complete("van", ok=True) if is_under_way else turn
    assert turn.text.endswith("fetch router\nPay 20?" if not is_under_way else "Pay 20?")
    await chat.agent.send("s", "yes", user_id="ann")
    assert desk.writes == ["fetched", 20]


BACK = call("send_back", order_id="PO1002")


@pytest.mark.parametrize(
    ("script", "texts"),
    [
        ([BACK], ["transfer 50 and return order PO1002", ASIDE, "no", "no"]),
        ([[BACK, BACK], BACK], [f"{ASIDE}, so PO1002 is spare", ASIDE, "no"]),
        ([BACK], ["return order PO1002", "No. Can zebras eat the box?"]),
    ],
)
async def test_a_declined_write_does_not_come_up_again(chat_with, tools, script, texts):
    model = ScriptedModel(script)
    turn = await chat_with(tools, model=model).say(*texts)
    assert (turn.pending, len(model.prompts)) == (None, len(script))


@pytest.mark.parametrize("texts", [["never mind"], ["no, make it 60", "no"]])
async def test_a_no_at_a_secret_runs_no_other_write_of_the_same_yes(chat_with, tools, desk, texts):
    chat = chat_with(tools, confirm_together=True)
    assert len((await chat.say("transfer 50 and return order PO1002")).pending.calls) == 2
    await chat.say("yes", *texts)
    assert desk.writes == []


async def test_a_yes_expires_while_a_code_is_awaited(chat_with, tools, desk):
    chat = chat_with(tools, limits=Limits(confirm_ttl=timedelta(seconds=1)))
    assert (await chat.say("transfer 50", "yes")).text == "What is the code?"
    await asyncio.sleep(1)
    assert ((await chat.say(CODE)).pending.summary, desk.writes) == ("Transfer 50?", [])


async def test_a_code_is_masked_though_a_login_has_just_replaced_its_question(chat_with, tools):
    chat = chat_with(tools)
    await chat.say("transfer 50", "yes")
    await chat.agent.identify("s", user_id="ann", previous="u1")
    turn = await chat.agent.send("s", CODE, user_id="ann")
    assert turn.pending.summary == "Transfer 50?"
    assert CODE not in str([message.text for message in await chat.agent.transcript("s")])


async def test_a_procedure_that_wakes_does_not_take_the_yes_to_another_write(
    chat_with, tools, desk
):
    chat = chat_with(tools)
    shown = (await chat.say(SETTLE, "yes", "return order PO1002")).pending
    assert (await chat.agent.complete("van", ok=True)).pending == shown
    assert (await chat.say("yes")).pending.summary == "Pay 20?"
    assert desk.writes == ["fetched", "PO1002"]


async def test_a_model_makes_no_copy_of_the_write_that_a_procedure_waits_on(chat_with, tools, desk):
    async def body(flow):
        await flow.call(tools[-1], order_id="PO1002")

    chat = chat_with([*desk.with_body(body), tools[-1]], model=ScriptedModel([BACK]))
    shown = (await chat.say(SETTLE)).pending
    assert (await chat.say(f"Yes, go ahead with PO1002, {ASIDE}")).pending == shown
    assert ((await chat.say("yes")).pending, desk.writes) == (None, ["PO1002"])


async def test_terms_offered_in_a_handoff_take_the_button_and_leave_talk_to_staff(chat_with, desk):
    async def body(flow):
        await flow.call(desk.pay, amount=200)

    chat = chat_with(desk.with_body(body))
    case = (await chat.say(SETTLE, "yes")).pending
    await chat.say("I want a person")
    offer = await chat.agent.review("s", case.id, approve=True, by="kim", args={"amount": 150})
    assert ((await chat.say("yes")).text, desk.writes) == ("", [])
    turn = await chat.agent.confirm("s", offer.pending.id, user_id="u1")
    assert (turn.text, turn.status, desk.writes) == ("Paid 150.", "escalated", [150])


async def test_the_twin_of_a_write_under_way_is_dropped_from_the_queue(chat_with, desk):
    @tool(examples=["return order PO1001"], confirm="Return {order_id}?")
    def send_back(order_id: OrderId) -> Accepted:
        return Accepted("van")

    chat = chat_with([send_back], model=ScriptedModel([BACK]))
    await chat.say("return PO1001 and PO1002", f"also, {ASIDE}")
    turn = await chat.say("yes", "no")
    assert turn.text == "All right, I have left that as it is."


async def test_the_one_of_joint_writes_that_is_refused_is_named(chat_with, tools):
    chat = chat_with(tools, confirm_together=True)
    turn = await chat.say("return order PO1002 and PO1009", "yes")
    assert turn.text.endswith("\nsend back (order id: PO1009): Sorry, I can't do that.")
