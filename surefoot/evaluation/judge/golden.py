"""A golden set: the results that some sessions should get, from YAML or CSV."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from surefoot.evaluation.files import tables
from surefoot.evaluation.files.documents import Document, read_yaml
from surefoot.evaluation.files.text import BadFile, key_of
from surefoot.evaluation.judge.entries import Entry, Share, checked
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
    is_table = path.suffix.lower() in tables.SUFFIXES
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
            yield document.line(number), checked(Golden, entry, document.errors_under(number))


def _csv(path: Path) -> Iterator[tuple[int, Golden]]:
    columns = {name: [name] for name in Golden.model_fields}
    for line, row in tables.read_table(path, columns, required=("session", "result")):
        yield line, checked(Golden, row, Document(path, row, {(): line}).error)
