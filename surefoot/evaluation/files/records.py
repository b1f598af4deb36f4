"""Files of records, such as examples and golden sets: CSV, JSON Lines or YAML."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from surefoot.evaluation.files.documents import Document, Where, read_yaml
from surefoot.text.files import BadFile, read_text
from surefoot.text.tables import Columns, read_table

_TABLES = (".csv", ".tsv", ".txt")
_JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (*_TABLES, ".yaml", ".yml", *_JSON_LINES)


def read_records(path: Path, columns: Columns, required: Collection[str]) -> Iterator[Document]:
    """The file's documents. A CSV or JSON Lines file is one document, which lists its rows."""
    suffix = path.suffix.lower()
    if suffix not in (*_TABLES, *_JSON_LINES):
        yield from read_yaml(path)
        return
    rows = dict(read_table(path, columns, required) if suffix in _TABLES else _json_lines(path))
    lines: dict[Where, int] = {(number,): line for number, line in enumerate(rows)}
    yield Document(path, list(rows.values()), lines | {(): 1})


def _json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            # Numbers are kept as text, just as they were written.
            yield number, json.loads(line, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            cause = f"each line must be one JSON object: {getattr(error, 'msg', 'too deep')}"
            raise BadFile(path, number, cause) from error
