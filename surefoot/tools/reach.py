"""Reading a function's bytecode, without running it, to find the tools and names that it uses."""

import dis
import inspect
import sysconfig
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from surefoot.tools.definition import Tool

_LIBRARIES = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST")
_UNKNOWN = object()


class Reach:
    """What a function can get at, through its globals, its closure, attributes and other functions.

    It stays out of installed libraries, apart from the function's own package and `packages`.
    """

    def __init__(self, function: Any, packages: Collection[str] = ()) -> None:
        self._packages = {package_of(function), *packages}
        self._tools: set[str] = set()
        self._strings: set[str] = set()
        self._attributes = {"__call__", "__wrapped__"}
        self._holders: list[Any] = []
        self._picks_its_tool = False
        seen: dict[int, Any] = {}
        waiting = [function]
        while waiting:
            for value in waiting:
                if id(value) not in seen:
                    seen[id(value)] = value
                    waiting += self._inside(value)
            # An object may be passed on, so any of the code may take any of these attributes of it.
            found = (_attribute(each, name) for each in self._holders for name in self._attributes)
            waiting = [value for value in found if id(value) not in seen]

    @property
    def tools(self) -> set[str]:
        """The names that it may give `flow.call`. If it picks one as it runs, any string may be."""
        return self._tools | self._strings if self._picks_its_tool else self._tools

    def mentions(self, name: str) -> bool:
        """Whether it takes an attribute of this name from something."""
        return name in self._attributes or name in self._strings

    def _inside(self, value: Any) -> list[Any]:
        match value:
            case Tool():
                self._tools.add(value.name)
            case str():
                self._strings.add(value)
            case dict():
                return [*value, *value.values()]
            case list() | tuple() | set() | frozenset():
                return list(value)
            case partial():
                return [value.func, value.args, value.keywords]
            case attrgetter():
                return [value.__reduce__()[1]]
            case MethodType():
                return [value.__func__, value.__self__]
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return [value.fget]
            case FunctionType():
                return self._used_by(value)
            case type():
                self._holders.append(value)
                return [_attribute(value, "__init__")]
            case _ if not isinstance(value, int | float | bytes | CodeType):
                self._holders.append(value)
        return []

    def _used_by(self, function: FunctionType) -> list[Any]:
        code = function.__code__
        if code.co_filename.startswith(_LIBRARIES) and package_of(function) not in self._packages:
            return [getattr(function, "__wrapped__", None)]
        cells = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # The name has not been assigned yet.
                cells[name] = cell.cell_contents
        scopes = {"LOAD_GLOBAL": function.__globals__, "LOAD_DEREF": cells}
        return [function.__defaults__, function.__kwdefaults__, *self._loaded(code, scopes)]

    def _loaded(self, code: CodeType, scopes: Mapping[str, Mapping[str, Any]]) -> Iterator[Any]:
        steps = [s for s in dis.get_instructions(code) if s.opname != "EXTENDED_ARG"]
        for index, step in enumerate(steps):
            if step.opname in _ATTRIBUTES:
                self._attributes.add(step.argval)
                if step.argval == "call":
                    self._note_call(_path(steps, index + 1, scopes)[-1])
            elif step.opname == "IMPORT_FROM":
                self._strings.add(step.argval)
            elif isinstance(step.argval, CodeType):
                yield from self._loaded(step.argval, scopes)
            else:
                *before, last = _path(steps, index, scopes)
                # A method goes on to use its object.
                is_method = inspect.isroutine(last) or isinstance(last, property)
                if before and is_method and not isinstance(before[-1], ModuleType):
                    yield before[-1]
                yield last

    def _note_call(self, target: Any) -> None:
        if isinstance(target, str):
            self._tools.add(target)
        elif not isinstance(target, Tool):
            self._picks_its_tool = True


def package_of(function: Any) -> str:
    """The top-level package in which a function was written."""
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _path(
    steps: Sequence[dis.Instruction], at: int, scopes: Mapping[str, Mapping[str, Any]]
) -> list[Any]:
    """Each value along an expression such as `desk.tools["pay"]`, as far as they are known."""
    first = steps[at]
    if first.opname in _CONSTANTS:
        return [first.argval]
    path = [scopes[first.opname].get(first.argval) if first.opname in scopes else None]
    while path[-1] is not None and not isinstance(path[-1], Tool):
        step, found = steps[at := at + 1], _UNKNOWN
        if step.opname in _ATTRIBUTES:
            found = _attribute(path[-1], step.argval)
        elif step.opname in _CONSTANTS and isinstance(path[-1], dict | list | tuple):
            after = steps[at := at + 1]
            if after.opname == "BINARY_SUBSCR" or after.argrepr == "[]":
                items = path[-1] if isinstance(path[-1], dict) else dict(enumerate(path[-1]))
                found = items.get(step.argval, _UNKNOWN)
        if found is _UNKNOWN:
            break
        path.append(found)
    return path


def _attribute(holder: Any, name: str) -> Any:
    """An attribute, got without running any of the host's code."""
    found = inspect.getattr_static(holder, name, _UNKNOWN)
    is_field = inspect.ismemberdescriptor(found) and not isinstance(holder, type)
    return getattr(holder, name, _UNKNOWN) if is_field else found
