from typing import Annotated

import pytest

from surefoot.tools.slots import Slot


@pytest.mark.parametrize(
    "text",
    [
        "po 1001",
        "#PO1001",
        "ＰＯ１００１",
        "查一下PO1001的物流",
        "where is po-1001?",
        "order 1001",
        "订单号是1001",
        "PO #1001",
        "PO1001.Thanks",
        "not PO1002, PO1001",
        "PO1001, yes po1001",
    ],
)
def test_an_id_is_read_as_people_type_it(read, text):
    assert read(text, "order_id amount") == {"order_id": "PO1001"}


@pytest.mark.parametrize(
    ("pattern", "text", "value"),
    [
        (r"#W\d{7}", "order w1234567", "#W1234567"),
        (r"#W\d{7}", "order 1234567", "#W1234567"),
        (r"[A-Z]{2}-\d{4}", "it is ab1234", "AB-1234"),
        (r"ORD-\d{4}-\d{3}", "ord 2026 001", "ORD-2026-001"),
        (r"\d{3}-\d{7}", "see 112-1234567", "112-1234567"),
        (r"\d{10}", "item 1234567890 broke", "1234567890"),
        (r"[A-Z0-9]{6}", "cancel zfa04y", "ZFA04Y"),
        (r"[A-Z]{2}\d+", "the price is 40", None),
        (r"\d+", "refund 40", None),
    ],
)
def test_other_patterns_are_followed(read, pattern, text, value):
    types = {"ref": Annotated[str, Slot(pattern=pattern)]}
    assert read(text, "ref", types=types).get("ref") == value


def test_bare_digits_are_completed_only_when_meant(read):
    assert read("1001", "order_id amount", asked="order_id") == {"order_id": "PO1001"}
    assert read("1001", "order_id amount", asked="amount", orders=True) == {"amount": "1001"}
    assert read("refund 1001", "order_id amount", orders=True) == {"order_id": "PO1001"}


def test_an_id_outside_the_choices_is_still_a_value(read):
    assert read("PO9999, the headphones", "order_id", orders=True) == {"order_id": "PO9999"}


def test_a_misshapen_id_is_reported(read):
    assert read("PO10x1", "order_id", asked="order_id") == {"order_id": ("invalid", "bad_id")}


def test_an_id_without_a_pattern_is_found_by_its_shape(read):
    assert read("I am Mia_Li_3668", "user_id") == {"user_id": "Mia_Li_3668"}
    assert read("my 2nd try", "user_id") == {}


def test_two_ids_are_a_list_or_a_question(read):
    assert read("PO1 and po2", "order_ids") == {"order_ids": ["PO1", "PO2"]}
    assert read("PO1 and po2", "order_id") == {"order_id": ("several", "PO1", "PO2")}


def test_two_slots_of_one_kind_need_their_cues(read):
    account = Annotated[str, Slot(pattern=r"AC\d+")]
    types = {"from_account": account, "to_account": account}
    slots = "from_account to_account"
    assert read("to AC2 from AC1", slots, types=types) == {
        "from_account": "AC1",
        "to_account": "AC2",
    }
    assert read("AC1 AC2", slots, types=types) == {}


@pytest.mark.parametrize(
    "text",
    ["I don't want PO1001", "不要PO1001了", "why isn't PO1001 here", "我不要耳机了", "no PO1001"],
)
def test_an_unwanted_order_is_still_the_one_meant(read, text):
    assert read(text, "order_id", orders=True) == {"order_id": "PO1001"}
