from typing import Annotated, Literal

import pytest

from surefoot import Slot

TOPPINGS = {"toppings": list[Literal["ham", "bacon", "olives", "tuna"]]}
OFFERS = {"discount": "20% discount", "upgrade": "Free upgrade to Fibre 500"}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("tuna as well", ["ham", "olives", "tuna"]),
        ("take the ham off", ["olives"]),
        ("no ham actually", ["olives"]),
        ("swap ham for tuna", ["olives", "tuna"]),
        ("add bacon and remove ham", ["olives", "bacon"]),
        ("no, bacon and tuna", ["bacon", "tuna"]),
        ("remove ham and olives", ("withdrawn",)),
        ("hold the olives", ("unsure",)),
    ],
)
def test_a_list_is_edited(read, text, found):
    filled = {"toppings": ["ham", "olives"]}
    assert read(text, "toppings", types=TOPPINGS, filled=filled) == {"toppings": found}


@pytest.mark.parametrize(
    ("text", "held", "address"),
    [
        ("sorry, 14 not 41", "41 Queens Road", "14 Queens Road"),
        ("Kings rather than Queens", "41 Queens Road", "41 Kings Road"),
        ("Leeds LS1 4AB", "41 Queens Road", "41 Queens Road, Leeds LS1 4AB"),
        ("不是18号，是28号", "文三路18号", "文三路28号"),
        ("3栋501室", "文三路18号", "文三路18号3栋501室"),
    ],
)
def test_an_address_is_amended_in_part(read, text, held, address):
    assert read(text, "address amount", filled={"address": held}) == {"address": address}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("I don't want a discount", {}),
        ("the discount is no good", {}),
        ("how much is the discount?", {}),
        ("upgrade, not discount", {"offer": "upgrade"}),
        ("from the discount to the upgrade", {"offer": "upgrade"}),
        ("the 500 one", {"offer": "upgrade"}),
        ("Fibre 900", {"offer": ("no_match",)}),
    ],
)
def test_an_offer_is_picked_only_when_it_is_wanted(read, text, found):
    context = {"choices": {"offer": OFFERS}, "shown": list(OFFERS), "asked": "offer"}
    types = {"offer": Annotated[str, Slot(choices=OFFERS)]}
    assert read(text, "offer", types=types, **context) == found


@pytest.mark.parametrize(
    ("pattern", "text", "value"),
    [
        (r"@\w+", "it is @ann_lee thanks", "@ann_lee"),
        (r"\d\d-\d\d-\d\d", "use 20-41-07 then", "20-41-07"),
        (r"[京沪][A-Z]\d{5}", "车牌京A12345的车", "京A12345"),
        (r"[A-Z]{6}", "about QWERTY please", "QWERTY"),
        (r"(?i)^(?:sn|imei)-\d+$", "unit IMEI-123 broke", "IMEI-123"),
        (r"\d{4}", "locker 4471 is stuck", "4471"),
        (r"[A-Z]{6}", "PLEASE HELP", None),
    ],
)
def test_a_pattern_is_found_wherever_it_stands(read, pattern, text, value):
    found = read(text, "code", types={"code": Annotated[str, Slot(pattern=pattern)]})
    assert found.get("code") == value


def test_a_slip_that_is_mended_in_the_same_message_is_dropped(read):
    assert read("PO1234, sorry I mean PO1243", "order_id") == {"order_id": "PO1243"}


def test_an_address_ends_before_the_time_of_the_move(read):
    found = read("I moved to 19 May Street, London last week", "address")
    assert found == {"address": "19 May Street, London"}
