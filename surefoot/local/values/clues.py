"""What the words of a message say about a slot's choices: a word, a number, a state or a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from surefoot.local.values.dates import Dated
from surefoot.local.values.labels import NUMBER, Label, states_in, terms_in
from surefoot.local.values.message import NUMERIC, TEMPORAL, Utterance
from surefoot.local.values.moments import Moments

_MOST_CLUES = 10
_WEEKS_OFFERED = 8


@dataclass(frozen=True)
class Clue:
    """A stretch of the message, and the choices that it is true of."""

    start: int
    end: int
    fits: frozenset[str]


def by_date(
    message: Utterance,
    labels: Mapping[str, Label],
    dated: list[Dated],
    terms: list[Clue],
    asked: bool,
) -> Iterator[Clue]:
    """Only "last month's order" describes one, not "it should have come yesterday"."""
    if message.asks_for(*TEMPORAL) or not any(label.days for label in labels.values()):
        return
    for when in dated[:_MOST_CLUES]:
        start, end = when.start, when.end
        fits = _dated(message, labels, when)
        if _describes(message, when, terms) or (asked and message.is_clause(start, end)):
            dated.remove(when)
            yield Clue(start, end, fits)


def _describes(message: Utterance, when: Dated, terms: list[Clue]) -> bool:
    """Whether the date is said of a choice, and not of something else, like last night's match."""
    words, text = message.pack.choices, message.folded
    joints = (message.folded[min(when.end, t.end) : max(when.start, t.start)] for t in terms)
    if when.names_a_month and any(not joint.strip() for joint in joints):
        return True  # "The December fee" can't be another month's.
    if before := words.before_date.ending_at(text, when.start):
        return bool(terms) or " " in before[0] or not message.is_filler(before[0])
    if not (after := words.after_date.starting_at(text, when.end)):
        return False
    if len(after[0]) > 2 or not message.is_filler(after[0].lstrip("'s")):
        return True
    at = after.end() + text.startswith(" ", after.end())
    nouns = {term for term, start, _ in terms_in(text, message.pack) if start == at}
    is_known = any(t.start == at for t in terms) or nouns & _usual_terms(message)
    return bool(is_known or not nouns or message.is_filler(text[when.end : at + 1]))


def by_timetable(
    message: Utterance, labels: Mapping[str, Label], moments: Moments
) -> Iterator[Clue]:
    """Among times to pick from, every day and every time that is named is a clue."""
    if message.asks_for(*TEMPORAL) and not message.shown:
        return
    for when in moments.dates[:_MOST_CLUES] if any(label.days for label in labels.values()) else ():
        periods = when.readings(message.pack, message.today, past=False)
        if when.parts.keys() == {"weekday"}:  # "Tuesday" fits any Tuesday that is offered.
            weeks = (timedelta(weeks=n) for n in range(-1, _WEEKS_OFFERED))
            periods = [(first + by, last + by) for by in weeks for first, last in periods]
        moments.dates.remove(when)
        yield Clue(when.start, when.end, frozenset(k for k in labels if labels[k].is_in(periods)))
    has_times = any(label.clocks for label in labels.values())
    for at in moments.clocks[:_MOST_CLUES] if has_times else ():
        moments.clocks.remove(at)
        yield Clue(at.start, at.end, frozenset(k for k in labels if labels[k].is_at(at)))


def by_number(message: Utterance, labels: Mapping[str, Label], asked: bool) -> Iterator[Clue]:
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
            yield Clue(*match.span(), fits)


def _dated(message: Utterance, labels: Mapping[str, Label], when: Dated) -> frozenset[str]:
    """The choices of that date. In a label, a month such as "May" may have passed for a word."""
    word = message.folded[when.start : when.end]
    for past in (True, False):  # Labels may hold days to come, such as delivery dates.
        periods = when.readings(message.pack, message.today, past=past)
        fits = [key for key, label in labels.items() if label.is_in(periods) or word in label.terms]
        if fits:
            return frozenset(fits)
    return frozenset()


def by_state(message: Utterance, labels: Mapping[str, Label], asked: bool) -> Iterator[Clue]:
    """Only "the cancelled one" describes an order, not "I want it cancelled"."""
    words, text = message.pack.choices, message.rest
    if not any(label.states for label in labels.values()):
        return
    for state, start, end in islice(states_in(text, message.pack), _MOST_CLUES):
        introduced = words.before_state.ending_at(text, start)
        pointed = introduced or words.after_state.starting_at(text, end)
        if pointed or (asked and text.strip(" .!。") == text[start:end]):
            fits = frozenset(key for key, label in labels.items() if state in label.states)
            yield Clue(start, end, fits)


def by_term(message: Utterance, labels: Mapping[str, Label]) -> Iterator[Clue]:
    """A clue for each word of the message that some choice's label has too."""
    known = frozenset().union(*(label.terms for label in labels.values()))
    seen = set()
    for term, start, end in terms_in(message.rest, message.pack, singles=True):
        if term in known and term not in seen:
            seen.add(term)
            yield Clue(start, end, frozenset(k for k in labels if term in labels[k].terms))


def is_any_request(message: Utterance, labels: Mapping[str, Label], terms: list[Clue]) -> bool:
    """Whether the words are all from the tool's examples, and are only a part of any label.

    With the example "is my bike back?", "bike" does not pick "Cargo bike" over "Tandem".
    """
    pack = message.pack
    typed = (message.folded[clue.start : clue.end] for clue in terms)
    said = {term for text in typed for term, _, _ in terms_in(text, pack)}
    if not said or len(said) < len(terms) or any(label.terms == said for label in labels.values()):
        return False
    return said <= _usual_terms(message)


def _usual_terms(message: Utterance) -> set[str]:
    examples = message.pack.fold(" ".join(message.examples))
    return {term for term, _, _ in terms_in(examples, message.pack)}
