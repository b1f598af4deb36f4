from typing import Literal

import pytest


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("the second one", "PO1002"),
        ("2", "PO1002"),
        ("two", "PO1002"),
        ("第二个", "PO1002"),
        ("the last one", "PO1004"),
        ("倒数第二个", "PO1003"),
        ("PO1003", "PO1003"),
        ("#3", "PO1003"),
        ("number 3 please", "PO1003"),
        ("last month", "PO1001"),
        ("delivered", "PO1003"),
        ("not the first one, the second one", "PO1002"),
        ("1003", "PO1003"),
        ("7", ("no_match",)),
        ("the toaster", ("no_match",)),
        ("the wireless one", ("several", "PO1001", "PO1002")),
    ],
)
def test_an_answer_picks_from_the_list_and_is_no_amount(read, text, order):
    assert read(text, "order_id amount", orders=True, asked="order_id") == {"order_id": order}


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("where are the headphones", "PO1001"),
        ("my wireless mouse broke", "PO1002"),
        ("耳机到哪了", "PO1001"),
        ("last month's order", "PO1001"),
        ("my latest order", "PO1002"),
        ("the one that hasn't shipped", "PO1001"),
        ("还没发货的那个", "PO1001"),
        ("我想看看上个月的订单，收货地址好像填错了，能改一下吗？", "PO1001"),
        ("I'd like to see my order from last month, the address seems wrong", "PO1001"),
        ("not the mouse, the lamp", "PO1003"),
        ("不是无线耳机，是台灯", "PO1003"),
        ("this month's order", ("several", "PO1002", "PO1003")),
        ("my order from June", ("no_match",)),
    ],
)
def test_a_description_picks_a_choice(read, text, order):
    assert read(text, "order_id address", orders=True) == {"order_id": order}


@pytest.mark.parametrize(
    "text",
    [
        "cancel my order",
        "I want my order cancelled",
        "where is my delivery",
        "has it shipped yet",
        "I want to be refunded",
        "it should have come 3 days ago",
        "not the lamp",
        "that one",
        "wait a second",
        "退款",
        "我要取消订单",
        "怎么还没发货",
        "什么时候发货",
    ],
)
@pytest.mark.parametrize("asked", [None, "order_id"])
def test_the_words_of_a_request_pick_nothing(read, text, asked):
    assert read(text, "order_id", orders=True, asked=asked) == {}


def test_a_lone_choice_is_filled_only_when_pointed_at(read):
    choices = {"order_id": {"PO1": "Kettle, ordered 2026-11-02"}}
    assert read("cancel my order", "order_id", choices=choices) == {}
    assert read("cancel the kettle", "order_id", choices=choices) == {"order_id": "PO1"}


def test_a_passing_word_does_not_swap_a_choice_but_a_correction_does(read):
    context = {"orders": True, "asked": "amount", "filled": {"order_id": "PO1001"}}
    assert read("40, the price of a lamp", "order_id amount", **context) == {"amount": "40"}
    assert read("sorry, I meant the lamp", "order_id amount", **context) == {"order_id": "PO1003"}


@pytest.mark.parametrize(
    ("text", "charge"),
    [
        ("december fee", "F3"),
        ("I dispute the November fee", "F2"),
        ("the fee for Nov", ("several", "F1", "F2", "F3")),
        ("the may fee", "F1"),
        ("12月的话费", "F5"),
        ("退11月话费", "F4"),
        ("the October fee", ("no_match",)),
        ("refund the fee today", ("several", "F1", "F2", "F3")),
        ("the fee is too high, December was hard", ("several", "F1", "F2", "F3")),
        ("I got the lamp in December", "F6"),
    ],
)
def test_a_month_beside_a_word_of_the_labels_says_which(read, text, charge):
    labels = ["May fee", "November fee", "December fee", "11月话费", "12月话费", "Lamp, 2026-11-30"]
    choices = {"charge_id": {f"F{n}": label for n, label in enumerate(labels, 1)}}
    found = read(text, "charge_id", types={"charge_id": str}, choices=choices)
    assert found == {"charge_id": charge}


def test_a_list_takes_several_choices(read):
    found = read("the lamp and the kettle", "order_ids", orders=True)
    assert found == {"order_ids": ["PO1003", "PO1004"]}


def test_a_button_outranks_a_position(read):
    types = {"stars": Literal[2, 1]}
    assert read("1", "stars", types=types, asked="stars", shown=["2", "1"]) == {"stars": 1}


def test_enums_are_read_by_name(read):
    assert read("Next day, size m", "speed size") == {"speed": "next_day", "size": "M"}
    assert read("I'm sure it's fine", "size", asked="size") == {}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("yes please", True),
        ("no thanks", False),
        ("不需要", False),
        ("要", True),
        ("no idea", None),
        ("not sure", None),
        ("ok?", None),
        ("without gift wrap", False),
        ("不要礼品包装", False),
        ("add gift wrap", True),
        ("I don't want gift wrap", False),
    ],
)
def test_booleans(read, text, value):
    assert read(text, "gift_wrap", asked="gift_wrap").get("gift_wrap") is value
