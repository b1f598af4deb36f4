"""Plain forms of a text, in which every character keeps its position."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

TAKEN = "\0"

_SPECIAL = {"’": "'", "‘": "'", "−": "-", "–": "-", "‐": "-", "‑": "-", "\t": " ", "\r": " "}
_WIDE_GROUP = re.compile("(?<=[0-9])，(?=[0-9]{3}(?![0-9]))")


def narrow(text: str) -> str:
    """Full-width and other variant characters as plain ones, each in its own place."""
    if text.isascii() and text.isprintable():
        return text
    return _WIDE_GROUP.sub(",", "".join(map(_narrow, text)))


def fold(text: str) -> str:
    """Narrow and in lower case. Positions stay those of the original."""
    return narrow(text).replace("İ", "i").lower()


def blank(text: str, spans: Iterable[tuple[int, int]], mark: str = TAKEN) -> str:
    """The text with a mark for each character of these stretches, which may overlap."""
    pieces, reached = [], 0
    for start, end in sorted(spans):
        pieces += [text[reached:start], mark * (end - max(start, reached))]
        reached = max(reached, end)
    return "".join([*pieces, text[reached:]])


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
