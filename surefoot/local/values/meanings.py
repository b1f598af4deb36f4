"""What a date or a time means to a date, period, time or datetime slot."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import TypeAlias

from dateutil.relativedelta import relativedelta

from surefoot.local.values import dates
from surefoot.local.values.assignment import accepts
from surefoot.local.values.calendar import Period
from surefoot.local.values.clock import Clock
from surefoot.local.values.cues import name_words
from surefoot.local.values.dates import Dated
from surefoot.local.values.message import Utterance
from surefoot.state import Problem
from surefoot.tools.slots import Parameter

Span: TypeAlias = tuple[int, int]
_BIRTH = {"birth", "birthday", "birthdate", "dob", "born"}
_LATELY = timedelta(days=92)
_DAWN = 6
_HELD_DAY, _HELD_TIME = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"\d\d:\d\d(?::\d\d)?")


def is_birth_date(parameter: Parameter) -> bool:
    return not _BIRTH.isdisjoint(name_words(parameter.name))


def one_of(
    message: Utterance, parameter: Parameter, span: Span, readings: Sequence[object]
) -> object:
    """The only reading that the slot's type allows, or the problem that there are more."""
    allowed = [reading for reading in readings if accepts(parameter, reading)] or readings[:1]
    given = message.text[slice(*span)]
    if len(allowed) > 1:
        return Problem(parameter.name, "ambiguous", given, tuple(map(_written, allowed)))
    reason = "bad_time" if parameter.kind == "time" else "bad_date"
    return allowed[0] if allowed else Problem(parameter.name, "invalid", given, reason=reason)


def _written(reading: object) -> str:
    if isinstance(reading, tuple):
        return " ~ ".join(dict.fromkeys(map(str, reading)))
    if isinstance(reading, datetime):
        return f"{reading:%Y-%m-%d %H:%M}"
    return f"{reading:%H:%M}" if isinstance(reading, time) else str(reading)


def possible_days(
    message: Utterance, parameter: Parameter, dated: Dated, after: date | None = None
) -> list[date] | None:
    """The days that the expression may mean to this slot. `None` if it is more than a day."""
    pack, today = message.pack, message.today
    is_birth = is_birth_date(parameter)
    periods = dated.readings(pack, today, past=is_birth)
    if (first := after or first_end(message, parameter)) and not (dated.offset or dated.weekday):
        periods = dates.near(dated.parts, pack, today, first, past=False)
    if dated.parts.keys() == {"day"} and not (dated.offset or dated.weekday):
        periods = _in_the_same_month(message, parameter, dated) or periods
    if any(first != last for first, last in periods) or (is_birth and dated.lacks_a_year):
        return None
    days = [day for day, _ in periods]
    if parameter.kind == "date" and days and not any(accepts(parameter, day) for day in days):
        # A type such as `PastDate` says which way to look.
        looking_back = [day for day, last in dated.readings(pack, today, past=True) if day == last]
        ahead = [day + relativedelta(years=1) for day in days if dated.lacks_a_year]
        return [day for day in (*looking_back, *ahead) if accepts(parameter, day)] or days
    if dated.lacks_a_year and not dated.weekday and len(days) == 1 and today - days[0] > _LATELY:
        return [days[0], days[0] + relativedelta(years=1)]
    return days


def _in_the_same_month(message: Utterance, parameter: Parameter, dated: Dated) -> list[Period]:
    """After "the 12th of May", "make it the 11th" is in May too, unless that day has gone."""
    with suppress(ValueError):
        held = date.fromisoformat(str(message.filled.get(parameter.name))[:10])
        day = held.replace(day=message.pack.number(dated.parts["day"]))
        if not (held >= message.today > day or day < (first_end(message, parameter) or day)):
            return [(day, day)]
    return []


def first_end(message: Utterance, parameter: Parameter) -> date | None:
    """The check-in day, from which "the 9th" is counted when it is given as the check-out day."""
    days = message.wanting("date")
    if len(days) == 2 and parameter is days[1] and not any(map(is_birth_date, days)):
        with suppress(ValueError):
            first = date.fromisoformat(str(message.filled.get(days[0].name)))
            return first if first >= message.today else None
    return None


