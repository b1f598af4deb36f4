"""Tools as every provider takes them, and a model's calls read back into our own terms."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from langchain_core.utils.json_schema import dereference_refs

from surefoot.jsonable import Json, canonical, digest

_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_NULL = {"type": "null"}
_DROPPED = ("$defs", "definitions", "$schema", "discriminator")
_CONTAINERS = {"object": dict, "array": list}


def portable_name(name: str) -> str:
    """A tool's or an argument's name if every provider takes it, or else a fixed alias."""
    if _PORTABLE_NAME.fullmatch(name):
        return name
    return "_".join(["x", *re.findall(r"[A-Za-z0-9]+", name)])[:55] + f"_{digest(name)[:8]}"


class Toolset:
    """Some tools, in the part of JSON Schema that providers share.

    What is left out only guides a model. Its arguments are still checked against the contract.
    """

    def __init__(self, tools: Sequence[Json], *, open_objects: bool) -> None:
        self._functions = {}
        self.schemas: list[Json] = []
        for function in (tool["function"] for tool in tools):
            parameters = dereference_refs(function["parameters"])
            self._functions[portable_name(function["name"])] = (
                function["name"],
                _simple(parameters, open_objects=True).get("properties", {}),
            )
            self.schemas.append(_declaration(function, parameters, open_objects))
        self.names = {*self._functions, *(name for name, _ in self._functions.values())}
        self.digest = digest(self.schemas)

    def read(self, name: str, args: Json) -> tuple[str, Json]:
        """A call under our own names, with any JSON text parsed where a structure belongs."""
        name, properties = self._functions.get(name, (name, {}))
        if not isinstance(args, dict):
            return name, None
        own = {portable_name(key): key for key in properties}
        args = {own.get(key, key): value for key, value in args.items()}
        return name, _parsed(args, {"properties": properties})


def _declaration(function: Json, parameters: Json, open_objects: bool) -> Json:
    properties = {
        portable_name(key): _noting_alias(key, _simple(schema, open_objects))
        for key, schema in _properties(parameters).items()
    }
    required = [portable_name(key) for key in parameters.get("required", ())]
    declared = {
        **_noting_alias(function["name"], function),
        "name": portable_name(function["name"]),
        # Amazon Nova allows only these three keys at the top.
        "parameters": {"type": "object", "properties": properties, "required": required},
    }
    return {"type": "function", "function": declared}


def _properties(schema: Json) -> dict[str, Json]:
    """An object's properties. One that may be left out need not also offer null."""
    properties = dict(schema.get("properties", {}))
    for key, one in properties.items():
        if key not in schema.get("required", ()) and isinstance(one, dict):
            others = [option for option in one.get("anyOf", ()) if option != _NULL]
            if len(others) == 1 and one.get("default") is None:
                properties[key] = others[0] | {k: v for k, v in one.items() if k != "anyOf"}
    return properties


def _simple(schema: Json, open_objects: bool) -> dict[str, Json]:
    if not isinstance(schema, dict):
        return {}
    simple = {key: value for key, value in schema.items() if key not in _DROPPED}
    if "const" in simple:
        simple["enum"] = [simple.pop("const")]
    if not all(isinstance(value, str) for value in simple.get("enum", ())):
        simple = _noting(simple, f"One of: {', '.join(map(canonical, simple.pop('enum')))}.")
    if isinstance(simple.get("type"), list):
        return {"anyOf": [_simple(simple | {"type": t}, open_objects) for t in simple["type"]]}
    if options := simple.pop("oneOf", None) or simple.get("anyOf"):
        simple["anyOf"] = [_simple(option, open_objects) for option in options]
    if simple.get("type") == "array":
        if places := simple.pop("prefixItems", None):
            kinds = [_simple(place, open_objects) for place in places]
            simple = _noting(simple, f"In this order: {canonical(kinds)}.")
            simple["items"] = kinds[0] if all(kind == kinds[0] for kind in kinds) else {}
        simple["items"] = _simple(simple.get("items"), open_objects)
    if simple.get("properties"):
        simple["properties"] = {k: _simple(v, open_objects) for k, v in _properties(simple).items()}
    elif simple.get("type") == "object" and not open_objects:
        as_text = {"type": "string", "description": simple.get("description")}
        return _noting(as_text, "A JSON object, written as text.")
    return simple


def _noting(schema: Mapping[str, Json], note: str) -> dict[str, Json]:
    return {**schema, "description": " ".join(filter(None, [schema.get("description"), note]))}


def _noting_alias(name: str, schema: dict[str, Json]) -> dict[str, Json]:
    return schema if portable_name(name) == name else _noting(schema, f"Also called {name}.")


def _parsed(value: Json, schema: Json) -> Json:
    options = schema.get("anyOf") or [schema]
    types = [option.get("type") for option in options]
    if isinstance(value, str) and "string" not in types:
        containers = tuple(_CONTAINERS[kind] for kind in types if kind in _CONTAINERS)
        with suppress(ValueError, RecursionError):
            if containers and isinstance(found := json.loads(value), containers):
                value = found
    for option in options:
        if isinstance(value, dict) and (properties := option.get("properties")):
            value = {key: _parsed(item, properties.get(key, {})) for key, item in value.items()}
        elif isinstance(value, list) and (items := option.get("items")):
            value = [_parsed(item, items) for item in value]
    return value
