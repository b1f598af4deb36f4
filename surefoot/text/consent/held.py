"""Telling the values that a reply repeats from those that it brings in."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from itertools import pairwise

from surefoot.jsonable import Json, leaves
from surefoot.text.language import Language
from surefoot.text.phrases import Phrases, literal, merge
from surefoot.text.writing import MARKS, common_words, is_number, split_words

_SUM = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?|-?\d{1,4}|-?\d*\.\d+")
_GROUPING = re.compile(r",(?=\d{3}(?!\d))")
# People name a card or an account by this many of its last digits.
_LAST_DIGITS = 4


@dataclass(frozen=True)
class Held:
    """What the write, its confirmation and the results behind it already hold."""

    words: frozenset[str]
    rivals: frozenset[str]
    """The words of the records that the write passed over: the other card, the blue variant."""
    common: frozenset[str]
    """The languages' frequent words, which are no value."""
    names: frozenset[str]
    """The words in the names of the write's arguments."""
    question: Sequence[str]
    numbers: Mapping[str, frozenset[str]]
    """The numbers in the write's arguments, by their shape."""
    prefixes: frozenset[str]
    """The letters that lead up to the digits of its ids."""
    is_one_item: bool
    """The write takes a list of things, and it holds just one."""
    phrases: Phrases
    """Each argument's whole value, as `held`. The reason "no longer needed" is then no refusal."""

    def holds(self, word: str) -> bool:
        forms = {_plain(word), word.removesuffix("s"), f"{word}s"}
        return word not in self.rivals and not self.words.isdisjoint(forms)

    def is_asked(self, words: Sequence[str]) -> bool:
        """Whether the question has these very words in a row."""
        starts = range(len(self.question))
        return any(list(self.question[at : at + len(words)]) == list(words) for at in starts)

    def is_disputed(self, words: Sequence[str]) -> bool:
        """Whether the words have a number in the place of one of the write's own.

        An order's total is among the results, yet "yes, 129" does not agree to a refund of 40.
        """
        said = _by_shape([words], self.prefixes)
        return any(own.isdisjoint(said.get(shape, own)) for shape, own in self.numbers.items())


def gather(
    question: str, args: Mapping[str, Json], results: Sequence[Json], languages: Sequence[Language]
) -> Held:
    """Collect what a reply to `question` may repeat."""

    def words_of(value: Json) -> set[str]:
        return {_plain(word) for word in split_words("\n".join(_texts(value)), languages).words}

    given = set(_texts(dict(args)))
    values = [split_words(text, languages).words for text in given]
    choices = [choice for result in results for choice in _choices(result, given)]
    own = words_of([question, *args, *given, *(record for record, is_ours in choices if is_ours)])
    words = own | words_of(list(results))
    words |= {word[-_LAST_DIGITS:] for word in words if word.isdigit()}
    passed_over = words_of([record for record, is_ours in choices if not is_ours]) - own
    # One word is no proof of quoting: an argument may well be "no".
    quotable = (value for value in values if len(set(value) - MARKS) > 1)
    phrases = merge(literal(value, "held") for value in quotable)
    prefixes = frozenset(v[0] for v in values if len(v) == 2 and v[0].isalpha() and is_number(v[1]))
    asked = split_words(question, languages).words
    # A number inside a longer value, such as an address, is not one that a sum could replace.
    numbers = _by_shape([value for value in values if len(value) <= 2], prefixes)
    common = frozenset(word for language in languages for word in common_words(language))
    lengths = {len(value) for value in args.values() if isinstance(value, list)}
    return Held(
        words=frozenset(words),
        rivals=frozenset(passed_over),
        common=common,
        names=frozenset(words_of([name.replace("_", " ") for name in args])),
        question=asked,
        numbers=numbers,
        prefixes=prefixes,
        is_one_item=lengths == {1},
        phrases=phrases,
    )


def _choices(value: Json, given: Set[str]) -> Iterator[tuple[Json, bool]]:
    """The records of each collection that the write picks from, and whether each was picked."""
    children = value.values() if isinstance(value, dict) else value
    if not isinstance(children, ValuesView | list):
        return
    records = [child for child in children if isinstance(child, dict)]
    picked = [any(isinstance(v, str) and v in given for v in r.values()) for r in records]
    if any(picked):
        yield from zip(records, picked, strict=True)
    for child in children:
        yield from _choices(child, given)


def _texts(value: Json) -> Iterator[str]:
    return (str(leaf) for leaf in leaves(value) if not isinstance(leaf, bool | None))


def _plain(word: str) -> str:
    """A number without its sign or grouping, since a difference of -16.63 is a refund of 16.63."""
    return _GROUPING.sub("", word).lstrip("-") if is_number(word) else word


def _by_shape(texts: Sequence[Sequence[str]], prefixes: Set[str]) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for words in texts:
        for before, word in pairwise(["", *words]):
            if is_number(word):
                form = "sum" if _SUM.fullmatch(word) else re.sub(r"\d", "0", word)
                shape = f"{before} id" if before in prefixes else form
                found[shape] = found.get(shape, frozenset()) | {_plain(word)}
    return found
