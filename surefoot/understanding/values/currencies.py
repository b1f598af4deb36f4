"""The words for money: the packs' own, and the codes and names that the Unicode CLDR lists."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from surefoot.text.folding import fold
from surefoot.understanding.values.pack import Pack
from surefoot.understanding.values.wordlists import Wordlist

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
        [*pack.numbers.currencies.root, *_SIGNS, *sorted(_in_cldr(pack.codes))]
    )


def _in_cldr(languages: Sequence[str]) -> set[str]:
    """The codes, symbols and names of the currencies in use."""
    from babel import Locale, UnknownLocaleError  # slow to load, and most messages hold no sum
    from babel.core import get_global
    from babel.numbers import get_currency_name, get_currency_symbol

    codes = {
        code
        for history in get_global("territory_currencies").values()
        for code, _, ended, is_tender in history
        if is_tender and not ended
    }
    words = codes | {get_currency_symbol(code, "en") for code in codes}
    for language in languages:
        with suppress(UnknownLocaleError, ValueError):
            locale = Locale.parse(language.replace("-", "_"))
            names = {get_currency_name(code, count, locale) for code in codes for count in (1, 2)}
            # "Swiss francs" are also called "francs".
            words |= names | {name.rpartition(" ")[2] for name in names}
    return {fold(word) for word in words if not {"/", ")"} & set(word)} - _EVERYDAY
