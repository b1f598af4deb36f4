"""Which arguments of a forgotten write may stay in the ledger, for limits to read."""

import re
from collections.abc import Mapping

from surefoot.jsonable import Json, leaves
from surefoot.state import Args
from surefoot.tools.slots import Parameter

_IDENTITY = re.compile(
    r"e?mail|(tele|cell)?phone|mobile|cell|tel|fax|msisdn|iban|passport|ssn|national|licen[cs]e"
)
_DETAIL = re.compile(
    r"card|plate|address|house|post(al|code)?|zip(code)?|birth(day|date)?|born|dob|age|gender|sex"
    r"|(sur|user|first|last)?name|lat(itude)?|lon(gitude)?|lng"
)
_BANK = re.compile(r"account|acct|routing|sort")
_OWNER = re.compile(r"user|customer|tax(payer)?")
_LABEL = re.compile(r"number|num|no|nr|code|year|month|day|date|digits|last|four")
_QUANTITY = re.compile(
    r"amount|sum|total|price|cost|fee|value|balance|limit|credits?|cents|pence|points|quantity"
)
_EMAIL_OR_IBAN = re.compile(r".*@.*|[A-Z]{2}\d\d([ -]?[A-Z\d]){11,30}", re.IGNORECASE)
_LONG_NUMBER_OR_WORDS = re.compile(r"\W*(\d\W*){7,}X?|.*\s.*", re.IGNORECASE | re.DOTALL)
_LONG_WHOLE_NUMBER = re.compile(r"\d{7,}(\.0)?")
_DATE_OR_SUM = re.compile(r"\d{4}-\d\d-\d\d|\d+\.\d\d?")


def impersonal(args: Args, parameters: Mapping[str, Parameter]) -> Args:
    """The arguments, less those whose name or value shows that they identify a person.

    A slot's kind is not enough to go by: a phone number may be an id, an integer or a `Decimal`.
    """
    return {k: v for k, v in args.items() if not _is_personal(k, v, parameters.get(k))}


def _is_personal(name: str, value: Json, parameter: Parameter | None) -> bool:
    kind = parameter.kind if parameter else "id"
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    texts = [str(leaf) for leaf in leaves(value)]
    if kind == "boolean" or (parameter and parameter.slot.currency):
        return False
    if kind in ("money", "number", "integer", "enum"):
        return _is_personal_figure(words, texts, is_a_choice=kind == "enum")
    texts = texts if kind == "id" else []
    if any(map(_EMAIL_OR_IBAN.fullmatch, texts)):
        return True
    if parameter and (parameter.slot.kind == "id" or parameter.fixed_choices):
        return False
    if any(map(_IDENTITY.fullmatch, words)):
        return True
    if {"id", "ids"} & {*words} or words in (["order"], ["order", "number"]):
        return any(map(_OWNER.fullmatch, words))
    return any(map(_DETAIL.fullmatch, words)) or any(
        _LONG_NUMBER_OR_WORDS.fullmatch(text) and not _DATE_OR_SUM.fullmatch(text) for text in texts
    )


def _is_personal_figure(words: list[str], texts: list[str], *, is_a_choice: bool) -> bool:
    """The name's last word tells, as in `mobile_number` and `card_fee`, or else the value does."""
    head = next((word for word in reversed(words) if not _LABEL.fullmatch(word)), "")
    if is_a_choice:  # A choice of "card" or "account" is one that any customer may make.
        return head in ("gender", "sex")
    if _IDENTITY.fullmatch(head) or _DETAIL.fullmatch(head) or _BANK.fullmatch(head):
        return True
    is_sum = any(map(_QUANTITY.fullmatch, words)) or head == "order"
    return not is_sum and any(map(_LONG_WHOLE_NUMBER.fullmatch, texts))
