"""Finding scenario files, and saying plainly what is wrong in one."""

import os
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from surefoot.errors import SurefootError
from surefoot.evaluation.files.documents import Document, read_yaml
from surefoot.evaluation.files.text import cause_of, unknown_key
from surefoot.evaluation.scenario.keys import Customer, Expected, Line, Read, Scenario
from surefoot.text.files import BadFile

_SHAPES: dict[str | int, type[BaseModel]] = {
    "steps": Line,
    "end": Expected,
    "reads": Read,
    "customer": Customer,
}


def load_scenarios(*paths: str | os.PathLike[str]) -> list[Scenario]:
    """The scenarios in these files, and in the YAML files anywhere under these folders."""
    files = dict.fromkeys(file for path in paths for file in _files(Path(path)))
    found: dict[str, Scenario] = {}
    for file in files:
        documents = list(read_yaml(file))
        if not documents:
            raise BadFile(file, 1, "the file holds no scenario")
        for number, document in enumerate(documents, 1):
            name = f"{file.stem} {number}" if documents[1:] else file.stem
            for scenario in _parsed(document, name).variants():
                if other := found.get(scenario.name):
                    cause = f"the scenario at {other.place()} has this name too"
                    raise document.error(["name"], cause)
                found[scenario.name] = scenario
    return list(found.values())


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise SurefootError(f"there is no file or folder {path}")
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith((".", "~"))
    ]
    if not files:
        raise SurefootError(f"there is no .yaml file under {path}")
    return files


def _parsed(document: Document, name: str) -> Scenario:
    if not isinstance(document.value, dict):
        raise document.error([], "a scenario has 'steps:'; put '---' between scenarios")
    try:
        scenario = Scenario.model_validate({"name": name} | document.value)
    except ValidationError as error:
        # Report an unknown key first: it is often a misspelling of the missing one.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise document.error(first["loc"], _cause(first)) from None
    return scenario.read_from(document)


def _cause(fault: ErrorDetails) -> str:
    key = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "")
    if fault["type"] == "extra_forbidden":
        around = [_SHAPES[part] for part in fault["loc"][:-1] if part in _SHAPES]
        return unknown_key(key, (around[-1] if around else Scenario).model_fields)
    return f"{key}: {cause_of(fault)}" if key else cause_of(fault)
