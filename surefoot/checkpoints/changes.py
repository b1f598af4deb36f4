"""What a step changed in the state, as JSON: small to store, and enough to rebuild any state.

A key is a path, such as `memory.focus`. A key such as `calls[1:]` replaces the tail of a list.
"""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from surefoot.checkpoints.journal import RecordedTurn, Step
from surefoot.jsonable import Json
from surefoot.state import AgentState


def field_of(path: str) -> str:
    """The field of the state that a path begins with."""
    return path.partition(".")[0].partition("[")[0]


def changes(before: Mapping[str, Any], after: Mapping[str, Any], at: str = "") -> dict[str, Json]:
    """The new value at each path where two versions of the state's fields differ."""
    found: dict[str, Json] = {}
    for name, new in after.items():
        old = before[name]
        if new is old or new == old:
            continue
        if isinstance(new, BaseModel) and type(old) is type(new):
            found |= changes(vars(old), vars(new), f"{at}{name}.")
        elif isinstance(new, list) and old and (kept := _common_start(old, new)):
            found[f"{at}{name}[{kept}:]"] = _plain(new[kept:])
        else:
            found[at + name] = _plain(new)
    return found


def states(session_id: str, user_id: str, turns: Iterable[RecordedTurn]) -> Iterator[AgentState]:
    """The state at the start of a session, and then after each of its steps."""
    state = AgentState(session_id=session_id, user_id=user_id)
    yield state
    for event, step in ((turn.event, step) for turn in turns for step in turn.steps):
        document = state.model_dump(mode="json", include=set(map(field_of, step.changes)))
        for path, value in step.changes.items():
            apply_change(document, path, value)
        state = AgentState.model_validate(vars(state) | document | {"event": event})
        yield state


def replaced(steps: Iterable[Step]) -> dict[int, dict[str, Json]]:
    """For each of a session's steps, what stood at each path that it changed."""
    document, found = AgentState().model_dump(mode="json"), {}
    for step in steps:
        changed = deepcopy(step.changes).items()
        found[step.number] = {path: apply_change(document, path, value) for path, value in changed}
    return found


def apply_change(document: Json, path: str, value: Json) -> Json:
    """Make one change, and return what it replaced. A field left at its default gives `None`."""
    *parents, last = path.split(".")
    name, _, start = last.partition("[")
    for parent in parents:
        document = document.setdefault(parent, {})
    old = document.get(name)
    if not start:
        document[name] = value
        return old
    kept = int(start[:-2])
    document[name] = old[:kept] + value
    return old[kept:]


def _common_start(old: list[Any], new: list[Any]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((i for i, (a, b) in pairs if a is not b and a != b), min(len(old), len(new)))


def _plain(value: Any) -> Json:
    if value is None or type(value) in (str, int):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return to_jsonable_python(value)
