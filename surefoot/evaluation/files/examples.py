"""Customer phrases with their intents, from CSV, JSON Lines or YAML."""

import json
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from surefoot.errors import SurefootError
from surefoot.evaluation.files import tables
from surefoot.evaluation.files.documents import read_yaml
from surefoot.evaluation.files.text import BadFile, read_text

Row: TypeAlias = tuple[int, Any, Any]
"""A line number, a text and its intent."""

_TEXT = ("text", "phrase", "example", "utterance", "message", "sentence", "query", "文本", "例句")
_INTENT = ("intent", "tool", "label", "category", "意图", "标签")
_COLUMNS = {"text": _TEXT, "intent": _INTENT}


def load_examples(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Phrases by intent, as in `@tool(examples=load_examples("intents.csv")["refund"])`.

    A row has a `text` and an `intent`. YAML may instead list the phrases under each intent.
    """
    file = Path(path)
    readers = dict.fromkeys(tables.SUFFIXES, _csv)
    readers |= {".yaml": _yaml, ".yml": _yaml, ".jsonl": _json_lines, ".ndjson": _json_lines}
    if not (read := readers.get(file.suffix.lower())):
        raise SurefootError(f"{file}: examples come in {', '.join(readers)} files")
    found: dict[str, dict[str, None]] = {}
    spellings: dict[str, str] = {}
    for line, text, intent in read(file):
        text, intent = _cell(file, line, "text", text), _cell(file, line, "intent", intent)
        intent = unicodedata.normalize("NFKC", intent)
        first = spellings.setdefault("".join(filter(str.isalnum, intent.casefold())), intent)
        if first != intent:  # or its phrases would silently go missing from the other
            raise BadFile(file, line, f"the intent {intent!r} is spelt {first!r} further up")
        found.setdefault(intent, {})[text] = None
    if not found:
        raise BadFile(file, 1, "the file holds no examples")
    return {intent: list(texts) for intent, texts in found.items()}


def _cell(file: Path, line: int, name: str, value: Any) -> str:
    if not isinstance(value, str | None):
        raise BadFile(file, line, f"the {name} must be text: put it in double quotes")
    if not value or value.isspace():
        raise BadFile(file, line, f"the {name} is missing")
    return " ".join(value.split())


def _fields(file: Path, line: int, record: Any) -> Row:
    places = tables.places_of(_COLUMNS, record) if isinstance(record, dict) else {}
    if places.keys() != _COLUMNS.keys():
        raise BadFile(file, line, "an example needs the keys 'text' and 'intent'")
    values = list(record.values())
    return line, values[places["text"]], values[places["intent"]]


def _csv(file: Path) -> Iterator[Row]:
    for line, row in tables.read_table(file, _COLUMNS, required=("text", "intent")):
        yield line, row.get("text"), row.get("intent")


def _json_lines(file: Path) -> Iterator[Row]:
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_int=str, parse_float=str)  # numbers stay as written
        except (ValueError, RecursionError) as error:
            cause = f"each line must be one JSON object: {getattr(error, 'msg', 'too deep')}"
            raise BadFile(file, number, cause) from error
        yield _fields(file, number, record)


def _yaml(file: Path) -> Iterator[Row]:
    for document in read_yaml(file):
        if not isinstance(document.value, dict):
            records = document.value if isinstance(document.value, list) else [document.value]
            yield from (_fields(file, document.line(n), one) for n, one in enumerate(records))
            continue
        for intent, texts in document.value.items():
            if not isinstance(texts, list):
                raise document.error([intent], f"list the phrases of {intent}, each after '- '")
            yield from ((document.line(intent, n), text, intent) for n, text in enumerate(texts))
