"""Refusing the options of `@tool` or `@procedure` that are wrong, or that don't go together."""

import inspect
import re
from datetime import timedelta
from difflib import get_close_matches
from typing import Any

from surefoot.errors import DefinitionError
from surefoot.tools.definition import Options, Tool
from surefoot.tools.hooks import RESERVED
from surefoot.tools.procedures import Procedure, ProcedureOptions

_ONLY_FOR_WRITES = ("quote", "confirm", "undo")


def check_procedure(tool: Tool[..., Any]) -> None:
    names, where = list(inspect.signature(tool._function).parameters), f"procedure {tool.name!r}"
    if not inspect.iscoroutinefunction(tool._function) or names[:1] != ["flow"]:
        raise DefinitionError(f"{where} must be an async function that takes `flow` first")
    for name in set(names).intersection(RESERVED):
        raise DefinitionError(f"{where} takes {name!r}, which only its tools can have")


def check_options(tool: Tool[..., Any]) -> None:
    name, options = tool.name, tool._options
    known = (ProcedureOptions if isinstance(tool, Procedure) else Options).__annotations__

    def refuse(problem: str) -> DefinitionError:
        return DefinitionError(f"tool {name!r} {problem}")

    if not re.fullmatch(r"[\w-]{1,64}", name):
        raise refuse("needs a name of 1 to 64 letters, digits, '_' or '-': pass name=...")
    for option in options.keys() - known.keys():
        near = get_close_matches(option, known, 1)
        raise refuse(f"has no option {option!r}" + (f": did you mean {near[0]!r}?" if near else ""))
    for option in ("read_only", "internal", "fallback", "needs_consent"):
        if not isinstance(options.get(option, False), bool):
            raise refuse(f"needs True or False for {option}")
    if options.get("idempotent", False) not in (True, False, "naturally"):
        raise refuse("needs True or False for idempotent, or 'naturally'")
    for option in ("rules", "needs", "fields"):
        if not isinstance(options.get(option, ()), list | tuple):
            raise refuse(f"needs a list for {option}")
    if options.get("prepare") is not None and not callable(options["prepare"]):
        raise refuse("needs a function of no arguments for prepare")
    timeout = options.get("timeout")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise refuse("needs a positive number of seconds for timeout")
    lifetime = options.get("valid_for")
    if lifetime is not None and not (isinstance(lifetime, timedelta) and lifetime > timedelta(0)):
        raise refuse("needs a positive timedelta for valid_for")
    if options.get("fallback") and (options.get("internal") or not options.get("read_only")):
        raise refuse("takes any question as a fallback, so it must be read_only and not internal")
    if options.get("internal") and options.get("examples"):
        raise refuse("is internal, so no customer can ask for it: remove its examples")
    if options.get("needs_consent") is False and (options.get("confirm") or options.get("quote")):
        raise refuse("has needs_consent=False, so nobody would see its confirm or its quote")
    if options.get("read_only"):
        for option in filter(options.get, _ONLY_FOR_WRITES):
            raise refuse(f"is read-only, but {option} is only for writes")
    elif options.get("backup"):
        raise refuse("is a write, and only a read may have a backup: the first try may have landed")
