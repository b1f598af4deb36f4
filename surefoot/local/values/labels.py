"""What the label of a choice says: its words, its numbers, its states, its date and its time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from surefoot.local.values import clock, dates
from surefoot.local.values.calendar import Period
from surefoot.local.values.clock import Clock
from surefoot.local.values.message import Utterance
from surefoot.local.values.pack import Pack
from surefoot.local.values.wordlists import LETTERS, WORD
from surefoot.text.folding import blank
from surefoot.tools.slots import Parameter

NUMBER = re.compile(r"(?<![0-9.,])[0-9]+(?:[.,][0-9]+)*")
_TERMS = re.compile(rf"[{LETTERS}]{{3,}}|[^\W\d_{LETTERS}]+")


@dataclass(frozen=True)
class Label:
    terms: frozenset[str]
    numbers: frozenset[str]
    states: frozenset[str]
    days: tuple[date, ...]
    """Its date. "Tuesday" is both the one that has gone and the one to come, in that order."""
    clocks: tuple[Clock, ...]

    def is_in(self, periods: Sequence[Period]) -> bool:
        return any(first <= day <= last for day in self.days for first, last in periods)

    def is_at(self, said: Clock) -> bool:
        """Whether the label is of this time, or of this part of the day."""
        times = [at for own in self.clocks for at in own.likely]
        if not times:
            starts = [own.hours.start for own in self.clocks if own.hours]
            if said.hours and said.is_part:
                return said.hours.start in starts
            return any(own.covers(at) for own in self.clocks for at in said.likely)
        return said.covers(times[0]) if said.is_part else not set(times).isdisjoint(said.times)


def labels_of(message: Utterance, parameter: Parameter) -> Mapping[str, str]:
    """A slot's choices. An enum without any is labelled by its own values."""
    if parameter.name in message.choices:
        return message.choices[parameter.name]
    return {str(option): str(option).replace("_", " ") for option in parameter.options}


def read_labels(message: Utterance, parameter: Parameter) -> dict[str, Label]:
    """What each of a slot's labels says, by the value that it stands for."""
    day_first = message.conventions.day_first
    return {
        key: read_label(text or key, message.pack, message.today, day_first)
        for key, text in labels_of(message, parameter).items()
    }


def is_timetable(labels: Mapping[str, Label], today: date) -> bool:
    """Whether the choices are times to pick from, unlike records that merely have a date."""
    return bool(labels) and all(
        (label.clocks and max(label.days, default=today) >= today)
        or (label.days and not label.terms)
        for label in labels.values()
    )


def is_in_a_label(message: Utterance, number: str) -> bool:
    """Whether a number is part of a choice's name, as the 500 of "Fibre 500" is."""
    labels = (label for p in message.parameters for label in read_labels(message, p).values())
    return any(number in label.numbers for label in labels)


@lru_cache(maxsize=2048)
def read_label(text: str, pack: Pack, today: date, day_first: bool | None = None) -> Label:
    """What a choice's label says: its words, numbers, states, days and times."""
    text = pack.fold(text)
    dated, states = dates.scan(text, pack, day_first=day_first), list(states_in(text, pack))
    readings = (d.readings(pack, today, past=past)[:1] for d in dated[:1] for past in (True, False))
    days = tuple(dict.fromkeys(first for periods in readings for first, _ in periods))
    if dated and dated[0].parts.keys() == {"weekday"} and days[0].weekday() == today.weekday():
        days += (today,)
    parts = list(clock.parts_of_day(text, pack))
    text = blank(text, [*((d.start, d.end) for d in dated), *(state[1:] for state in states)])
    clocks = clock.scan(text, pack)
    text = blank(text, ((each.start, each.end) for each in clocks))
    return Label(
        terms=frozenset(term for term, _, _ in terms_in(text, pack)),
        numbers=frozenset(NUMBER.findall(text)),
        states=frozenset(state for state, _, _ in states),
        days=days,
        clocks=tuple(clock.with_parts(clocks, parts)),
    )


def states_in(text: str, pack: Pack) -> Iterator[tuple[str, int, int]]:
    """Where states overlap, as "not shipped" and "shipped" do, the one that starts first holds."""
    states = pack.choices.states.items()
    found = [(match, state) for state, words in states for match in words.finditer(text)]
    reached = 0
    for match, state in sorted(found, key=lambda item: (item[0].start(), -item[0].end())):
        if match.start() >= reached:
            reached = match.end()
            yield state, match.start(), reached


def terms_in(text: str, pack: Pack, *, singles: bool = False) -> list[tuple[str, int, int]]:
    """Words without their endings and, in scripts without spaces, pairs of characters."""
    text = blank(text, (match.span() for match in pack.choices.ignored.finditer(text)))
    terms = []
    for match in _TERMS.finditer(text):
        run, start = match[0], match.start()
        if WORD.match(run):
            ending = next((e for e in pack.choices.endings if run[3:].endswith(e)), "")
            terms.append((run.removesuffix(ending), *match.span()))
            continue
        for size in (1, 2) if singles or len(run) == 1 else (2,):
            places = range(len(run) - size + 1)
            terms += [(run[at : at + size], start + at, start + at + size) for at in places]
    return terms
