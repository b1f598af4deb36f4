"""Changing an answer, with a claim that is opened by one write and paid by another."""

from datetime import date
from decimal import Decimal
from typing import Annotated

import pytest

from surefoot import Refuse, Slot, procedure, tool

Pounds = Annotated[Decimal, Slot(currency="GBP")]
Car = Annotated[str, Slot(choices={"C1": "Ford", "C2": "Toyota"}, label="car")]
CLAIM, WHEN, VISIT = "make a claim", "When did it happen?", "Which day suits the fitter?"
TOO_LATE = "Sorry, I can't change that answer now."


@pytest.fixture
def writes():
    return []


@pytest.fixture
def chat_about(chat_with, writes):
    @tool(internal=True, confirm="Open a claim for {day}?", reply="It is open.")
    def open_claim(car_id: str, day: date) -> None:
        writes.append((car_id, str(day)))

    @tool(internal=True, confirm="Pay {amount}?", reply="Paid.")
    def pay(amount: Pounds) -> None:
        writes.append(amount)

    def chat_about(body, **options):
        claim = procedure(body, name="claim", examples=[CLAIM, "我要理赔"], **options)
        return chat_with([claim, open_claim, pay], locale="en-GB")

    return chat_about


async def repair(flow, car_id: Car):
    day = await flow.ask(WHEN, date)
    amount = await flow.ask("How much?", Pounds, name="amount")
    await flow.call("open_claim", car_id=car_id, day=day)
    await flow.call("pay", amount=amount)


async def fitting(flow):
    day = await flow.ask(WHEN, date)
    visit = await flow.ask(VISIT, date, name="visit")
    await flow.call("open_claim", car_id="C1", day=day)
    await flow.say(f"See you on {visit}.")


async def said(chat, *texts):
    return (await chat.say(*texts)).text


async def test_a_correction_is_acknowledged_unless_the_next_question_shows_it(chat_about):
    chat = chat_about(repair)
    text = await said(chat, CLAIM, "Ford", "actually it was the Toyota")
    assert text == f"Noted (car: Toyota (C2)).\n{WHEN}"
    text = await said(chat, "2031-05-06", "2000", "no, the amount is 1800")
    assert text == "Noted (amount: £1,800.00).\nOpen a claim for Tuesday, 6 May 2031?"
    assert await said(chat, "no, 2031-05-07") == "Open a claim for Wednesday, 7 May 2031?"
    # The write takes the car, but its confirmation does not show it.
    assert (await said(chat, "no, the Ford")).startswith("Noted (car: Ford (C1)).")


async def test_a_plain_tool_acknowledges_one_too(chat_with):
    @tool(examples=["book a fitter"])
    def book(car_id: Car, day: date) -> None: ...

    chat = chat_with([book])
    text = await said(chat, "book a fitter", "Ford", "actually the Toyota")
    assert text == "Noted (car: C2).\nWhat is the day?"


@pytest.mark.parametrize(
    "texts", [["no, make it 800"], ["the amount is wrong", "800"], ["no, $900", "£800"]]
)
async def test_an_answer_that_no_write_has_used_can_still_change(chat_about, writes, texts):
    chat = chat_about(repair)
    await chat.say(CLAIM, "Ford", "2031-05-06", "2000", "yes")
    assert await said(chat, *texts) == "Pay £800.00?"
    await chat.say("yes")
    assert writes == [("C1", "2031-05-06"), 800]


@pytest.mark.parametrize("text", ["no, it was the Toyota", "no, 2031-05-07", "the car is wrong"])
async def test_one_that_a_write_has_used_cannot(chat_about, writes, text):
    chat = chat_about(repair)
    reply = await said(chat, CLAIM, "Ford", "2031-05-06", "2000", "yes", text)
    assert (reply.startswith(TOO_LATE), reply.endswith("Pay £2,000.00?")) == (True, True)
    await chat.say("yes")
    assert writes == [("C1", "2031-05-06"), 2000]


async def test_nor_can_one_that_would_not_have_led_to_the_write(chat_about, writes):
    def not_seven(amount):
        return Refuse("seven", "Not seven.") if amount == 7 else None

    async def body(flow, amount: Pounds):
        if amount < 100:
            await flow.call("open_claim", car_id="C1", day=date(2031, 5, 6))
        await flow.call("pay", amount=amount)

    chat = chat_about(body, rules=[not_seven])
    assert (await said(chat, CLAIM, "40", "yes", "make it 400")).startswith(TOO_LATE)
    assert await said(chat, "make it 7") == "Not seven.\nPay £40.00?"
    assert await said(chat, "make it 50") == "Pay £50.00?"
    await chat.say("yes")
    assert writes == [("C1", "2031-05-06"), 50]


@pytest.mark.parametrize(
    ("pick", "happened", "visit"),
    [
        ("1", "2031-05-04", "2031-05-09"),
        ("the fitter", "2031-05-06", "2031-05-04"),
        ("the fitter, on 2031-05-12", "2031-05-06", "2031-05-12"),
    ],
)
async def test_a_value_that_fits_two_answers_is_asked_about(
    chat_about, writes, pick, happened, visit
):
    chat = chat_about(fitting)
    which = f"Which answer should I change to “4 May 2031”?\n1. {WHEN}\n2. {VISIT}"
    assert await said(chat, CLAIM, "2031-05-06", "2031-05-09", "sorry, it's 4 May 2031") == which
    assert ((await said(chat, "yes")).endswith(which), writes) == (True, [])
    assert (await said(chat, pick, "yes")).endswith(f"See you on {visit}.")
    assert writes == [("C1", happened)]


async def test_it_is_asked_about_once_in_chinese(chat_about):
    text = await said(chat_about(fitting), "我要理赔", "昨天", "明天", "改成下周三")
    assert text == f"您想把哪一项改成“下周三”？\n1. {WHEN}\n2. {VISIT}"


async def test_the_readings_of_a_date_are_written_as_a_confirmation_writes_them(chat_with):
    async def body(flow):
        await flow.say(str(await flow.ask(WHEN, date)))

    chat = chat_with([procedure(body, examples=[CLAIM])], locale="en")
    text = await said(chat, CLAIM, "5/6/2031")
    assert "Tuesday, May 6, 2031" in text
    assert await said(chat, "Thursday, June 5, 2031") == "2031-06-05"


@pytest.mark.parametrize(
    ("currency", "own", "foreign"),
    [
        ("GBP", ["£5", "5 pounds", "5 quid", "gbp 5", "5英镑"], ["$5", "5 bucks", "5元", "€5"]),
        ("USD", ["$5", "US$5", "5 dollars", "5美金"], ["A$5", "$5 CAD", "5 Canadian dollars"]),
        ("SGD", ["$5", "5 bucks", "5"], ["US$5", "5 euros"]),
        ("CNY", ["¥5", "￥5", "5块钱", "5 rmb", "5 yuan"], ["5美元", "5 yen", "5港币"]),
    ],
)
async def test_a_sum_in_another_currency_is_asked_for_again(build, currency, own, foreign):
    @tool(examples=["top up"])
    def top_up(amount: Annotated[Decimal, Slot(currency=currency)]) -> None: ...

    agent = build([top_up], embeddings=None)
    for number, text in enumerate([*own, *foreign]):
        await agent.send(f"s{number}", "top up", user_id="u1")
        turn = await agent.send(f"s{number}", text, user_id="u1")
        if text in own:
            assert getattr(turn.pending, "args", None) == {"amount": "5"}, text
        else:
            assert (turn.pending, f"“{text}”" in turn.text) == (None, True)
            assert f" {currency}" in turn.text.rpartition("”")[2]
