"""What a message's dates and times give to date, period, time and datetime slots."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import TypeAlias

from dateutil.relativedelta import relativedelta

from surefoot.text.language import Language
from surefoot.tools.slots import Parameter
from surefoot.understanding.values import clock, dates
from surefoot.understanding.values.assignment import accepts
from surefoot.understanding.values.calendar import Period, offset_of
from surefoot.understanding.values.clock import Clock
from surefoot.understanding.values.cues import name_words
from surefoot.understanding.values.dates import Dated
from surefoot.understanding.values.found import Problem
from surefoot.understanding.values.message import NUMERIC, Mention, Message
from surefoot.understanding.values.pack import longest, merged

_Span: TypeAlias = tuple[int, int]

_BIRTH = {"birth", "birthday", "birthdate", "dob", "born"}
_DAYS = {"day", "either", "weekday", "named_day"}
_LATELY = timedelta(days=92)
_DAWN = 6
_HELD_DAY, _HELD_TIME = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"\d\d:\d\d(?::\d\d)?")


@dataclass
class Moments:
    """The dates and times of a message that no choice has claimed."""

    dates: list[Dated]
    clocks: list[Clock]


def find(message: Message, *, has_timetable: bool) -> Moments:
    """Take every date and time out of the message, wanted or not: their digits are no amount."""
    pack, text = message.pack, message.rest
    wants_a_day = bool(message.wanting("date", "period", "datetime"))
    found = dates.scan(
        text,
        pack,
        day_first=message.conventions.day_first,
        loose=wants_a_day or has_timetable,
        answering=message.asks_for("date", "period"),
    )
    # Under a list, "the 2nd" is a place in it.
    found = [
        d
        for d in found
        if d.parts.keys() != {"day"} or pack.number(d.parts["day"]) > len(message.shown)
    ]
    # To a tool with a slot for weeks, "two weeks from Monday" is two values.
    found = [
        plain if _counts_a_slot(message, wide.start, plain.start) else wide
        for plain, wide in zip(found, dates.with_offsets(text, pack, found), strict=True)
    ]
    for dated in found:
        message.take(dated.start, dated.end)
    wants_a_time = has_timetable or bool(message.wanting("time", "datetime"))
    parts = list(clock.parts_of_day(text, pack)) if wants_a_time else []
    clocks = clock.scan(message.rest, pack, loose=wants_a_time)
    for part in parts:
        message.take(part.start, part.end)
    spans = [*((d.start, d.end) for d in found), *((part.start, part.end) for part in parts)]
    clocks = [c for c in clocks if not c.is_loose or _is_a_time(message, c, spans)]
    for each in clocks:
        message.take(each.start, each.end)
    return Moments(found, clock.with_parts(clocks, parts))


def names_a_part_of_the_day(text: str, languages: Sequence[Language]) -> bool:
    """Whether the text is a bare "morning", which is a greeting and may be an answer too."""
    pack = merged(tuple(languages))
    return pack.fold(text).strip(" .!。") in pack.times.parts.root


def offer(message: Message, moments: Moments) -> None:
    """Give each slot what the dates and times would mean to it."""
    days, periods = message.wanting("date"), message.wanting("period")
    is_a_stay = len(days) == 2 and not periods and not any(map(_is_birth, days))
    found = moments.dates
    if periods or is_a_stay:
        found = dates.as_ranges(message.folded, message.pack, found)
    for dated in found:
        if dated.until and is_a_stay:
            _offer_both_ends(message, dated, days)
        else:
            meanings = {p.name: _day(message, p, dated) for p in days}
            meanings |= {p.name: _period(message, p, dated) for p in periods}
            message.take(dated.start, dated.end, {k: v for k, v in meanings.items() if v})
    if is_a_stay:
        _offer_nights(message, found, days)
    for each in moments.clocks:
        meanings = {p.name: _time(message, p, each) for p in message.wanting("time")}
        message.take(each.start, each.end, {k: v for k, v in meanings.items() if v is not None})
    for span, day, at in _paired(message, moments) if message.wanting("datetime") else ():
        meanings = {
            p.name: _datetime(message, p, span, day, at) for p in message.wanting("datetime")
        }
        # What stands between the day and the time stays, to be accounted for.
        message.mentions.append(Mention(*span, meanings))


def _is_birth(parameter: Parameter) -> bool:
    return not _BIRTH.isdisjoint(name_words(parameter.name))


def _offer_nights(message: Message, found: list[Dated], slots: list[Parameter]) -> None:
    """The last day of "3 nights from Friday", or of "3 nights" once the first day is known."""
    stays = list(longest(list(message.pack.matches("dates.stays", message.rest))))
    if len(stays) != 1 or len(found) > 1 or _counts_a_slot(message, *stays[0][:2]):
        return
    start, end, parts = stays[0]
    firsts = _days(message, slots[0], found[0]) if found else [_first_end(message, slots[1])]
    if firsts and len(firsts) == 1 and firsts[0]:
        if found:
            message.mentions.pop()
            message.take(found[0].start, found[0].end, {slots[0].name: firsts[0]})
        count = message.pack.number(parts["ahead"])
        nights = offset_of(parts, message.pack) if "unit" in parts else relativedelta(days=count)
        message.take(start, end, {slots[1].name: firsts[0] + nights})


def _counts_a_slot(message: Message, start: int, end: int) -> bool:
    names = (
        message.cues[p.name].finditer(message.folded[start:end]) for p in message.wanting(*NUMERIC)
    )
    return any(not message.is_filler(name[0]) for each in names for name in each)


def _is_a_time(message: Message, bare: Clock, others: Sequence[_Span]) -> bool:
    """Whether a bare "3" or "10.30" is a time: after "at", beside a day, or as the answer."""
    start, end = bare.start, bare.end
    if not (bare.times and message.is_free(start, end)):
        return False
    _, last = message.clause_around(start, end)
    following = message.rest[end:last].split()[:1]
    known = (message.pack.talk.negations, message.pack.talk.breaks)
    if following and not (
        message.is_filler(following[0]) or any(k.starting_at(message.rest, end) for k in known)
    ):
        return False
    if message.pack.times.before.ending_at(message.folded, start):
        return True
    # A spelled number is as likely a pronoun, as in "the Monday one".
    if not message.folded[start].isdigit() and message.is_filler(message.folded[start:end]):
        return message.asks_for("time") and message.is_all(start, end)
    is_alone = message.is_clause(start, end)
    if message.wanting(*NUMERIC) and not message.asks_for("time", "datetime"):
        return False
    is_beside = any(clock.gap(span, bare) <= 2 for span in others)
    is_answer = message.asks_for("time", "datetime") or (message.corrects and not message.asked)
    is_place = bool(message.shown) and len(message.folded[start:end]) == 1
    return is_beside or (is_alone and is_answer and not is_place)


def _paired(
    message: Message, moments: Moments
) -> Iterator[tuple[_Span, Dated | None, Clock | None]]:
    """Each time with the date nearest to it, and then the dates that have no time."""
    alone = list(moments.dates)
    for at in moments.clocks:
        # In "not Monday, Friday at 3", what is ruled out pairs with nothing.
        days = [d for d in moments.dates if not _is_ruled_out(message, d.start, d.end)]
        if _is_ruled_out(message, at.start, at.end):
            continue
        day = min(days, key=lambda d: clock.gap((d.start, d.end), at), default=None)
        if day is None or at.delay is not None:
            yield (at.start, at.end), None, at
            continue
        alone = [other for other in alone if other is not day]
        yield (min(day.start, at.start), max(day.end, at.end)), day, at
    yield from (((day.start, day.end), day, None) for day in alone)


def _is_ruled_out(message: Message, start: int, end: int) -> bool:
    starts = (mention.start() for mention in message.pack.talk.negations.finditer(message.rest))
    first, _ = message.clause_around(start, end)
    return any(first <= at < start for at in starts)


def _one_of(
    message: Message, parameter: Parameter, span: _Span, readings: Sequence[object]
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


def _days(message: Message, parameter: Parameter, dated: Dated) -> list[date] | None:
    """The days that the expression may mean to this slot. `None` if it is more than a day."""
    pack, today = message.pack, message.today
    is_birth = _is_birth(parameter)
    periods = dated.readings(pack, today, past=is_birth)
    if (first := _first_end(message, parameter)) and not (dated.offset or dated.weekday):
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


def _in_the_same_month(message: Message, parameter: Parameter, dated: Dated) -> list[Period]:
    """After "the 12th of May", "make it the 11th" is in May too, unless that day has gone."""
    with suppress(ValueError):
        held = date.fromisoformat(str(message.filled.get(parameter.name))[:10])
        day = held.replace(day=message.pack.number(dated.parts["day"]))
        if not (held >= message.today > day or day < (_first_end(message, parameter) or day)):
            return [(day, day)]
    return []


def _first_end(message: Message, parameter: Parameter) -> date | None:
    """The check-in day, from which "the 9th" is counted when it is given as the check-out day."""
    days = message.wanting("date")
    if len(days) == 2 and parameter is days[1] and not any(map(_is_birth, days)):
        with suppress(ValueError):
            first = date.fromisoformat(str(message.filled.get(days[0].name)))
            return first if first >= message.today else None
    return None


def _day(message: Message, parameter: Parameter, dated: Dated) -> object:
    span, days = (dated.start, dated.end), _days(message, parameter, dated)
    if days is None:
        is_meant = message.asked == parameter.name or message.corrects
        given = message.text[slice(*span)]
        return Problem(parameter.name, "no_day", given) if is_meant else None
    return _one_of(message, parameter, span, days)


def _offer_both_ends(message: Message, dated: Dated, slots: list[Parameter]) -> None:
    periods = dated.readings(message.pack, message.today, past=False)
    is_days = all(parts.keys() & _DAYS for parts in (dated.parts, dated.until or {}))
    for index, parameter in enumerate(slots if is_days else ()):
        days = sorted({period[index] for period in periods})
        meaning = _one_of(message, parameter, (dated.start, dated.end), days)
        message.take(dated.start, dated.end, {parameter.name: meaning})


def _period(message: Message, parameter: Parameter, dated: Dated) -> object:
    readings: list[Period] = dated.readings(message.pack, message.today, past=True)
    if not dated.until and message.pack.dates.since.ending_at(message.folded, dated.start):
        readings = [(first, max(last, message.today)) for first, last in readings]
    return _one_of(message, parameter, (dated.start, dated.end), readings)


def _time(message: Message, parameter: Parameter, at: Clock) -> object:
    if at.is_part:
        is_meant = message.asked == parameter.name or message.corrects
        given = message.text[at.start : at.end]
        return Problem(parameter.name, "no_time", given) if is_meant else None
    times = at.likely if at.delay is None else [_after(message, at.delay).time()]
    return _one_of(message, parameter, (at.start, at.end), times)


def _datetime(
    message: Message, parameter: Parameter, span: _Span, day: Dated | None, at: Clock | None
) -> object:
    if at and at.delay is not None:
        return _in_zone(message, parameter, _after(message, at.delay))
    days = _days(message, parameter, day) if day else None
    times = at.likely if at and not at.is_part else None
    # "Make it Wednesday" keeps the time, and "make it 3pm" keeps the day. So does a second half.
    held = str(message.filled.get(parameter.name) or message.halves.get(parameter.name, ""))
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
    meaning = _one_of(message, parameter, span, readings)
    return replace(meaning, half=half) if isinstance(meaning, Problem) else meaning


def _is_midnight(message: Message, at: Clock | None) -> bool:
    return (
        at is not None and message.pack.times.named.root.get(message.folded[at.start : at.end]) == 0
    )


def _after(message: Message, delay: timedelta) -> datetime:
    now = message.now.replace(microsecond=0)
    if now.tzinfo is None:
        return now + delay
    return datetime.fromtimestamp(now.timestamp() + delay.total_seconds(), now.tzinfo)


def _in_zone(message: Message, parameter: Parameter, moment: datetime) -> datetime:
    """With the customer's zone if it is known, unless the slot's type asks for the other kind."""
    naive = moment.replace(tzinfo=None)
    aware = naive.replace(tzinfo=message.now.tzinfo) if message.now.tzinfo else naive.astimezone()
    preferred, other = (aware, naive) if message.now.tzinfo else (naive, aware)
    return other if accepts(parameter, other) and not accepts(parameter, preferred) else preferred
