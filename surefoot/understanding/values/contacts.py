"""E-mail addresses and phone numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress

from surefoot.understanding.values.assignment import accepts
from surefoot.understanding.values.found import Problem
from surefoot.understanding.values.message import Message
from surefoot.understanding.values.numbers import is_quantity
from surefoot.understanding.values.phrases import LETTERS, narrow

_LOCAL = f"[{LETTERS}0-9._%+'-]"
_AT_SIGN = re.compile(f"(?<!{_LOCAL}){_LOCAL}{{1,64}}@[{LETTERS}0-9@.-]{{0,255}}")
_EMAIL = re.compile(r"[^@.]+(?:\.[^@.]+)*@(?:[^@.-][^@.]*\.)+[^\W\d]{2,}")
_PHONE = re.compile(r"(?<![0-9a-z#_])(?<![a-z]-)\+?\(?[0-9](?:[ ().-]{0,2}[0-9]){2,18}(?![0-9a-z])")
_AMOUNT = re.compile(r"[0-9]+\.[0-9]{1,2}|[0-9]{1,3}(?:\.[0-9]{3})+")
_FEWEST_DIGITS = 7


def find_emails(message: Message) -> None:
    for match in _AT_SIGN.finditer(message.rest) if "@" in message.rest else ():
        start = match.end() - len(match[0].lstrip(".'"))
        end = match.start() + len(match[0].rstrip(".-"))
        given = message.text[start:end]
        local, _, domain = narrow(given).rpartition("@")
        valid = _EMAIL.fullmatch(message.folded, start, end)
        meanings = {
            p.name: f"{local}@{domain.lower()}"
            if valid
            else Problem(p.name, "invalid", given, reason="bad_email")
            for p in message.wanting("email")
        }
        message.take(start, end, meanings)


def find_phones(message: Message) -> None:
    for match in _PHONE.finditer(message.rest):
        start, end = match.span()
        if _AMOUNT.fullmatch(match[0]) or is_quantity(message, start, end):
            continue
        digits = sum(map(str.isdigit, match[0]))
        meanings: dict[str, str | Problem] = {}
        for parameter in message.wanting("phone"):
            answers = message.asked == parameter.name and message.is_clause(start, end)
            meant = answers or message.is_cued(parameter, start)
            if not meant and (digits < _FEWEST_DIGITS or _may_be_an_id(message, start)):
                continue
            if number := _international(match[0], message.pack.contacts.regions):
                # A type may have room only for the number as it is dialled at home.
                local = "".join(filter(str.isdigit, match[0]))
                prefers_local = not accepts(parameter, number) and accepts(parameter, local)
                meanings[parameter.name] = local if prefers_local else number
            elif meant:
                given = message.text[start:end]
                meanings[parameter.name] = Problem(
                    parameter.name, "invalid", given, reason="bad_phone"
                )
        # An unbroken run of digits is left for the ids, and is too long to be taken for money.
        broken_up = not match[0].isdigit() and digits >= _FEWEST_DIGITS + (" " in match[0]) * 2
        if meanings or (broken_up and not _may_be_an_id(message, start)):
            message.take(start, end, meanings)


def _may_be_an_id(message: Message, start: int) -> bool:
    return message.asks_for("id") or bool(message.pack.ids.before.before(message.folded, start))


def _international(typed: str, regions: Sequence[str]) -> str | None:
    """The number in E.164 form: as a valid one of some region, else as a possible one."""
    import phonenumbers  # slow to load, and most messages hold no phone number

    numbers = []
    for region in regions or ["ZZ"]:  # the library's name for no region
        with suppress(phonenumbers.NumberParseException):
            numbers.append(phonenumbers.parse(typed, region))
    possible = phonenumbers.ValidationResult.IS_POSSIBLE
    fits = [number for number in numbers if phonenumbers.is_valid_number(number)] or [
        number
        for number in numbers[:1]
        if phonenumbers.is_possible_number_with_reason(number) == possible
    ]
    return (
        phonenumbers.format_number(fits[0], phonenumbers.PhoneNumberFormat.E164) if fits else None
    )
