"""A booking that is cancelled after an identity check and an offer."""

from typing import Annotated

import pytest

from surefoot import Slot, tool
from tests.procedures.desk import CODE, WHICH_CODE

Booking = Annotated[str, Slot(pattern=r"B\d{4}", label="booking")]
OFFER = "If you cancel, there is a fee of 12.50. Would you like to move the date instead?"
START = "cancel booking B1002"


@pytest.fixture
def chat(chat_with, desk):
    @tool(read_only=True, examples=["show my booking", "look up booking B1234"], reply="Found.")
    def show(booking_id: Booking) -> str:
        return booking_id

    @tool(internal=True, confirm="Cancel {booking_id}?")
    def cancel(booking_id: Booking) -> None:
        desk.writes.append(booking_id)

    async def body(flow, booking_id: Booking):
        if await flow.ask(OFFER, bool):
            await flow.say("We will move it.")
        else:
            await flow.call(cancel, booking_id=booking_id)

    examples = ["cancel my booking", "cancel booking B1234", "取消预订"]
    return chat_with(
        [*desk.with_body(body, examples=examples, needs=[desk.verified]), show, cancel]
    )


@pytest.mark.parametrize("text", ["sorry, I meant B1001", "no, B1001", "cancel booking B1001"])
async def test_the_waiting_request_is_corrected_during_its_check(chat, desk, text):
    assert (await chat.say(START, text)).text == f"Noted (booking: B1001).\n{WHICH_CODE}"
    await chat.say(CODE, "no", "yes")
    assert (desk.writes, desk.codes_sent) == (["B1001"], 1)


async def test_a_second_booking_does_not_replace_the_one_that_waits(chat, desk):
    await chat.say(START, "also cancel booking B1001", CODE, "no", "yes")
    assert desk.writes == ["B1002"]


async def test_a_wrong_booking_is_mended_and_not_looked_up(chat, desk):
    turn = await chat.say(START, CODE, "no", "sorry, wrong booking, it's B1001")
    assert turn.text == f"Noted (booking: B1001).\n{OFFER}"
    await chat.say("no", "yes")
    assert desk.writes == ["B1001"]


@pytest.mark.parametrize("text", ["yes cancel it", "好的，取消吧", "no, move it to 15 January"])
async def test_an_answer_that_may_mean_either_takes_no_branch(chat, text):
    assert (await chat.say(START, CODE, text)).text.endswith(OFFER)


@pytest.mark.parametrize(
    ("text", "reply"), [("yes, move it", "We will move it."), ("no, cancel it", "Cancel B1002?")]
)
async def test_an_answer_that_names_its_branch_takes_it(chat, text, reply):
    assert (await chat.say(START, CODE, text)).text == reply


@pytest.mark.parametrize(
    ("text", "codes"), [("不取消预订", 0), ("那不取消预订了", 0), ("不好意思，取消预订", 1)]
)
async def test_a_negated_verb_starts_nothing(chat, desk, text, codes):
    await chat.say(text)
    assert desk.codes_sent == codes
