"""Turns a JSON Schema, as an MCP server gives it, into Python types for a tool's arguments.

What has no counterpart here, such as `not` or `if`, is left for the server to check.
"""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import partial
from inspect import Parameter
from types import NoneType
from typing import Annotated, Any, Literal, NotRequired, Union
from urllib.parse import unquote

from pydantic import ConfigDict, Field, PlainSerializer, TypeAdapter, WrapValidator, with_config
from pydantic_core import SchemaError
from typing_extensions import TypedDict

from surefoot.tools.slots import Kind, Slot, is_named_as_id

Schema = Mapping[str, Any]

_KINDS: Mapping[str, Kind] = {
    "date": "date",
    "date-time": "datetime",
    "email": "email",
    "uuid": "id",
}
_RANGE = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_ROUNDING = {"ge": math.ceil, "le": math.floor, "gt": math.floor, "lt": math.ceil}
_LENGTH = {"minLength": "min_length", "maxLength": "max_length"}
_COUNT = {"minItems": "min_length", "maxItems": "max_length"}
_MONEY = re.compile("amount|price|fee|cost|total", re.IGNORECASE)


def arguments_in(schema: Schema) -> dict[str, tuple[Any, Any]]:
    """Return each argument's type and default. A recursive `$ref` is followed once."""
    schema = _inlined(schema, dict(_targets(schema, "#")), ())
    # An argument that only some of the alternatives take is optional.
    options = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    fields = _fields(schema)
    for name in dict.fromkeys(name for option in options for name in _fields(option)):
        own = [_fields(option)[name] for option in options if name in _fields(option)]
        fields[name] = fields.get(name) or (own[0] if len(own) == 1 else {"anyOf": own})
    needs = [set(option.get("required", ())) for option in options] or [set()]
    required = set.intersection(*needs).union(schema.get("required", ()))
    return {
        name: (_described(field, name), Parameter.empty)
        if name in required
        else (_described(field, name, optional=True), field.get("default"))
        for name, field in fields.items()
    }


def _targets(part: Any, pointer: str) -> Iterator[tuple[str, Any]]:
    """Each part of a schema, after each `$ref` that names it."""
    yield pointer, part
    if isinstance(part, list):
        part = {str(place): item for place, item in enumerate(part)}
    if isinstance(part, Mapping):
        for key, inner in part.items():
            if key in ("$anchor", "$id") and isinstance(inner, str):
                yield f"#{inner}" if key == "$anchor" else inner, part
            yield from _targets(inner, f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}")


def _inlined(schema: Any, targets: Schema, followed: tuple[str, ...]) -> dict[str, Any]:
    """The schema with each `$ref` and `allOf` merged in. One that is just `true` becomes `{}`."""
    if not isinstance(schema, Mapping):
        return {}
    inline, own = partial(_inlined, targets=targets, followed=followed), dict(schema)
    own["properties"] = {name: inline(part) for name, part in own.get("properties", {}).items()}
    own |= {key: list(map(inline, own[key])) for key in ("anyOf", "oneOf") if key in own}
    own["items"] = {} if "prefixItems" in own else inline(own.get("items"))
    parts = list(map(inline, own.pop("allOf", ())))
    if (ref := unquote(own.pop("$ref", ""))) and ref not in followed:
        parts.append(_inlined(targets.get(ref), targets, (*followed, ref)))
    return _merged(*parts, own)


def _merged(*parts: Schema) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for part in parts:
        for key, value in part.items():
            if key == "properties":
                known = whole.get(key, {})
                value = known | {n: _merged(known.get(n, {}), each) for n, each in value.items()}
            elif key == "required" and isinstance(value, list):
                value = [*whole.get(key, ()), *value]
            if value not in ({}, []) or key == "default":
                whole[key] = value
    return whole


def _fields(schema: Schema) -> dict[str, Schema]:
    """An object's properties. One may be required without being described."""
    described = schema.get("properties", {})
    return {name: described.get(name, {}) for name in [*described, *schema.get("required", ())]}


def _described(schema: Schema, name: str, *, optional: bool = False) -> Any:
    kind = _type(schema, name) | None if optional else _type(schema, name)
    return Annotated[kind, Field(description=schema.get("description"))]


