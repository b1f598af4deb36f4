"""Customer phrases with their intents, from CSV, JSON Lines or YAML."""

import csv
import io
import json
import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from surefoot.errors import SurefootError
from surefoot.evaluation.files import BadFile, read_text, read_yaml

Row: TypeAlias = tuple[int, Any, Any]
"""A line number, a text and its intent."""

_TEXT = ("text", "phrase", "example", "utterance", "message", "sentence", "query", "文本", "例句")
_INTENT = ("intent", "tool", "label", "category", "意图", "标签")
_DELIMITERS = ",;\t|"


def load_examples(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Phrases by intent, as in `@tool(examples=load_examples("intents.csv")["refund"])`.

    A row has a `text` and an `intent`. YAML may instead list the phrases under each intent.
    """
    file = Path(path)
    readers = {".csv": _csv, ".tsv": _csv, ".txt": _csv, ".yaml": _yaml, ".yml": _yaml}
    readers |= {".jsonl": _json_lines, ".ndjson": _json_lines}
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


def _columns(names: Iterable[str]) -> tuple[int, int] | None:
    """Where the text and the intent stand among these names."""
    plain = [name.strip().casefold() for name in names]
    text, intent = ([plain.index(n) for n in known if n in plain] for known in (_TEXT, _INTENT))
    return (text[0], intent[0]) if text and intent else None


def _fields(file: Path, line: int, record: Any) -> Row:
    if not isinstance(record, dict) or not (columns := _columns(record)):
        raise BadFile(file, line, "an example needs the keys 'text' and 'intent'")
    values = list(record.values())
    return line, values[columns[0]], values[columns[1]]


def _csv(file: Path) -> Iterator[Row]:
    lines = [line.rstrip() for line in read_text(file).split("\n")]
    start, delimiter, header, (text, intent) = _header(file, lines)
    body = io.StringIO("\n".join(lines[start:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                cause = f"there are more cells than headings: quote a text that holds {delimiter!r}"
                raise BadFile(file, line, cause)
            cells += [""] * len(header)
            # A heading comes again where files were joined.
            if any(map(str.strip, cells)) and _columns(cells) != (text, intent):
                yield line, cells[text], cells[intent]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise BadFile(file, line, f"a quote is left open or stray ({error})") from error


def _header(file: Path, lines: Sequence[str]) -> tuple[int, str, list[str], tuple[int, int]]:
    """The first line that names both columns. Titles may stand above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            names = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            if columns := _columns(names):
                return number, delimiter, names, columns
    raise BadFile(file, 1, "no line has the headings 'text' and 'intent'")


def _json_lines(file: Path) -> Iterator[Row]:
    for number, line in enumerate(read_text(file).split("\n"), 1):
        try:
            # Numbers stay as they were written.
            record = line.strip() and json.loads(line, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            cause = f"each line must be one JSON object: {getattr(error, 'msg', 'too deep')}"
            raise BadFile(file, number, cause) from error
        if line.strip():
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
