"""Saying what is wrong with a file's keys."""

from collections.abc import Collection
from difflib import get_close_matches

from pydantic_core import ErrorDetails

from surefoot.text.tables import key_of

_CAUSES = {
    "missing": "this is missing",
    "string_type": "this must be text: put it in double quotes",
    "model_type": "this must be lines of 'key: value', with an English colon and a space",
}


def unknown_key(name: str, keys: Collection[str]) -> str:
    """The message for an unknown key, which suggests the closest known one."""
    close = get_close_matches(key_of(name), keys, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(keys)}"
    return f"unknown key {name!r}: {hint}"


def cause_of(fault: ErrorDetails) -> str:
    """Pydantic's error, in words for the person who wrote the file."""
    return _CAUSES.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
