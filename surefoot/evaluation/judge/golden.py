"""A golden set: the results that some sessions should get, from YAML or CSV."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from surefoot.evaluation.files.records import read_records
from surefoot.evaluation.judge.entries import RubricEntry, Share, checked
from surefoot.evaluation.judge.rubric import Rubric
from surefoot.text.files import BadFile
from surefoot.text.tables import key_of

_RESULTS = dict.fromkeys(("pass", "passed", "yes", "true", "1"), "pass")
_RESULTS |= dict.fromkeys(("fail", "failed", "no", "false", "0"), "fail")
_HINT = "list the sessions, each starting with '- session: '"


class Golden(RubricEntry):
    """The result that one session should get."""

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
        """The score, or else 1 for a pass and 0 for a fail."""
        return float(self.result == "pass" if self.score is None else self.score)

    @property
    def gates_failed(self) -> list[str] | None:
        """The gates that it fails, or `None` if it fails and the file does not say where."""
        return [] if self.result == "pass" else self.failed_gates


def load_golden(path: Path, rubric: Rubric, sessions: Collection[str]) -> dict[str, Golden]:
    """A golden set, by session. `sessions` are the ids that the store holds."""
    gates = [criterion.id for criterion in rubric.criteria if criterion.gate]
    columns = {name: [name] for name in Golden.model_fields}
    documents = read_records(path, columns, required=("session", "result"))
    found: dict[str, Golden] = {}
    for entry in (entry for document in documents for entry in document.entries(_HINT)):
        golden = checked(Golden, entry)
        if golden.session not in sessions:
            raise entry.error([], f"there is no session {golden.session!r}")
        if golden.session in found:
            raise entry.error([], f"session {golden.session!r} is given twice")
        for gate in golden.failed_gates or ():
            if gate not in gates:
                known = ", ".join(gates) or "none"
                raise entry.error([], f"{gate!r} is not among the rubric's gates: {known}")
            if golden.result == "pass":
                raise entry.error([], "a session that fails a gate can't pass")
        found[golden.session] = golden
    if not found:
        raise BadFile(path, 1, "the file holds no sessions")
    return found
