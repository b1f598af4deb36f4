"""The words by which a secret is told from the rest of a message: each pack's `secrets.toml`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from surefoot.text.folding import fold, narrow
from surefoot.text.language import Language, Table
from surefoot.text.templates import versions
from surefoot.text.writing import LETTER, common_words, everyday_text, split_words
from surefoot.tools.slots import Parameter

_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


class _SecretsFile(Table):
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
    if len(language.section("secrets", _SecretsFile).digits) not in (0, 10):
        raise language.mistake("secrets", "digits must have one entry for each of 0 to 9")


def listed(entry: str, languages: Sequence[Language]) -> list[str]:
    """The patterns that these packs have under an entry."""
    packs = (language.section("secrets", _SecretsFile) for language in languages)
    return [pattern.pattern for pack in packs for pattern in getattr(pack, entry)]


def usual_names(languages: Sequence[Language]) -> list[str]:
    """Patterns for what anyone calls a password or a code."""
    return [*listed("passwords", languages), *listed("codes", languages)]


def names_a_secret(text: str, languages: Sequence[Language]) -> bool:
    folded = fold(with_digits(narrow(text), languages))
    return bool(re.search(any_of(usual_names(languages)), folded))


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
    words = split_words(language.section("secrets", _SecretsFile).ordinary, [language]).words
    return common_words(language) | set(words)


@cache
def vocabulary(language: Language) -> frozenset[str]:
    """The words of a pack that are never taken for a secret among other words."""
    return ordinary(language) | set(split_words(everyday_text(language), [language]).words)


def with_digits(text: str, languages: Sequence[Language]) -> str:
    """The text with each run of spelt-out digits as one number, which fills the same place."""
    for language in languages:
        digits = [word.pattern for word in language.section("secrets", _SecretsFile).digits]
        one = re.compile("|".join(f"({word})" for word in digits) or "(?!)")
        any_one = "|".join(digits) or "(?!)"
        several = rf"(?<!{LETTER})(?:{any_one})(?:[ ,-]{{0,2}}(?:{any_one})){{3,}}(?!{LETTER})"
        for run in re.finditer(several, fold(text)):
            number = "".join(str((word.lastindex or 1) - 1) for word in one.finditer(run[0]))
            filled = number[0] + "-" * (len(run[0]) - len(number)) + number[1:]
            text = text[: run.start()] + filled + text[run.end() :]
    return text
