"""A step that another needs must have passed, for this user, however long it takes."""

from typing import Annotated

import pytest

from surefoot import Accepted, Context, Flow, Review, Slot, procedure, tool
from surefoot.testing import ScriptedModel, call

Pin = Annotated[str, Slot(pattern=r"\d{4}", secret=True)]


def closing(needed, closed):
    @tool(examples=["close my account"], needs=[needed], confirm="Close it?", reply="Closed.")
    def close_account(ctx: Context) -> None:
        """Use to close the account."""
        closed.append(ctx.user_id)

    return close_account


def passport_check(how, checked):
    """A write that waits for a review, for a webhook, or for staff to settle it."""

    def by_hand():
        return Review("id", "A colleague checks it.") if how == "review" else None

    @tool(internal=True, rules=[by_hand], confirm="Check your passport?", reply="It is valid.")
    def check_passport(ctx: Context) -> Accepted | None:
        checked.append(ctx.user_id)
        if how == "settle":
            raise ConnectionError
        return Accepted(f"kyc-{len(checked)}") if how == "webhook" else None

    @procedure(internal=True, label="identity check")
    async def verified(flow: Flow) -> None:
        await flow.call(check_passport)

    return check_passport, verified


async def end_wait(agent, how, ok):
    if how == "webhook":
        return await agent.complete("kyc-1", ok=ok)
    (case,) = await agent.inbox()
    if how == "review":
        return await agent.review("s", case.id, approve=ok, by="kim")
    return await agent.settle("s", case.id, happened=ok, by="kim")


@pytest.mark.parametrize("no", [False, {"verified": False}, "False"])
async def test_a_check_that_says_no_has_not_passed(chat_with, no):
    @tool(internal=True, read_only=True, reply="Your PIN is right.")
    def check_pin(pin: Pin):
        return True if pin == "4815" else no

    closed = []
    chat = chat_with([check_pin, closing(check_pin, closed)])
    await chat.say("close my account")
    assert (await chat.say("1111")).text == "Sorry, that check did not pass."
    await chat.say("yes")
    assert closed == []
    await chat.say("close my account")
    assert (await chat.say("4815")).text == "Close it?"


async def test_a_no_to_a_models_own_call_does_not_meet_the_need(chat_with):
    @tool(read_only=True)
    def is_paid_up() -> bool:
        """Use to see whether nothing is owed."""
        return False

    closed = []
    model = ScriptedModel([call("is_paid_up"), call("close_account"), "Can I help otherwise?"])
    chat = chat_with([is_paid_up, closing(is_paid_up, closed)], model=model)
    turn = await chat.say("hmm, what about winding everything up")
    assert turn.pending is None
    assert "did not pass" in turn.text


@pytest.mark.parametrize("by_procedure", [False, True])
@pytest.mark.parametrize("how", ["review", "webhook", "settle"])
@pytest.mark.parametrize("ok", [True, False])
async def test_a_request_waits_for_its_check(chat_with, how, by_procedure, ok):
    checked, closed = [], []
    check, verified = passport_check(how, checked)
    chat = chat_with([check, verified, closing(verified if by_procedure else check, closed)])
    await chat.say("close my account")
    later = "Once that is done, I will go on with this: close account."
    assert later in (await chat.say("yes")).text
    assert (await chat.say("close my account")).text == later

    turn = await end_wait(chat.agent, how, ok)
    assert len(checked) <= 1
    if ok:
        assert (await chat.agent.confirm("s", turn.pending.id, user_id="u1")).text == "Closed."
    else:
        assert "I can't go on without this step" in turn.text
    assert closed == ["u1"] * ok


