"""Replacing personal details with stand-ins: the same one wherever a detail appears."""

import re
from collections.abc import Callable, Iterable

from surefoot.jsonable import Json

_EMAIL = re.compile(r"[A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,8}")
# A phone, card or identity number. A date has too few digits, and an id has letters before them.
_LONG_NUMBER = re.compile(
    r"(?<![0-9A-Za-z#_.:-])\(?[0-9](?:[ ()-]{0,2}[0-9]){9,19}(?![0-9:.][0-9]|[0-9])"
)
_CJK = re.compile("[\u3400-\u9fff]")
_PLACE = re.compile(r"address|street|city|zip|postcode|postal")
_PERSON = re.compile(
    r"(first|last|full|user|customer|given|family|sur)_?name|recipient|e_?mail|phone|mobile"
    r"|birth|dob|iban|passport|last_four"
)
_SHORTEST = 2
_PHONE_DIGITS = 11
_LOCAL_DIGITS = 7


class Disguise:
    """The personal details found so far, each with its stand-in."""

    def __init__(self, keep: Iterable[str] = ()) -> None:
        """`keep` is what only looks personal, such as long numeric ids."""
        self._keep = set(keep)
        self._texts: dict[str, str] = {}
        self._numbers: dict[str, str] = {}

    def hide(self, text: str, stand_in: str | None = None, *, field: str = "") -> None:
        """Hide this text. Its stand-in looks enough like it to be read the same way."""
        text, number = text.strip(), len(self._texts) + 1
        if len(text) < _SHORTEST:
            return
        if _LONG_NUMBER.fullmatch(text.removeprefix("+")):
            self._hide_number(text)
            return
        is_chinese = _CJK.search(text)
        if _EMAIL.fullmatch(text):
            stand_in = f"person{number}@example.com"
        elif re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            stand_in = f"{1950 + number % 50}-01-01"
        elif text.isdecimal():
            stand_in = str(number).rjust(len(text), "9")
        elif _PLACE.search(field):
            stand_in = f"示例市样本路{number}号" if is_chinese else f"{number} Example Street"
        letters = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        default = f"某某{letters}" if is_chinese else f"Redacted{letters}"
        self._texts.setdefault(text.lower(), stand_in or default)

    def search(self, value: Json, field: str = "", *, is_a_person: bool = False) -> None:
        """Find details by their form, or by the name of a field that they are in."""
        if isinstance(value, dict):
            is_a_person |= any(_PERSON.search(key.lower()) or "address" in key for key in value)
            for key, item in value.items():
                name = "full_name" if key.lower().endswith("name") and is_a_person else key.lower()
                self.search(item, f"{field} {name}")
                if self._is_data(key):
                    self.search(key, field)
        elif isinstance(value, list):
            for item in value:
                self.search(item, field, is_a_person=is_a_person)
        elif isinstance(value, str) and value not in self._keep:
            for email in _EMAIL.findall(value):
                self.hide(email)
            for number in _LONG_NUMBER.findall(value):
                self._hide_number(number)
            if _PLACE.search(field) or _PERSON.search(field):
                self.hide(value, field=field)

    def apply(self, value: Json) -> Json:
        """The value with a stand-in for each detail, at any depth."""
        if isinstance(value, dict):
            keys = [self.apply(key) if self._is_data(key) else key for key in value]
            return dict(zip(keys, map(self.apply, value.values()), strict=True))
        if isinstance(value, list):
            return [self.apply(item) for item in value]
        if not isinstance(value, str):
            return value
        if self._texts:
            value = re.sub(self._any_text(), self._stand_in, value)
        for digits, stand_in in self._numbers.items():
            value = re.sub("[ ()-]{0,2}".join(digits) + "(?![0-9])", _respell(stand_in), value)
        return value

    def _is_data(self, key: str) -> bool:
        """A key may be a detail, such as an address to choose, and not the name of a field."""
        return key.lower() in self._texts or not (key.isascii() and key.isidentifier())

    def _any_text(self) -> str:
        texts = [re.escape(text) for text in sorted(self._texts, key=len, reverse=True)]
        whole_words = f"(?i)(?<![a-z0-9])(?:{'|'.join(texts)})(?![a-z0-9])"
        # A Chinese detail may touch a Latin id, so it needs no boundary.
        return "|".join([whole_words, *filter(_CJK.search, texts)])

    def _stand_in(self, found: re.Match[str]) -> str:
        return self._texts.get(found[0].lower(), "Redacted")

    def _hide_number(self, number: str) -> None:
        digits = re.sub("[^0-9]", "", number)
        if number not in self._keep:
            # A phone keeps its country and area, so that it is still a valid number.
            secret = digits[-_LOCAL_DIGITS:] if len(digits) <= _PHONE_DIGITS + 2 else digits
            stand_in = f"55501{len(self._numbers) % 100:02}".rjust(len(secret), "0")
            self._numbers.setdefault(secret, stand_in)


def _respell(digits: str) -> Callable[[re.Match[str]], str]:
    """These digits, spaced as the match is."""

    def respell(found: re.Match[str]) -> str:
        remaining = iter(digits)
        return "".join(next(remaining) if sign.isdigit() else sign for sign in found[0])

    return respell
