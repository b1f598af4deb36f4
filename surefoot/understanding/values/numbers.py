"""Amounts, counts and other numbers, from what is left once ids, dates and phones are taken."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from surefoot.tools.slots import Parameter
from surefoot.understanding.values.assignment import accepts
from surefoot.understanding.values.found import Problem
from surefoot.understanding.values.message import TAKEN, Message
from surefoot.understanding.values.numerals import DIGITS, from_digits, from_words
from surefoot.understanding.values.phrases import WORD

# A dash that joins two words, or stands between spaces, is no sign.
_MINUS = re.compile(r"(?<![0-9a-z\0-])-\Z|^- \Z")
_ID_START = re.compile("[a-z]{1,6}-?[0-9]")
_BARE = re.compile(r"[0-9]+")


@dataclass(frozen=True)
class _Number:
    start: int
    end: int
    readings: list[Decimal]
    spelled: bool
    is_money: bool = False


def is_quantity(message: Message, start: int, end: int) -> bool:
    """Whether a token with digits comes with a currency or a unit, so that it is no id."""
    words, text = message.pack.numbers, message.folded
    digits = _BARE.search(text, start, end)
    if not digits:
        return False
    sign = words.currencies.before(text, digits.start())
    if sign and sign.start() <= start and digits.end() == end:
        return True
    units = (words.currencies, words.fractions.phrases, words.multipliers.phrases, words.measures)
    following = digits.end() + (text[digits.end() : digits.end() + 1] == "-")
    return digits.start() == start and any(
        unit.end() >= end for phrases in units if (unit := phrases.after(text, following))
    )


def find(message: Message) -> None:
    parameters = message.wanting("money", "integer", "number")
    if not parameters:
        return
    words = message.pack.numbers
    for match in words.never.finditer(message.folded):
        message.take(*match.span())
    numerals = [(m.start(), m.end(), True) for m in words.spelled.finditer(message.rest)]
    numerals += [(m.start(), m.end(), False) for m in DIGITS.finditer(message.rest)]
    for start, end, spelled in sorted(numerals, key=lambda span: (span[0], -span[1])):
        if not message.is_free(start, end):
            continue
        number = _with_currency(message, _Number(start, end, [], spelled))
        wanted = [p for p in parameters if _is_meant(message, p, number)]
        if wanted and (number := _valued(message, number, start, end)).readings:
            meanings = {p.name: _meaning(message, p, number) for p in wanted}
            message.take(number.start, number.end, meanings, sure=number.is_money)
        elif wanted and not spelled:
            given = message.text[start:end]
            faults = {
                p.name: Problem(p.name, "invalid", given, reason="bad_number") for p in wanted
            }
            message.take(start, end, faults, sure=number.is_money)


def _with_currency(message: Message, number: _Number) -> _Number:
    """Widen a numeral over its multiplier, currency and sign."""
    words, text = message.pack.numbers, message.rest
    start, end = number.start, number.end
    if multiplier := words.multipliers.phrases.after(text, end):
        end = multiplier.end()
    if unit := words.currencies.after(text, end) or words.fractions.phrases.after(text, end):
        end = unit.end()
    if minus := _minus(message, start):
        start = minus.start()
    if sign := words.currencies.before(text, start):
        start = sign.start()
        if not minus and (minus := _minus(message, start)):
            start = minus.start()
    return replace(number, start=start, end=end, is_money=bool(unit or sign))


def _minus(message: Message, position: int) -> re.Match[str] | None:
    sign = _MINUS.search(message.rest, max(0, position - 2), position)
    return sign or message.pack.numbers.minus.before(message.rest, position)


def _valued(message: Message, number: _Number, start: int, end: int) -> _Number:
    words, text = message.pack.numbers, message.rest
    numeral = text[start:end]
    readings = from_words(numeral, words) if number.spelled else from_digits(numeral)
    if multiplier := words.multipliers.phrases.after(text, end):
        readings = [_trimmed(value * words.multipliers[multiplier[0]]) for value in readings]
        end = multiplier.end()
    if fraction := words.fractions.phrases.after(text, end):
        readings = [value * words.fractions[fraction[0]] for value in readings]
    if number.end > end:
        change, change_end = _small_change(message, number.end, after_fraction=bool(fraction))
        readings = [value + change for value in readings]
        number = replace(number, end=change_end)
    if _minus(message, start) or text[number.start] == "-" or words.minus.after(text, number.start):
        readings = [-value for value in readings]
    return replace(number, readings=readings)


def _small_change(message: Message, end: int, *, after_fraction: bool) -> tuple[Decimal, int]:
    """The "and fifty cents" or the 五 of 两块五 that follows a currency, and where it ends."""
    words, text = message.pack.numbers, message.rest
    joint = message.pack.talk.conjunctions.after(text, end)
    start = joint.end() if joint else end
    start += text[start : start + 1] == " "
    if not (match := _BARE.match(text, start) or words.spelled.after(text, start)):
        return Decimal(0), end
    fraction = words.fractions.phrases.after(text, match.end())
    if not fraction and (joint or not _ends_here(message, match.end())):
        return Decimal(0), end
    values = from_digits(match[0]) if match[0].isascii() and match[0].isdigit() else []
    values = values or from_words(match[0], words)
    if not values or values[0] >= 100:
        return Decimal(0), end
    if fraction:
        more, last = Decimal(0), fraction.end()
        if not after_fraction:
            more, last = _small_change(message, last, after_fraction=True)
        return values[0] * words.fractions[fraction[0]] + more, last
    tenths = len(match[0]) == 1 and values[0] < 10 and start == end and not after_fraction
    return values[0] / (10 if tenths else 100), match.end()


def _ends_here(message: Message, position: int) -> bool:
    return message.is_filler(re.split("[,，。;!?]", message.rest[position : position + 20])[0])


def _is_meant(message: Message, parameter: Parameter, number: _Number) -> bool:
    """Whether the words around a number allow it to be this slot's value."""
    words, text = message.pack.numbers, message.rest
    start, end = number.start, number.end
    answers = message.asked == parameter.name
    if (
        not answers
        and words.before_price.before(text, start)
        and not message.is_cued(parameter, start)
    ):
        return False
    if number.is_money:
        return parameter.kind == "money" or not (message.wanting("money") or _counts(parameter))
    if message.cues(parameter).after(text, end):
        return True
    if words.measures.after(text, end + (text[end : end + 1] == "-")):
        return answers and parameter.kind != "money"
    if words.counters.after(text, end):
        return parameter.kind != "money"
    if (answers or message.corrects) and message.is_clause(start, end):
        return not _touches_a_name(message, number)
    if number.spelled and text[start:end] in words.small.root and not WORD.match(text, start):
        # In a script without spaces, a lone numeral is as often part of a word.
        return bool(words.before_amount.before(text, start)) and _ends_here(message, end)
    named = message.is_cued(parameter, start)
    if parameter.kind != "money":
        return named or _counts_something(message, number) or _stands_as_amount(message, number)
    is_pronoun = words.small.root.get(text[start:end]) == 1  # "I want one"
    return named or (_stands_as_amount(message, number) and not is_pronoun)


