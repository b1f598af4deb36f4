"""Checking a tool's texts. At run time, a template that can't be filled gives way to a default."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, get_args, get_origin, get_type_hints

from surefoot.errors import DefinitionError
from surefoot.text.templates import fields_of, format_value, versions
from surefoot.tools.contract import Contract
from surefoot.tools.slots import unwrap

_DAY = date.min.isoformat()
# Values to try a format spec on. A string may hold an amount or a date, and `Any` is any JSON.
_SAMPLES: Mapping[Any, Sequence[Any]] = {
    int: [1],
    float: [1.0],
    Decimal: [Decimal(1)],
    date: [date.min],
    datetime: [date.min],
    time: [time.min],
    str: ["1", _DAY],
    list: [],
    Any: [1, 1.0, "1", _DAY],
}


def check_texts(contract: Contract) -> None:
    """Raise `DefinitionError` if a label, question or template of a tool is wrong."""
    of_tool = f"of tool {contract.name!r}"
    _versions(f"label {of_tool}", contract.label)
    for name, parameter in contract.parameters.items():
        for role in ("ask", "label", "why"):
            _versions(f"{role} of {name!r} {of_tool}", getattr(parameter.slot, role))

    types = {name: parameter.annotation for name, parameter in contract.parameters.items()}
    if contract.quote:
        types["quote"] = contract.quote_type.declared
    with_result = types | {"result": contract.result.declared}
    for role, offered in (("confirm", types), ("reply", with_result)):
        where = f"{role} {of_tool}"
        for template in _versions(where, getattr(contract, role)):
            _check_template(where, template, offered, contract)


def _versions(where: str, text: Any) -> list[str]:
    if text is None:
        return []
    texts = versions(text) if isinstance(text, str | Mapping) else []
    if not texts or not all(isinstance(version, str) for version in texts):
        raise DefinitionError(f"{where} must be a string, or one per language: {{'en': ...}}")
    return texts


def _check_template(where: str, template: str, types: dict[str, Any], contract: Contract) -> None:
    try:
        fields = list(fields_of(template))
    except ValueError as error:
        raise DefinitionError(f"{where} is not a valid template: {error}") from error
    returned = {"quote": contract.quote_type, "result": contract.result}
    for (root, *rest), spec, conversion in fields:
        if root not in types:
            raise DefinitionError(f"{where} uses {{{root}}}, but it can use: {', '.join(types)}")
        if rest and root in returned and returned[root].lacks(rest[0]):
            raise DefinitionError(f"{where} uses {{{root}.{rest[0]}}}, which the {root} lacks")
        kind = str if conversion else _type_at(types[root], rest)
        if spec and _cannot_format(kind, spec):
            field = ".".join([root, *rest])
            raise DefinitionError(
                f"{where} uses {{{field}:{spec}}}, but {spec!r} is no format spec for that value"
            )


def _type_at(annotation: Any, path: Sequence[str]) -> Any:
    """The type at the end of a path such as `total.amount`, or `object` if it is not declared."""
    kind, many, _ = unwrap(annotation)
    if not path:
        return list if many else kind
    inner: Any = object
    if many:
        inner = kind
    elif kind is Any or dict in (kind, get_origin(kind)):
        inner = (Any, *get_args(kind))[-1]
    else:
        with suppress(NameError, TypeError):
            inner = get_type_hints(kind).get(path[0], object)
    return _type_at(inner, path[1:])


def _cannot_format(kind: Any, spec: str) -> bool:
    """Only when that is certain: a class of the host's may have specs of its own."""
    samples = next((samples for known, samples in _SAMPLES.items() if known is kind), None)
    if samples is None or "{" in spec:
        return False
    for sample in samples:
        with suppress(ValueError, ArithmeticError):
            # A date takes any spec, and prints back what it does not understand.
            if format_value(sample, spec) != spec:
                return False
    return True
