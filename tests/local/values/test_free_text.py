import pytest

SLOTS = "order_id address amount"
FILLED = {"order_id": "PO1001"}


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("5 Main St, Springfield", "5 Main St, Springfield"),
        ("It's 5 Main St. Apt 40, St. Louis, thanks!", "5 Main St. Apt 40, St. Louis"),
        ("the new address is PO Box 1002, Leeds", "PO Box 1002, Leeds"),
        ("Rose Cottage, Kettle Green", "Rose Cottage, Kettle Green"),
        ("No. 5 Lamp Street", "No. 5 Lamp Street"),
        ("5 Main St\nSpringfield, IL 62704", "5 Main St\nSpringfield, IL 62704"),
        ("改成上海市浦东新区世纪大道１００号吧", "上海市浦东新区世纪大道１００号"),
        ("北京市朝阳区建国路88号，张三，13800138000", "北京市朝阳区建国路88号，张三，13800138000"),
    ],
)
def test_an_answer_is_kept_as_typed_and_fills_nothing_else(read, text, address):
    assert read(text, SLOTS, asked="address", orders=True, filled=FILLED) == {"address": address}


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("change the address of PO1001 to 5 Main St, Springfield", "5 Main St, Springfield"),
        ("change my address to 5 Main St for order PO1001 please", "5 Main St"),
        ("PO1001: the address is wrong, it should be 9 Elm Road", "9 Elm Road"),
        ("change the address on PO1001 from 5 Old St to 9 Elm Road", "9 Elm Road"),
        ("I want to change the address for PO1001 to Flat 2, 9 Elm Road.", "Flat 2, 9 Elm Road"),
        ("把PO1001的地址改成上海市南京路1号，谢谢", "上海市南京路1号"),
    ],
)
def test_a_lead_in_opens_text_that_was_not_asked_for(read, text, address):
    assert read(text, SLOTS) == {"order_id": "PO1001", "address": address}


@pytest.mark.parametrize(
    "text",
    [
        "I want to change the address",
        "收货地址好像填错了，能改一下吗",
        "the address is wrong",
        "change the address to my new one",
        "why do you need that?",
        "地址改成别的可以吗",
        "ok",
    ],
)
@pytest.mark.parametrize("asked", [None, "address"])
def test_talk_about_an_address_is_not_one(read, text, asked):
    assert read(text, SLOTS, asked=asked) == {}


@pytest.mark.parametrize("text", ["no, PO1002", "PO1002", "actually the mouse", "不对，是PO1002"])
def test_another_slot_can_be_corrected_while_text_is_asked_for(read, text):
    assert read(text, SLOTS, asked="address", orders=True, filled=FILLED) == {"order_id": "PO1002"}


@pytest.mark.parametrize("text", ["PO1002, 9 Elm Road", "9 Elm Road, and it's order PO1002"])
def test_a_clause_set_apart_fills_its_own_slot(read, text):
    assert read(text, SLOTS, asked="address") == {"order_id": "PO1002", "address": "9 Elm Road"}


@pytest.mark.parametrize("text", ["actually send it to 9 Elm Road", "no, 9 Elm Road"])
def test_an_address_can_be_corrected(read, text):
    assert read(text, SLOTS, filled={"address": "5 Main St"}) == {"address": "9 Elm Road"}


def test_a_reason_follows_because_and_keeps_its_numbers(read):
    found = read("refund 40 because it was $5 cheaper elsewhere", "amount reason")
    assert found == {"amount": "40", "reason": "it was $5 cheaper elsewhere"}
    assert read("取消吧，因为买错了", "reason") == {"reason": "买错了"}
    answer = "It broke because it fell. Not my fault"
    assert read(answer, "reason", asked="reason") == {"reason": answer}


def test_any_text_slot_is_opened_by_its_name(read):
    assert read("PO1001, note: Ring twice", "order_id note")["note"] == "Ring twice"


def test_a_list_of_text_is_split(read):
    found = read("ham, Olives and basil", "toppings", asked="toppings")
    assert found == {"toppings": ["ham", "Olives", "basil"]}


@pytest.mark.parametrize(
    "text", ["the address is 5 Old St, which is wrong", "地址是上海市南京路1号，填错了"]
)
def test_the_address_complained_of_is_not_the_new_one(read, text):
    assert read(text, SLOTS) == {}


@pytest.mark.parametrize(
    "text",
    [
        "yes, 40 is fine",
        "30 sounds better",
        "make it 30 then",
        "好的，我们小区能送吗",
        "don't send it to 9 Elm Road",
    ],
)
def test_a_remark_does_not_replace_an_address(read, text):
    assert "address" not in read(text, SLOTS, filled={"address": "5 Main St", "amount": "40"})


def test_a_town_that_is_spelled_like_a_choice_stays_in_the_address(read):
    found = read("5 Main St, Kettle", SLOTS, asked="address", orders=True, filled=FILLED)
    assert found == {"address": "5 Main St, Kettle"}
