"""The words for money: the packs' own, and the codes and names that the Unicode CLDR lists."""

import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_symbol

from surefoot.local.values.pack import Pack
from surefoot.local.values.wordlists import Wordlist
from surefoot.text.folding import fold

# These codes and names of currencies are everyday English words too.
_EVERYDAY = {
    "all", "bam", "bob", "cop", "cup", "gel", "mad", "mop", "pen", "ron", "rub", "sos", "top",
    "try", "gip", "php", "mark", "marks", "real", "sol", "som", "won", "kip", "dram", "lev", "leu",
    "sum", "colon", "leone", "bolivar", "peseta",
}  # fmt: skip
_SIGNS = [chr(code) for code in range(0x20D0) if unicodedata.category(chr(code)) == "Sc"]


@cache
def words_for_money(pack: Pack) -> Wordlist:
    """Every sign, code and name that makes a number a sum."""
    return Wordlist.model_construct(
        [*pack.numbers.currencies.root, *_SIGNS, *sorted(_in_cldr(tuple(pack.codes)))]
    )


def is_another_currency(word: str, code: str, pack: Pack) -> bool:
    """Whether a word for money can't mean this currency. "$" may mean any dollar or peso."""
    meant = pack.numbers.currency_codes.root.get(word, "").split()
    is_known = word in _SIGNS or word in _in_cldr(tuple(pack.codes))
    own = _words_for(code, tuple(pack.codes))
    return bool(meant or is_known) and own.isdisjoint([word, *meant])


@cache
def _words_for(code: str, languages: tuple[str, ...]) -> set[str]:
    """One currency's code and names, and its signs abroad and at home."""
    signs = {get_currency_symbol(code, "en")}
    for territory in _in_use().get(code, ()):
        with suppress(UnknownLocaleError, ValueError):
            signs.add(get_currency_symbol(code, Locale.parse(f"und_{territory}")))
    bare = {character for sign in signs for character in sign if character in _SIGNS}
    return set(map(fold, {code, *signs, *bare, *_names([code], languages)}))


@cache
def _in_cldr(languages: tuple[str, ...]) -> set[str]:
    """The codes, symbols and names of the currencies in use."""
    codes = _in_use().keys()
    words = {*codes, *(get_currency_symbol(c, "en") for c in codes), *_names(codes, languages)}
    return {fold(word) for word in words if not {"/", ")"} & set(word)} - _EVERYDAY


@cache
def _in_use() -> dict[str, list[str]]:
    """The territories in which each currency is legal tender."""
    found: dict[str, list[str]] = {}
    for territory, history in get_global("territory_currencies").items():
        for code, _, ended, is_tender in history:
            if is_tender and not ended:
                found.setdefault(code, []).append(territory)
    return found


def _names(codes: Collection[str], languages: Sequence[str]) -> set[str]:
    names = set()
    for language in languages:
        with suppress(UnknownLocaleError, ValueError):
            locale = Locale.parse(language.replace("-", "_"))
            names |= {get_currency_name(code, count, locale) for code in codes for count in (1, 2)}
    # "Swiss francs" are also called "francs".
    return names | {name.rpartition(" ")[2] for name in names}
