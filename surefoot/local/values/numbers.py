"""Amounts, counts and other numbers, from what is left once ids, dates and phones are taken."""

import re
from dataclasses import replace
from decimal import Decimal

from surefoot.local.values.assignment import accepts
from surefoot.local.values.cues import name_words
from surefoot.local.values.currencies import is_another_currency
from surefoot.local.values.message import NUMERIC, Utterance
from surefoot.local.values.numerals import DIGITS
from surefoot.local.values.quantities import Quantity, read_quantity
from surefoot.local.values.wordlists import WORD, wordlist_of
from surefoot.state import Problem
from surefoot.text.folding import TAKEN
from surefoot.tools.slots import Parameter

_DECIMAL_POINT = re.compile(r"[0-9]\.[0-9]")
_ID_START = re.compile("[a-z]{1,6}-?[0-9]")
_MONEY_NAMES = {"amount", "price", "total", "cost", "fee", "budget", "credit", "refund"}
_TIME_UNITS = {"seconds", "minutes", "hours", "nights", "days", "weeks", "months", "years"}


def find(message: Utterance) -> None:
    """Take each number, in digits or in words, that a slot could be meant by."""
    parameters = message.wanting(*NUMERIC)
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
        number = read_quantity(message, start, end, spelled=spelled)
        if not (wanted := [p for p in parameters if _is_meant(message, p, number)]):
            continue
        readings, last = [] if _is_cut(message, start, end) else number.readings, number.end
        if readings:
            meanings = {p.name: _meaning(message, p, readings, number.start, last) for p in wanted}
            meanings |= {p.name: fault for p in wanted if (fault := _foreign(message, p, number))}
            message.take(number.start, last, meanings, sure=number.is_money)
        elif not spelled:
            faults = {p.name: message.invalid(p, start, end, "bad_number") for p in wanted}
            message.take(start, end, faults, sure=number.is_money)


def _is_cut(message: Utterance, start: int, end: int) -> bool:
    """Whether digits go on across a decimal point, too many to have been left for a number."""
    sides = message.folded[max(start - 2, 0) : start + 1], message.folded[end - 1 : end + 2]
    return any(map(_DECIMAL_POINT.fullmatch, sides))


def _is_meant(message: Utterance, parameter: Parameter, number: Quantity) -> bool:
    """Whether the words around a number allow it to be this slot's value."""
    words, text = message.pack.numbers, message.rest
    start, end = number.start, number.end
    answers = message.asked == parameter.name
    is_price = not answers and words.before_price.ending_at(text, start)
    if is_price and not message.is_cued(parameter, start):
        return False
    if number.is_money:
        return parameter.kind == "money" or not (message.wanting("money") or _counts(parameter))
    if message.cues[parameter.name].starting_at(text, end):
        return True
    if measure := words.measures.starting_at(text, end + text.startswith("-", end)):
        return answers and _is_measured_in(message, parameter, measure[0])
    if words.counters.starting_at(text, end):
        return parameter.kind != "money"
    is_open = (
        answers or message.corrects or (parameter.name in message.filled and not message.asked)
    )
    if message.corrects and str(message.filled.get(parameter.name)) == text[start:end]:
        return True  # This is the old value, as 40 is in "change 40 to 30".
    if is_open and message.is_clause(start, end):
        return not _touches_a_name(message, number)
    if number.spelled and text[start:end] in words.small.root and not WORD.match(text, start):
        # In a script without spaces, a lone numeral is as often part of a word.
        return bool(words.before_amount.ending_at(text, start)) and message.ends_at(end)
    named = message.is_cued(parameter, start)
    if parameter.kind != "money":
        counts_something = text.startswith(" ", end) and bool(WORD.match(text, end + 1))
        return named or counts_something or _stands_as_amount(message, number)
    # The "one" of "I want one" is no amount.
    is_pronoun = words.small.root.get(text[start:end]) == 1
    # In "wire 75 to Jo", the name that has been taken shows that the number is a sum.
    lead = message.pack.names.payee.starting_at(text, end)
    named |= bool(lead and text.startswith(TAKEN, lead.end() + 1))
    return named or (_stands_as_amount(message, number) and not is_pronoun)


def _foreign(message: Utterance, parameter: Parameter, number: Quantity) -> Problem | None:
    """Sums are not converted, so "$500" is no value for a slot in pounds."""
    code = parameter.slot.currency
    if code and any(is_another_currency(word, code, message.pack) for word in number.currencies):
        return replace(message.invalid(parameter, number.start, number.end, "currency"), limit=code)
    return None


def _is_measured_in(message: Utterance, parameter: Parameter, unit: str) -> bool:
    """Units are not converted, so "10 days" is no answer for a slot named `weeks`."""
    own = _TIME_UNITS.intersection(name_words(parameter.name))
    names = (name for word in own for name in (word, *message.pack.cues.get(word, ())))
    return bool(wordlist_of(tuple(names)).search(unit)) if own else parameter.kind != "money"


def _counts(parameter: Parameter) -> bool:
    """An integer takes "$40" only if its name says that it is money."""
    return parameter.kind == "integer" and _MONEY_NAMES.isdisjoint(name_words(parameter.name))


def _stands_as_amount(message: Utterance, number: Quantity) -> bool:
    """True of "refund 40 on", and not of "iPhone 15" or "2 lamps"."""
    words, text = message.pack.numbers, message.folded
    before, after = _neighbours(message, number)
    introduced = not before.isalpha() or words.before_amount.ending_at(text, number.start)
    closed = not after.isalpha() or words.after_amount.starting_at(text, number.end)
    return bool(introduced and closed)


def _touches_a_name(message: Utterance, number: Quantity) -> bool:
    """True of "2 lamps" and "the lamp one", where a choice has taken the word beside the number."""
    before, after = _neighbours(message, number)
    follows = before.isalpha() and message.rest[: number.start].rstrip(" ").endswith(TAKEN)
    precedes = after.isalpha() and message.rest[number.end :].lstrip(" ").startswith(TAKEN)
    return (follows and number.spelled) or precedes


def _neighbours(message: Utterance, number: Quantity) -> tuple[str, str]:
    """The characters on either side. An id that follows counts as none."""
    before = message.folded[max(0, number.start - 3) : number.start].rstrip(" ")[-1:]
    after = message.folded[number.end : number.end + 12].lstrip(" ")
    return before, "" if _ID_START.match(after) else after[:1]


def _meaning(
    message: Utterance, parameter: Parameter, readings: list[Decimal], start: int, end: int
) -> object:
    if len(readings) == 1:
        return _typed(parameter, readings[0])
    grouped, decimal = readings
    if parameter.kind != "integer" and accepts(parameter, _typed(parameter, decimal)):
        options = (_written(grouped), _written(decimal))
        return Problem(parameter.name, "ambiguous", message.text[start:end], options)
    # The type has no room for three decimals, so the language's own convention decides.
    is_decimal = message.pack.numbers.decimal_mark in message.folded[start:end]
    return _typed(parameter, decimal if is_decimal else grouped)


def _typed(parameter: Parameter, value: Decimal) -> object:
    if parameter.kind == "money":
        return value
    return int(value) if value == int(value) else float(value)


def _written(value: Decimal) -> str:
    """With no groups and never three decimals, so that it reads back one way only."""
    whole, _, fraction = f"{value.normalize():f}".partition(".")
    return f"{whole}.{fraction.ljust(2 if len(fraction) < 3 else 4, '0')}" if fraction else whole
