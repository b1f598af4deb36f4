"""A rubric: criteria with weights and hard gates, under a name and a version."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

from pydantic import Field, PrivateAttr, model_validator

from surefoot.evaluation.files.documents import Document, read_yaml
from surefoot.evaluation.judge.criteria import BUILT_IN
from surefoot.evaluation.judge.entries import RubricEntry, Share, Weight, checked
from surefoot.jsonable import digest
from surefoot.text.files import BadFile
from surefoot.text.tables import key_of


class Criterion(RubricEntry):
    id: str
    code: str | None = None
    question: str | None = None
    weight: Weight = Decimal(1)
    gate: bool = False
    _function: Callable[..., Any] | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.code is None) == (self.question is None):
            raise ValueError("a criterion has either 'code' or 'question'")
        return self

    @property
    def function(self) -> Callable[..., Any] | None:
        return self._function


class Rubric(RubricEntry):
    name: str
    version: str
    pass_mark: Share
    criteria: list[Criterion] = Field(min_length=1)

    @property
    def label(self) -> str:
        """With a digest, so that an edit shows even if nobody raised the version."""
        return f"{self.name} {self.version} ({digest(self.model_dump(mode='json'))[:8]})"


def load_rubric(path: str | os.PathLike[str] | None = None) -> Rubric:
    """The rubric in a YAML file, or else the general one. The code that it names is imported."""
    file = Path(__file__).with_name("default.yaml") if path is None else Path(path)
    documents = list(read_yaml(file))
    if len(documents) != 1:
        line = documents[1].line() if documents else 1
        raise BadFile(file, line, f"a file holds one rubric, and this has {len(documents)}")
    document = documents[0]
    value = document.value
    for key in value if isinstance(value, dict) else ():
        if key_of(key) == "criteria" and value[key] is not None:
            value = value | {key: _criteria(document.part(key))}
    return checked(Rubric, replace(document, value=value))


def _criteria(document: Document) -> list[Criterion]:
    found: dict[str, Criterion] = {}
    for entry in document.entries("list the criteria, each after '- '"):
        criterion = checked(Criterion, entry)
        if criterion.id in found:
            raise entry.error(["id"], f"two criteria have the id {criterion.id!r}")
        if criterion.code:
            try:
                criterion._function = _function(criterion.code, document.path.parent)
            except Exception as fault:
                raise entry.error(["code"], f"can't load {criterion.code}: {fault}") from fault
        found[criterion.id] = criterion
    if not any(criterion.weight for criterion in found.values()):
        raise document.error([], "at least one criterion needs a weight above 0")
    return list(found.values())


def _function(code: str, folder: Path) -> Callable[..., Any]:
    if code in BUILT_IN:
        return BUILT_IN[code]
    if ":" not in code:
        raise LookupError(f"write module:function, or one of {', '.join(BUILT_IN)}")
    places = [str(folder.absolute()), str(Path.cwd())]
    sys.path.extend(place for place in places if place not in sys.path)
    function: Callable[..., Any] = resolve_name(code)
    if not callable(function):
        raise TypeError("it is not a function")
    return function
