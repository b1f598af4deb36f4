"""With no model, a stray word fills nothing, nothing that was given is lost, and repairs work."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest

from examples.broadband.desk import for_scenarios
from surefoot import Agent, Flow, Slot, procedure, tool

SHELVES = [f"{row}{side}" for row in "ABCDEFGHIJKLMN" for side in ("left", "right")]
CHAT = "My sister came over from abroad last month. The garden looks better after the rain. " * 5


@tool(examples=["pay someone", "我要转账"])
def pay(payee: str, amount: Decimal) -> None: ...


@tool(examples=["book a courier", "arrange a collection", "预约取件"])
def collect(name: str, address: str, day: date) -> None: ...


@tool(examples=["change my address", "修改地址"])
def move(address: str) -> None: ...


@tool(examples=["reserve a table", "订餐"])
def reserve(city: str, guests: int, terrace: bool) -> None: ...


@tool(examples=["pick a shelf", "选货架"])
def shelve(shelf: Annotated[str, Slot(choices=SHELVES)]) -> None: ...


@tool(examples=["choose an entrance"])
def enter(gate: Annotated[str, Slot(choices=["Gate 2", "Gate 3", "back"])]) -> None: ...


@tool(internal=True, confirm="Halve the price?")
def halve(paperless: bool) -> None: ...


@tool(internal=True, confirm="Close the account?")
def close() -> None: ...


@procedure(examples=["close my account", "I want to leave", "我要销户"], label="leaving")
async def leave(flow: Flow) -> None:
    if await flow.ask("Half price, or leave?", Literal["discount", "closure"]) == "discount":
        await flow.call(halve, paperless=await flow.ask("Paperless?", bool))
    else:
        await flow.call(close)


def speaker(agent, user_id):
    async def say(*texts):
        return [await agent.send("s", text, user_id=user_id) for text in texts][-1]

    return say


@pytest.fixture
async def say():
    tools = [pay, collect, move, reserve, shelve, enter, leave, halve, close]
    async with Agent(tools, db=":memory:") as agent:
        yield speaker(agent, "u")


@pytest.mark.parametrize(
    ("name", "correction", "payee"),
    [
        ("Omar", "Crikey, not 20, I meant 25", "Omar"),
        ("Omar", "Sorry Alexa, make it 25", "Omar"),
        ("Omar", "I meant 25. Cheers", "Omar"),
        ("Omar", "sorry, Oman, and make it 25", "Oman"),
        ("李娜", "老天，说错了，25", "李娜"),
    ],
)
async def test_an_outcry_in_a_correction_is_no_name(say, name, correction, payee):
    turn = await say("pay someone", name, "20", correction)
    assert turn.pending.args == {"payee": payee, "amount": "25"}


@pytest.mark.parametrize("word", ["back", "morning", "broken", "返回"])
async def test_an_everyday_word_is_no_city(say, word):
    assert "city" in (await say("reserve a table", word)).text


async def test_an_answer_with_a_second_number_is_asked_for_again(say):
    turn = await say("pay someone", "Omar", "the bill was for 90 in all, 45")
    assert (turn.pending, "amount" in turn.text) == (None, True)


@pytest.mark.parametrize(
    "note",
    [
        "Auto-reply: back on 3 March",
        "I'm out of the office until 3 March.",
        "Our team is travelling with poor access to mail and returns on 3 March.",
        "【自动回复】本人3月3日返岗",
    ],
)
async def test_an_auto_responder_gives_no_value(say, note):
    turn = await say("book a courier", "Ann Lee", "4 Mill Lane", note)
    assert (turn.pending, "day" in turn.text) == (None, True)


async def test_a_number_that_is_a_label_and_a_place_is_asked_about(say):
    assert list((await say("choose an entrance", "3")).choices) == ["Gate 3", "back"]
    assert (await say("back")).pending.args == {"gate": "back"}


@pytest.mark.parametrize(
    ("parts", "address"),
    [
        (["9 Oak Ave, Unit 2, Tulsa, OK 74103"], "9 Oak Ave, Unit 2, Tulsa, OK 74103"),
        (["9 Oak Ave", "Tulsa", "74103"], "9 Oak Ave, Tulsa, 74103"),
        (["4 Mill Lane", "Flat 2", "York", "YO1 7HH"], "4 Mill Lane, Flat 2, York, YO1 7HH"),
        (["广东省深圳市", "南山区科苑路15号", "2栋301室"], "广东省深圳市南山区科苑路15号2栋301室"),
        (["4 Mill Lane, York", "Crikey"], "4 Mill Lane, York"),
        (["4 Mill Lane", "perhaps"], "4 Mill Lane"),
        (["4 Mill Lane", "7 High Street"], "7 High Street"),
    ],
)
async def test_an_address_keeps_its_parts_and_takes_no_other(say, parts, address):
    assert (await say("change my address", *parts)).pending.args == {"address": address}


@pytest.mark.parametrize(
    ("repair", "slot"),
    [("go back", "address"), ("Ann Lee is wrong", "name"), ("地址写错了", "address")],
)
async def test_a_tools_earlier_question_is_put_again(say, repair, slot):
    assert slot in (await say("book a courier", "Ann Lee", "4 Mill Lane", repair)).text


@pytest.mark.parametrize("opening", [("reserve a table", "York"), ("订餐", "上海")])
@pytest.mark.parametrize(("button", "terrace"), [(0, True), (1, False)])
async def test_a_yes_or_no_question_has_buttons_that_answer_it(say, opening, button, terrace):
    buttons = list((await say(*opening, "2")).choices)
    assert len(buttons) == 2
    assert (await say(buttons[button])).pending.args["terrace"] is terrace


async def test_an_offer_of_a_person_has_buttons(say):
    yes, _ = (await say("this is useless")).choices
    assert (await say(yes)).pending.kind == "handoff"


@pytest.mark.parametrize("opening", ["pick a shelf", "选货架"])
async def test_a_long_list_goes_on_page_by_page(say, opening):
    first = await say(opening)
    *shown, more = first.choices
    assert (shown, "16" in first.text) == (SHELVES[:12], True)
    assert list((await say(more)).choices) == [*SHELVES[12:24], more]
    assert list((await say(more)).choices) == SHELVES[24:]
    assert (await say("2")).pending.args == {"shelf": SHELVES[25]}


@pytest.mark.parametrize(
    "change", ["I changed my mind, please close my account", "close my account", "算了，我要销户"]
)
async def test_a_change_of_mind_goes_back_to_the_question_that_chose_the_branch(say, change):
    assert "Half price, or leave?" in (await say("I want to leave", "discount", "yes", change)).text
    assert (await say("closure")).text == "Close the account?"


@pytest.mark.parametrize("answers", [["never mind"], ["closure", "no"], ["closure", "bye"]])
async def test_a_dropped_request_is_named(say, answers):
    assert "leaving" in (await say("I want to leave", *answers)).text


@pytest.mark.parametrize(
    ("middle", "is_told"),
    [("Please close my account. ", True), ("我要销户。", True), ("Thank you all so much. ", False)],
)
async def test_the_customer_is_told_of_a_request_in_a_long_messages_middle(say, middle, is_told):
    turn = await say(f"{CHAT}{middle}{CHAT}")
    assert ("not read all of it" in turn.text) is is_told


@pytest.mark.parametrize(
    ("text", "is_searched"), [("still broken!", False), ("还是不行", False), ("no internet", True)]
)
async def test_a_remark_with_no_subject_gets_no_article(tmp_path, text, is_searched):
    async with for_scenarios(str(tmp_path / "desk.db")) as agent:
        assert ("https://" in (await speaker(agent, "ann")(text)).text) is is_searched
