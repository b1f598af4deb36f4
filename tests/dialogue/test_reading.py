"""A message is read whole, or else a model or the customer is asked."""

from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

import pytest
import time_machine
from pydantic import BaseModel

from surefoot import Agent, Context, DefinitionError, Refuse, Slot, tool
from surefoot.demo.desk import build_agent
from surefoot.testing import ScriptedModel, call

SENDING = ["send money", "make a transfer", "pay 20 to Alex", "transfer 5 to a friend"]
FREEZING = ["freeze my card", "block my card", "I've lost my card", "stop the card"]


def within_limit(amount: Decimal) -> Refuse | None:
    return Refuse("over_limit", "The most is 500.") if amount > 500 else None


@tool(examples=SENDING, rules=[within_limit])
def transfer(recipient: str, amount: Decimal) -> None:
    """Use to send money."""


@tool(examples=FREEZING, not_examples=["I need a new card", "order me a replacement card"])
def freeze_card() -> None:
    """Use to freeze the card."""


@tool(examples=["book a visit", "book me in"])
def book(name: str, when: datetime) -> None:
    """Use to book."""


async def talk(*messages, tools=(transfer, freeze_card, book), **options):
    async with Agent(tools, db=":memory:", embeddings=None, **options) as agent:
        turns = [await agent.send("s", text, user_id="u") for text in messages]
        assert (await agent.replay("s")).diverged is None
    return turns


async def test_a_value_that_a_rule_refuses_is_asked_for_again():
    refused, again = await talk("send 900 to Joe", "400")
    assert refused.text == "The most is 500.\nWhat is the amount?"
    assert again.pending.args == {"recipient": "Joe", "amount": "400"}


async def test_a_value_that_is_taken_back_is_asked_for_again():
    turns = await talk("send money", "John", "I didn't mean John", "to Joe", "40")
    assert turns[2].text == "What is the recipient?"
    assert turns[4].pending.args == {"recipient": "Joe", "amount": "40"}


@pytest.mark.parametrize(
    "text", ["the amount is wrong", "no, wrong amount", "can I change the amount?"]
)
async def test_a_slot_is_taken_back_by_its_name_though_another_tool_speaks_of_it(text):
    @tool(read_only=True, examples=["what amount do I have", "is the amount right", "change left"])
    def balance() -> str:
        """Use to see the balance."""
        return "100"

    _, turn = await talk("send 40 to Joe", text, tools=[transfer, balance])
    assert turn.text == "What is the amount?"


async def test_giving_up_with_a_reason_drops_the_request():
    _, turn = await talk("send 40 to Joe", "forget it, I'll give him cash")
    assert (turn.status, turn.pending, turn.receipts) == ("done", None, [])


async def test_an_insult_in_place_of_a_name_gets_the_offer_of_a_person():
    _, turn = await talk("send money", "you are useless")
    assert "What is the recipient?" in turn.text
    assert "colleague" in turn.text


@pytest.mark.parametrize(
    "text",
    [
        "unfreeze my card", "my wife blocked her card", "I already froze my card",
        "why did you freeze my card", "I found my card", "cancel the transfer",
        "how much does it cost to send money", "I need a replacement card",
    ],
)  # fmt: skip
async def test_a_look_alike_starts_no_write_and_goes_to_a_model_if_there_is_one(text):
    async with Agent([transfer, freeze_card], db=":memory:", embeddings=None) as agent:
        assert (await agent.understand(text)).intent is None
    (turn,) = await talk(text, model=ScriptedModel(["I see."]))
    assert turn.text == "I see."


@pytest.mark.parametrize("text", ["I've lost my card", "my son borrowed it, please block my card"])
async def test_circumstances_do_not_hide_a_request(text):
    (turn,) = await talk(text)
    assert turn.pending.tool == "freeze_card"


async def test_words_left_over_go_to_the_model_at_once_and_a_whole_reading_does_not():
    model = ScriptedModel([call("transfer", recipient="Joe", amount=20)])
    (turn,) = await talk("send half of 40 to Joe", model=model)
    assert (turn.pending.args["amount"], len(model.prompts)) == ("20", 1)
    (turn,) = await talk("send 40 to Joe", model=model)
    assert (turn.pending.args["amount"], len(model.prompts)) == ("40", 1)


async def test_a_number_that_no_slot_takes_goes_to_the_model():
    model = ScriptedModel(["Which of your cards is that?"])
    (turn,) = await talk("freeze my card 2", model=model)
    assert (turn.text, turn.pending) == ("Which of your cards is that?", None)


async def test_a_nested_value_in_a_first_message_goes_to_the_model():
    class Guest(BaseModel):
        name: str
        born: date

    @tool(examples=["add a guest"])
    def add_guest(guest: Guest) -> None:
        """Use to add a guest."""

    guest = {"name": "Ann", "born": "1990-05-01"}
    model = ScriptedModel([call("add_guest", guest=guest)])
    (turn,) = await talk("add a guest: Ann, 1990-05-01", tools=[add_guest], model=model)
    assert turn.pending.args == {"guest": guest}


@time_machine.travel(datetime(2027, 3, 10, 12, tzinfo=UTC))
async def test_a_datetime_carries_the_customers_zone():
    (turn,) = await talk("book me in tomorrow at 3pm, my name is Ann", time_zone="Asia/Tokyo")
    assert turn.pending.args == {"name": "Ann", "when": "2027-03-11T15:00:00+09:00"}


