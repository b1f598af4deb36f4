"""The value of a numeral, in digits or in words."""

import re
from contextlib import suppress
from decimal import Decimal

from surefoot.local.values.shape import Numbers

DIGITS = re.compile(
    r"[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]{1,2})?(?![0-9])"
    r"|[0-9]+(?:[.,][0-9]+)*"
    r"|(?<![\w.\0])\.[0-9]+"
)

_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([.,])(?:[0-9]{2}\1)*[0-9]{3}(?:\1[0-9]{3})*)?")
_LONGEST = 24


def digits_of(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def from_digits(numeral: str) -> list[Decimal]:
    """Its readings: none if malformed, and for "1,200" the grouped one, then the decimal one."""
    numeral = numeral.replace(" ", "").replace("'", "")
    if len(numeral) > _LONGEST:
        return []
    mark = max(numeral.rfind("."), numeral.rfind(","))
    if mark < 0:
        return [Decimal(numeral)]
    whole, fraction = numeral[:mark], numeral[mark + 1 :]
    readings = [re.sub("[.,]", "", numeral)] if _GROUPED.fullmatch(numeral) else []
    if numeral[mark] not in whole and (not whole or whole.isdigit() or _GROUPED.fullmatch(whole)):
        readings.append(f"{re.sub('[.,]', '', whole)}.{fraction}")
    return [Decimal(reading) for reading in readings]


def from_words(numeral: str, words: Numbers) -> list[Decimal]:
    """The libraries load on first use, since one of them is slow to."""
    if numeral in words.small.root:
        return [Decimal(words.small[numeral])]
    for language in words.spelled_in:
        with suppress(ValueError, LookupError, ArithmeticError):
            if language != "zh":
                return [_by_text2num(numeral, language)]
            if not numeral.isascii() and not _is_range(numeral, words):
                return [_by_cn2an(numeral)]
    return []


def _by_text2num(numeral: str, language: str) -> Decimal:
    from text_to_num import alpha2digit  # type: ignore[import-untyped]

    return Decimal(alpha2digit(numeral, language, threshold=0).replace(",", "."))


def _by_cn2an(numeral: str) -> Decimal:
    from cn2an import cn2an  # type: ignore[import-untyped]

    value = Decimal(str(round(cn2an(numeral, "smart"), 6)))
    return Decimal(int(value)) if value == int(value) else value


def _is_range(numeral: str, words: Numbers) -> bool:
    """Two digits in a row, as in 三四, mean "three or four". The library would say 34."""
    return all(0 < words.small.root.get(char, 0) < 10 for char in numeral[:2])
