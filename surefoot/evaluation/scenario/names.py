"""Checking a scenario's names against the agent's tools.

A misspelt name would make a fault harmless, or `never_calls` true.
"""

from collections.abc import Iterable, Iterator

from surefoot.evaluation.files.documents import Where
from surefoot.evaluation.scenario.keys import Line, Scenario
from surefoot.tools.registry import Registry


def check_names(scenario: Scenario, tools: Registry) -> None:
    """Raise `BadFile` if the scenario names a tool, argument or rule that the agent lacks."""
    for where, tool, args in _tools_named(scenario):
        if tool not in tools:
            raise scenario.error(where, f"no tool is named {tool!r}: there are {', '.join(tools)}")
        if unknown := [name for name in args if name not in tools[tool].parameters]:
            known = ", ".join(tools[tool].parameters) or "none"
            raise scenario.error(where, f"{tool} has no argument {unknown[0]!r}: it has {known}")
    for where, stub in scenario.all_stubs():
        if stub.rule and stub.rule not in (rules := [h.name for h in tools[stub.name].judges]):
            cause = f"{stub.name} has no rule {stub.rule!r}: it has {', '.join(rules) or 'none'}"
            raise scenario.error((*where, "rule"), cause)
    for where, expected in scenario.expectations():
        if any(scenario.offline or not tools[read.tool].read_only for read in expected.reads):
            cause = "reads calls a real tool: it must be read-only, and the scenario not offline"
            raise scenario.error((*where, "reads"), cause)


def _tools_named(scenario: Scenario) -> Iterator[tuple[Where, str, Iterable[str]]]:
    """Each place that names a tool, with the arguments that it names."""
    yield from ((("faults", name), name, ()) for name in scenario.faults if name != "model")
    for where, stub in scenario.all_stubs():
        if stub.names_a_tool:
            yield where, stub.name, stub.args
    for where, expected in scenario.expectations():
        for key in ("calls", "writes", "never_calls", "reads"):
            for number, wanted in enumerate(getattr(expected, key) or ()):
                yield (*where, key, number), wanted.tool, wanted.args
        if isinstance(expected, Line):
            faulty = (name for name in expected.faults if name != "model")
            yield from (((*where, "faults", name), name, ()) for name in faulty)
            if expected.intent is not None and expected.intent != "none":
                yield (*where, "intent"), expected.intent, ()
