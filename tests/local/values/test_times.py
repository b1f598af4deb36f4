from datetime import date, timedelta
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot import Slot

VISITS = {"a": "Tuesday 2pm", "b": "Tuesday 10am", "c": "Wednesday 9:30am"}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("3pm", "15:00:00"),
        ("half past 2", "14:30:00"),
        ("quarter to 3", "14:45:00"),
        ("twelve am", "00:00:00"),
        ("8 in the evening", "20:00:00"),
        ("早上八点零五", "08:05:00"),
        ("两点一刻", "14:15:00"),
        ("8", ("ambiguous", "08:00", "20:00")),
        ("25:00", ("invalid", "bad_time")),
        ("in the morning", ("no_time",)),
        *[
            (text, ("unsure",))
            for text in ("2-4pm", "after 3pm", "3pm EST", "三点多", "差十分三点")
        ],
    ],
)
def test_a_time_is_read_whole_or_not_at_all(read, text, found):
    assert read(text, "time", asked="time") == {"time": found}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a week on Friday", "2027-01-01"),
        ("two days before Jan 5", "2027-01-03"),
        ("twenty third of May next year", "2027-05-23"),
        ("the 31st", "2026-12-31"),
        ("大後天", "2026-12-26"),
        ("early March", ("no_day",)),
        ("Friday the 28th", ("invalid", "bad_date")),
        *[
            (text, ("unsure",))
            for text in (
                "the day after Monday",
                "first Monday of March",
                "Easter Monday",
                "周三之后",
            )
        ],
    ],
)
def test_a_day_is_read_whole_or_not_at_all(read, text, found):
    assert read(text, "day", asked="day") == {"day": found}


@pytest.mark.parametrize(
    "text", ["any day but Friday", "Monday's no good", "明天不行", "why Friday?"]
)
def test_a_day_that_is_turned_down_is_not_taken(read, text):
    assert read(text, "day", asked="day") == {}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.dates(date(1950, 1, 1), date(2045, 1, 1)), st.integers(1, 30))
def test_a_written_date_reads_back_with_its_year_and_offset(read, day, count):
    for text in (f"{day:%d %B %Y}", f"{day:%b} {day.day}, {day.year}", f"{day:%d/%m/%Y}"):
        assert read(text, "day", locale="en-GB") == {"day": str(day)}
        later = read(f"{count} days after {text}", "day", locale="en-GB")
        assert later == {"day": str(day + timedelta(count))}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("make it Wednesday", "2026-12-30T15:00:00"),
        ("4pm instead", "2026-12-28T16:00:00"),
        ("not Monday, Friday at 11", "2026-12-25T11:00:00"),
        ("改成明天下午三点半", "2026-12-24T15:30:00"),
    ],
)
def test_either_half_of_a_datetime_can_be_corrected(read, text, found):
    assert read(text, "when", filled={"when": "2026-12-28T15:00:00"}) == {"when": found}


def test_a_corrected_day_keeps_its_month(read):
    assert read("no, the 11th", "day", filled={"day": "2027-05-12"}) == {"day": "2027-05-11"}


def test_a_day_that_could_be_either_end_leaves_both_in_doubt(read):
    filled = {"start_date": "2027-05-12", "end_date": "2027-05-20"}
    assert read("May 14", "start_date end_date", filled=filled) == dict.fromkeys(
        filled, ("unsure", "unplaced")
    )


def test_a_second_thought_in_the_same_breath_is_asked_about(read):
    assert read("tomorrow at 3, no 4", "when", asked="when")["when"][0] == "several"
    assert read("40, no 30", "amount", asked="amount") == {"amount": ("several", "40", "30")}


@pytest.mark.parametrize(
    "text", ["Jan 3-6", "from the 3rd to the 6th of January", "3 nights from Jan 3", "1月3号到6号"]
)
def test_a_stay_fills_both_of_its_days(read, text):
    assert read(text, "start_date end_date") == {
        "start_date": "2027-01-03",
        "end_date": "2027-01-06",
    }


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Tuesday at 2pm", "a"),
        ("14:00", "a"),
        ("周二上午", "b"),
        ("can't do Tuesday, the Wednesday one", "c"),
        ("the 2nd", "b"),
        ("Tuesday", ("several", "a", "b")),
        ("Tuesday at 3pm", ("no_match",)),
    ],
)
def test_a_time_picks_its_choice(read, text, found):
    context = {"choices": {"visit": VISITS}, "shown": list(VISITS), "asked": "visit"}
    types = {"visit": Annotated[str, Slot(choices=VISITS)]}
    assert read(text, "visit", types=types, **context) == {"visit": found}


@pytest.mark.parametrize(
    ("locale", "found"),
    [
        ("en-US", {"day": "2027-03-04", "weight": 50000, "phone": "07911123456"}),
        ("en_GB", {"day": "2027-04-03", "weight": 50000, "phone": "+447911123456"}),
        ("fr-FR", {"day": "2027-04-03", "weight": 50, "phone": "07911123456"}),
    ],
)
def test_a_locale_settles_dates_numbers_and_phones(read, locale, found):
    typed = {"day": "03/04", "weight": "50,000", "phone": "07911 123456"}
    for slot, text in typed.items():
        assert read(text, slot, asked=slot, locale=locale) == {slot: found[slot]}


@pytest.mark.parametrize("text", ["the second one", "11am", "11"])
def test_a_time_slot_may_have_choices(read, text):
    hours = {"09:00:00": "09:00", "11:00:00": "11:00"}
    context = {"choices": {"time": hours}, "shown": list(hours), "asked": "time"}
    assert read(text, "time", **context) == {"time": "11:00:00"}


def test_the_end_of_a_stay_is_counted_from_its_start(read):
    found = read("starting Sunday, ending Friday", "start_date end_date")
    assert found == {"start_date": "2026-12-27", "end_date": "2027-01-01"}
