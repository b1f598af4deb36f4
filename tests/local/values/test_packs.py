import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.errors import DefinitionError
from surefoot.local.values import check_pack
from surefoot.text.language import load_language

GERMAN = """
[talk]
negations = ["nicht"]
[numbers]
decimal_mark = ","
spelled_in = ["de"]
spelled = ["/[a-zäöü]{0,20}(?:zig|hundert)/"]
currencies = ["euro"]
[dates]
formats = ['<day>\\. <month_name>', '<shift> <unit>']
months = { "März" = 3 }
units = { monat = "month" }
shifts = { letzten = -1 }
[choices]
positions = ["zweite"]
ordinals = { zweite = 2 }
[text.topics.reason]
leads = ["weil"]
"""
SLOTS = "order_id amount quantity day period size gift_wrap address reason toppings email phone"
PIECES = [
    *"0123456789 ,.-/#$@:+\n\0\ud800İ²，。十百万两块毛点年月日号第负",
    "PO", "1001", "000", "9" * 30,
    "not ", "forty ", "hundred ", "point ", " and ", " cents", "last ", "month", " ago", " days",
    " to ", "May ", "Friday", "address is ", "because ", "改成", "上个", "周", "the lamp", "k",
]  # fmt: skip


def pack(folder, content):
    (folder / "values.toml").write_text(content, encoding="utf-8")
    return folder


def test_a_third_language_needs_only_a_pack(read, tmp_path):
    german = {"languages": [pack(tmp_path, GERMAN)]}
    check_pack(load_language(tmp_path))
    found = read("nicht 30 Euro, vierzig Euro für po 1001, weil es kaputt ist", SLOTS, **german)
    assert found == {"order_id": "PO1001", "amount": "40", "reason": "es kaputt ist"}
    assert read("1.234 Euro am 3. März", "amount day", **german) == {
        "amount": "1234",
        "day": "2027-03-03",
    }
    assert read("letzten Monat", "period", **german) == {"period": ["2026-11-01", "2026-11-30"]}
    found = read("die zweite", "order_id", orders=True, asked="order_id", **german)
    assert found == {"order_id": "PO1002"}


@pytest.mark.parametrize(
    "form", ["<weekday>?<day>[.(]", "(?:<weekday> )?<day>\\.", "<weekday>|<day>\\."]
)
def test_a_date_format_needs_none_of_its_optional_words(read, tmp_path, form):
    content = f"[dates]\nformats = ['{form}']\nweekdays = {{ montag = 1 }}"
    assert read("am 28.", "day", languages=[pack(tmp_path, content)]) == {"day": "2026-12-28"}


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("[numbers]\ncurency = []", "numbers.curency"),
        ("[talk]\nyes = ['/(/']", "not a regular expression"),
        ("[talk]\nyes = ['/a*/']", "matches empty text"),
        ("[talk]\nyes = ['/(?i)a/']", "not a regular expression"),
        ("[dates]\nformats = ['<dya>']", "no placeholder 'dya'"),
        ("[dates]\nformats = ['<ago> back']", "too few placeholders"),
        ("[dates]\nmonths = { smarch = 13 }", "dates.months.smarch"),
    ],
)
def test_a_wrong_pack_is_refused_with_its_fault(tmp_path, content, fault):
    with pytest.raises(DefinitionError, match=fault):
        check_pack(load_language(pack(tmp_path, content)))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    text=st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
    asked=st.sampled_from([None, *SLOTS.split()]),
    filled=st.sampled_from([{}, {"order_id": "PO1001", "amount": "40", "address": "5 Main St"}]),
)
def test_any_text_gives_storable_values_for_known_slots(read, text, asked, filled):
    found = read(text, SLOTS, asked=asked, filled=filled, orders=True)
    assert found.keys() <= set(SLOTS.split())
    assert b"\\u0000" not in json.dumps(found, ensure_ascii=False).encode()
