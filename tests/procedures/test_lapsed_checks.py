"""An identity check and a confirmation outlast a wait for staff, but not the customer's delay."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import time_machine

from surefoot import Review, tool
from tests.procedures.desk import CODE, WHICH_CODE, Amount

HOURS = timedelta(hours=2)


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC)) as clock:
        yield clock


@pytest.fixture(params=["refund me 200", "settle my account"], ids=["tool", "procedure"])
async def held(request, chat_with, desk, clock):
    """A chat whose refund of 200 waits for staff, after an identity check that lasts 15 minutes."""

    def is_small(amount: Decimal) -> Review | None:
        return Review("large") if amount > 100 else None

    @tool(
        examples=["refund me 200"],
        needs=[desk.verified],
        rules=[is_small],
        confirm="Refund {amount}?",
    )
    def refund(amount: Amount) -> None:
        desk.writes.append(amount)

    async def body(flow):
        await flow.call(refund, amount=200)
        await flow.say("Settled.")

    chat = chat_with([*desk.with_body(body), refund])
    assert (await chat.say(request.param, CODE, "yes")).pending.kind == "review"
    return chat


async def approve(chat, **changes):
    return await chat.agent.review("s", chat.turn.pending.id, approve=True, by="kim", **changes)


async def test_a_check_does_not_lapse_while_staff_decide(held, desk, clock):
    clock.shift(HOURS)
    await approve(held)
    assert (desk.writes, desk.codes_sent) == ([200], 1)


async def test_a_yes_to_changed_terms_needs_no_new_check_while_the_old_one_holds(held, desk):
    await approve(held, args={"amount": 150})
    await held.say("yes")
    assert (desk.writes, desk.codes_sent) == ([150], 1)


async def test_a_yes_to_changed_terms_needs_a_check_that_still_holds(held, desk, clock):
    clock.shift(HOURS)
    offer = await approve(held, args={"amount": 150})
    assert (offer.pending.summary, desk.codes_sent) == ("Refund 150?", 1)
    assert ((await held.say("yes")).text, desk.writes) == (WHICH_CODE, [])
    turn = await held.say(CODE)
    assert (turn.status, desk.writes, await held.agent.inbox()) == ("done", [150], [])


async def test_changed_terms_are_not_written_if_the_check_fails(held, desk, clock):
    clock.shift(HOURS)
    await approve(held, args={"amount": 150})
    turn = await held.say("yes", "111111", "222222", "333333")
    assert (turn.status, desk.writes) == ("escalated", [])


async def test_a_yes_to_changed_terms_expires_while_the_code_is_awaited(held, desk, clock):
    clock.shift(HOURS)
    await approve(held, args={"amount": 150})
    await held.say("yes")
    clock.shift(timedelta(days=2))
    turn = await held.say(CODE)
    assert (turn.pending.kind, turn.pending.summary, desk.writes) == ("confirm", "Refund 150?", [])
