"""A LangChain tool as a plain function, so that it gets a contract like any other."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import Parameter, Signature
from keyword import iskeyword
from types import NoneType
from typing import Annotated, Any, Literal, Union

from pydantic import Field
from pydantic.fields import FieldInfo

from surefoot.errors import DefinitionError
from surefoot.tools.hooks import RESERVED

_TYPES: Mapping[str, Any] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "object": dict[str, Any],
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
    "pattern": "pattern",
}


def as_function(foreign: Any) -> Callable[..., Any]:
    arguments = _arguments(foreign.tool_call_schema)
    if taken := [name for name in arguments if not _is_usable(name)]:
        raise DefinitionError(
            f"tool {foreign.name!r} has an argument named {taken[0]!r}, which Surefoot can't "
            "use: call the tool from a function of your own, with another name for it"
        )
    left_out = {name for name, (_, default) in arguments.items() if default is None}

    async def function(**given: Any) -> Any:
        args = {k: v for k, v in given.items() if v is not None or k not in left_out}
        # As a tool call, so that an error which the tool handles itself is still marked as one.
        message = await foreign.ainvoke(
            {"type": "tool_call", "id": "call", "name": foreign.name, "args": args}
        )
        if message.status == "error":
            raise RuntimeError(message.text)
        with suppress(ValueError):
            return json.loads(message.text)
        return str(message.text) or message.content or None

    function.__name__, function.__doc__ = foreign.name, foreign.description
    function.__annotations__ = {name: annotation for name, (annotation, _) in arguments.items()}
    function.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, default=d) for name, (_, d) in arguments.items()]
    )
    return function


def _is_usable(name: str) -> bool:
    return name.isidentifier() and not iskeyword(name) and name not in RESERVED


def _arguments(schema: Any) -> dict[str, tuple[Any, Any]]:
    """Each argument's type and default, from a pydantic model or, as MCP has it, a JSON Schema."""
    if not isinstance(schema, Mapping):
        return {name: _from_model(field) for name, field in schema.model_fields.items()}
    fields, required = schema.get("properties", {}), schema.get("required", ())
    return {name: _from_schema(field, name in required) for name, field in fields.items()}


def _from_model(field: FieldInfo) -> tuple[Any, Any]:
    is_required = field.is_required()
    default = Parameter.empty if is_required else field.get_default(call_default_factory=True)
    return Annotated[field.rebuild_annotation(), Field(description=field.description)], default


def _from_schema(field: Mapping[str, Any], is_required: bool) -> tuple[Any, Any]:
    kind = _type(field) if is_required else _type(field) | None
    default = Parameter.empty if is_required else field.get("default")
    return Annotated[kind, Field(description=field.get("description"))], default


def _type(schema: Mapping[str, Any]) -> Any:
    kinds = schema.get("type")
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if isinstance(kinds, list):
        return Union[tuple(_type({**schema, "type": kind}) for kind in kinds)]  # noqa: UP007
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return Union[tuple(map(_type, options))]  # noqa: UP007
    if kinds == "null":
        return NoneType
    bare: Any = _TYPES.get(str(kinds), Any)
    if kinds == "array":
        bare = list.__class_getitem__(_type(schema.get("items", {})))
    bounds = {ours: schema[theirs] for theirs, ours in _BOUNDS.items() if theirs in schema}
    return Annotated[bare, Field(**bounds)]
