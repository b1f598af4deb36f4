"""A golden set: the results that some sessions should get, from YAML or CSV."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from surefoot.evaluation.files import BadFile, read_text, read_yaml
from surefoot.evaluation.judge.entries import Entry, Share, checked, key_of
from surefoot.evaluation.judge.rubric import Rubric

_RESULTS = dict.fromkeys(("pass", "passed", "yes", "true", "1"), "pass")
_RESULTS |= dict.fromkeys(("fail", "failed", "no", "false", "0"), "fail")


class Golden(Entry):
    session: str
    result: Literal["pass", "fail"]
    score: Share | None = None
    failed_gates: list[str] | None = None
    note: str | None = None

    @field_validator("result", mode="before")
    @classmethod
    def _in_any_spelling(cls, value: Any) -> Any:
        return _RESULTS.get(key_of(str(value)), value)

    @field_validator("failed_gates", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        names = [name for name in re.split("[,;|]", value) if name.strip()]
        return [] if key_of(value) == "none" else names

    @property
    def value(self) -> float:
        return float(self.result == "pass" if self.score is None else self.score)

    @property
    def gates_failed(self) -> list[str] | None:
        """`None` where a session failed and nobody said whether at a gate."""
        return [] if self.result == "pass" else self.failed_gates


def load_golden(path: Path, rubric: Rubric, sessions: Collection[str]) -> dict[str, Golden]:
    """By session. `sessions` are those that the store holds."""
    gates = [criterion.id for criterion in rubric.criteria if criterion.gate]
    is_table = path.suffix.lower() in (".csv", ".tsv", ".txt")
    found: dict[str, Golden] = {}
    for line, golden in _csv(path) if is_table else _yaml(path):
        if golden.session not in sessions:
            raise BadFile(path, line, f"there is no session {golden.session!r}")
        if golden.session in found:
            raise BadFile(path, line, f"session {golden.session!r} is given twice")
        for gate in golden.failed_gates or ():
            if gate not in gates:
                known = ", ".join(gates) or "none"
                raise BadFile(path, line, f"{gate!r} is not among the rubric's gates: {known}")
            if golden.result == "pass":
                raise BadFile(path, line, "a session that fails a gate can't pass")
        found[golden.session] = golden
    if not found:
        raise BadFile(path, 1, "the file holds no sessions")
    return found


def _yaml(path: Path) -> Iterator[tuple[int, Golden]]:
    for document in read_yaml(path):
        if not isinstance(document.value, list):
            raise document.error([], "list the sessions, each starting with '- session: '")
        for number, entry in enumerate(document.value):

            def error(where: Sequence[str], cause: str) -> BadFile:
                return document.error([number, *where], cause)  # noqa: B023  (called at once)

            yield document.line(number), checked(Golden, entry, error)


def _csv(path: Path) -> Iterator[tuple[int, Golden]]:
    lines = read_text(path).split("\n")
    start, delimiter, names = _header(path, lines)
    body = io.StringIO("\n".join(lines[start:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1

    def error(where: Sequence[str], cause: str) -> BadFile:
        return BadFile(path, line, cause)

    try:
        for cells in reader:
            if any(map(str.strip, cells[len(names) :])):
                raise error([], f"there are more cells than headings: quote any {delimiter!r}")
            # A heading comes again where files were joined.
            if any(map(str.strip, cells)) and list(map(key_of, cells)) != names:
                pairs = zip(names, cells, strict=False)
                row = {name: cell for name, cell in pairs if name in Golden.model_fields}
                yield line, checked(Golden, {k: v for k, v in row.items() if v.strip()}, error)
            line = start + reader.line_num + 1
    except csv.Error as fault:
        raise error([], f"a quote is left open or stray ({fault})") from fault


def _header(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line that names both columns. Titles may stand above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
            names = [key_of(cell) for cell in next(cells, [])]
            if {"session", "result"} <= set(names):
                if twice := [name for name in Golden.model_fields if names.count(name) > 1]:
                    raise BadFile(path, number, f"two columns are headed {twice[0]!r}")
                return number, delimiter, names
    raise BadFile(path, 1, "no line has the headings 'session' and 'result'")
