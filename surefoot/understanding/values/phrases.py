"""Lists of a pack's phrases, and how they are matched against folded text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from pydantic import RootModel, field_validator

Meaning = TypeVar("Meaning")

# Letters of the scripts that put spaces between words. Others match wherever they stand.
LETTERS = "a-z\u00df-\u00f6\u00f8-\u024f\u0300-\u06ff\u0900-\u0dff\u1e00-\u1fff"
EDGE = f"(?!(?<=[{LETTERS}])[{LETTERS}])"
WORD = re.compile(f"[{LETTERS}]+")

_REACH = 60
_SPECIAL = {"’": "'", "‘": "'", "−": "-", "–": "-", "‐": "-", "‑": "-", "\t": " ", "\r": " "}
_WIDE_GROUP = re.compile("(?<=[0-9])，(?=[0-9]{3}(?![0-9]))")


def narrow(text: str) -> str:
    """Full-width and other variant characters as plain ones, each in its own place."""
    return _WIDE_GROUP.sub(",", "".join(map(_narrow, text)))


def fold(text: str) -> str:
    """Narrow and in lower case. Positions stay those of the original."""
    return narrow(text).replace("İ", "i").lower()


@lru_cache(maxsize=8192)
def _narrow(char: str) -> str:
    category = unicodedata.category(char)
    if char == "，" or category == "No":  # "40，50" is two numbers, and "40²" is not 402
        return char
    if category == "Nd":
        return str(unicodedata.digit(char))
    if category in ("Cf", "Cs") or char == "\0":
        return " "
    plain = _SPECIAL.get(char) or unicodedata.normalize("NFKC", char)
    return plain if len(plain) == 1 else char


def _source(entry: str) -> str:
    is_regex = len(entry) > 2 and entry[0] == entry[-1] == "/"
    return f"(?:{entry[1:-1]})" if is_regex else re.escape(fold(entry))


class Phrases(RootModel[list[str]]):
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

    @classmethod
    def of(cls, plain: Iterable[str]) -> "Phrases":
        return cls.model_construct([entry.strip("/ ") for entry in plain if entry.strip("/ ")])

    @cached_property
    def source(self) -> str:
        entries = sorted(dict.fromkeys(self.root), key=len, reverse=True)
        return f"(?:{'|'.join(map(_source, entries)) or '(?!)'})"

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile(f"{EDGE}{self.source}{EDGE}")

    def search(self, text: str) -> re.Match[str] | None:
        return self._anywhere.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._anywhere.finditer(text)

    def remove(self, text: str) -> str:
        return self._anywhere.sub(" ", text)

    def after(self, text: str, position: int) -> re.Match[str] | None:
        """The phrase that comes next, past a space or two."""
        gap = text[position : position + 3]
        return self._anywhere.match(text, position + len(gap) - len(gap.lstrip(" ")))

    def before(self, text: str, position: int) -> re.Match[str] | None:
        """The phrase that has just ended, but for spaces and a colon."""
        start = max(0, position - _REACH)
        end = start + len(text[start:position].rstrip(" :"))
        return self._last.search(text, start, end)

    @cached_property
    def _last(self) -> re.Pattern[str]:
        return re.compile(rf"{EDGE}{self.source}\Z")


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
    def phrases(self) -> Phrases:
        return Phrases.of(self.root)

    def __getitem__(self, phrase: str) -> Meaning:
        return self.root[phrase]
