"""Reading a file as text, and saying what is wrong with its keys."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import chardet
from pydantic_core import ErrorDetails

from surefoot.errors import SurefootError
from surefoot.text.folding import collapsed

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CAUSES = {
    "missing": "this is missing",
    "string_type": "this must be text: put it in double quotes",
    "model_type": "this must be lines of 'key: value', with an English colon and a space",
}


class BadFile(SurefootError):
    """A mistake in a user's file. The message names the file, the line and the cause."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, with any line ends. An older code page is not guessed."""
    data = path.read_bytes()
    found = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    encoding = found["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = f"this is not {encoding.upper()} text: save the file as UTF-8"
        raise BadFile(path, line, cause) from error
    # Joined files have a byte order mark in the middle, and DOS ends a file with Ctrl-Z.
    text = re.sub("\r\n?", "\n", text.replace("\ufeff", "")).rstrip("\x1a")
    return unicodedata.normalize("NFC", text)


def key_of(name: str) -> str:
    """A key or heading in one spelling: `Pass mark` gives `pass_mark`."""
    return "_".join(collapsed(name).replace("-", " ").split())


def unknown_key(name: str, keys: Collection[str]) -> str:
    """The message for an unknown key, which suggests the closest known one."""
    close = get_close_matches(key_of(name), keys, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(keys)}"
    return f"unknown key {name!r}: {hint}"


def cause_of(fault: ErrorDetails) -> str:
    """Pydantic's error, in words for the person who wrote the file."""
    return _CAUSES.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
