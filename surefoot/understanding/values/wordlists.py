"""A pack's lists of phrases, and how they are matched against folded text."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from pydantic import RootModel, field_validator

from surefoot.understanding.values.folding import fold

Meaning = TypeVar("Meaning")

# Letters of the scripts that put spaces between words. Others match wherever they stand.
LETTERS = "a-z\u00df-\u00f6\u00f8-\u024f\u0300-\u06ff\u0900-\u0dff\u1e00-\u1fff"
EDGE = f"(?!(?<=[{LETTERS}])[{LETTERS}])"
WORD = re.compile(f"[{LETTERS}]+")

_REACH = 60


def _source(entry: str) -> str:
    is_regex = len(entry) > 2 and entry[0] == entry[-1] == "/"
    return f"(?:{entry[1:-1]})" if is_regex else re.escape(fold(entry))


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
        entries = sorted(dict.fromkeys(self.root), key=len, reverse=True)
        return f"(?:{'|'.join(map(_source, entries)) or '(?!)'})"

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile(f"{EDGE}{self.source}{EDGE}")

    @cached_property
    def _last(self) -> re.Pattern[str]:
        return re.compile(rf"{EDGE}{self.source}\Z")

    def search(self, text: str) -> re.Match[str] | None:
        return self._anywhere.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._anywhere.finditer(text)

    def remove(self, text: str) -> str:
        return self._anywhere.sub(" ", text)

    def starting_at(self, text: str, position: int) -> re.Match[str] | None:
        """The phrase that comes next, past a space or two."""
        gap = text[position : position + 3]
        return self._anywhere.match(text, position + len(gap) - len(gap.lstrip(" ")))

    def ending_at(self, text: str, position: int) -> re.Match[str] | None:
        """The phrase that has just ended, but for spaces and a colon."""
        start = max(0, position - _REACH)
        end = start + len(text[start:position].rstrip(" :"))
        return self._last.search(text, start, end)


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
