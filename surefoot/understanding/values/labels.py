"""What the label of a choice says: its words, its states and its date."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from surefoot.text.folding import blank, fold
from surefoot.understanding.values.calendar import Period
from surefoot.understanding.values.dates import scan
from surefoot.understanding.values.pack import Pack
from surefoot.understanding.values.wordlists import LETTERS, WORD

_TERMS = re.compile(rf"[{LETTERS}]{{3,}}|[^\W\d_{LETTERS}]+")


@dataclass(frozen=True)
class Label:
    terms: frozenset[str]
    states: frozenset[str]
    day: date | None

    def is_in(self, periods: Sequence[Period]) -> bool:
        return self.day is not None and any(first <= self.day <= last for first, last in periods)


@lru_cache(maxsize=2048)
def read_label(text: str, pack: Pack, today: date) -> Label:
    text = fold(text)
    dated, states = scan(text, pack), list(states_in(text, pack))
    days = [first for d in dated for first, _ in d.readings(pack, today, past=True)[:1]]
    text = blank(text, [*((d.start, d.end) for d in dated), *(state[1:] for state in states)])
    terms = frozenset(term for term, _, _ in terms_in(text, pack))
    return Label(terms, frozenset(state for state, _, _ in states), days[0] if days else None)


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
