"""Date expressions: where they stand in a text, and how neighbours combine into one."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from surefoot.local.values.calendar import Parts, Period, offset_of, resolve
from surefoot.local.values.pack import Pack, longest

_ALONE = r"(?<![0-9a-z#])(?<![0-9a-z][-/.:]){}(?![0-9]|[-/.:][0-9])"
_NUMERIC = [
    re.compile(_ALONE.format(form))
    for form in (
        r"(?P<year>[12][0-9]{3})([-/.])(?P<month>[0-9]{1,2})\2(?P<day>[0-9]{1,2})(?:t(?=[0-9])|)",
        r"(?P<either>[0-9]{1,2})([-/.])(?P<other>[0-9]{1,2})\2(?P<year>[12][0-9]{3})",
        r"(?P<either>[0-9]{1,2})([-/])(?P<other>[0-9]{1,2})\2(?P<short_year>[0-9]{2})",
        r"(?P<either>[0-9]{1,2})/(?P<other>[0-9]{1,2})",
        r"(?P<year>20[0-9]{2})[-/](?P<month>[01][0-9])",
    )
]
# "3.4" and "20261114" are dates only in answer to a question about one.
_AS_ANSWER = [
    re.compile(_ALONE.format(form))
    for form in (
        r"(?P<either>[0-9]{1,2})[-.](?P<other>[0-9]{1,2})(?! ?[ap]\.?m)",
        r"(?P<either>[0-9]{1,2})\.(?P<other>[0-9]{1,2})\.(?P<short_year>[0-9]{2})",
        r"(?P<either>[0-9]{1,2}) (?P<other>[0-9]{1,2}) (?P<year>(?:19|20)[0-9]{2})",
        r"(?P<year>(?:19|20)[0-9]{2})( ?)(?P<month>[01][0-9])\2(?P<day>[0-3][0-9])",
    )
]
_DIGIT = re.compile("[0-9]")
_SIDE_BY_SIDE = re.compile(r"[ ,，(]{0,3}(?:the )?")
_RELATIVE = {"named_day", "unit", "shift", "loose_shift", "year_shift"}
_YEARS = {"year", "short_year", "year_shift"}
_MONTHS = {"month", "month_name", "either"}


@dataclass(frozen=True)
class Dated:
    """A date expression."""

    start: int
    end: int
    parts: Parts
    until: Parts | None = None
    """The second date of a range."""
    offset: relativedelta | None = None
    """The "two weeks" of "two weeks from Friday"."""
    weekday: int | None = None
    """The "Friday" of "Friday the 26th", with which the date must agree."""

    @property
    def names_a_month(self) -> bool:
        return "month" in self.parts or "month_name" in self.parts

    @property
    def lacks_a_year(self) -> bool:
        return bool(self.parts.keys() & _MONTHS) and not self.parts.keys() & _YEARS

    def readings(self, pack: Pack, today: date, *, past: bool) -> list[Period]:
        """The periods that it may mean. A single day is a period that ends as it begins."""
        if self.until is None:
            periods = resolve(self.parts, pack, today, past=past)
            periods = [p for p in periods if self.weekday in (None, p[0].isoweekday())]
            with suppress(ValueError, OverflowError):
                by = self.offset or relativedelta()
                return [(first + by, last + by) for first, last in periods]
            return []
        if "year" in self.until:
            lasts = resolve(self.until, pack, today, past=past)
            pairs = [(a, b) for b in lasts for a in near(self.parts, pack, today, b[1], past=True)]
        else:
            firsts = replace(self, until=None).readings(pack, today, past=past)
            if "day" in self.parts:  # With no year, "Jan 3 to Jan 9" may be past or still to come.
                firsts += replace(self, until=None).readings(pack, today, past=False)
            pairs = [
                (a, b) for a in firsts for b in near(self.until, pack, today, a[0], past=False)
            ]
        return sorted({(first, last) for (first, _), (_, last) in pairs if first <= last})


def near(parts: Parts, pack: Pack, today: date, other: date, *, past: bool) -> list[Period]:
    """One end of a range, counted from the other end unless it is relative to today."""
    if parts.keys() & _RELATIVE:
        return resolve(parts, pack, today, past=past)
    if not past and parts.keys() & _MONTHS:
        # Seen from half a year later, the nearest such date is the next one.
        other += timedelta(days=182)
    return resolve(parts, pack, other, past=past)


def scan(
    text: str,
    pack: Pack,
    *,
    day_first: bool | None = None,
    loose: bool = False,
    answering: bool = False,
) -> list[Dated]:
    """The date expressions of folded text, in order.

    `loose` admits forms such as "the 18th", which are dates only where one is wanted.
    """
    numeric = [*_NUMERIC, *(_AS_ANSWER if answering else ())] if _DIGIT.search(text) else []
    matches = [match for form in numeric for match in form.finditer(text)]
    matches += pack.matches("dates.formats", text)
    matches += pack.matches("dates.loose_formats", text) if loose else ()
    found: list[Dated] = []
    for start, end, parts in longest(matches):
        dated = _dated(start, end, parts, day_first)
        beside = found and _SIDE_BY_SIDE.fullmatch(text, found[-1].end, start)
        if beside and (both := _with_weekday(found[-1], dated, pack)):
            found[-1] = both
        else:
            found.append(dated)
    return found


def with_offsets(text: str, pack: Pack, found: list[Dated]) -> list[Dated]:
    """Widen each date over the "two weeks from" that stands before it."""
    offsets = list(longest([*pack.matches("dates.offsets", text)])) if found else []
    widened: list[Dated] = []
    for dated in found:
        for start, end, parts in offsets:
            is_free = not widened or widened[-1].end <= start
            if is_free and end <= dated.start and _SIDE_BY_SIDE.fullmatch(text, end, dated.start):
                dated = replace(dated, start=start, offset=offset_of(parts, pack))
        widened.append(dated)
    return widened


def as_ranges(text: str, pack: Pack, found: list[Dated]) -> list[Dated]:
    """Join each pair of dates with a "to" between them."""
    joined: list[Dated] = []
    for dated in found:
        last = joined[-1] if joined and not (joined[-1].until or dated.offset) else None
        link = last and pack.dates.until.starting_at(text, last.end)
        if last and link and _SIDE_BY_SIDE.fullmatch(text, link.end(), dated.start):
            parts = _with_month(last.parts, dated.parts)
            until = _with_month(dated.parts, last.parts)
            joined[-1] = replace(last, end=dated.end, parts=parts, until=until)
        else:
            joined.append(dated)
    return joined


def _with_month(own: Parts, other: Parts) -> Parts:
    """In "the 3rd to the 9th of May", a day with no month takes that of the other end."""
    month = {k: v for k, v in other.items() if k in ("year", "month", "month_name")}
    return {**month, **own} if own.keys() == {"day"} else own


def _dated(start: int, end: int, parts: dict[str, str], day_first: bool | None) -> Dated:
    if "ordinal" in parts:
        parts["day"] = parts.pop("ordinal")
    if "either" in parts and day_first is not None:
        one, other = parts["either"], parts["other"]
        day, month = (one, other) if day_first else (other, one)
        # A date such as "25/12" is plain in any locale, so the locale must not turn it round.
        if int(month) <= 12:
            del parts["either"], parts["other"]
            parts |= {"day": day, "month": month}
    last_day = parts.pop("last_day", None)
    return Dated(start, end, parts, until=parts | {"day": last_day} if last_day else None)


def _with_weekday(first: Dated, second: Dated, pack: Pack) -> Dated | None:
    """A weekday and a day beside it as one expression, if that is what they are."""
    for weekday, day in ((first, second), (second, first)):
        is_a_day = day.parts.keys() & {"day", "either", "named_day"} and day.weekday is None
        if "weekday" in weekday.parts and is_a_day:
            number = pack.dates.weekdays[weekday.parts["weekday"]]
            return replace(day, start=first.start, end=second.end, weekday=number)
    return None