def _counts(parameter: Parameter) -> bool:
    """An integer takes "$40" only if its name says that it is money."""
    money = {"amount", "price", "total", "cost", "fee", "budget", "credit", "refund"}
    return parameter.kind == "integer" and not money & set(parameter.name.lower().split("_"))


def _counts_something(message: Message, number: _Number) -> bool:
    return message.rest[number.end : number.end + 1] == " " and bool(
        WORD.match(message.rest, number.end + 1)
    )


def _stands_as_amount(message: Message, number: _Number) -> bool:
    """True of "refund 40 on", and not of "iPhone 15" or "2 lamps"."""
    words, text = message.pack.numbers, message.folded
    before, after = _neighbours(message, number)
    introduced = not before.isalpha() or words.before_amount.before(text, number.start)
    return bool(introduced and (not after.isalpha() or words.after_amount.after(text, number.end)))


def _touches_a_name(message: Message, number: _Number) -> bool:
    """True of "2 lamps" and "the lamp one", where a choice has taken the word beside the number."""
    before, after = _neighbours(message, number)
    return (
        before.isalpha()
        and message.rest[: number.start].rstrip(" ").endswith(TAKEN)
        and number.spelled
    ) or (after.isalpha() and message.rest[number.end :].lstrip(" ").startswith(TAKEN))


def _neighbours(message: Message, number: _Number) -> tuple[str, str]:
    """The characters on either side. An id that follows counts as none."""
    before = message.folded[max(0, number.start - 3) : number.start].rstrip(" ")[-1:]
    after = message.folded[number.end : number.end + 12].lstrip(" ")
    return before, "" if _ID_START.match(after) else after[:1]


def _meaning(message: Message, parameter: Parameter, number: _Number) -> object:
    given = message.text[number.start : number.end]
    if len(number.readings) == 1:
        return _typed(parameter, number.readings[0])
    grouped, decimal = number.readings
    if parameter.kind != "integer" and accepts(parameter, _typed(parameter, decimal)):
        options = (_written(grouped), _written(decimal))
        return Problem(parameter.name, "ambiguous", given, options)
    # The type has no room for three decimals, so the language's own convention decides.
    is_decimal = message.pack.numbers.decimal_mark in message.folded[number.start : number.end]
    return _typed(parameter, decimal if is_decimal else grouped)


def _typed(parameter: Parameter, value: Decimal) -> object:
    if parameter.kind == "money":
        return value
    return int(value) if value == int(value) else float(value)


def _trimmed(value: Decimal) -> Decimal:
    return Decimal(f"{value.normalize():f}")


def _written(value: Decimal) -> str:
    """With no groups and never three decimals, so that it reads back one way only."""
    whole, _, fraction = f"{_trimmed(value):f}".partition(".")
    return f"{whole}.{fraction.ljust(2 if len(fraction) < 3 else 4, '0')}" if fraction else whole
