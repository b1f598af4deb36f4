"""Choices picked by what their labels say: "the headphones", "last month's", "my latest"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import TypeAlias

from surefoot.jsonable import Json, clip
from surefoot.tools.slots import Parameter
from surefoot.understanding.values.dates import Dated
from surefoot.understanding.values.found import Problem
from surefoot.understanding.values.labels import (
    NUMBER,
    Label,
    is_timetable,
    labels_of,
    read_labels,
    states_in,
    terms_in,
)
from surefoot.understanding.values.leftovers import is_denied
from surefoot.understanding.values.listed import value_of
from surefoot.understanding.values.message import CLAUSE_END, NUMERIC, TEMPORAL, Message
from surefoot.understanding.values.moments import Moments

_Span: TypeAlias = tuple[int, int]

_MOST_CLUES = 10
_LONGEST_QUOTE = 200
_MOST_JOINT = 12
_WEEKS_OFFERED = 8


@dataclass(frozen=True)
class _Clue:
    """A stretch of the message, and the choices that it is true of."""

    start: int
    end: int
    fits: frozenset[str]


def find(message: Message, moments: Moments) -> None:
    """Dates and times that describe a choice are removed from `moments`."""
    described: dict[_Span, dict[str, list[Json]]] = {}
    timed: set[_Span] = set()
    for parameter in [p for p in message.parameters if _is_open(message, p)]:
        labels = read_labels(message, parameter)
        is_timed = is_timetable(labels, message.today)
        for span, meanings in _picks(message, parameter, labels, moments):
            described.setdefault(span, {})[parameter.name] = meanings
            timed |= {span} if is_timed else set()
    for span, slots in described.items():
        for index in range(max(map(len, slots.values()))):
            meant = {name: each[index] for name, each in slots.items() if index < len(each)}
            message.take(*span, meant, is_timed=span in timed)


def _picks(
    message: Message, parameter: Parameter, labels: Mapping[str, Label], moments: Moments
) -> Iterator[tuple[_Span, list[Json]]]:
    asked = message.asked == parameter.name
    terms = [*_by_term(message, labels), *_by_number(message, labels, asked)]
    if len(labels) > 1 and parameter.fixed_choices:
        terms = [clue for clue in terms if len(clue.fits) < len(labels)]  # "account" picks none
    if is_timetable(labels, message.today):
        clues = list(_by_timetable(message, labels, moments))
        # In the label "Friday morning", "morning" is a word too.
        terms = [term for term in terms if message.is_free(term.start, term.end)]
    else:
        clues = [*_by_date(message, labels, moments.dates, terms, asked)]
    clues += _by_state(message, labels, asked)
    clues += [term for term in terms if not term.fits]  # the 900 of "Fibre 900" rules out all
    is_itemised = parameter.many and not (clues or message.pack.choices.every.search(message.rest))
    # Each item of a list keeps its own place, which shows whether it is added or taken off.
    for item in _items(terms) if is_itemised and terms else ():
        fits, span = _best_named(list(labels), item), (item[0].start, item[-1].end)
        several = Problem(parameter.name, "several", message.text[slice(*span)], tuple(fits))
        yield span, [value_of(parameter, fits[0]) if len(fits) == 1 else several]
    if not (is_itemised and terms) and (found := _pick(message, parameter, labels, clues, terms)):
        yield found


def _items(terms: list[_Clue]) -> list[list[_Clue]]:
    """Words that stand side by side and fit one choice, as "wireless mouse" does, are one item."""
    items: list[list[_Clue]] = []
    for term in sorted(terms, key=lambda term: term.start):
        last = items[-1][-1] if items else None
        if last and term.start <= last.end + 1 and term.fits & last.fits:
            items[-1].append(term)
        else:
            items.append([term])
    return items


def _is_open(message: Message, parameter: Parameter) -> bool:
    name = parameter.name
    named = (m for m in message.mentions if name in m.meanings and m.sure)
    is_named = not parameter.many and any(
        not (_is_unwanted(message, m.start, m.end) or message.is_former(m.start)) for m in named
    )
    if is_named or not labels_of(message, parameter):
        return False
    if name == message.asked:
        return True
    # A passing word in the answer to another question must not swap a choice already made.
    settled = name in message.filled and message.asked is not None and not message.corrects
    return name in message.choices and not settled


def _pick(
    message: Message,
    parameter: Parameter,
    labels: Mapping[str, Label],
    clues: list[_Clue],
    terms: list[_Clue],
) -> tuple[_Span, list[Json]] | None:
    name, words = parameter.name, message.pack.choices
    asked = message.asked == name
    refused = _refused(message, parameter, clues, terms)
    clues, terms = ([clue for clue in group if clue not in refused] for group in (clues, terms))
    # The slot is open, so any value that was named outright was negated.
    excepted = {str(m.meanings[name]) for m in message.mentions if name in m.meanings and m.sure}
    excepted.update(*(clue.fits for clue in refused if len(clue.fits) < len(labels)))
    fits = [key for key in labels if key not in excepted and all(key in c.fits for c in clues)]
    if terms:
        fits = _best_named(fits, terms)
    if asked and is_timetable(labels, message.today):  # The list may have been narrowed.
        fits = [key for key in fits if key in message.shown] or fits
    fits, spans = _by_comparison(message, name, labels, fits)
    spans += [(clue.start, clue.end) for clue in clues + terms]
    every = words.every.search(message.rest) if asked else None
    if every and (parameter.many or message.is_all(*every.span())):
        spans.append(every.span())
    vague = words.descriptions.search(message.rest) if asked and not spans else None
    if vague and not refused and terms_in(vague[0], message.pack):
        fits, spans = [], [vague.span()]
    if not spans:
        return None

    start, end = min(spans)
    for first, last in sorted(spans):
        end = max(end, last) if message.is_filler(message.folded[end:first]) else end
    # A date in passing, as in "tonight's match", must not swap a choice already made.
    in_passing = name in message.filled and not (asked or terms or message.corrects)
    if in_passing and not message.is_all(start, end):
        return None
    named_apart = bool(terms) and not any(clue.fits.issuperset(fits) for clue in terms)
    if len(fits) == 1 or (fits and parameter.many and (every or named_apart)):
        return (start, end), [value_of(parameter, key) for key in fits]
    if not asked and str(message.filled.get(name)) in fits:
        return None
    given = clip(message.text[start : max(last for _, last in spans)], _LONGEST_QUOTE)
    return (start, end), [Problem(name, "several" if fits else "no_match", given, tuple(fits))]


def _is_unwanted(message: Message, start: int, end: int) -> bool:
    return message.is_negated(start) or is_denied(message, start, end)


def _refused(
    message: Message, parameter: Parameter, clues: list[_Clue], terms: list[_Clue]
) -> list[_Clue]:
    """In "I don't want the lamp" the lamp is still meant, unless another choice is named too."""
    if not message.names_a_record(parameter):
        said = [*terms, *(clue for clue in clues if not message.is_free(clue.start, clue.end))]
        formers = [item for item in _items(terms)[:-1] if message.is_former(item[0].start)]
        unwanted = [clue for clue in said if _is_unwanted(message, clue.start, clue.end)]
        return [*unwanted, *(clue for item in formers for clue in item)]
    refused = [clue for clue in clues + terms if message.is_negated(clue.start)]
    unwanted = [clue for clue in terms if message.is_refused(clue.start)]
    if unwanted and any(clue.fits.isdisjoint(unwanted[0].fits) for clue in terms):
        refused += unwanted
    return refused


def _by_comparison(
    message: Message, name: str, labels: Mapping[str, Label], fits: list[str]
) -> tuple[list[str], list[_Span]]:
    """What "my latest" or "the other one" leaves of these choices, and where it is said."""
    words, spans = message.pack.choices, []
    days = {key: labels[key].days[0] for key in fits if labels[key].days}
    for phrases, extreme in ((words.newest, max), (words.oldest, min)):
        if days and (match := phrases.search(message.rest)):
            day = extreme(days.values())
            fits = [key for key in days if days[key] == day]
            spans.append(match.span())
    if (name in message.filled or len(fits) < len(labels)) and (
        match := words.other.search(message.rest)
    ):
        fits = [key for key in fits if key != str(message.filled.get(name))]
        spans.append(match.span())
    return fits, spans


def _best_named(keys: list[str], terms: list[_Clue]) -> list[str]:
    """Drop a choice if another has all of its matching words and more."""
    kinds = {clue.fits for clue in terms}
    hits = {key: frozenset(fits for fits in kinds if key in fits) for key in keys}
    sets = set(hits.values())
    return [key for key in keys if hits[key] and not any(hits[key] < other for other in sets)]


def _by_date(
    message: Message,
    labels: Mapping[str, Label],
    dated: list[Dated],
    terms: list[_Clue],
    asked: bool,
) -> Iterator[_Clue]:
    """Only "last month's order" describes one, not "it should have come yesterday"."""
    words, text = message.pack.choices, message.folded
    if message.asks_for(*TEMPORAL) or not any(label.days for label in labels.values()):
        return
    for when in dated[:_MOST_CLUES]:
        start, end = when.start, when.end
        fits = _dated(message, labels, when)
        introduced = words.before_date.ending_at(text, start)
        pointed = introduced or words.after_date.starting_at(text, end)
        qualifies = any(_qualifies(message, when, fits, term) for term in terms)
        if pointed or qualifies or (asked and message.is_clause(start, end)):
            dated.remove(when)
            yield _Clue(start, end, fits)


def _by_timetable(
    message: Message, labels: Mapping[str, Label], moments: Moments
) -> Iterator[_Clue]:
    """Among times to pick from, every day and every time that is named is a clue."""
    if message.asks_for(*TEMPORAL) and not message.shown:
        return
    for when in moments.dates[:_MOST_CLUES] if any(label.days for label in labels.values()) else ():
        periods = when.readings(message.pack, message.today, past=False)
        if when.parts.keys() == {"weekday"}:  # "Tuesday" fits any Tuesday that is offered
            weeks = (timedelta(weeks=n) for n in range(-1, _WEEKS_OFFERED))
            periods = [(first + by, last + by) for by in weeks for first, last in periods]
        moments.dates.remove(when)
        yield _Clue(when.start, when.end, frozenset(k for k in labels if labels[k].is_in(periods)))
    for at in (
        moments.clocks[:_MOST_CLUES] if any(label.clocks for label in labels.values()) else ()
    ):
        moments.clocks.remove(at)
        yield _Clue(at.start, at.end, frozenset(k for k in labels if labels[k].is_at(at)))


def _by_number(message: Message, labels: Mapping[str, Label], asked: bool) -> Iterator[_Clue]:
    """The 500 of "Fibre 500". Where it could be a sum, it must follow a word of its label."""
    if not any(label.numbers for label in labels.values()):
        return
    words = terms_in(message.rest, message.pack)
    for match in islice(NUMBER.finditer(message.rest), _MOST_CLUES):
        fits = frozenset(key for key in labels if match[0] in labels[key].numbers)
        before = {term for term, _, end in words if 0 <= match.start() - end <= 1}
        named = [key for key in labels if labels[key].numbers and before & labels[key].terms]
        is_free = asked or not message.wanting(*NUMERIC)
        if fits.intersection(named) or (is_free and (named or (fits and len(match[0]) > 1))):
            yield _Clue(*match.span(), fits)


def _dated(message: Message, labels: Mapping[str, Label], when: Dated) -> frozenset[str]:
    """The choices of that date. In a label, a month such as "May" may have passed for a word."""
    word = message.folded[when.start : when.end]
    for past in (True, False):  # labels may hold days to come, such as delivery dates
        periods = when.readings(message.pack, message.today, past=past)
        fits = [key for key, label in labels.items() if label.is_in(periods) or word in label.terms]
        if fits:
            return frozenset(fits)
    return frozenset()


def _qualifies(message: Message, when: Dated, fits: frozenset[str], term: _Clue) -> bool:
    """Whether a date beside a word of the labels says which of them is meant."""
    joint = message.folded[min(when.end, term.end) : max(when.start, term.start)]
    if not when.names_a_month or len(joint) > _MOST_JOINT or CLAUSE_END.search(joint):
        return False
    if when.end <= term.start and not joint.strip() and "day" not in when.parts:
        return True  # "the December fee" is no other month's
    # "I got the lamp in December" may be about something else, so it can only settle a tie.
    return message.is_filler(joint) and bool(term.fits & fits) and bool(term.fits - fits)


def _by_state(message: Message, labels: Mapping[str, Label], asked: bool) -> Iterator[_Clue]:
    """Only "the cancelled one" describes an order, not "I want it cancelled"."""
    words, text = message.pack.choices, message.rest
    if not any(label.states for label in labels.values()):
        return
    for state, start, end in islice(states_in(text, message.pack), _MOST_CLUES):
        introduced = words.before_state.ending_at(text, start)
        pointed = introduced or words.after_state.starting_at(text, end)
        if pointed or (asked and text.strip(" .!。") == text[start:end]):
            fits = frozenset(key for key, label in labels.items() if state in label.states)
            yield _Clue(start, end, fits)


def _by_term(message: Message, labels: Mapping[str, Label]) -> Iterator[_Clue]:
    known = frozenset().union(*(label.terms for label in labels.values()))
    seen = set()
    for term, start, end in terms_in(message.rest, message.pack, singles=True):
        if term in known and term not in seen:
            seen.add(term)
            yield _Clue(start, end, frozenset(k for k in labels if term in labels[k].terms))
