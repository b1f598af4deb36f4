"""Choices picked by what their labels say: "the headphones", "last month's", "my latest"."""

from collections.abc import Iterator, Mapping

from surefoot.jsonable import Json
from surefoot.local.values.clues import (
    Clue,
    by_date,
    by_number,
    by_state,
    by_term,
    by_timetable,
    is_any_request,
)
from surefoot.local.values.labels import Label, is_timetable, labels_of, read_labels, terms_in
from surefoot.local.values.leftovers import is_denied
from surefoot.local.values.listed import value_of
from surefoot.local.values.meanings import Span
from surefoot.local.values.message import Utterance
from surefoot.local.values.moments import Moments
from surefoot.state import Problem
from surefoot.tools.slots import Parameter


def find(message: Utterance, moments: Moments) -> None:
    """Dates and times that describe a choice are removed from `moments`."""
    described: dict[Span, dict[str, list[Json]]] = {}
    timed: set[Span] = set()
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
    message: Utterance, parameter: Parameter, labels: Mapping[str, Label], moments: Moments
) -> Iterator[tuple[Span, list[Json]]]:
    asked = message.asked == parameter.name
    terms = [*by_term(message, labels), *by_number(message, labels, asked)]
    if len(labels) > 1 and parameter.fixed_choices:
        # A word that fits every choice, such as "account", picks none of them.
        terms = [clue for clue in terms if len(clue.fits) < len(labels)]
    elif len(labels) > 1 and not (asked or parameter.name in message.filled):
        terms = [] if is_any_request(message, labels, terms) else terms
    if is_timetable(labels, message.today):
        clues = list(by_timetable(message, labels, moments))
        # In the label "Friday morning", "morning" is a word too.
        terms = [term for term in terms if message.is_free(term.start, term.end)]
    else:
        clues = [*by_date(message, labels, moments.dates, terms, asked)]
    clues += by_state(message, labels, asked)
    # A term that fits no choice, such as the 900 of "Fibre 900", rules them all out.
    clues += [term for term in terms if not term.fits]
    is_itemised = parameter.many and not (clues or message.pack.choices.every.search(message.rest))
    # Each item of a list keeps its own place, which shows whether it is added or taken off.
    for item in _items(terms) if is_itemised and terms else ():
        fits, span = _best_named(list(labels), item), (item[0].start, item[-1].end)
        several = Problem(parameter.name, "several", message.text[slice(*span)], tuple(fits))
        yield span, [value_of(parameter, fits[0]) if len(fits) == 1 else several]
    if not (is_itemised and terms) and (found := _pick(message, parameter, labels, clues, terms)):
        yield found


def _items(terms: list[Clue]) -> list[list[Clue]]:
    """Words that stand side by side and fit one choice, as "wireless mouse" does, are one item."""
    items: list[list[Clue]] = []
    for term in sorted(terms, key=lambda term: term.start):
        last = items[-1][-1] if items else None
        if last and term.start <= last.end + 1 and term.fits & last.fits:
            items[-1].append(term)
        else:
            items.append([term])
    return items


def _is_open(message: Utterance, parameter: Parameter) -> bool:
    name = parameter.name
    named = (m for m in message.mentions if name in m.meanings and m.sure)
    is_named = not parameter.many and any(
        not (_is_unwanted(message, m.start, m.end) or message.is_former(m.start))
        and str(m.meanings[name]) != str(message.filled.get(name))
        for m in named
    )
    if is_named or not labels_of(message, parameter):
        return False
    if name == message.asked:
        return True
    # A passing word in the answer to another question must not swap a choice already made.
    settled = name in message.filled and message.asked is not None and not message.corrects
    return name in message.choices and not settled


def _pick(
    message: Utterance,
    parameter: Parameter,
    labels: Mapping[str, Label],
    clues: list[Clue],
    terms: list[Clue],
) -> tuple[Span, list[Json]] | None:
    name, words = parameter.name, message.pack.choices
    asked = message.asked == name
    refused = _refused(message, parameter, clues, terms)
    clues, terms = ([clue for clue in group if clue not in refused] for group in (clues, terms))
    # The slot is open, so any value that was named outright is turned down or is the old one.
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
    is_offered = is_timetable(labels, message.today) and message.is_clause(start, end)
    if in_passing and not (is_offered or message.is_all(start, end)):
        return None
    named_apart = bool(terms) and not any(clue.fits.issuperset(fits) for clue in terms)
    if len(fits) == 1 or (fits and parameter.many and (every or named_apart)):
        return (start, end), [value_of(parameter, key) for key in fits]
    if not asked and str(message.filled.get(name)) in fits:
        return None
    given = message.quoted(start, max(last for _, last in spans))
    return (start, end), [Problem(name, "several" if fits else "no_match", given, tuple(fits))]


def _is_unwanted(message: Utterance, start: int, end: int) -> bool:
    return message.is_negated(start) or is_denied(message, start, end)


def _refused(
    message: Utterance, parameter: Parameter, clues: list[Clue], terms: list[Clue]
) -> list[Clue]:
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
    message: Utterance, name: str, labels: Mapping[str, Label], fits: list[str]
) -> tuple[list[str], list[Span]]:
    """What "my latest" or "the other one" leaves of these choices, and where it is said."""
    words, spans = message.pack.choices, []
    days = {key: labels[key].days[0] for key in fits if labels[key].days}
    for phrases, extreme in ((words.newest, max), (words.oldest, min)):
        if days and (match := phrases.search(message.rest)):
            day = extreme(days.values())
            fits = [key for key in days if days[key] == day]
            spans.append(match.span())
    has_a_rival = name in message.filled or len(fits) < len(labels)
    if has_a_rival and (match := words.other.search(message.rest)):
        fits = [key for key in fits if key != str(message.filled.get(name))]
        spans.append(match.span())
    return fits, spans


def _best_named(keys: list[str], terms: list[Clue]) -> list[str]:
    """Drop a choice if another has all of its matching words and more."""
    kinds = {clue.fits for clue in terms}
    hits = {key: frozenset(fits for fits in kinds if key in fits) for key in keys}
    sets = set(hits.values())
    return [key for key in keys if hits[key] and not any(hits[key] < other for other in sets)]
