"""Which arguments of a forgotten write may stay in the ledger, for limits to read."""

import re
from collections.abc import Mapping

from surefoot.jsonable import Json, leaves
from surefoot.state import Args
from surefoot.tools.slots import Parameter

_IDENTITY = re.compile(r"e?mail|(tele|cell)?phone|mobile|tel|iban|passport|ssn|national|licen[cs]e")
_DETAIL = re.compile(r"card|plate|address|post(al|code)|zip|birth(day)?|dob|(sur|user)?name")
_EMAIL_OR_IBAN = re.compile(r".*@.*|[A-Z]{2}\d\d([ -]?[A-Z\d]){11,30}", re.IGNORECASE)
_LONG_NUMBER_OR_WORDS = re.compile(r"\W*(\d\W*){7,}X?|.*\s.*", re.IGNORECASE | re.DOTALL)
_DATE_OR_SUM = re.compile(r"\d{4}-\d\d-\d\d|\d+\.\d\d?")


def impersonal(args: Args, parameters: Mapping[str, Parameter]) -> Args:
    """The arguments, less those whose name or value shows that they identify a person.

    A slot's kind is not enough to go by: any slot with a pattern has the kind of an id.
    """
    return {k: v for k, v in args.items() if not _is_personal(k, v, parameters.get(k))}


def _is_personal(name: str, value: Json, parameter: Parameter | None) -> bool:
    kind = parameter.kind if parameter else "id"
    if kind in ("money", "number", "enum", "boolean"):
        return False
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    texts = [str(leaf) for leaf in leaves(value)] if kind == "id" else []
    if any(map(_EMAIL_OR_IBAN.fullmatch, texts)):
        return True
    if parameter and (parameter.slot.kind == "id" or parameter.fixed_choices):
        return False
    if any(map(_IDENTITY.fullmatch, words)):
        return True
    if {"id", "ids"} & {*words} or words in (["order"], ["order", "number"]):
        return False
    return any(map(_DETAIL.fullmatch, words)) or any(
        _LONG_NUMBER_OR_WORDS.fullmatch(text) and not _DATE_OR_SUM.fullmatch(text) for text in texts
    )
