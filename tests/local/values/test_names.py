import pytest

SLOTS = "recipient amount"
FILLED = {"recipient": "John", "amount": "50"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("to joe please", "joe"),
        ("Will Smith", "Will Smith"),
        ("send it to Mary-Jane O'Brien", "Mary-Jane O'Brien"),
        ("my friend Ludwig van Beethoven", "Ludwig van Beethoven"),
        ("British Gas plc", "British Gas plc"),
        ("hmm José I think", "José"),
        ("soy Ana", "Ana"),
        ("给李四吧", "李四"),
    ],
)
def test_a_name_is_taken_out_of_its_sentence(read, text, name):
    assert read(text, SLOTS, asked="recipient") == {"recipient": name}


@pytest.mark.parametrize(
    "text",
    [
        "my brother", "50 dollars", "42", "I changed my mind", "I am angry", "what is my balance",
        "not John", "good morning", "你们太笨了", "我是会员", "态度差",
    ],
)  # fmt: skip
@pytest.mark.parametrize("slot", ["recipient", "name", "address"])
def test_talk_is_no_name_and_no_address(read, text, slot):
    assert slot not in read(text, f"{slot} amount", asked=slot)


@pytest.mark.parametrize("text", ["send 50 to Jo on Friday", "send Jo 50 dollars", "给Jo转50"])
def test_a_first_message_gives_a_name(read, text):
    assert read(text, SLOTS) == {"recipient": "Jo", "amount": "50"}


@pytest.mark.parametrize("text", ["sorry, I meant Joe", "Joe not John", "not John, Joe"])
@pytest.mark.parametrize("asked", [None, "amount"])
def test_a_name_is_corrected_by_its_new_value(read, text, asked):
    assert read(text, SLOTS, filled=FILLED, asked=asked) == {"recipient": "Joe"}


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("I didn't mean John", "recipient"),
        ("not 50", "amount"),
        ("there is a typo in the amount", "amount"),
        ("can I change the recipient?", "recipient"),
        ("金额写错了", "amount"),
    ],
)
def test_a_value_is_taken_back_by_its_old_value_or_its_name(read, text, slot):
    assert read(text, SLOTS, filled=FILLED) == {slot: ("withdrawn",)}


@pytest.mark.parametrize(
    ("slot", "text", "is_taken"),
    [
        ("product", "yes", False),
        ("product", "no, you are useless", False),
        ("product", "the one I bought in May", True),
        ("reason", "ok", False),
        ("reason", "you are useless", True),
    ],
)
def test_only_prose_may_be_all_everyday_words(read, slot, text, is_taken):
    assert read(text, slot, types={slot: str}, asked=slot) == ({slot: text} if is_taken else {})


def test_a_whole_name_fills_both_of_its_slots(read):
    types = {"first_name": str, "last_name": str}
    found = read("I'm Ann Lee", "first_name last_name", types=types, asked="first_name")
    assert found == {"first_name": "Ann", "last_name": "Lee"}


@pytest.mark.parametrize(
    ("text", "city"),
    [
        ("new york please", "new york"),
        ("off to Rio de Janeiro on Friday", "Rio de Janeiro"),
        ("我要去上海", "上海"),
    ],
)
def test_a_place_is_taken_out_of_its_sentence(read, text, city):
    assert read(text, "city", asked="city") == {"city": city}
