"""The phrase matcher, which finds the phrases of language packs in a text in linear time.

It walks a sequence of units: the words of a message or a reply, or the characters of a string.

A pattern is words, with `(a|b c)` for a choice, `[a|b]` for an optional choice and `<name>` for
an entry of the file's `[words]` table. Nothing repeats, so no pattern can run away.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from surefoot.text.language import Language
from surefoot.text.writing import split_words

_PIECE = re.compile(r"<[\w-]+>|[()\[\]|<>]|[^()\[\]|<>]+")
_OPENERS = {")": "(", "]": "["}


@dataclass(eq=False)
class Phrases:
    """A state of the matcher: where each next word leads, and the kinds of phrase that end here."""

    steps: dict[str, list["Phrases"]] = field(default_factory=dict)
    kinds: frozenset[str] = frozenset()

    def after(self, word: str) -> "Phrases":
        """The state that a word leads to."""
        # Merged on first use: doing it for every state in advance would slow the start.
        targets = self.steps[word]
        if len(targets) > 1:
            targets = self.steps[word] = [merge(dict.fromkeys(targets))]
        return targets[0]


class Span(NamedTuple):
    """Words `start` up to `end` of a message. A word that no phrase covers has no kinds."""

    start: int
    end: int
    kinds: frozenset[str]

    def any_of(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


def has(spans: Iterable[Span], *kinds: str) -> bool:
    """Whether any of the spans is of any of the kinds."""
    return any(not span.kinds.isdisjoint(kinds) for span in spans)


def literal(words: Sequence[str], kind: str) -> Phrases:
    """A matcher for exactly these words."""
    return _chain(words, Phrases(kinds=frozenset([kind])))


def merge(states: Iterable[Phrases]) -> Phrases:
    """One matcher for the phrases of all these."""
    merged = Phrases()
    for state in states:
        merged.kinds |= state.kinds
        for word, targets in state.steps.items():
            merged.steps.setdefault(word, []).extend(targets)
    return merged


def compile_phrases(
    language: Language, file: str, kinds: Mapping[str, Iterable[str]], words: Mapping[str, str]
) -> Phrases:
    """A matcher for a pack's patterns, by kind. A bad pattern raises `DefinitionError`."""
    compiler, states = _Compiler(language, words), []
    for kind, patterns in kinds.items():
        for pattern in patterns:
            try:
                state = compiler.pattern(pattern, Phrases(kinds=frozenset([kind])))
                if state.kinds:
                    raise ValueError("matches the empty text")
            except ValueError as error:
                raise language.mistake(file, f"{kind}: {pattern!r} {error}") from error
            states.append(state)
    return merge(states)


def matches_at(words: Sequence[str], start: int, books: Sequence[Phrases]) -> list[Span]:
    """Every phrase that starts at this word, shortest first."""
    found: dict[int, frozenset[str]] = {}
    for state in books:
        end = start
        while end < len(words) and words[end] in state.steps:
            state, end = state.after(words[end]), end + 1
            if state.kinds:
                found[end] = found.get(end, state.kinds) | state.kinds
    return [Span(start, end, found[end]) for end in sorted(found)] if found else []


def longest_at(words: Sequence[str], start: int, books: Sequence[Phrases]) -> Span | None:
    """The longest phrase that starts at this word."""
    found = matches_at(words, start, books)
    return found[-1] if found else None


def find_all(words: Sequence[str], books: Sequence[Phrases]) -> list[Span]:
    """Every phrase that is not inside a longer one: "no problem" holds no "no"."""
    found, reach = [], 0
    for start in range(len(words)):
        span = longest_at(words, start, books)
        if span and span.end > reach:
            found.append(span)
            reach = span.end
    return found


def segment(words: Sequence[str], books: Sequence[Phrases]) -> list[Span]:
    """The message cut into phrases from the left, the longest each time."""
    spans, start = [], 0
    while start < len(words):
        span = longest_at(words, start, books) or Span(start, start + 1, frozenset())
        spans.append(span)
        start = span.end
    return spans


def _chain(words: Sequence[str], then: Phrases) -> Phrases:
    for word in reversed(words):
        then = Phrases({word: [then]})
    return then


@dataclass(frozen=True)
class _Compiler:
    """Builds from the right, so that all the alternatives of a choice share what follows it."""

    language: Language
    words: Mapping[str, str]
    inside: tuple[str, ...] = ()

    def pattern(self, pattern: str, then: Phrases) -> Phrases:
        return self._choice(["(", *_PIECE.findall(pattern)], "(", then, outermost=True)

    def _choice(
        self, pieces: list[str], opener: str, then: Phrases, *, outermost: bool = False
    ) -> Phrases:
        options, state = [then] if opener == "[" else [], then
        while pieces:
            piece = pieces.pop()
            if piece == opener and outermost == (not pieces):
                return merge([*options, state])
            if piece in ("(", "[", "<", ">"):
                break
            if piece == "|":
                options.append(state)
                state = then
            elif piece in _OPENERS:
                state = self._choice(pieces, _OPENERS[piece], state)
            elif piece.startswith("<"):
                state = self._named(piece[1:-1], state)
            else:
                state = _chain(split_words(piece, [self.language]).words, state)
        raise ValueError("has unbalanced brackets")

    def _named(self, name: str, then: Phrases) -> Phrases:
        if name not in self.words:
            raise ValueError(f"uses <{name}>, which is not in [words]")
        if name in self.inside:
            raise ValueError(f"uses <{name}>, which refers to itself")
        inner = _Compiler(self.language, self.words, (*self.inside, name))
        return inner.pattern(self.words[name], then)
