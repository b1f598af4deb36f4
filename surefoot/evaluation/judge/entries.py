"""Checking the entries of a rubric or a golden set, with errors that a person can act on."""

from decimal import Decimal
from typing import Annotated, Any, TypeVar
from unicodedata import normalize

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from surefoot.evaluation.files.documents import Document
from surefoot.evaluation.files.text import cause_of, unknown_key
from surefoot.state import Frozen
from surefoot.text.tables import key_of


def _number(value: Any) -> Any:
    """`0,75` and `75%` are 0.75. `1,000` could be either of two numbers, and is refused."""
    if not isinstance(value, str):
        return value
    written = normalize("NFKC", value).strip()
    text = written.removesuffix("%").strip()
    whole, _, part = text.partition(",")
    is_comma_decimal = whole == "0" or len(part) in (1, 2)
    try:
        number = Decimal(f"{whole}.{part}" if part and is_comma_decimal else text)
        return number / 100 if "%" in written else number
    except ArithmeticError:
        raise ValueError(f"{value!r} is not a number such as 0.5") from None


Weight = Annotated[Decimal, BeforeValidator(_number), Field(ge=0, le=10**6, decimal_places=20)]
Share = Annotated[Decimal, BeforeValidator(_number), Field(ge=0, le=1, decimal_places=20)]


class RubricEntry(Frozen):
    """An entry of a rubric or a golden set."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, str_min_length=1)


E = TypeVar("E", bound=RubricEntry)


def checked(shape: type[E], document: Document) -> E:
    """The document's value as a `shape`. Keys may be spelt freely, as in `Pass mark`."""
    value, error, keys = document.value, document.error, list(shape.model_fields)
    if not isinstance(value, dict):
        raise error([], f"write lines of 'key: value' here; the keys are {', '.join(keys)}")
    written: dict[str, str] = {}
    for name in value:
        if key_of(name) not in keys:
            raise error([name], unknown_key(name, keys))
        if written.setdefault(key_of(name), name) != name:
            raise error([name], f"{name!r} is given twice")
    # A key that was left empty is an error, so that `gate:` never quietly means no gate.
    if empty := [name for name, item in value.items() if item is None]:
        raise error(empty[:1], f"{empty[0]} has no value")
    try:
        return shape.model_validate({key: value[name] for key, name in written.items()})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        where = [written.get(str(key), str(key)) for key in fault["loc"][:1]]
        raise error(where, ": ".join([*where, cause_of(fault)])) from None
