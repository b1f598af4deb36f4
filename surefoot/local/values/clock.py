"""Times of day: where they stand in a text, and which hours they may mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import time, timedelta

from surefoot.local.values.calendar import Parts
from surefoot.local.values.pack import Pack, longest

_DIGITAL = re.compile(
    r"(?<![0-9.:])(?P<hour>[0-9]{1,2}):(?P<mm>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9:])"
)
# With no "am" or "pm", "at 3" is not meant to be in the night. "At 8" stays open.
_WAKING_HOURS = range(7, 22)
_NEAR = 24


@dataclass(frozen=True)
class Clock:
    """A time of day, a part of the day such as "morning", or a delay such as "in an hour"."""

    start: int
    end: int
    times: tuple[time, ...] = ()
    """Each time that the words allow. It is empty for a time that does not exist."""
    hours: range | None = None
    """The part of the day. An hour from 24 on is in the night that follows."""
    delay: timedelta | None = None
    is_part: bool = False
    is_loose: bool = False
    """It is a bare number, which only its context makes a time."""

    @property
    def likely(self) -> tuple[time, ...]:
        """The times that a customer may well mean."""
        return tuple(at for at in self.times if at.hour in _WAKING_HOURS) or self.times

    def covers(self, at: time) -> bool:
        """Whether a time lies in this part of the day."""
        return self.hours is not None and (at.hour in self.hours or at.hour + 24 in self.hours)


def scan(text: str, pack: Pack, *, loose: bool = False) -> list[Clock]:
    """The times in folded text, in order, with no regard yet for parts of the day."""
    strict = [*_DIGITAL.finditer(text), *pack.matches("times.formats", text)]
    places = {match.span() for match in strict}
    matches = [*strict, *(pack.matches("times.loose_formats", text) if loose else ())]
    return [
        replace(_clock(start, end, parts, pack), is_loose=(start, end) not in places)
        for start, end, parts in longest(matches)
    ]


def parts_of_day(text: str, pack: Pack) -> Iterator[Clock]:
    """Each "morning" or "tonight" in folded text."""
    for match in pack.times.parts.phrases.finditer(text):
        yield Clock(*match.span(), hours=range(*pack.times.parts[match[0]]), is_part=True)


def with_parts(clocks: list[Clock], parts: list[Clock]) -> list[Clock]:
    """Narrow each time by the part of the day that is nearest. Other parts stand alone."""
    alone, narrowed = list(parts), []
    for clock in clocks:
        part = min(parts, key=lambda part: gap(part, clock), default=None)
        if part and clock.times and gap(part, clock) <= _NEAR and part in alone:
            alone.remove(part)
            clock = replace(clock, times=tuple(filter(part.covers, clock.times)), hours=part.hours)
        narrowed.append(clock)
    return sorted([*narrowed, *alone], key=lambda clock: clock.start)


def gap(one: "Clock | tuple[int, int]", other: Clock) -> int:
    """The number of characters between two expressions."""
    start, end = (one.start, one.end) if isinstance(one, Clock) else one
    return max(start - other.end, other.start - end, 0)


def _clock(start: int, end: int, parts: Parts, pack: Pack) -> Clock:
    if "span" in parts:
        count = (
            -pack.number(parts["ago"]) if "ago" in parts else pack.number(parts.get("ahead", "1"))
        )
        return Clock(start, end, delay=timedelta(minutes=count * pack.times.spans[parts["span"]]))
    minute, second, early = (
        pack.number(next((parts[name] for name in names if name in parts), "0"))
        for names in (("minute", "mm"), ("second",), ("minutes_to",))
    )
    if max(minute, second, early) > 59:
        return Clock(start, end)
    minutes = (hour * 60 + minute - early for hour in _hours(parts, pack))
    return Clock(start, end, tuple(time(at // 60 % 24, at % 60, second) for at in minutes))


def _hours(parts: Parts, pack: Pack) -> list[int]:
    if "named_time" in parts:
        return [pack.times.named[parts["named_time"]]]
    hour = pack.number(parts["hour"])
    if "half" in parts:
        meant = hour % 12 + pack.times.halves[parts["half"]]
        return [meant] if hour <= 12 or hour == meant else []
    if 1 <= hour <= 12 and not parts["hour"].startswith("0"):
        return [hour % 12, hour % 12 + 12]
    return [hour] if hour < 24 else []
