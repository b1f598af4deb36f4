"""Masking payment card numbers, before a message is stored or shown to anyone."""

import re
from collections.abc import Iterable

from surefoot.text.punctuation import PUNCTUATION, one_of
from surefoot.tools.slots import Parameter

_GAP = one_of(PUNCTUATION.digit_gaps) + "{1,2}"
# Unbroken, or in the groups that cards are printed in. The look-ahead lets candidates overlap.
_CANDIDATE = re.compile(
    rf"(?<![\da-zA-Z+])(?=(\d{{13,19}}|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}"
    rf"|(?:\d{{4}}{_GAP}){{3}}\d{{1,4}})({_GAP}\d{{1,3}})?(?!\d))"
)
# The issuers' first digits, each with the lengths that it uses.
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5|2[2-7])\d{14,15}|3[47]\d{13}|3[0689]\d{12}|(?:35\d|6\d\d)\d{13,16}"
)
_NAMES_A_CARD = re.compile(r"card_?(?:number|num|no)s?$", re.IGNORECASE)


def mask_cards(text: str, parameters: Iterable[Parameter] = ()) -> str:
    """The text with `••••1111` for each card number, but for those that a slot is made to take."""
    slots, pieces, reached = list(parameters), [], 0
    for match in _CANDIDATE.finditer(text):
        for typed in (match[1] + (match[2] or ""), match[1]):
            digits = "".join(str(int(char)) for char in typed if char.isdecimal())
            is_card = match.start() >= reached and _ISSUED.fullmatch(digits) and _is_luhn(digits)
            if is_card and not any(_takes(slot, digits) for slot in slots):
                pieces += [text[reached : match.start()], f"••••{digits[-4:]}"]
                reached = match.start() + len(typed)
    return "".join([*pieces, text[reached:]])


def _is_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in weighted) % 10 == 0


def _takes(parameter: Parameter, digits: str) -> bool:
    """Whether a slot asks for just such a number. A pattern for any run of digits does not."""
    pattern = parameter.slot.pattern
    if pattern is None:
        return bool(_NAMES_A_CARD.search(parameter.name))
    return bool(re.fullmatch(pattern, digits) and not re.fullmatch(pattern, digits * 3))
