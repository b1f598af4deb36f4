"""The terms by which a text is searched."""

import re
from collections.abc import Iterator
from functools import cache

from surefoot.text.language import Table, load_language
from surefoot.text.writing import split_words

_LANGUAGES = ("en", "zh")
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
HANGUL = re.compile("[\uac00-\ud7a3]+")
# People write both "Wi-Fi" and "wifi", but the halves of "cooling-off" are words of their own.
_HYPHEN = re.compile(r"(?:(?<=\b\w)|(?<=\b\w\w))-")


class _Pack(Table):
    ignored: str = ""
    references: str = ""
    """Words that point back at what was last spoken of."""


def terms_of(text: str) -> Iterator[tuple[str, float]]:
    """A text's words, each with its weight. Chinese has no spaces, so pairs of characters serve."""
    for word in _listed("ignored").sub(" ", _folded(text)).split():
        pairs = (word[at : at + 2] for at in range(len(word) - 1))
        if UNSPACED.fullmatch(word):
            yield from ((character, 0.5) for character in word)
            yield from ((pair, 1.0) for pair in pairs)
        elif HANGUL.fullmatch(word):
            # Particles and endings are joined to a Korean word, so its start counts most.
            yield word[0], 0.3
            yield from ((pair, 0.4 if at else 1.0) for at, pair in enumerate(pairs))
        elif word[0].isalnum():
            yield word, 1.0


def refers_back(text: str) -> bool:
    return _listed("references").search(_folded(text)) is not None


def is_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 4 * sum(letter < "\u0250" for letter in letters) > 3 * len(letters)


def _folded(text: str) -> str:
    text = HANGUL.sub(r" \g<0> ", _HYPHEN.sub("", text))
    words = split_words(text, [load_language(code) for code in _LANGUAGES]).words
    return "".join(word if UNSPACED.fullmatch(word) else f" {word} " for word in words)


@cache
def _listed(key: str) -> re.Pattern[str]:
    packs = (load_language(code).section("search", _Pack) for code in _LANGUAGES)
    words = sorted((w for pack in packs for w in getattr(pack, key).split()), key=len, reverse=True)
    unspaced = "|".join(filter(UNSPACED.fullmatch, words))
    spaced = "|".join(word for word in words if not UNSPACED.fullmatch(word))
    return re.compile(rf"{unspaced}|\b(?:{spaced})\b")