async def test_the_hosts_reader_goes_first_and_is_not_called_by_a_replay():
    heard = []

    async def all_of_it(ctx: Context, said: str, recipient: str) -> Decimal | None:
        heard.append((ctx.user_id, recipient))
        if "boom" in said:
            raise RuntimeError("the balance service is down")
        return Decimal("812.40") if "all" in said else None

    @tool(examples=SENDING)
    def pay(recipient: str, amount: Annotated[Decimal, Slot(parse=all_of_it)]) -> None:
        """Use to send money."""

    turns = await talk("send money to Joe", "boom", "all 3 pots", "no, 40", tools=[pay])
    assert [turn.pending and turn.pending.args["amount"] for turn in turns] == [
        None,
        None,
        "812.40",
        "40",
    ]
    assert heard == [("u", "Joe")] * 4


async def test_a_built_in_can_parse_and_its_value_is_held_to_the_type():
    @tool(examples=["set the level"])
    def set_level(level: Annotated[int, Slot(parse=float)]) -> None:
        """Use to set the level."""

    _, refused, taken = await talk("set the level", "2.5", "1e3", tools=[set_level])
    assert (refused.pending, taken.pending.args) == (None, {"level": 1000})


@pytest.mark.parametrize("parse", ["float", lambda: 1, lambda text, colour: 1])
def test_a_reader_that_cannot_be_called_fails_when_the_agent_is_built(parse):
    @tool
    def set_level(level: Annotated[int, Slot(parse=parse)]) -> None: ...

    with pytest.raises(DefinitionError, match="parse"):
        Agent([set_level], db=":memory:")


async def test_the_demo_knows_an_order_by_its_product_and_keeps_it(tmp_path):
    async with build_agent(tmp_path / "desk.db") as agent:
        found = await agent.send("s", "where is my keyboard?", user_id="alice")
        kept = await agent.send("s", "keep it please", user_id="alice")
    assert found.text.startswith("Order PO1004: Keyboard")
    assert (kept.pending, kept.choices) == (None, {})


Dishes = Annotated[
    list[str],
    Slot(choices={"soup": {"en": "Soup", "zh": "例汤"}, "rice": {"en": "Rice", "zh": "米饭"}}),
]


@tool(examples=["order food", "点餐"])
def order_food(dishes: Dishes, city: str) -> None:
    """Use to order."""


@pytest.mark.parametrize(
    ("text", "args"),
    [
        ("no rice", {"dishes": ["soup"], "city": "Leeds"}),
        ("不要米饭", {"dishes": ["soup"], "city": "Leeds"}),
        ("no, to York", {"dishes": ["soup", "rice"], "city": "York"}),
        ("no thanks", None),
        ("No, Thank You", None),
    ],
)
async def test_a_no_that_names_a_value_changes_it(text, args):
    _, turn = await talk("order food: soup and rice, to Leeds", text, tools=[order_food])
    assert (turn.pending and turn.pending.args, turn.receipts) == (args, [])


async def test_an_answer_that_looks_like_another_request_stays_an_answer():
    @tool(read_only=True, examples=["are you open tomorrow afternoon", "open on Friday afternoon?"])
    def opening_hours() -> str:
        """Use to say when we are open."""
        return "9 to 5"

    turns = await talk("book me in", "Ann", "tomorrow afternoon", tools=[book, opening_hours])
    assert turns[-1].text.startswith("For “tomorrow afternoon”, I need the time of day.")


@time_machine.travel(datetime(2027, 3, 10, 12, tzinfo=UTC))
@pytest.mark.parametrize(
    "messages",
    [
        ("book me in", "Ann", "Friday afternoon", "3"),
        ("book me in", "Ann", "3pm", "Friday"),
        ("book me in on Friday", "Ann", "3pm"),
        ("book me in", "Ann", "Friday at 8", "no, 3pm"),
    ],
)
async def test_a_day_and_its_time_may_come_in_two_messages(messages):
    turns = await talk(*messages, time_zone="UTC")
    assert turns[-1].pending.args == {"name": "Ann", "when": "2027-03-12T15:00:00Z"}


async def test_half_of_a_time_does_not_outlive_its_request():
    turns = await talk("book me in on Friday", "never mind", "book me in", "Ann", "3pm")
    assert turns[-1].pending is None


async def test_the_hosts_reader_can_give_a_nested_value():
    class Point(BaseModel):
        x: int
        y: int

    def as_point(text: str) -> Point:
        x, y = text.split("/")
        return Point(x=int(x), y=int(y))

    @tool(examples=["move the pin"])
    def move(to: Annotated[Point, Slot(parse=as_point)]) -> None:
        """Use to move the pin."""

    _, turn = await talk("move the pin", "3/4", tools=[move])
    assert turn.pending.args == {"to": {"x": 3, "y": 4}}


async def test_a_first_message_sets_the_language_of_labels_by_its_script():
    (turn,) = await talk("点餐：例汤、米饭，2份", tools=[order_food])
    assert turn.text.startswith("请提供")


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("could it be 60?", "60"),
        ("40 is too little, 60 will do", "60"),
        ("why 60?", "40"),
        ("does it cost 2 dollars to send?", "40"),
    ],
)
async def test_a_question_changes_a_value_only_if_it_offers_one(text, amount):
    _, turn = await talk("send 40 to Joe", text)
    assert (turn.pending.args["amount"], turn.receipts) == (amount, [])


async def test_a_clause_of_bare_values_is_no_second_request():
    account = Annotated[str, Slot(choices={"s": "Savings account", "c": "Current account"})]

    def pay(amount: Decimal, account: account) -> None: ...
    def balance(account: account) -> str: ...

    tools = [
        tool(pay, examples=["pay my bill", "pay 5 on my bill"]),
        tool(balance, read_only=True, examples=["savings account", "current account balance"]),
    ]
    (turn,) = await talk("pay $20 on my bill, savings account", tools=tools)
    assert turn.pending.args == {"amount": "20", "account": "s"}
