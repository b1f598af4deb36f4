"""What an agent learns from its planner across customers, and so holds none of their values.

Both stores are in this process's memory, and bounded.
"""

import re
from collections import OrderedDict, deque
from collections.abc import Sequence
from itertools import takewhile
from typing import TypeAlias

from surefoot.jsonable import Json, digest
from surefoot.policies.loops import by_model
from surefoot.state import AgentState, Observation
from surefoot.tools.registry import Registry

Path: TypeAlias = list[dict[str, Json]]
"""Reads in order. An argument is a reference, such as "the second number in the message"."""

_VALUE = re.compile(r"[A-Za-z#_@.+-]{0,64}[0-9][A-Za-z0-9_@.-]*(?<![.-])")
_PATHS = 1000
_REFLECTIONS = 200


def shape_of(state: AgentState) -> str:
    """Equal for requests that differ only in their ids and numbers."""
    words = re.findall(r"\w+", _VALUE.sub("0", state.request.text).casefold())
    plan = state.plan and [state.plan.likely_intent, state.plan.follows_up]
    return digest([plan, words, state.language, bool(state.queued), bool(state.cases)])


def path_of(state: AgentState, tools: Registry) -> Path | None:
    """The plan's calls as references, if all were good reads and none rested on a judgement."""
    calls = by_model(state.request.observations)
    path: Path = []
    for position, seen in enumerate(calls):
        if seen.outcome.status != "ok" or not tools[seen.tool].read_only:
            return None
        sources = _sources(state, calls[:position])
        args = {}
        for name, value in seen.args.items():
            if found := next((ref for ref, known in sources.items() if known == value), None):
                args[name] = found
            elif value != tools[seen.tool].default(name):
                return None
        path.append({"tool": seen.tool, "args": args})
    return path or None


def next_calls(path: Path, state: AgentState) -> list[dict[str, Json]]:
    """The path's next calls whose values are known, while the plan has kept to the path."""
    done = by_model(state.request.observations)
    kept = all(
        s.tool == c["tool"] and s.outcome.status == "ok" for s, c in zip(done, path, strict=False)
    )
    sources = _sources(state, done)
    ready = takewhile(lambda call: {*call["args"].values()} <= sources.keys(), path[len(done) :])
    return [
        {"name": call["tool"], "args": {name: sources[ref] for name, ref in call["args"].items()}}
        for call in (ready if kept else ())
    ]


def _sources(state: AgentState, earlier: Sequence[Observation]) -> dict[str, Json]:
    sources = {f"said.{n}": value for n, value in enumerate(_VALUE.findall(state.request.text))}
    sources["user"] = state.user_id
    for position, seen in enumerate(earlier):
        # Named fields only: picking one item of a list is a judgement about this customer's data.
        fields = seen.outcome.result if isinstance(seen.outcome.result, dict) else {}
        sources |= {f"result.{position}.{digest(k)[:12]}": value for k, value in fields.items()}
    return sources


class Experience:
    """The paths of plans that went well, and the mistakes made in others."""

    def __init__(self) -> None:
        self._paths: OrderedDict[str, Path] = OrderedDict()
        self._reflections: deque[dict[str, str]] = deque(maxlen=_REFLECTIONS)

    def path(self, shape: str) -> Path | None:
        return self._paths.get(shape)

    def reflections(self, goal: str | None) -> list[dict[str, str]]:
        """The latest mistakes made on requests with this goal."""
        return [seen for seen in list(self._reflections) if seen["goal"] == (goal or "other")][-3:]

    def learn(self, state: AgentState, tools: Registry, *, succeeded: bool) -> None:
        """Keep the path of a plan that has ended well, and the mistakes of any plan."""
        # The meaning of an answer, such as "the blue one", depends on the question.
        stands_alone = state.plan is not None and not state.plan.follows_up
        if succeeded and stands_alone and (path := path_of(state, tools)):
            self._paths[shape_of(state)] = path
            if len(self._paths) > _PATHS:
                self._paths.popitem(last=False)
        for seen in state.request.observations:
            if seen.outcome.status in ("invalid", "failed", "refused"):
                reflection = _reflection(state, seen, tools)
                if reflection not in list(self._reflections):
                    self._reflections.append(reflection)


def _reflection(state: AgentState, seen: Observation, tools: Registry) -> dict[str, str]:
    # Only names that the host defined. What a model made up may quote the customer.
    contract = tools.get(seen.tool)
    given = [name for name in (contract.parameters if contract else ()) if name in seen.args]
    is_plain_code = re.fullmatch(r"[a-z_]{1,40}", seen.outcome.code)
    return {
        "goal": (state.plan and state.plan.likely_intent) or "other",
        "action": f"{seen.tool}({', '.join(given)})" if contract else "a tool that does not exist",
        "observation": seen.outcome.status,
        "cause": seen.outcome.code if is_plain_code else "other",
    }
