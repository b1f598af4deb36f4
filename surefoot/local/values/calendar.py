"""The days that a date expression stands for, given its parts and today's date."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import TypeAlias

from dateutil.relativedelta import relativedelta

from surefoot.local.values.pack import Pack
from surefoot.local.values.shape import Unit

Period: TypeAlias = tuple[date, date]
Parts: TypeAlias = Mapping[str, str]

_ONE: Mapping[Unit, relativedelta] = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_YEARS_AHEAD = 20  # A year of two digits may lie this far ahead, so "89" is 1989 and "30" is 2030.


def resolve(parts: Parts, pack: Pack, today: date, *, past: bool) -> list[Period]:
    """Every reading, or none for a day that does not exist. `past` says which way to look."""
    with suppress(ValueError, OverflowError):
        if "named_day" in parts:
            return [_day(today + timedelta(pack.dates.days[parts["named_day"]]))]
        if "weekday" in parts:
            return [_day(day) for day in _weekdays(parts, pack, today, past)]
        if "unit" in parts:
            return [_relative(parts, pack, today, past)]
        return _absolute(parts, pack, today, past)
    return []


def offset_of(parts: Parts, pack: Pack) -> relativedelta:
    """How far "two weeks from" or "a day before" moves a date."""
    count = pack.number(parts["ahead"]) if "ahead" in parts else -pack.number(parts["ago"])
    return _ONE[pack.dates.units[parts["unit"]]] * count


def _day(day: date) -> Period:
    return day, day


def _whole(unit: Unit, day: date, pack: Pack) -> Period:
    """The calendar day, week, month or year that holds this day."""
    week = day - timedelta((day.isoweekday() - pack.dates.week_starts) % 7)
    firsts = {"day": day, "month": day.replace(day=1), "year": day.replace(month=1, day=1)}
    first = firsts.get(unit, week)
    return first, first + _ONE[unit] - _ONE["day"]


def _weekdays(parts: Parts, pack: Pack, today: date, past: bool) -> list[date]:
    weekday = pack.dates.weekdays[parts["weekday"]]
    coming = today + timedelta((weekday - today.isoweekday()) % 7 or 7)
    gone = today - timedelta((today.isoweekday() - weekday) % 7 or 7)
    if "coming" in parts or "gone" in parts:
        return [coming if "coming" in parts else gone]
    word = parts.get("shift") or parts.get("loose_shift")
    if not word:
        return [gone if past else coming]
    shift = pack.dates.shifts[word]
    first, _ = _whole("week", today + timedelta(weeks=shift), pack)
    day = first + timedelta((weekday - first.isoweekday()) % 7)
    if "shift" in parts or (shift == 0 and (past or day >= today)):
        return [day]
    # To some "next Friday" is the coming one, and to others that of next week.
    return sorted({day, gone if shift < 0 else coming})


def _relative(parts: Parts, pack: Pack, today: date, past: bool) -> Period:
    unit = pack.dates.units[parts["unit"]]
    if "shift" in parts:
        whole = _whole(unit, today + _ONE[unit] * pack.dates.shifts[parts["shift"]], pack)
        return _day(whole[0].replace(day=pack.number(parts["day"]))) if "day" in parts else whole
    if "ahead" in parts or "ago" in parts:
        day = today + offset_of(parts, pack)
        return _whole(unit, day, pack) if past and "ago" in parts else _day(day)
    return today - _ONE[unit] * pack.number(parts.get("past", "1")) + _ONE["day"], today


def _year(parts: Parts, pack: Pack, today: date, past: bool) -> int | None:
    if "year_shift" in parts:
        return today.year + pack.dates.shifts[parts["year_shift"]]
    if "short_year" in parts:
        latest = today.year + (0 if past else _YEARS_AHEAD)
        return latest - (latest - int(parts["short_year"])) % 100
    return pack.number(parts["year"]) if "year" in parts else None


def _absolute(parts: Parts, pack: Pack, today: date, past: bool) -> list[Period]:
    year = _year(parts, pack, today, past)
    if "either" in parts:
        one, other = int(parts["either"]), int(parts["other"])
        orders = {(one, other), (other, one)}
        return sorted(p for month, day in orders for p in _on(year, month, day, today, past))
    day = pack.number(parts["day"]) if "day" in parts else None
    if "month_name" in parts:
        return _on(year, pack.dates.months[parts["month_name"]], day, today, past)
    if "month" in parts:
        return _on(year, pack.number(parts["month"]), day, today, past)
    if day is None:
        return [_whole("year", date(year, 1, 1), pack)] if year else []
    months = (today + _ONE["month"] * (-step if past else step) for step in range(3))
    days = (p for month in months for p in _on(month.year, month.month, day, today, past))
    return [p for p in days if (p[0] <= today if past else p[0] >= today)][:1]


def _on(year: int | None, month: int, day: int | None, today: date, past: bool) -> list[Period]:
    """With no year: the latest that has begun if looking back, else the nearest."""
    periods = []
    for candidate in [year] if year else range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            first = date(candidate, month, 1 if day is None else day)
            if year or not past or first <= today:
                periods.append((first, first if day else first + relativedelta(day=31)))
    return sorted(periods, key=lambda period: abs(period[0] - today))[:1]
