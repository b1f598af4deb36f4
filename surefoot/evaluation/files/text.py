"""Text in any Unicode encoding, and words however they were typed."""

import codecs
import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from surefoot.errors import SurefootError
from surefoot.text.folding import collapsed

# UTF-32's marks come first, since one of them begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class BadFile(SurefootError):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, with any line ends. An older code page is not guessed."""
    data = path.read_bytes()
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data.count(0) > len(data) / 20:  # UTF-16 without its mark
        encoding = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = f"this is not {encoding.upper()} text: save the file as UTF-8"
        raise BadFile(path, line, cause) from error
    # A mark may also stand in the middle, where files were joined, and DOS ends one with Ctrl-Z.
    text = re.sub("\r\n?", "\n", text.replace("\ufeff", "")).rstrip("\x1a")
    return unicodedata.normalize("NFC", text)


def key_of(name: str) -> str:
    """`Pass mark` and `pass_mark` are one key."""
    return "_".join(collapsed(name).replace("-", " ").split())


def unknown_key(name: str, keys: Collection[str]) -> str:
    close = get_close_matches(key_of(name), keys, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(keys)}"
    return f"unknown key {name!r}: {hint}"