@pytest.mark.parametrize("by_procedure", [False, True])
@pytest.mark.parametrize("how", ["webhook", "settle"])
async def test_a_guests_check_is_not_the_users(build, how, by_procedure):
    checked, closed = [], []
    check, verified = passport_check(how, checked)
    tools = [check, verified, closing(verified if by_procedure else check, closed)]
    agent = build(tools, embeddings=None)
    for text in ("close my account", "yes"):
        await agent.send("s", text, user_id="guest")
    await agent.identify("s", user_id="ann", previous="guest")
    await end_wait(agent, how, ok=True)
    turn = await agent.send("s", "close my account", user_id="ann")
    assert turn.text.endswith("Check your passport?")


@pytest.mark.parametrize("by_procedure", [False, True])
@pytest.mark.parametrize("how", ["review", "webhook", "settle"])
async def test_a_guests_request_goes_on_with_the_users_own_check(build, how, by_procedure):
    check, verified = passport_check(how, [])
    tools = [check, verified, closing(verified if by_procedure else check, [])]
    agent = build(tools, embeddings=None)
    for text in ("close my account", "yes"):
        await agent.send("s", text, user_id="guest")
    turn = await agent.identify("s", user_id="ann", previous="guest")
    if how != "review":  # A login withdraws a review.
        turn = await end_wait(agent, how, ok=True)
    assert turn.text.endswith("Check your passport?")


async def test_a_request_goes_on_when_its_check_asks_more_after_waiting(chat_with):
    check, _ = passport_check("webhook", [])

    @procedure(internal=True)
    async def verified(flow: Flow) -> bool:
        await flow.call(check)
        return await flow.ask("Is it your own?", bool)

    chat = chat_with([check, verified, closing(verified, [])])
    await chat.say("close my account")
    await chat.say("yes")
    await end_wait(chat.agent, "webhook", ok=True)
    assert (await chat.say("yes")).text == "Close it?"


async def test_small_talk_during_the_wait_does_not_hold_the_request_up(chat_with):
    check, _ = passport_check("webhook", [])
    chat = chat_with([check, closing(check, [])])
    for text in ("close my account", "yes", "hello"):
        await chat.say(text)
    assert (await end_wait(chat.agent, "webhook", ok=True)).text.endswith("Close it?")


async def test_a_request_goes_on_when_the_confirmation_ahead_of_it_goes_to_staff(chat_with):
    @tool(examples=["raise my limit"], rules=[lambda: Review("limit", "A colleague decides.")])
    def raise_limit() -> None: ...

    check, _ = passport_check("webhook", [])
    chat = chat_with([check, raise_limit, closing(check, [])])
    for text in ("close my account", "yes", "raise my limit"):
        await chat.say(text)
    await end_wait(chat.agent, "webhook", ok=True)
    assert (await chat.say("yes")).text.endswith("Close it?")


async def test_a_login_does_not_ask_again_what_a_guests_write_rests_on(build):
    paid = []

    @tool(internal=True, confirm="Pay {amount}?", reply="Paid.")
    def pay(amount: int) -> Accepted:
        paid.append(amount)
        return Accepted("re_1")

    @procedure(examples=["I want a refund"])
    async def refund(flow: Flow) -> None:
        await flow.call(pay, amount=await flow.ask("How much?", int))
        await flow.say("That is all.")

    agent = build([pay, refund], embeddings=None)
    for text in ("I want a refund", "40", "yes"):
        await agent.send("s", text, user_id="guest")
    await agent.identify("s", user_id="ann", previous="guest")
    assert (await agent.complete("re_1", ok=True)).text == "Paid.\nThat is all."
    assert paid == [40]


async def test_a_request_goes_on_after_a_models_last_word_on_another(chat_with):
    @tool(confirm="Raise it?", reply="Raised.")
    def raise_limit() -> None:
        """Use to raise the limit."""

    check, _ = passport_check("webhook", [])
    model = ScriptedModel([call("raise_limit"), "Is that enough?"])
    chat = chat_with([check, raise_limit, closing(check, [])], model=model)
    for text in ("close my account", "yes", "hmm, I could do with more headroom"):
        await chat.say(text)
    await end_wait(chat.agent, "webhook", ok=True)
    assert (await chat.say("yes")).text.endswith("Close it?")
