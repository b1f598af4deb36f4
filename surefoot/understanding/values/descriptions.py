"""Choices picked by what their labels say: "the headphones", "last month's", "my latest"."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import islice

from surefoot.jsonable import Json, clip
from surefoot.tools.slots import Parameter
from surefoot.understanding.values.dates import Dated, scan
from surefoot.understanding.values.found import Problem
from surefoot.understanding.values.listed import labels_of, value_of
from surefoot.understanding.values.message import TAKEN, Message
from surefoot.understanding.values.pack import Pack
from surefoot.understanding.values.phrases import LETTERS, WORD, fold

_MOST_CLUES = 10
_TERMS = re.compile(rf"[{LETTERS}]{{3,}}|[^\W\d_{LETTERS}]+")


@dataclass(frozen=True)
class _Label:
    terms: frozenset[str]
    states: frozenset[str]
    day: date | None


@dataclass(frozen=True)
class _Clue:
    """A stretch of the message, and the choices that it is true of."""

    start: int
    end: int
    fits: frozenset[str]


def find(message: Message, dated: list[Dated]) -> None:
    """Dates that describe a choice are removed from `dated`."""
    open_slots = [p for p in message.parameters if _is_open(message, p)]
    described: dict[tuple[int, int], dict[str, list[Json]]] = {}
    for parameter in open_slots:
        labels = {
            key: _label(text, message.pack, message.today)
            for key, text in labels_of(message, parameter).items()
        }
        if found := _pick(message, parameter, labels, dated):
            span, meanings = found
            described.setdefault(span, {})[parameter.name] = meanings
    for (start, end), slots in described.items():
        for index in range(max(map(len, slots.values()))):
            message.take(start, end, {n: v[index] for n, v in slots.items() if index < len(v)})


def _is_open(message: Message, parameter: Parameter) -> bool:
    name = parameter.name
    named = (m for m in message.mentions if name in m.meanings and m.sure)
    if not labels_of(message, parameter) or any(not message.is_negated(m.start) for m in named):
        return False
    if name == message.asked:
        return True
    # A passing word in the answer to another question must not swap a choice already made.
    settled = name in message.filled and message.asked is not None and not message.corrects
    return name in message.choices and not settled


def _pick(
    message: Message, parameter: Parameter, labels: Mapping[str, _Label], dated: list[Dated]
) -> tuple[tuple[int, int], list[Json]] | None:
    name, words = parameter.name, message.pack.choices
    asked = message.asked == name
    clues = [*_by_date(message, labels, dated, asked), *_by_state(message, labels, asked)]
    terms = list(_by_term(message, labels))
    refused = [clue for clue in clues + terms if message.is_negated(clue.start)]
    unwanted = [clue for clue in terms if message.is_refused(clue.start)]
    if unwanted and any(not clue.fits & unwanted[0].fits for clue in terms):
        refused += unwanted
    clues, terms = ([c for c in group if c not in refused] for group in (clues, terms))
    fits = [key for key in labels if all(key in clue.fits for clue in clues)]
    fits = [key for key in fits if not any(key in clue.fits for clue in refused)]
    excepted = {str(m.meanings[name]) for m in message.mentions if name in m.meanings and m.sure}
    fits = [key for key in fits if key not in excepted]  # the slot is open, so all were negated
    if terms:
        fits = _best_named(fits, terms)
    spans = [(clue.start, clue.end) for clue in clues + terms]
    days = {key: day for key in fits if (day := labels[key].day)}
    for phrases, extreme in ((words.newest, max), (words.oldest, min)):
        if days and (match := phrases.search(message.rest)):
            day = extreme(days.values())
            fits = [key for key in days if days[key] == day]
            spans.append(match.span())
    if name in message.filled and (match := words.other.search(message.rest)):
        fits = [key for key in fits if key != str(message.filled[name])]
        spans.append(match.span())
    every = words.every.search(message.rest) if asked else None
    if every and (parameter.many or message.is_all(*every.span())):
        spans.append(every.span())
    vague = words.descriptions.search(message.rest) if asked and not spans else None
    if vague and not refused and _terms_of(vague[0], message.pack):
        fits, spans = [], [vague.span()]
    if not spans:
        return None
    start, end = min(spans)
    given = clip(message.text[start : max(end for _, end in spans)], 200)
    end = max((last for first, last in spans if first <= end + 1), default=end)
    # A date in passing, as in "tonight's match", must not swap a choice already made.
    in_passing = name in message.filled and not (asked or terms or message.corrects)
    if in_passing and not message.is_all(start, end):
        return None
    apart = len(fits) > 1 and not any(set(fits) <= clue.fits for clue in terms) and bool(terms)
    if len(fits) == 1 or (fits and parameter.many and (every or apart)):
        return (start, end), [value_of(parameter, key) for key in fits]
    if not asked and str(message.filled.get(name)) in fits:
        return None
    return (start, end), [Problem(name, "several" if fits else "no_match", given, tuple(fits))]


def _best_named(keys: list[str], terms: list[_Clue]) -> list[str]:
    """Drop a choice if another has all of its matching words and more."""
    kinds = {clue.fits for clue in terms}
    hits = {key: frozenset(fits for fits in kinds if key in fits) for key in keys}
    sets = set(hits.values())
    return [key for key in keys if hits[key] and not any(hits[key] < other for other in sets)]


def _by_date(
    message: Message, labels: Mapping[str, _Label], dated: list[Dated], asked: bool
) -> Iterator[_Clue]:
    """Only "last month's order" describes one, not "it should have come yesterday"."""
    words, text = message.pack.choices, message.folded
    if message.asks_for("date", "period") or not any(label.day for label in labels.values()):
        return
    for when in dated[:_MOST_CLUES]:
        pointed = words.before_date.before(text, when.start) or words.after_date.after(
            text, when.end
        )
        if pointed or (asked and message.is_clause(when.start, when.end)):
            fits: frozenset[str] = frozenset()
            for past in (True, False):  # labels may hold days to come, such as delivery dates
                periods = when.readings(message.pack, message.today, past=past)
                fits = fits or frozenset(
                    key
                    for key, label in labels.items()
                    if label.day and any(first <= label.day <= last for first, last in periods)
                )
            dated.remove(when)
            yield _Clue(when.start, when.end, fits)


def _by_state(message: Message, labels: Mapping[str, _Label], asked: bool) -> Iterator[_Clue]:
    """Only "the cancelled one" describes an order, not "I want it cancelled"."""
    words, text = message.pack.choices, message.rest
    if not any(label.states for label in labels.values()):
        return
    for state, start, end in islice(_states(text, message.pack), _MOST_CLUES):
        pointed = words.before_state.before(text, start) or words.after_state.after(text, end)
        if pointed or (asked and text.strip(" .!。") == text[start:end]):
            fits = frozenset(key for key, label in labels.items() if state in label.states)
            yield _Clue(start, end, fits)


def _by_term(message: Message, labels: Mapping[str, _Label]) -> Iterator[_Clue]:
    known = frozenset().union(*(label.terms for label in labels.values()))
    seen = set()
    for term, start, end in _terms_of(message.rest, message.pack, singles=True):
        if term in known and term not in seen:
            seen.add(term)
            yield _Clue(start, end, frozenset(k for k in labels if term in labels[k].terms))


def _states(text: str, pack: Pack) -> Iterator[tuple[str, int, int]]:
    """Where states overlap, as "not shipped" and "shipped" do, the one that starts first holds."""
    found = [
        (m, state) for state, words in pack.choices.states.items() for m in words.finditer(text)
    ]
    reached = 0
    for match, state in sorted(found, key=lambda item: (item[0].start(), -item[0].end())):
        if match.start() >= reached:
            reached = match.end()
            yield state, match.start(), reached


def _terms_of(text: str, pack: Pack, *, singles: bool = False) -> list[tuple[str, int, int]]:
    """Words without their endings and, in scripts without spaces, pairs of characters."""
    for match in pack.choices.ignored.finditer(text):
        text = text[: match.start()] + TAKEN * len(match[0]) + text[match.end() :]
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


@lru_cache(maxsize=2048)
def _label(text: str, pack: Pack, today: date) -> _Label:
    text = fold(text)
    dated, states = scan(text, pack), list(_states(text, pack))
    days = [first for d in dated for first, _ in d.readings(pack, today, past=True)[:1]]
    for start, end in [(d.start, d.end) for d in dated] + [state[1:] for state in states]:
        text = text[:start] + TAKEN * (end - start) + text[end:]
    terms = frozenset(term for term, _, _ in _terms_of(text, pack))
    return _Label(terms, frozenset(state for state, _, _ in states), days[0] if days else None)
