"""Staff may change a write's terms, and the customer may not have seen the new ones yet."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated

import pytest

from surefoot import Flow, Limits, Review, Slot, procedure, tool


def over_100(amount: Decimal):
    return Review("big", "This needs approval.") if amount > 100 else None


def refunding(noted, *, share=1, returns=False, note=lambda amount, result: amount):
    @tool(internal=True, rules=[over_100], confirm="Pay {amount}?", reply="Paid {amount}.")
    def pay(amount: Decimal) -> Decimal | None:
        return amount if returns else None

    @tool(internal=True, needs_consent=False)
    def credit_note(amount: Decimal) -> None:
        noted.append(amount)

    @procedure(examples=["I want a refund"])
    async def refund(flow: Flow) -> None:
        amount = await flow.ask("How much?", Decimal, name="amount") * share
        await flow.call(credit_note, amount=note(amount, await flow.call(pay, amount=amount)))

    return [pay, credit_note, refund]


async def lowered_to_150(chat):
    for text in ("I want a refund", "500", "yes"):
        await chat.say(text)
    (case,) = await chat.agent.inbox()
    await chat.agent.review("s", case.id, approve=True, by="kim", args={"amount": 150})
    return await chat.say("yes")


async def test_the_new_sum_replaces_the_answer_that_the_old_one_came_from(chat_with):
    noted = []
    await lowered_to_150(chat_with(refunding(noted)))
    assert noted == [150]


@pytest.mark.parametrize("returns", [False, True])
async def test_a_sum_that_the_body_worked_out_is_not_passed_on(chat_with, returns):
    noted = []
    chat = chat_with(refunding(noted, share=2, returns=returns))
    assert "Paid 150." in (await lowered_to_150(chat)).text
    (case,) = await chat.agent.inbox()
    assert (noted, case.brief.reasons) == ([], ["terms_changed"])


async def test_a_body_that_takes_the_sum_from_the_result_goes_on(chat_with):
    noted = []
    tools = refunding(noted, share=2, returns=True, note=lambda amount, result: result)
    await lowered_to_150(chat_with(tools))
    assert noted == [150]


@pytest.mark.parametrize("names_the_offer", [False, True])
async def test_a_yes_to_a_replaced_question_accepts_no_offer(chat_with, names_the_offer):
    paid = []

    @tool(examples=["I want a refund"], rules=[over_100], confirm="Refund {amount}?")
    def refund(amount: Decimal) -> None:
        paid.append(amount)

    @procedure(examples=["change my newsletter settings"])
    async def newsletter(flow: Flow) -> None:
        await flow.ask("Keep the newsletter?", bool)

    chat = chat_with([refund, newsletter])
    for text in ("I want a refund of 500", "yes", "change my newsletter settings"):
        await chat.say(text)
    (case,) = await chat.agent.inbox()
    offer = await chat.agent.review("s", case.id, approve=True, by="kim", args={"amount": 5})
    shown = offer.pending.id if names_the_offer else None
    turn = await chat.agent.send("s", "yes", user_id="u1", pending_id=shown)
    if not names_the_offer:
        assert (paid, turn.text) == ([], "Please check this before you answer.\nRefund 5?")
        await chat.say("yes")
    assert paid == [5]


@pytest.mark.parametrize(("hours", "is_sent"), [(23, True), (25, False)])
async def test_an_approval_renews_the_yes_for_one_lifetime(build, time_machine, hours, is_sent):
    sent = []

    @tool(examples=["transfer to savings"], rules=[over_100], confirm="Send {amount}?")
    def transfer(amount: Decimal, pin: Annotated[str, Slot(pattern=r"\d{4}", secret=True)]):
        sent.append(amount)

    time_machine.move_to("2030-05-06 09:00")
    agent = build([transfer], embeddings=None, limits=Limits(confirm_ttl=timedelta(days=1)))
    for text in ("transfer $500 to savings", "yes"):
        await agent.send("s", text, user_id="u")
    time_machine.shift(timedelta(days=3))
    (case,) = await agent.inbox()
    await agent.review("s", case.id, approve=True, by="kim")
    time_machine.shift(timedelta(hours=hours))
    turn = await agent.send("s", "1234", user_id="u")
    assert (bool(sent), turn.text.endswith("Send 500?")) == (is_sent, not is_sent)
