"""YAML whose values stay as they were typed, and know their line."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import yaml

from surefoot.jsonable import Json
from surefoot.text.files import BadFile, read_text

Where: TypeAlias = tuple[str | int, ...]
"""The keys and positions that lead to a value."""

_LITERAL = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?(e[-+][0-9]{1,3})?")
_AFTER_KEY = re.compile("^([ \xa0-]{0,80}[a-z_]{1,40}):\xa0")
_MOST_VALUES = 200_000
_QUOTE_IT = "put the whole text in double quotes"
_HINTS = {
    "mapping values are not allowed": f"check the indentation; if a text has ': ', {_QUOTE_IT}",
    "'\\t'": "indent with spaces, not tabs",
    "cannot start any token": _QUOTE_IT,
    "undefined alias": _QUOTE_IT,
    "expected <block end>": f"check the indentation; if a text starts with a quote, {_QUOTE_IT}",
}


class Bare(str):
    """A value written without quotes. It stays text, so that `no` and `007` are not changed."""


def typed(value: Any) -> Json:
    """The value with its bare numbers, `true`, `false` and `null` read as JSON reads them."""
    if isinstance(value, dict):
        return {str(key): typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, Bare):
        return json.loads(value) if _LITERAL.fullmatch(value) else str(value)
    return value


@dataclass(frozen=True)
class Document:
    """A value from a file, or a part of one, with the line of everything in it."""

    path: Path
    value: Any
    lines: dict[Where, int]
    at: Where = ()

    def part(self, key: str | int) -> Self:
        """The value under a key, or at a position."""
        return replace(self, value=self.value[key], at=(*self.at, key))

    def entries(self, hint: str) -> list[Self]:
        """The items of a list. Any other value is an error, with `hint` as its cause."""
        if not isinstance(self.value, list):
            raise self.error([], hint)
        return [self.part(number) for number in range(len(self.value))]

    def line(self, *where: str | int) -> int:
        """The line of a value, or else of the nearest value around it."""
        place = (*self.at, *where)
        while place not in self.lines:
            place = place[:-1]
        return self.lines[place]

    def error(self, where: Sequence[str | int], cause: str) -> BadFile:
        """An error at the line of this value."""
        return BadFile(self.path, self.line(*where), cause)


def read_yaml(path: Path) -> Iterator[Document]:
    """Each document of a YAML file that is not empty."""
    rows = [_plainly_spaced(row) for row in read_text(path).split("\n")]
    try:
        for node in yaml.compose_all("\n".join(rows), yaml.BaseLoader):
            document = Document(path, None, {(): node.start_mark.line + 1})
            if (value := _value(node, (), document, rows)) is not None:
                yield Document(path, value, document.lines)
    except yaml.MarkedYAMLError as error:
        problem, mark = str(error.problem), error.problem_mark
        if "quoted scalar" in str(error.context):
            problem, mark = f"{problem} in a quoted text that starts here", error.context_mark
        hint = next((f": {hint}" for sign, hint in _HINTS.items() if sign in problem), "")
        raise BadFile(path, mark.line + 1 if mark else 1, problem + hint) from error
    except yaml.reader.ReaderError as error:
        line = "\n".join(rows).count("\n", 0, error.position) + 1
        raise BadFile(path, line, "there is a control character here") from error
    except RecursionError as error:
        raise BadFile(path, 1, "the values are nested too deeply, or contain themselves") from error


def _plainly_spaced(row: str) -> str:
    # Word processors leave no-break spaces and trailing tabs, which YAML misreads.
    row = _AFTER_KEY.sub(r"\1: ", row)
    words = row.lstrip(" \xa0")
    return (" " * (len(row) - len(words)) + words).rstrip(" \t\xa0")


def _value(node: yaml.Node, where: Where, into: Document, rows: list[str]) -> Any:
    into.lines.setdefault(where, node.start_mark.line + 1)
    if len(into.lines) > _MOST_VALUES:
        raise into.error(where, f"the file holds more than {_MOST_VALUES:,} values")
    if node.tag.startswith("!"):
        raise into.error(where, f"a text that starts with '!' is misread: {_QUOTE_IT}")
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, (*where, n), into, rows) for n, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        found: dict[str, Any] = {}
        for key, item in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key.value, str):
                raise BadFile(into.path, line, f"a key must be plain text: {_QUOTE_IT}")
            if key.value in found:
                raise BadFile(into.path, line, f"{key.value!r} is given twice: is a '- ' missing?")
            into.lines[*where, key.value] = line
            found[key.value] = _value(item, (*where, key.value), into, rows)
        return found
    if getattr(node, "style", None):
        return node.value
    end = node.end_mark
    if end.line < len(rows) and re.match(r" +#\S", rows[end.line][end.column :]):
        cause = f"YAML drops what follows ' #': {_QUOTE_IT}, or begin a comment with '# '"
        raise BadFile(into.path, end.line + 1, cause)
    return Bare(node.value) if node.value else None
