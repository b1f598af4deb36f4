"""Reading a CSV file as a spreadsheet saves it."""

import csv
import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from surefoot.text.files import BadFile, read_text
from surefoot.text.folding import collapsed

Columns: TypeAlias = Mapping[str, Sequence[str]]
"""The headings that each column may have, the likeliest first."""

_DELIMITERS = ",;\t|"


def key_of(name: str) -> str:
    """A key or heading in one spelling: `Pass mark` gives `pass_mark`."""
    return "_".join(collapsed(name).replace("-", " ").split())


def read_table(
    path: Path, columns: Columns, required: Collection[str]
) -> Iterator[tuple[int, Any]]:
    """Each row's line and filled cells. There may be titles above it, and spare columns."""
    lines = read_text(path).split("\n")
    start, delimiter, headings = _header(path, lines, columns, required)
    places = places_of(columns, headings)
    for column, at in places.items():
        if key_of(headings[at]) in map(key_of, headings[at + 1 :]):
            raise BadFile(path, start, f"two columns are headed {column!r}")
    body = io.StringIO("\n".join(line.rstrip() for line in lines[start:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            filled = {at: cell for at, cell in enumerate(cells) if cell.strip()}
            if any(at >= len(headings) for at in filled):
                cause = f"there are more cells than headings: quote a text that holds {delimiter!r}"
                raise BadFile(path, line, cause)
            # Skip a row that repeats the headings, as happens where files were joined.
            if filled and places_of(columns, cells) != places:
                yield line, {column: filled[at] for column, at in places.items() if at in filled}
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise BadFile(path, line, f"a quote is left open or stray ({error})") from error


def places_of(columns: Columns, headings: Collection[str]) -> dict[str, int]:
    """Where each column stands among these headings, if it is there."""
    keys = [key_of(heading) for heading in headings]
    found = {column: [name for name in names if name in keys] for column, names in columns.items()}
    return {column: keys.index(names[0]) for column, names in found.items() if names}


def _header(
    path: Path, lines: Sequence[str], columns: Columns, required: Collection[str]
) -> tuple[int, str, list[str]]:
    """The first line that names the required columns: its number, delimiter and cells."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            [cells] = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
            if places_of(columns, cells).keys() >= set(required):
                return number, delimiter, cells
    raise BadFile(path, 1, f"no line has the headings {' and '.join(map(repr, required))}")
