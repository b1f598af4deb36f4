"""The days that a date expression stands for, given its parts and today's date."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import TypeAlias

from dateutil.relativedelta import relativedelta

from surefoot.understanding.values.pack import Pack
from surefoot.understanding.values.shape import Unit

Period: TypeAlias = tuple[date, date]

_ONE: Mapping[Unit, relativedelta] = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}


def resolve(parts: Mapping[str, str], pack: Pack, today: date, *, past: bool) -> list[Period]:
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


def _day(day: date) -> Period:
    return day, day


def _number(numeral: str, pack: Pack) -> int:
    return int(numeral) if numeral.isascii() and numeral.isdigit() else pack.numbers.small[numeral]


def _whole(unit: Unit, day: date, pack: Pack) -> Period:
    """The calendar day, week, month or year that holds this day."""
    first = {
        "day": day,
        "week": day - timedelta((day.isoweekday() - pack.dates.week_starts) % 7),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return first, first + _ONE[unit] - _ONE["day"]


def _weekdays(parts: Mapping[str, str], pack: Pack, today: date, past: bool) -> list[date]:
    weekday = pack.dates.weekdays[parts["weekday"]]
    coming = today + timedelta((weekday - today.isoweekday()) % 7 or 7)
    gone = today - timedelta((today.isoweekday() - weekday) % 7 or 7)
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


def _relative(parts: Mapping[str, str], pack: Pack, today: date, past: bool) -> Period:
    unit = pack.dates.units[parts["unit"]]
    if "shift" in parts:
        whole = _whole(unit, today + _ONE[unit] * pack.dates.shifts[parts["shift"]], pack)
        return _day(whole[0].replace(day=_number(parts["day"], pack))) if "day" in parts else whole
    if "ahead" in parts:
        return _day(today + _ONE[unit] * _number(parts["ahead"], pack))
    if "ago" in parts:
        day = today - _ONE[unit] * _number(parts["ago"], pack)
        return _whole(unit, day, pack) if past else _day(day)
    return today - _ONE[unit] * _number(parts.get("past", "1"), pack) + _ONE["day"], today


def _absolute(parts: Mapping[str, str], pack: Pack, today: date, past: bool) -> list[Period]:
    year = int(parts["year"]) if "year" in parts else None
    if "year_shift" in parts:
        year = today.year + pack.dates.shifts[parts["year_shift"]]
    if "either" in parts:
        one, other = int(parts["either"]), int(parts["other"])
        orders = {(one, other), (other, one)}
        return sorted(p for month, day in orders for p in _on(year, month, day, today, past))
    day = _number(parts["day"], pack) if "day" in parts else None
    if "month_name" in parts:
        return _on(year, pack.dates.months[parts["month_name"]], day, today, past)
    if "month" in parts:
        return _on(year, _number(parts["month"], pack), day, today, past)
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
