"""A digest of a function's code, which tells a changed rule from a changed backend."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from surefoot.jsonable import digest
from surefoot.tools.verdicts import Refuse, Review

_CONSTANTS = (str, int, float, Decimal, date, timedelta, Refuse, Review, type(None))


def version_of(function: Any) -> str:
    """It covers the bytecode, and the constants and the same package's functions that it names.

    Whatever can change while the program runs, such as a dict or an object, counts as backend.
    """
    if not isinstance(function, FunctionType | MethodType | partial):
        function = type(function).__call__
    return f"{sys.implementation.cache_tag}:{digest(list(_parts(function, None, set())))[:12]}"


def is_same_code(version: str, other: str) -> bool | None:
    """`None` if that can't be told: a version may be missing, and each Python has its bytecode."""
    is_comparable = version.partition(":")[0] == other.partition(":")[0] != ""
    return version == other if is_comparable else None


def _parts(value: Any, package: str | None, seen: set[Any]) -> Iterator[str]:
    inner: list[Any] = []
    if isinstance(value, _CONSTANTS):
        yield ascii(value)
    elif isinstance(value, tuple | frozenset):
        inner = list(value) if isinstance(value, tuple) else sorted(value, key=repr)
    elif isinstance(value, partial):
        inner = [value.func, value.args, *value.keywords.items()]
    elif isinstance(value, MethodType):
        inner = [value.__func__]
    elif isinstance(value, CodeType):
        yield value.co_code.hex()
        inner = [value.co_consts, value.co_names]
    elif isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        home = str(value.__module__).partition(".")[0]
        if home == (package := package or home):
            inner = [value.__code__, *_named_by(value)]
    for part in inner:
        yield from _parts(part, package, seen)


def _named_by(function: FunctionType) -> Iterator[Any]:
    yield from (function.__defaults__, *(function.__kwdefaults__ or {}).items())
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The name has not been assigned yet.
            yield cell.cell_contents
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        yield from (function.__globals__.get(name) for name in code.co_names)
