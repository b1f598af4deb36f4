"""Folding: giving a text one spelling, so that it can be compared with another.

Each reader needs a different thing kept. `caseless` keeps only the sense, `fold` keeps each
character's position, and `plain` keeps the case. No other module normalizes text for matching.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from surefoot.text.punctuation import PUNCTUATION

TAKEN = "\0"

_NARROW: dict[str, str] = PUNCTUATION.plain | PUNCTUATION.plain_dashes | {"\t": " ", "\r": " "}
_ZERO_WIDTH = "\u200b\u200c\u200d\u2060\ufeff"
_DROPPED = dict.fromkeys(f"*`\u00ad{_ZERO_WIDTH}")
_PLAIN = str.maketrans(PUNCTUATION.plain | PUNCTUATION.plain_quotes | _DROPPED)
# Joiners, emoji variants and skin tones change the look of a message, never its sense.
_INVISIBLE = re.compile(f"[{_ZERO_WIDTH}\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
_WIDE_GROUP = re.compile(f"(?<=[0-9]){PUNCTUATION.wide_comma}(?=[0-9]{{3}}(?![0-9]))")


def caseless(text: str) -> str:
    """The text with no differences of case or width. Its length may change."""
    return unicodedata.normalize("NFKC", text).casefold()


def collapsed(text: str) -> str:
    """The caseless text, with one space between its words."""
    return " ".join(caseless(text).split())


def caseless_with_origins(text: str) -> tuple[str, Sequence[int]]:
    """The caseless text without invisible marks, and where each of its characters came from."""
    if text.isascii():
        return text.lower(), range(len(text))
    letters = [_visible(char) for char in text]
    return "".join(letters), [index for index, folded in enumerate(letters) for _ in folded]


def plain(text: str) -> str:
    """The text with plain widths and quotes, and with no Markdown emphasis or invisible marks."""
    if text.isascii():
        return text.replace("*", "").replace("`", "")
    return unicodedata.normalize("NFKC", text).translate(_PLAIN)


def narrow(text: str) -> str:
    """The text with plain characters for full-width and other variants, each in its own place."""
    if text.isascii() and text.isprintable():
        return text
    return _WIDE_GROUP.sub(",", "".join(map(_narrow, text)))


def fold(text: str) -> str:
    """The narrow text in lower case. Positions stay those of the original."""
    return narrow(text).replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()


def blank(text: str, spans: Iterable[tuple[int, int]], mark: str = TAKEN) -> str:
    """The text with a mark for each character of these spans, which may overlap."""
    pieces, reached = [], 0
    for start, end in sorted(spans):
        pieces += [text[reached:start], mark * (end - max(start, reached))]
        reached = max(reached, end)
    return "".join([*pieces, text[reached:]])


@lru_cache(maxsize=8192)
def _visible(char: str) -> str:
    return _INVISIBLE.sub("", caseless(char))


@lru_cache(maxsize=8192)
def _narrow(char: str) -> str:
    category = unicodedata.category(char)
    if char == PUNCTUATION.wide_comma or category == "No":
        # These stay as they are: a wide comma may part two numbers, and 40 squared is not 402.
        return char
    if category == "Nd":
        return str(unicodedata.digit(char))
    if category in ("Cf", "Cs") or char == "\0":
        return " "
    narrowed = _NARROW.get(char) or unicodedata.normalize("NFKC", char)
    return narrowed if len(narrowed) == 1 else char
