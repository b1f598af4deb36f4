"""Reading a file that a person saved."""

import re
import unicodedata
from pathlib import Path

import chardet

from surefoot.errors import SurefootError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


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
