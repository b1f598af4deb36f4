"""Turns a JSON Schema, as an MCP server gives it, into Python types for a tool's arguments."""

import re
from collections.abc import Mapping
from decimal import Decimal
from inspect import Parameter
from types import NoneType
from typing import Annotated, Any, Literal, NotRequired, Union

from langchain_core.utils.json_schema import dereference_refs
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from surefoot.tools.slots import Kind, Slot

_TYPES: Mapping[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool}
_KINDS: Mapping[str, Kind] = {
    "date": "date",
    "date-time": "datetime",
    "email": "email",
    "uuid": "id",
}
_BOUNDS = {
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_length",
    "maxItems": "max_length",
}


def arguments_in(schema: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Return each argument's type and default. A recursive `$ref` is followed once."""
    schema = dereference_refs(dict(schema))
    required = schema.get("required", ())
    return {
        name: (_described(field), Parameter.empty)
        if name in required
        else (_described(field, optional=True), _keywords(field).get("default"))
        for name, field in schema.get("properties", {}).items()
    }


def _keywords(schema: Any) -> Mapping[str, Any]:
    """A schema may be just `true`, and older generators put a lone `$ref` inside `allOf`."""
    if not isinstance(schema, Mapping):
        return {}
    parts = schema.get("allOf", ())
    return {**_keywords(parts[0]), **schema} if len(parts) == 1 else schema


def _described(schema: Any, *, optional: bool = False) -> Any:
    kind = _type(schema) | None if optional else _type(schema)
    return Annotated[kind, Field(description=_keywords(schema).get("description"))]


def _type(schema: Any) -> Any:
    schema = _keywords(schema)
    kind = schema.get("type")
    if "enum" in schema or "const" in schema:
        return Literal[tuple(schema.get("enum") or [schema.get("const")])]
    if isinstance(kind, list):
        return _union([{**schema, "type": one} for one in kind])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _union(options)
    if kind == "null":
        return NoneType
    if kind == "object":
        return _object(schema)
    if kind == "array":
        return _bounded(list.__class_getitem__(_type(schema.get("items"))), schema)
    return _bounded(_TYPES.get(str(kind), Any), schema)


def _union(options: list[Any]) -> Any:
    kinds = [_keywords(option).get("type") for option in options]
    if kinds in (["number", "string"], ["number", "string", "null"]) and "enum" not in options[1]:
        # This is how pydantic spells a Decimal.
        amount = _bounded(Decimal, options[0])
        return amount | None if "null" in kinds else amount
    return Union[tuple(map(_type, options))]  # noqa: UP007  (built at run time)


def _object(schema: Mapping[str, Any]) -> Any:
    if not (properties := schema.get("properties")):
        return dict[str, Any]
    required = schema.get("required", ())
    fields = {
        name: _described(field) if name in required else NotRequired[_described(field)]
        for name, field in properties.items()
    }
    is_closed = schema.get("additionalProperties") is False
    config = ConfigDict(extra="forbid" if is_closed else "allow")
    return with_config(config)(TypedDict(schema.get("title", "Object"), fields))  # type: ignore[operator]


def _bounded(bare: Any, schema: Mapping[str, Any]) -> Any:
    bounds = {ours: schema[theirs] for theirs, ours in _BOUNDS.items() if theirs in schema}
    if bare is str and "pattern" in schema:
        # Pydantic's own engine has no look-ahead, and Python's has no \p{...} classes.
        pattern = schema["pattern"]
        bounds["pattern"] = re.compile(pattern) if re.search(r"\(\?<?[=!]", pattern) else pattern
    if bare is str and (form := schema.get("format")):
        described = Field(**bounds, json_schema_extra={"format": form})
        return Annotated[str, described, Slot(kind=_KINDS.get(form))]
    return Annotated[bare, Field(**bounds)]
