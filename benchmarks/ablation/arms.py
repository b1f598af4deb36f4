"""Surefoot with one safeguard left out: the same tools, declared as a user could declare them.

What is built in can't be left out: the reply check, the test for errors in a result, and the checks
for invented ids and repeats. The journal shows what those held back.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from surefoot import Review, Slot, Tool, tool

AnyTool: TypeAlias = Tool[..., Any]


def redeclared(original: AnyTool, function: Any = None, **changes: Any) -> AnyTool:
    """The tool with other options, and perhaps another function."""
    options = {**original._options, **changes}
    options["needs"] = [getattr(needed, "name", needed) for needed in options.get("needs", ())]
    return tool(function or original.__wrapped__, **options)


def _asks_for_review(rule: Callable[..., Any]) -> bool:
    return Review in get_args(inspect.signature(rule).return_annotation)


def _without_choices(annotation: Any) -> Any:
    if get_origin(annotation) is not Annotated:
        return annotation
    kind, *notes = get_args(annotation)
    return Annotated[kind, *(replace(n, choices=None) if isinstance(n, Slot) else n for n in notes)]


def _no_pre_checks(original: AnyTool) -> AnyTool:
    """No allowlists, no refusing rules and no `needs`."""
    function, signature = original.__wrapped__, inspect.signature(original)
    hints = {name: _without_choices(hint) for name, hint in function.__annotations__.items()}
    if hints != function.__annotations__:
        function = wraps(function)(lambda *args, **kwargs: original(*args, **kwargs))
        parameters = [p.replace(annotation=hints[p.name]) for p in signature.parameters.values()]
        function.__annotations__ = hints
        function.__signature__ = signature.replace(parameters=parameters)
    rules = list(filter(_asks_for_review, original._options.get("rules", ())))
    return redeclared(original, function, rules=rules, needs=())


def _no_own_checks(original: AnyTool) -> AnyTool:
    return redeclared(original, check=None, verify=None, recompute=None)


def _no_risk_gate(original: AnyTool) -> AnyTool:
    """A write goes ahead with no confirmation and no review."""
    options = original._options
    if options.get("read_only"):
        return original
    rules = [rule for rule in options.get("rules", ()) if not _asks_for_review(rule)]
    # A quote belongs to a confirmation, so a rule or a reply that uses one has to go too.
    rules = [rule for rule in rules if "quote" not in inspect.signature(rule).parameters]
    reply = "That is done." if options.get("quote") else options.get("reply")
    return redeclared(
        original, needs_consent=False, confirm=None, quote=None, reply=reply, rules=rules
    )


ARMS: dict[str, Callable[[AnyTool], AnyTool]] = {
    "full system": lambda original: original,
    "no pre-checks": _no_pre_checks,
    "no check or verify": _no_own_checks,
    "no risk gate": _no_risk_gate,
}


def tools_for(arm: str, tools: Iterable[AnyTool]) -> list[AnyTool]:
    return [ARMS[arm](original) for original in tools]
