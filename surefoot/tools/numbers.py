"""Refusing arguments that hold a number too long to write out, such as 1e999999."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticCustomError

from surefoot.jsonable import NUMBER_DIGITS, is_absurd

T = TypeVar("T")

_FAULT = f"must be a finite number between 1e-{NUMBER_DIGITS} and 1e{NUMBER_DIGITS} in size, or 0"


def validated(validate: Callable[[Any], T], given: Any) -> T:
    """Return `validate(given)`. Raises `ValidationError` for an absurd number at any depth.

    Numbers are checked first, since converting one can take minutes. They are checked again
    afterwards, since only a type can say whether the text "1e999" is a number or an id.
    """
    _check(given)
    try:
        value = validate(given)
    except ArithmeticError as error:  # A bound such as `multiple_of` has overflowed.
        raise _refusal(()) from error
    _check(value)
    return value


def _check(value: Any) -> None:
    # This is a loop, since a value may be nested past the recursion limit or hold itself.
    waiting: list[tuple[tuple[str, ...], Any]] = [((), value)]
    seen = set()
    for place, item in waiting:
        if is_absurd(item):
            raise _refusal(place)
        if id(item) not in seen:
            seen.add(id(item))
            waiting += [(place or name, part) for name, part in _parts(item)]


def _parts(value: Any) -> list[tuple[tuple[str, ...], Any]]:
    if isinstance(value, BaseModel):
        return [((name,), part) for name, part in value]
    if is_dataclass(value) and not isinstance(value, type):
        return [((field.name,), getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, Mapping):
        return [((k,) if isinstance(k, str) else (), p) for k, v in value.items() for p in (k, v)]
    is_many = isinstance(value, list | tuple | set | frozenset)
    return [((), part) for part in value] if is_many else []


def _refusal(place: tuple[str, ...]) -> ValidationError:
    fault = PydanticCustomError("absurd_number", _FAULT)
    return ValidationError.from_exception_data(
        "arguments", [{"type": fault, "loc": place, "input": None}]
    )