def _type(schema: Schema, name: str) -> Any:
    kind = schema.get("type", "object" if "properties" in schema else None)
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values and not any(isinstance(value, list | dict) for value in values):
        return Literal[tuple(values)]
    for key in ("anyOf", "oneOf"):
        if key in schema:
            shared = {other: value for other, value in schema.items() if other != key}
            return _union([_merged(shared, option) for option in schema[key]], name)
    if isinstance(kind, list):
        return _union([{**schema, "type": one} for one in kind], name)
    match kind:
        case "object":
            return _object(schema)
        case "array":
            items = list.__class_getitem__(_type(schema.get("items", {}), name))
            return Annotated[items, Field(**_bounds(schema, _COUNT))]
        case "string":
            return _string(schema)
        case "integer":
            whole: Any = {k: _ROUNDING[k](bound) for k, bound in _bounds(schema, _RANGE).items()}
            return Annotated[int, Field(**whole)]
        case "number":
            return _number(schema, is_id=is_named_as_id(name))
    return {"boolean": bool, "null": NoneType}.get(kind, Any)


def _union(options: list[Any], name: str) -> Any:
    given = [option for option in options if option.get("type") != "null"]
    kinds = [option.get("type") for option in given]
    union: Any = Any
    if given and all("const" in option for option in given):
        union = _type({"enum": [option["const"] for option in given]}, name)
    elif kinds == ["number", "string"] and _is_decimal(given[0], given[1], name):
        union = Annotated[Decimal, Field(**_bounds(given[0], _RANGE))]
    elif given:
        union = Union[tuple(_type(option, name) for option in given)]  # noqa: UP007
        if len(given) > 1 and all(kind in ("string", "number", "integer") for kind in kinds):
            plain: Kind = "text" if "string" in kinds else "number"
            union = Annotated[union, Slot(kind="id" if is_named_as_id(name) else plain)]
    return union if given == options else union | None


def _is_decimal(number: Schema, text: Schema, name: str) -> bool:
    """Pydantic spells `Decimal` just as it spells `float | str`, so it takes a further sign."""
    is_sum = _bounds(number, _RANGE) or _MONEY.search(name) or "[+-]?0*" in text.get("pattern", "")
    return bool(is_sum) and "enum" not in text and "const" not in text and not is_named_as_id(name)


def _object(schema: Schema) -> Any:
    if not (properties := _fields(schema)):
        return dict[str, Any]
    required = schema.get("required", ())
    fields = {
        name: _described(field, name) if name in required else NotRequired[_described(field, name)]
        for name, field in properties.items()
    }
    is_closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
    config = ConfigDict(extra="forbid" if is_closed else "allow")
    return with_config(config)(TypedDict(schema.get("title", "Object"), fields))  # type: ignore[operator]


def _number(schema: Schema, *, is_id: bool) -> Any:
    """A float would turn the id 1001 into 1001.0, and lose the last digits of a long one."""

    def exact(given: Any, validate: Any) -> Any:
        number = validate(given)
        if isinstance(given, int) or (is_id and number.is_integer()):
            return int(Decimal(given))
        return number

    checks = Field(**_bounds(schema, _RANGE)), WrapValidator(exact), PlainSerializer(lambda n: n)
    return Annotated[float, *checks, Slot(kind="id" if is_id else None)]


def _string(schema: Schema) -> Any:
    bounds = _bounds(schema, _LENGTH)
    if "pattern" in schema:
        bounds["pattern"] = _pattern(schema["pattern"])
    told = {key: schema[key] for key in ("format", "pattern") if key in schema}
    described = Field(**bounds, json_schema_extra=told)
    return Annotated[str, described, Slot(kind=_KINDS.get(schema.get("format", "")))]


def _pattern(pattern: str) -> str | re.Pattern[str] | None:
    """The pattern for an engine that can run it. If neither can, only the server checks it.

    Pydantic's engine has no look-ahead and a limit on size. Python's has no Unicode classes.
    """
    with suppress(SchemaError):
        TypeAdapter(Annotated[str, Field(pattern=pattern)])
        return pattern
    with suppress(re.error, OverflowError):
        return re.compile(pattern)
    return None


def _bounds(schema: Schema, names: Mapping[str, str]) -> dict[str, Any]:
    # In draft 4, `exclusiveMinimum` is true or false.
    given = {ours: schema.get(theirs) for theirs, ours in names.items()}
    return {ours: bound for ours, bound in given.items() if type(bound) in (int, float)}