def as_day(
    message: Utterance, parameter: Parameter, dated: Dated, after: date | None = None
) -> object:
    """The day for a slot. `after` is the first day of a stay that this one ends."""
    span, days = (dated.start, dated.end), possible_days(message, parameter, dated, after)
    if days is None:
        is_meant = message.asked == parameter.name or message.corrects
        given = message.text[slice(*span)]
        return Problem(parameter.name, "no_day", given) if is_meant else None
    return one_of(message, parameter, span, days)


def as_period(message: Utterance, parameter: Parameter, dated: Dated) -> object:
    """What a date means for a slot that takes a first and a last day."""
    readings: list[Period] = dated.readings(message.pack, message.today, past=True)
    if not dated.until and message.pack.dates.since.ending_at(message.folded, dated.start):
        readings = [(first, max(last, message.today)) for first, last in readings]
    return one_of(message, parameter, (dated.start, dated.end), readings)


def as_time(message: Utterance, parameter: Parameter, at: Clock) -> object:
    """What a clock time means for a slot that takes a time."""
    if at.is_part:
        is_meant = message.asked == parameter.name or message.corrects
        given = message.text[at.start : at.end]
        return Problem(parameter.name, "no_time", given) if is_meant else None
    times = at.likely if at.delay is None else [_after(message, at.delay).time()]
    return one_of(message, parameter, (at.start, at.end), times)


def as_datetime(
    message: Utterance, parameter: Parameter, span: Span, day: Dated | None, at: Clock | None
) -> object:
    """What a day, a time or both mean for a slot that takes the two together."""
    if at and at.delay is not None:
        return _in_zone(message, parameter, _after(message, at.delay))
    days = possible_days(message, parameter, day) if day else None
    times = at.likely if at and not at.is_part else None
    # "Make it Wednesday" keeps the time, and "make it 3pm" keeps the day. So does a partial one.
    name = parameter.name
    held = str(message.filled.get(name) or message.partial_datetimes.get(name, ""))
    if not day and (kept := _HELD_DAY.match(held)):
        days = [date.fromisoformat(kept[0])]
    if not at and (kept := _HELD_TIME.search(held)):
        times = (time.fromisoformat(kept[0]),)
    half = next((_written(each[0]) for each in (days, times) if each and len(each) == 1), "")
    if days is None or times is None:
        given = message.text[slice(*span)]
        return Problem(parameter.name, "no_day" if days is None else "no_time", given, half=half)
    # "Tonight at 1" is in the night that follows today, and to some people in the one before.
    is_late = at is not None and at.hours is not None and at.hours.stop > 24
    readings = [
        _in_zone(message, parameter, datetime.combine(on + timedelta(later), when))
        for on in days
        for when in times
        for later in (
            (0, 1) if when.hour < _DAWN and (is_late or _is_midnight(message, at)) else (0,)
        )
    ]
    meaning = one_of(message, parameter, span, readings)
    return replace(meaning, half=half) if isinstance(meaning, Problem) else meaning


def _is_midnight(message: Utterance, at: Clock | None) -> bool:
    return (
        at is not None and message.pack.times.named.root.get(message.folded[at.start : at.end]) == 0
    )


def _after(message: Utterance, delay: timedelta) -> datetime:
    now = message.now.replace(microsecond=0)
    if now.tzinfo is None:
        return now + delay
    return datetime.fromtimestamp(now.timestamp() + delay.total_seconds(), now.tzinfo)


def _in_zone(message: Utterance, parameter: Parameter, moment: datetime) -> datetime:
    """With the customer's zone if it is known, unless the slot's type asks for the other kind."""
    naive = moment.replace(tzinfo=None)
    aware = naive.replace(tzinfo=message.now.tzinfo) if message.now.tzinfo else naive.astimezone()
    preferred, other = (aware, naive) if message.now.tzinfo else (naive, aware)
    return other if accepts(parameter, other) and not accepts(parameter, preferred) else preferred
