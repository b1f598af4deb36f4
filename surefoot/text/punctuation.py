"""Sentences and questions in any language. The marks themselves are in `packs/punctuation.toml`."""

import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

_FILE = Path(__file__).parent / "packs" / "punctuation.toml"
PUNCTUATION = SimpleNamespace(**tomllib.loads(_FILE.read_text(encoding="utf-8")))


def asks(text: str) -> bool:
    """Whether the text holds a question mark."""
    return any(mark in text for mark in PUNCTUATION.question_marks)


def sentences(text: str) -> list[str]:
    """The text's sentences, each with its closing mark. A semicolon or a new line ends one too."""
    return re.split(PUNCTUATION.sentence_end, text)


def questions_in(text: str) -> list[str]:
    return re.findall(PUNCTUATION.question, text)


def without_questions(text: str) -> str:
    return re.sub(PUNCTUATION.whole_question, "", text).strip()


def trails_off(text: str) -> bool:
    return text.rstrip().endswith(tuple(PUNCTUATION.ellipses))


def one_of(marks: str) -> str:
    """A pattern for any one of these marks."""
    return f"[{re.escape(marks)}]"
