"""The lists of a pack's `values.toml`, which the phrase matcher finds in folded text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from pydantic import RootModel, field_validator

from surefoot.text.folding import fold
from surefoot.text.phrases import Phrases, literal, matches_at, merge

Meaning = TypeVar("Meaning")

# Letters of the scripts that put spaces between words. Others match wherever they stand.
LETTERS = "a-z\u00df-\u00f6\u00f8-\u024f\u0300-\u06ff\u0900-\u0dff\u1e00-\u1fff"
EDGE = f"(?!(?<=[{LETTERS}])[{LETTERS}])"
WORD = re.compile(f"[{LETTERS}]+")

_AT_EDGE = re.compile(EDGE)
_EVERYTHING = re.compile(".*", re.DOTALL)
_REACH = 60


def _is_regex(entry: str) -> bool:
    return len(entry) > 2 and entry[0] == entry[-1] == "/"


def _source(entry: str) -> str:
    return f"(?:{entry[1:-1]})" if _is_regex(entry) else re.escape(fold(entry))


@dataclass(frozen=True)
class _Compiled:
    ranks: dict[str, int]
    """Where two entries match at one place, the one of lower rank wins."""
    books: list[Phrases]
    regexes: dict[str, re.Pattern[str]]
    starts: re.Pattern[str]
    """Finds the places at which an entry may start."""


class Wordlist(RootModel[list[str]]):
    """Each entry is a phrase, or a regular expression between slashes. None splits a word."""

    root: list[str] = []

    @field_validator("root")
    @classmethod
    def _are_usable(cls, entries: list[str]) -> list[str]:
        for entry in entries:
            try:
                source = _source(entry)
                if not entry.strip() or (entry[0] == "/" and re.fullmatch(source, "")):
                    raise ValueError(f"{entry!r} matches empty text")
            except re.error as error:
                raise ValueError(f"{entry!r} is not a regular expression: {error}") from error
        return entries

    @cached_property
    def source(self) -> str:
        """The list as a piece of a larger regular expression, such as a date's format."""
        return f"(?:{'|'.join(map(_source, self._compiled.ranks)) or '(?!)'})"

    @cached_property
    def _compiled(self) -> _Compiled:
        entries = sorted(dict.fromkeys(self.root), key=len, reverse=True)
        book = merge(literal(fold(entry), entry) for entry in entries if not _is_regex(entry))
        regexes = {e: re.compile(_source(e) + EDGE) for e in entries if _is_regex(e)}
        openings = [*map(re.escape, book.steps), *map(_source, regexes)]
        starts = re.compile(f"{EDGE}(?={'|'.join(openings) or '(?!)'})")
        return _Compiled({e: rank for rank, e in enumerate(entries)}, [book], regexes, starts)

    def _match(self, text: str, start: int) -> re.Match[str] | None:
        compiled = self._compiled
        ends = {e: m.end() for e, rx in compiled.regexes.items() if (m := rx.match(text, start))}
        for span in matches_at(text, start, compiled.books):
            if _AT_EDGE.match(text, span.end):
                ends |= dict.fromkeys(span.kinds, span.end)
        if not ends:
            return None
        return _EVERYTHING.match(text, start, ends[min(ends, key=compiled.ranks.__getitem__)])

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        """Each entry in the text, from the left. None overlaps another."""
        reached = 0
        for place in self._compiled.starts.finditer(text):
            if place.start() >= reached and (match := self._match(text, place.start())):
                reached = match.end()
                yield match

    def search(self, text: str) -> re.Match[str] | None:
        """The first entry in the text."""
        return next(self.finditer(text), None)

    def remove(self, text: str) -> str:
        """The text with a space in place of each entry."""
        cuts = [0, *(at for match in self.finditer(text) for at in match.span()), len(text)]
        return " ".join(text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))

    def starting_at(self, text: str, position: int) -> re.Match[str] | None:
        """The entry that comes next, past a space or two."""
        gap = text[position : position + 3]
        place = self._compiled.starts.match(text, position + len(gap) - len(gap.lstrip(" ")))
        return place and self._match(text, place.start())

    def ending_at(self, text: str, position: int) -> re.Match[str] | None:
        """The entry that has just ended, but for spaces and a colon."""
        compiled, first = self._compiled, max(0, position - _REACH)
        end = first + len(text[first:position].rstrip(" :"))
        for place in compiled.starts.finditer(text, first, end):
            start = place.start()
            if any(span.end == end for span in matches_at(text, start, compiled.books)) or any(
                regex.fullmatch(text, start, end) for regex in compiled.regexes.values()
            ):
                return _EVERYTHING.match(text, start, end)
        return None


@lru_cache(maxsize=1024)
def wordlist_of(plain: tuple[str, ...]) -> Wordlist:
    """Names and labels, none of which may pass for a regular expression."""
    return Wordlist.model_construct([phrase for entry in plain if (phrase := entry.strip("/ "))])


class Glossary(RootModel[dict[str, Meaning]], Generic[Meaning]):
    """Plain phrases, each with what it stands for."""

    root: dict[str, Meaning] = {}

    @field_validator("root")
    @classmethod
    def _folded(cls, entries: dict[str, Meaning]) -> dict[str, Meaning]:
        if any(not phrase or phrase != phrase.strip("/ ") for phrase in entries):
            raise ValueError("keys must be plain phrases, with no space or slash at either end")
        return {fold(phrase): meaning for phrase, meaning in entries.items()}

    @cached_property
    def phrases(self) -> Wordlist:
        return wordlist_of(tuple(self.root))

    def __getitem__(self, phrase: str) -> Meaning:
        return self.root[phrase]
