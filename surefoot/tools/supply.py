"""Arguments that the host fills, and the two that it must not leave to chance."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

from surefoot.errors import DefinitionError
from surefoot.jsonable import Json
from surefoot.tools.contract import Contract
from surefoot.tools.definition import Tool
from surefoot.tools.hooks import RESERVED, Supplier
from surefoot.tools.reach import Reach


def suppliers_of(tool: Tool[..., Any]) -> Mapping[str, Supplier]:
    """A tool's `supply`, checked. A wrapped tool's names were checked as it was wrapped."""
    if tool._wrapped:
        return tool._wrapped.suppliers
    taken = [name for name in inspect.signature(tool._function).parameters if name not in RESERVED]
    return Supplier.each_of(tool._options.get("supply", {}), tool.name, dict.fromkeys(taken))


def check_key_is_passed(tool: Tool[..., Any], contract: Contract) -> None:
    """Refuse to send a write again to a backend that can't tell the second try from a new write."""
    if tool._options.get("idempotent") is not True or contract.read_only:
        return
    is_given = tool._wrapped.is_given_key if tool._wrapped else "ctx" in contract.function.takes
    suppliers = contract.function.supplied.values()
    if is_given or any(Reach(each.function).mentions("idempotency_key") for each in suppliers):
        return
    mend = (
        "pass supply={'its_argument_for_the_key': lambda ctx: ctx.idempotency_key}"
        if tool._wrapped
        else "take `ctx`, and pass ctx.idempotency_key on"
    )
    raise DefinitionError(
        f"tool {tool.name!r} has idempotent=True, but is never given the idempotency key, so a "
        f"retry would write twice: {mend}, or remove idempotent=True. If a repeat changes nothing "
        "even with no key, as with setting an address, say idempotent='naturally'"
    )


def check_user_is_bound(tool: Tool[..., Any], contract: Contract) -> None:
    """Refuse a wrapped tool that lets a model or a customer say whose account it is about."""
    if not tool._wrapped:
        return
    # A rule that takes `**arguments` was not written with this one in mind.
    judged = {name for r in contract.rules for name in inspect.signature(r.function).parameters}
    schema = contract.schema["function"]["parameters"]
    for name in contract.parameters:
        if name in judged or name in contract.choices:
            continue
        inner = _fields(schema["properties"][name], schema.get("$defs", {}), set())
        if found := next(filter(_is_user_id, [name, *inner]), None):
            where = repr(name) if found == name else f"{name!r}, with the field {found!r}"
            mend = (
                f"Pass supply={{{name!r}: lambda ctx: ctx.user_id}}, or guard"
                if found == name
                else "Call the tool from a function of your own that fills it in, or guard"
            )
            raise DefinitionError(
                f"tool {tool.name!r} has the argument {where}, so a model or a customer could name "
                f"another user. {mend} it with `choices` or a rule that takes {name!r}. To allow "
                f"any user on purpose, pass rules=[lambda {name}: None]"
            )


def _is_user_id(name: str) -> bool:
    return re.fullmatch(r"user[_-]?ids?", name, re.IGNORECASE) is not None


def _fields(schema: Json, definitions: Mapping[str, Json], seen: set[str]) -> Iterator[str]:
    """The name of each field of each object in a schema."""
    if isinstance(schema, list):
        for part in schema:
            yield from _fields(part, definitions, seen)
    elif isinstance(schema, dict):
        yield from schema.get("properties") or ()
        if (name := str(schema.get("$ref")).rpartition("/")[2]) not in seen:
            seen.add(name)
            yield from _fields(definitions.get(name), definitions, seen)
        yield from _fields(list(schema.values()), definitions, seen)
