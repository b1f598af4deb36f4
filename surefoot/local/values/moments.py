"""Finding a message's dates and times, and offering them to its slots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dateutil.relativedelta import relativedelta

from surefoot.local.values import clock, dates
from surefoot.local.values.calendar import offset_of
from surefoot.local.values.clock import Clock
from surefoot.local.values.dates import Dated
from surefoot.local.values.meanings import (
    Span,
    as_datetime,
    as_day,
    as_period,
    as_time,
    first_end,
    is_birth_date,
    one_of,
    possible_days,
)
from surefoot.local.values.message import NUMERIC, Mention, Utterance
from surefoot.local.values.pack import longest, merged
from surefoot.text.language import Language
from surefoot.tools.slots import Parameter

_DAYS = {"day", "either", "weekday", "named_day"}


@dataclass
class Moments:
    """The dates and times of a message that no choice has claimed."""

    dates: list[Dated]
    clocks: list[Clock]


def find(message: Utterance, *, has_timetable: bool) -> Moments:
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
    places = len(message.shown)
    found = [d for d in found if d.parts.keys() != {"day"} or pack.number(d.parts["day"]) > places]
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


def offer(message: Utterance, moments: Moments) -> None:
    """Give each slot what the dates and times would mean to it."""
    days, periods = message.wanting("date"), message.wanting("period")
    is_a_stay = len(days) == 2 and not periods and not any(map(is_birth_date, days))
    found = moments.dates
    if periods or is_a_stay:
        found = dates.as_ranges(message.folded, message.pack, found)
    for dated in found:
        if dated.until and is_a_stay:
            _offer_both_ends(message, dated, days)
        else:
            meanings = {p.name: as_day(message, p, dated) for p in days}
            begun = is_a_stay and found[1:] == [dated] and possible_days(message, days[0], found[0])
            if begun and len(begun) == 1:
                # The second day follows the first, as in "in on Friday, out on Monday".
                meanings[days[1].name] = as_day(message, days[1], dated, after=begun[0])
            meanings |= {p.name: as_period(message, p, dated) for p in periods}
            message.take(dated.start, dated.end, {k: v for k, v in meanings.items() if v})
    if is_a_stay:
        _offer_nights(message, found, days)
    for each in moments.clocks:
        meanings = {p.name: as_time(message, p, each) for p in message.wanting("time")}
        message.take(each.start, each.end, {k: v for k, v in meanings.items() if v is not None})
    datetimes = message.wanting("datetime")
    for span, day, at in _paired(message, moments) if datetimes else ():
        meanings = {p.name: as_datetime(message, p, span, day, at) for p in datetimes}
        # What stands between the day and the time stays, to be accounted for.
        message.mentions.append(Mention(*span, meanings))


def _offer_nights(message: Utterance, found: list[Dated], slots: list[Parameter]) -> None:
    """The last day of "3 nights from Friday", or of "3 nights" once the first day is known."""
    stays = list(longest(list(message.pack.matches("dates.stays", message.rest))))
    if len(stays) != 1 or len(found) > 1 or _counts_a_slot(message, *stays[0][:2]):
        return
    start, end, parts = stays[0]
    if slots[1].name in message.filled and not (found or message.is_clause(start, end)):
        return  # It may be "one night more".
    firsts = possible_days(message, slots[0], found[0]) if found else [first_end(message, slots[1])]
    if firsts and len(firsts) == 1 and firsts[0]:
        if found:
            message.mentions.pop()
            message.take(found[0].start, found[0].end, {slots[0].name: firsts[0]})
        count = message.pack.number(parts["ahead"])
        nights = offset_of(parts, message.pack) if "unit" in parts else relativedelta(days=count)
        message.take(start, end, {slots[1].name: firsts[0] + nights})


def _counts_a_slot(message: Utterance, start: int, end: int) -> bool:
    names = (
        message.cues[p.name].finditer(message.folded[start:end]) for p in message.wanting(*NUMERIC)
    )
    return any(not message.is_filler(name[0]) for each in names for name in each)


def _is_a_time(message: Utterance, bare: Clock, others: Sequence[Span]) -> bool:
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
    message: Utterance, moments: Moments
) -> Iterator[tuple[Span, Dated | None, Clock | None]]:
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


def _is_ruled_out(message: Utterance, start: int, end: int) -> bool:
    starts = (mention.start() for mention in message.pack.talk.negations.finditer(message.rest))
    first, _ = message.clause_around(start, end)
    return any(first <= at < start for at in starts)


def _offer_both_ends(message: Utterance, dated: Dated, slots: list[Parameter]) -> None:
    periods = dated.readings(message.pack, message.today, past=False)
    is_days = all(parts.keys() & _DAYS for parts in (dated.parts, dated.until or {}))
    for index, parameter in enumerate(slots if is_days else ()):
        days = sorted({period[index] for period in periods})
        meaning = one_of(message, parameter, (dated.start, dated.end), days)
        message.take(dated.start, dated.end, {parameter.name: meaning})
