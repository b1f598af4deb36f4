from datetime import datetime

import pytest
from pydantic import FutureDate


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2027-01-05", "2027-01-05"),
        ("25/12/2026", "2026-12-25"),
        ("12/25", "2026-12-25"),
        ("Jan 5th", "2027-01-05"),
        ("the 5th of January, 2028", "2028-01-05"),
        ("tomorrow", "2026-12-24"),
        ("in three days", "2026-12-26"),
        ("on Friday", "2026-12-25"),
        ("2 weeks ago", "2026-12-09"),
        ("next Monday", "2026-12-28"),
        ("后天", "2026-12-25"),
        ("下周五", "2027-01-01"),
        ("2027年1月5日", "2027-01-05"),
        ("十二月二十八号", "2026-12-28"),
        ("下个月3号", "2027-01-03"),
        ("三天后", "2026-12-26"),
        ("28号", "2026-12-28"),
        ("03/04", ("ambiguous", "2027-03-04", "2027-04-03")),
        ("next Friday", ("ambiguous", "2026-12-25", "2027-01-01")),
        ("February 30", ("invalid", "bad_date")),
        ("2026-13-01", ("invalid", "bad_date")),
    ],
)
def test_dates(read, text, day):
    assert read(text, "day", asked="day") == {"day": day}


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last month", "2026-11-01", "2026-11-30"),
        ("上周", "2026-12-14", "2026-12-20"),
        ("in February", "2026-02-01", "2026-02-28"),
        ("去年", "2025-01-01", "2025-12-31"),
        ("the past 7 days", "2026-12-17", "2026-12-23"),
        ("最近三天", "2026-12-21", "2026-12-23"),
        ("from Nov 3 to Nov 9", "2026-11-03", "2026-11-09"),
        ("查一下上个月", "2026-11-01", "2026-11-30"),
        ("11月3日到9日", "2026-11-03", "2026-11-09"),
        ("since October", "2026-10-01", "2026-12-23"),
        ("yesterday", "2026-12-22", "2026-12-22"),
        ("from March to May", "2026-03-01", "2026-05-31"),
    ],
)
def test_periods_include_both_ends(read, text, first, last):
    assert read(text, "period") == {"period": [first, last]}


@pytest.mark.parametrize("text", ["may I ask something", "查一下月卡", "PO1001"])
def test_everyday_words_are_not_dates(read, text):
    assert read(text, "day period", asked="period") == {}


def test_two_date_slots_go_by_their_cues(read):
    both = {"start_date": "2027-01-03", "end_date": "2027-01-09"}
    assert read("from Jan 3 to Jan 9", "start_date end_date") == both
    assert read("从1月3日到1月9日", "start_date end_date") == both
    assert read("Jan 3", "start_date end_date") == {}


def test_a_datetime_is_not_taken_for_midnight(read):
    assert read("tomorrow at 3pm", "at", types={"at": datetime}) == {"at": "2026-12-24T15:00:00"}
    assert read("tomorrow", "at", types={"at": datetime}) == {"at": ("no_time",)}


def test_a_date_that_the_type_refuses_says_why(read):
    assert read("2001-01-01", "at", types={"at": FutureDate}) == {"at": ("invalid", "date_future")}


def test_a_range_that_may_be_gone_or_to_come_is_asked_about(read):
    code, gone, coming = read("Jan 3 to Jan 9", "period")["period"]
    assert code == "ambiguous"
    assert read(gone, "period") == {"period": ["2026-01-03", "2026-01-09"]}
    assert read(coming, "period") == {"period": ["2027-01-03", "2027-01-09"]}
