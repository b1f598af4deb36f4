"""Dates and periods: where they stand in a message, and what they give a slot."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta

from surefoot.tools.slots import Parameter
from surefoot.understanding.values.calendar import Period, resolve
from surefoot.understanding.values.found import Problem
from surefoot.understanding.values.message import Message
from surefoot.understanding.values.pack import Pack
from surefoot.understanding.values.wordlists import EDGE

_ALONE = r"(?<![0-9a-z#])(?<![0-9a-z][-/.]){}(?![0-9]|[-/.][0-9])"
_NUMERIC = [
    re.compile(_ALONE.format(form))
    for form in (
        r"(?P<year>[12][0-9]{3})([-/.])(?P<month>[0-9]{1,2})\2(?P<day>[0-9]{1,2})",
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
        r"(?P<either>[0-9]{1,2})[-.](?P<other>[0-9]{1,2})",
        r"(?P<year>(?:19|20)[0-9]{2})(?P<month>[01][0-9])(?P<day>[0-3][0-9])",
    )
]
_DIGIT = re.compile("[0-9]")
_STARTS_CLEANLY = re.compile(f"(?!(?<=[0-9])[0-9]){EDGE}")


@dataclass(frozen=True)
class Dated:
    """A date expression. `until` holds the parts of the second date of a range."""

    start: int
    end: int
    parts: Mapping[str, str]
    until: Mapping[str, str] | None = None

    @property
    def names_a_month(self) -> bool:
        return "month" in self.parts or "month_name" in self.parts

    def readings(self, pack: Pack, today: date, *, past: bool) -> list[Period]:
        if self.until is None:
            return resolve(self.parts, pack, today, past=past)
        if "year" in self.until:
            lasts = resolve(self.until, pack, today, past=past)
            pairs = [(a, b) for b in lasts for a in _near(self.parts, pack, today, b[1], past=True)]
        else:
            firsts = resolve(self.parts, pack, today, past=past)
            if "day" in self.parts:  # with no year, "Jan 3 to Jan 9" may be gone or to come
                firsts += resolve(self.parts, pack, today, past=False)
            pairs = [
                (a, b) for a in firsts for b in _near(self.until, pack, today, a[0], past=False)
            ]
        return sorted({(first, last) for (first, _), (_, last) in pairs if first <= last})


def _near(
    parts: Mapping[str, str], pack: Pack, today: date, other: date, *, past: bool
) -> list[Period]:
    """One end of a range, counted from the other end unless it is relative to today."""
    if parts.keys() & {"named_day", "unit", "shift", "loose_shift", "year_shift"}:
        return resolve(parts, pack, today, past=past)
    if not past and parts.keys() & {"month", "month_name"}:
        other += timedelta(days=182)  # so that the nearest is the next
    return resolve(parts, pack, other, past=past)


def scan(text: str, pack: Pack, *, answering: bool = False) -> list[Dated]:
    """The date expressions of folded text, in order. Where two overlap, the longer one holds."""
    numeric = [*_NUMERIC, *(_AS_ANSWER if answering else ())] if _DIGIT.search(text) else []
    forms = [*numeric, *pack.date_formats(text)]
    matches = [m for form in forms for m in form.finditer(text)]
    found: list[Dated] = []
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        overlaps = found and match.start() < found[-1].end
        if match[0] and not overlaps and _STARTS_CLEANLY.match(text, match.start()):
            parts = {name: part for name, part in match.groupdict().items() if part}
            if short_year := parts.pop("short_year", None):
                parts["year"] = f"20{short_year}"
            found.append(Dated(match.start(), match.end(), parts))
    return found


def find(message: Message) -> list[Dated]:
    """Take every date out of the message, wanted or not: its digits are never an amount."""
    found = scan(message.rest, message.pack, answering=message.asks_for("date", "period"))
    for dated in found:
        message.take(dated.start, dated.end)
    return found


def offer(message: Message, found: list[Dated]) -> None:
    """Offer to the slots the dates that did not describe a choice."""
    periods = message.wanting("period")
    for dated in _ranges(message, found) if periods else found:
        wanted = periods if dated.until else message.wanting("date", "period")
        meanings = {p.name: _meaning(message, p, dated) for p in wanted}
        message.take(dated.start, dated.end, {k: v for k, v in meanings.items() if v})


def _ranges(message: Message, found: list[Dated]) -> list[Dated]:
    joined: list[Dated] = []
    for dated in found:
        last = joined[-1] if joined and not joined[-1].until else None
        link = last and message.pack.dates.until.starting_at(message.folded, last.end)
        if last and link and not message.folded[link.end() : dated.start].strip():
            month = {k: v for k, v in last.parts.items() if k in ("year", "month", "month_name")}
            until = {**month, **dated.parts} if dated.parts.keys() == {"day"} else dated.parts
            joined[-1] = replace(last, end=dated.end, until=until)
        else:
            joined.append(dated)
    return joined


def _meaning(message: Message, parameter: Parameter, dated: Dated) -> object:
    is_period = parameter.kind == "period"
    readings = dated.readings(message.pack, message.today, past=is_period)
    if not is_period and any(first != last for first, last in readings):
        if message.asked != parameter.name:
            return None
        readings = []
    if not readings:
        return message.invalid(parameter, dated.start, dated.end, "bad_date")
    since = message.pack.dates.since.ending_at(message.folded, dated.start)
    if is_period and since and not dated.until:
        readings = [(first, max(last, message.today)) for first, last in readings]
    if len(readings) > 1:
        options = (str(first) if first == last else f"{first} ~ {last}" for first, last in readings)
        given = message.text[dated.start : dated.end]
        return Problem(parameter.name, "ambiguous", given, tuple(options))
    return readings[0] if is_period else readings[0][0]
