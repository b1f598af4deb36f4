"""A numeral with what goes with it: its sign, multiplier, currency and small change."""

import re
from dataclasses import dataclass
from decimal import Decimal

from surefoot.understanding.values.message import Message
from surefoot.understanding.values.numerals import from_digits, from_words

# A dash that joins two words, or stands between spaces, is no sign.
_MINUS = re.compile(r"(?<![0-9a-z\0-])-\Z|^- \Z")
_BARE = re.compile(r"[0-9]+")


@dataclass(frozen=True)
class Quantity:
    """The whole of "-$1.5k", in which `numeral` is the place of "1.5"."""

    start: int
    end: int
    numeral: tuple[int, int]
    spelled: bool
    is_money: bool


def is_quantity(message: Message, start: int, end: int) -> bool:
    """Whether a token with digits comes with a currency or a unit, so that it is no id."""
    words, text = message.pack.numbers, message.folded
    digits = _BARE.search(text, start, end)
    if not digits:
        return False
    sign = words.currencies.ending_at(text, digits.start())
    if sign and sign.start() <= start and digits.end() == end:
        return True
    units = (words.currencies, words.fractions.phrases, words.multipliers.phrases, words.measures)
    following = digits.end() + text.startswith("-", digits.end())
    found = (phrases.starting_at(text, following) for phrases in units)
    return digits.start() == start and any(unit and unit.end() >= end for unit in found)


def around(message: Message, start: int, end: int, *, spelled: bool) -> Quantity:
    """Widen a numeral over its multiplier, currency and sign."""
    words, text = message.pack.numbers, message.rest
    numeral = start, end
    if multiplier := words.multipliers.phrases.starting_at(text, end):
        end = multiplier.end()
    unit = words.currencies.starting_at(text, end) or words.fractions.phrases.starting_at(text, end)
    if unit:
        end = unit.end()
    if minus := _minus(message, start):
        start = minus.start()
    if sign := words.currencies.ending_at(text, start):
        start = sign.start()
        if not minus and (minus := _minus(message, start)):
            start = minus.start()
    return Quantity(start, end, numeral, spelled, is_money=bool(unit or sign))


def valued(message: Message, number: Quantity) -> tuple[list[Decimal], int]:
    """Its readings, and where it ends once any small change is counted."""
    words, text = message.pack.numbers, message.rest
    (start, end), last = number.numeral, number.end
    numeral = text[start:end]
    readings = from_words(numeral, words) if number.spelled else from_digits(numeral)
    if multiplier := words.multipliers.phrases.starting_at(text, end):
        readings = [_trimmed(value * words.multipliers[multiplier[0]]) for value in readings]
        end = multiplier.end()
    if fraction := words.fractions.phrases.starting_at(text, end):
        readings = [value * words.fractions[fraction[0]] for value in readings]
    if last > end:
        change, last = _small_change(message, last, after_fraction=bool(fraction))
        readings = [value + change for value in readings]
    opens_negative = text[number.start] == "-" or words.minus.starting_at(text, number.start)
    if opens_negative or _minus(message, start):
        readings = [-value for value in readings]
    return readings, last


def _minus(message: Message, position: int) -> re.Match[str] | None:
    sign = _MINUS.search(message.rest, max(0, position - 2), position)
    return sign or message.pack.numbers.minus.ending_at(message.rest, position)


def _small_change(message: Message, end: int, *, after_fraction: bool) -> tuple[Decimal, int]:
    """The "and fifty cents" or the 五 of 两块五 that follows a currency, and where it ends."""
    words, text = message.pack.numbers, message.rest
    joint = message.pack.talk.additions.starting_at(text, end)
    start = joint.end() if joint else end
    start += text.startswith(" ", start)
    if not (match := _BARE.match(text, start) or words.spelled.starting_at(text, start)):
        return Decimal(0), end
    fraction = words.fractions.phrases.starting_at(text, match.end())
    if not fraction and (joint or not message.ends_at(match.end())):
        return Decimal(0), end
    values = from_digits(match[0]) if match.re is _BARE else from_words(match[0], words)
    if not values or values[0] >= 100:
        return Decimal(0), end
    if fraction:
        more, last = Decimal(0), fraction.end()
        if not after_fraction:
            more, last = _small_change(message, last, after_fraction=True)
        return values[0] * words.fractions[fraction[0]] + more, last
    tenths = len(match[0]) == 1 and values[0] < 10 and start == end and not after_fraction
    return values[0] / (10 if tenths else 100), match.end()


def _trimmed(value: Decimal) -> Decimal:
    return Decimal(f"{value.normalize():f}")
