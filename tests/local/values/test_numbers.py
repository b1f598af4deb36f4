import pytest


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("refund 40 on PO1001", "40"),
        ("$1,200.50", "1200.50"),
        ("1.200,50 €", "1200.50"),
        ("1 200,50 €", "1200.50"),
        ("40,50 €", "40.50"),
        ("1,200,000", "1200000"),
        ("1,234", "1234"),
        ("give me forty", "40"),
        ("a hundred and twenty-five dollars", "125"),
        ("forty dollars and fifty cents", "40.50"),
        ("50 cents", "0.50"),
        ("1.5k", "1500"),
        ("USD40", "40"),
        ("40usd", "40"),
        ("４０元", "40"),
        ("赔我两百块", "200"),
        ("补偿两百五", "250"),
        ("赔我十五块五", "15.5"),
        ("三块五毛", "3.5"),
        ("退1.5万", "15000"),
        ("3千5", "3500"),
        ("PO1001赔偿50", "50"),
        ("PO1001 40", "40"),
        ("PO1001 - 40", "40"),
        ("it's 3 days late and 2 lamps broke, I want 30 back", "30"),
        ("晚了三天，赔我30吧", "30"),
    ],
)
def test_amounts_are_read_as_people_type_them(read, text, amount):
    assert read(text, "order_id amount")["amount"] == amount


@pytest.mark.parametrize(
    "text",
    [
        "refund PO1001", "refund po 1001", "refund order 1001", "refund #1001", "refund INV-2044",
        "refund for 2026-11-14", "refund for 14 November", "refund for 03/04", "it is 3 days late",
        "call me on 415-555-2671", "send it to 40 Elm Road", "refund my iPhone 15",
        "I bought 2 lamps", "give me 20% back", "refund that one", "it came at 10:30",
        "a few hundred dollars", "the lamp cost $59", "花了200块", "I want one",
        "I waited for 2 and a half weeks", "I don't want 40",
        "帮我查一下", "一块退了吧", "11月14日买的", "等了5天", "买了两个",
        "我十分生气", "赔三四块", "赔几十块", "电话是13800138000", "送到人民路100号", "赔一点",
    ],
)  # fmt: skip
def test_other_digits_are_never_an_amount(read, text):
    assert read(text, "amount") == {}


@pytest.mark.parametrize("text", ["1,200", "1.200", "$1,200", "１，２００元"])
def test_a_lone_mark_before_three_digits_is_asked_about(read, text):
    assert read(text, "amount") == {"amount": ("ambiguous", "1200", "1.20")}


def test_each_offered_reading_reads_back_one_way(read):
    _, *options = read("1.234", "weight", asked="weight")["weight"]
    assert [read(o, "weight", asked="weight")["weight"] for o in options] == [1234, 1.234]


@pytest.mark.parametrize(
    "text", ["-40", "refund -$40", "$-40", "minus forty", "−40", "赔-40元", "负40"]
)
def test_a_negative_amount_stays_negative(read, text):
    assert read(text, "amount", asked="amount") == {"amount": ("invalid", "greater_than", "0")}


def test_a_refused_value_says_why(read):
    assert read("40.555", "amount") == {"amount": ("invalid", "decimal_max_places", "2")}
    assert read("1,2,3", "amount") == {"amount": ("invalid", "bad_number")}
    assert read("2.5", "quantity") == {"quantity": ("invalid", "int_from_float")}


def test_two_amounts_are_asked_about(read):
    assert read("40 or 50", "amount", asked="amount") == {"amount": ("several", "40", "50")}
    assert read("1 dollar or 50 cents", "amount") == {"amount": ("several", "1", "0.50")}


@pytest.mark.parametrize(
    "text",
    ["make it 30", "not 40 but 30", "30, not 40", "30 instead of 40", "change 40 to 30",
     "no, thirty", "no 30", "不是40，是30", "改成30", "把40改成30", "改成三十"],
)  # fmt: skip
def test_a_correction_lands_in_the_filled_slot(read, text):
    filled = {"order_id": "PO1001", "amount": "40"}
    assert read(text, "order_id amount", filled=filled) == {"amount": "30"}


def test_an_answer_fills_only_the_slot_asked_for(read):
    assert read("3", "amount quantity", asked="quantity") == {"quantity": 3}
    assert read("3", "amount quantity", asked="amount") == {"amount": "3"}
    assert read("3", "amount quantity") == {}


def test_counts_and_amounts_are_told_apart(read):
    both = {"amount": "40", "quantity": 2}
    assert read("2 items for $40", "amount quantity") == both
    assert read("quantity 2, amount 40", "amount quantity") == both
    assert read("两件，一共40元", "amount quantity") == both


@pytest.mark.parametrize(("name", "value"), [("refundAmount", 40), ("fee", 40), ("seats", None)])
def test_an_integer_takes_a_sum_only_if_named_as_money(read, name, value):
    assert read("$40", name, types={name: int}).get(name) == value


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("weeks", "10 days", None),
        ("weeks", "two months", None),
        ("weeks", "十天", None),
        ("pause_minutes", "2 hours", None),
        ("weeks", "one week", 1),
        ("weeks", "两个星期", 2),
        ("rental_days", "3 business days", 3),
        ("hours", "2 hrs", 2),
        ("duration", "10 days", 10),
    ],
)
def test_a_slot_named_for_a_unit_takes_no_other(read, name, text, value):
    assert read(text, name, types={name: int}, asked=name).get(name) == value


def test_a_count_of_the_chosen_thing_is_no_amount(read):
    found = read("refund 40 for 2 lamps", "order_id amount", orders=True)
    assert found == {"order_id": "PO1003", "amount": "40"}
    assert read("2 lamps", "order_id amount", orders=True, asked="amount") == {"order_id": "PO1003"}


def test_a_dump_of_numbers_gives_nothing(read):
    assert read("$1 " * 6000, "amount") == {}
