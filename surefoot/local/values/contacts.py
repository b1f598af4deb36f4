"""E-mail addresses and phone numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress

from surefoot.local.values.assignment import accepts
from surefoot.local.values.message import Utterance
from surefoot.local.values.numerals import digits_of
from surefoot.local.values.quantities import is_quantity
from surefoot.local.values.wordlists import LETTERS
from surefoot.state import Problem
from surefoot.text.folding import narrow
from surefoot.tools.slots import Parameter

_LOCAL = f"[{LETTERS}0-9._%+'-]"
_AT_SIGN = re.compile(f"(?<!{_LOCAL}){_LOCAL}{{1,64}}@[{LETTERS}0-9@.-]{{0,255}}")
_EMAIL = re.compile(r"[^@.]+(?:\.[^@.]+)*@(?:[^@.-][^@.]*\.)+[^\W\d]{2,}")
_PHONE = re.compile(r"(?<![0-9a-z#_])(?<![a-z]-)\+?\(?[0-9](?:[ ().-]{0,2}[0-9]){2,18}(?![0-9a-z])")
_AMOUNT = re.compile(r"[0-9]+\.[0-9]{1,2}|[0-9]{1,3}(?:\.[0-9]{3})+")
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15


def find_emails(message: Utterance) -> None:
    for match in _AT_SIGN.finditer(message.rest) if "@" in message.rest else ():
        start = match.end() - len(match[0].lstrip(".'"))
        end = match.start() + len(match[0].rstrip(".-"))
        local, _, domain = narrow(message.text[start:end]).rpartition("@")
        address = _EMAIL.fullmatch(message.folded, start, end) and f"{local}@{domain.lower()}"
        meanings = {
            p.name: address or message.invalid(p, start, end, "bad_email")
            for p in message.wanting("email")
        }
        message.take(start, end, meanings)


def find_phones(message: Utterance) -> None:
    for match in _PHONE.finditer(message.rest):
        typed, (start, end) = match[0], match.span()
        if _AMOUNT.fullmatch(typed) or is_quantity(message, start, end):
            continue
        wanted = message.wanting("phone")
        meanings = {p.name: phone for p in wanted if (phone := _as_phone(message, p, match))}
        # An unbroken run of digits is left for the ids, and is too long to be taken for money.
        fewest = _FEWEST_DIGITS + 2 if " " in typed else _FEWEST_DIGITS
        broken_up = not typed.isdigit() and len(digits_of(typed)) >= fewest
        if meanings or (broken_up and not _may_be_an_id(message, start)):
            message.take(start, end, meanings)


def _as_phone(
    message: Utterance, parameter: Parameter, match: re.Match[str]
) -> str | Problem | None:
    (start, end), local = match.span(), digits_of(match[0])
    meant = message.answers(parameter, start, end) or message.is_cued(parameter, start)
    if not meant and (len(local) < _FEWEST_DIGITS or _may_be_an_id(message, start)):
        return None
    typed, country = match[0], message.conventions.country
    number = _international(typed, [country] if country else message.pack.contacts.regions)
    # With no country known, the number stays as it is dialled at home.
    at_home = local if _FEWEST_DIGITS <= len(local) <= _MOST_DIGITS and "+" not in typed else None
    forms = [form for form in (number, at_home) if form]
    if forms:
        return next((form for form in forms if accepts(parameter, form)), forms[0])
    return message.invalid(parameter, start, end, "bad_phone") if meant else None


def _may_be_an_id(message: Utterance, start: int) -> bool:
    return message.asks_for("id") or bool(message.pack.ids.before.ending_at(message.folded, start))


def _international(typed: str, regions: Sequence[str]) -> str | None:
    """The number in E.164 form, if it has a country code or is a valid one of these regions."""
    import phonenumbers  # The library is slow to load, and most messages hold no phone number.

    fits = phonenumbers.is_possible_number if "+" in typed else phonenumbers.is_valid_number
    for region in regions or ["ZZ"]:  # "ZZ" is the library's name for no region.
        with suppress(phonenumbers.NumberParseException):
            if fits(number := phonenumbers.parse(typed, region)):
                return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None
