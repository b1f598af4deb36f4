"""A numeral with what goes with it: its sign, multipliers, currency and small change."""

import re
from dataclasses import dataclass
from decimal import Decimal

from surefoot.local.values.currencies import words_for_money
from surefoot.local.values.message import NUMERIC, Utterance
from surefoot.local.values.numerals import DIGITS, from_digits, from_words

# A dash that joins two words, or stands between spaces, is no sign.
_MINUS = re.compile(r"(?<![0-9a-z\0-])-\Z|^- \Z")
_BARE = re.compile(r"[0-9]+")
_MOST_TERMS = 8


@dataclass(frozen=True)
class Quantity:
    """The whole of "-$1.5k"."""

    start: int
    end: int
    spelled: bool
    readings: list[Decimal]
    """None for a malformed numeral, and two for "1,200"."""
    is_money: bool
    currencies: tuple[str, ...] = ()
    """The signs and names beside it, as typed but folded."""


def is_quantity(message: Utterance, start: int, end: int) -> bool:
    """Whether a token with digits comes with a currency or a unit, so that it is no id."""
    words, text = message.pack.numbers, message.folded
    digits = _BARE.search(text, start, end)
    if not digits:
        return False
    money = words_for_money(message.pack)
    sign = money.ending_at(text, digits.start())
    if sign and sign.start() <= start and digits.end() == end:
        return True
    units = (money, words.fractions.phrases, words.multipliers.phrases, words.measures)
    following = digits.end() + text.startswith("-", digits.end())
    found = (phrases.starting_at(text, following) for phrases in units)
    return digits.start() == start and any(unit and unit.end() >= end for unit in found)


def read_quantity(message: Utterance, start: int, end: int, *, spelled: bool) -> Quantity:
    """Widen a numeral over all that belongs to it, and work out its value."""
    words, text, money = message.pack.numbers, message.rest, words_for_money(message.pack)
    typed = text[start:end]
    readings = from_words(typed, words) if spelled else from_digits(typed)
    if len(readings) > 1 and (mark := message.conventions.decimal_mark):
        readings = [readings[mark in typed]]
    size, more, end = _multiplied(message, end)
    if size > 1:
        # Nobody groups the digits of "1.125 million", so the language's decimal mark decides.
        readings = [readings[words.decimal_mark in typed]] if len(readings) > 1 else readings
        readings = [Decimal(f"{(value * size + more).normalize():f}") for value in readings]
    unit = money.starting_at(text, end + text.startswith("-", end))
    fraction = None if unit else words.fractions.phrases.starting_at(text, end)
    if fraction:
        readings = [value * words.fractions[fraction[0]] for value in readings]
    if suffix := unit or fraction:
        change, end = _small_change(message, suffix.end(), after_fraction=bool(fraction))
        readings = [value + change for value in readings]
    minus = _minus(message, start)
    start = minus.start() if minus else start
    if sign := money.ending_at(text, start):
        minus = minus or _minus(message, sign.start())
        start = min(sign.start(), minus.start()) if minus else sign.start()
    readings = [-value for value in readings] if minus else readings
    if len(readings) > 1 and (suffix or sign) and typed.endswith("000"):
        readings = readings[:1]  # Nobody writes five dollars as "$5,000".
    named = tuple(word[0].strip() for word in (sign, unit) if word)
    return Quantity(start, end, spelled, readings, bool(suffix or sign), named)


def _minus(message: Utterance, position: int) -> re.Match[str] | None:
    sign = _MINUS.search(message.rest, max(0, position - 2), position)
    return sign or message.pack.numbers.minus.ending_at(message.rest, position)


def _size(message: Utterance, end: int) -> tuple[int, int]:
    """The product of the multipliers that come next, as in "hundred thousand", and their end."""
    multipliers, size, last = message.pack.numbers.multipliers, 1, 1
    while (word := multipliers.phrases.starting_at(message.rest, end)) and multipliers[
        word[0]
    ] > last:
        last = multipliers[word[0]]
        size, end = size * last, word.end()
    return size, end


def _multiplied(message: Utterance, end: int) -> tuple[int, Decimal, int]:
    """A numeral's multiplier, the sum of the smaller terms that follow it, and where they end.

    The terms are those of "3 hundred and one" and `7万5千4百`.
    """
    size, end = _size(message, end)
    more, above = Decimal(0), size
    for _ in range(_MOST_TERMS if size > 1 else 0):
        if (term := _term(message, end)) is None:
            break
        value, start, last = term
        own, last = _size(message, last)
        if own == 1 and start == end and last == start + 1:
            value *= above // 10  # A bare digit takes the next unit down, so "3千5" is 3500.
        is_last = (
            own > 1
            or message.ends_at(last)
            or words_for_money(message.pack).starting_at(message.rest, last)
        )
        if value * own >= above or not is_last:
            break
        more, above, end = more + value * own, own, last
    return size, more, end


def _term(message: Utterance, end: int) -> tuple[Decimal, int, int] | None:
    """The number that comes next, past an "and" or a `零`, with its start and its end."""
    words, text = message.pack.numbers, message.rest
    joint = message.pack.talk.additions.starting_at(text, end)
    start = joint.end() if joint else end
    start += text.startswith(" ", start) or words.small.root.get(text[start : start + 1]) == 0
    if match := DIGITS.match(text, start):
        values = from_digits(match[0])
    elif match := words.spelled.starting_at(text, start):
        values = from_words(match[0], words)
    return (values[0], *match.span()) if match and len(values) == 1 else None


def _small_change(message: Utterance, end: int, *, after_fraction: bool) -> tuple[Decimal, int]:
    """The "and fifty cents" or the `五` of `两块五` that follows a currency, and where it ends."""
    words, text = message.pack.numbers, message.rest
    term = _term(message, end)
    if term is None or term[0] >= 100 or term[0] % 1:
        return Decimal(0), end
    value, start, last = term
    if fraction := words.fractions.phrases.starting_at(text, last):
        more, last = Decimal(0), fraction.end()
        if not after_fraction:
            more, last = _small_change(message, last, after_fraction=True)
        return value * words.fractions[fraction[0]] + more, last
    # In "40 dollars and 2", the 2 may be for another slot.
    is_apart = start > end + 1 and len(message.wanting(*NUMERIC)) > 1
    if is_apart or not message.ends_at(last):
        return Decimal(0), end
    is_tenths = last == start + 1 and start == end and not after_fraction
    return value / (10 if is_tenths else 100), last
