"""The words by which a secret is told from the rest of a message: each pack's `secrets.toml`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from surefoot.jsonable import leaves
from surefoot.text.folding import fold
from surefoot.text.language import Language, Table
from surefoot.text.templates import versions
from surefoot.text.writing import UNSPACED, common_words, split_words
from surefoot.tools.slots import Parameter

LETTER = rf"[^\W\d_{UNSPACED}]"
"""A letter of a script that puts spaces between its words."""
_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


class Pack(Table):
    """The English file explains each entry."""

    passwords: list[re.Pattern[str]] = []
    codes: list[re.Pattern[str]] = []
    gives: list[re.Pattern[str]] = []
    may_give: list[re.Pattern[str]] = []
    follows: list[re.Pattern[str]] = []
    openers: list[re.Pattern[str]] = []
    digits: list[re.Pattern[str]] = []
    ordinary: str = ""


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the pack has a `secrets.toml`, and it is wrong."""
    if len(language.section("secrets", Pack).digits) not in (0, 10):
        raise language.mistake("secrets", "digits must have one entry for each of 0 to 9")


def listed(entry: str, languages: Sequence[Language]) -> list[str]:
    """The patterns that these packs have under an entry."""
    packs = (language.section("secrets", Pack) for language in languages)
    return [pattern.pattern for pack in packs for pattern in getattr(pack, entry)]


def any_of(patterns: Iterable[str]) -> str:
    """A pattern for any of these as whole words. With none, it matches nothing."""
    return f"{_EDGE}(?:{'|'.join(patterns) or '(?!)'}){_EDGE}"


def names_of(slot: Parameter) -> list[str]:
    """Patterns for the names that the host has given a slot."""
    names = [slot.name.replace("_", " "), *versions(slot.slot.label or {})]
    return [re.escape(fold(name)) for name in names]


@cache
def ordinary(language: Language) -> frozenset[str]:
    """The words that may be said of a password, and so are not taken for one after its name."""
    words = split_words(language.section("secrets", Pack).ordinary, [language]).words
    return common_words(language) | set(words)


@cache
def vocabulary(language: Language) -> frozenset[str]:
    """The words of a pack that are taken for talk, and never for a secret among other words."""
    tables = [language.table(name) for name in ("wording", "consent", "talk")]
    text = " ".join(map(str, leaves(tables)))
    return ordinary(language) | set(split_words(text, [language]).words)
