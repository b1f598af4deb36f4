"""A tool's parameters as slots: what values each takes, and how to ask for it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from surefoot.jsonable import NUMBER_DIGITS, Json, is_absurd
from surefoot.text.templates import Text, pick

Kind: TypeAlias = Literal[
    "id", "integer", "money", "number", "date", "time", "datetime", "period", "enum", "boolean",
    "email", "phone", "text", "object",
]  # fmt: skip
Choices: TypeAlias = Mapping[Any, Text] | Sequence[Any]

_KINDS: Mapping[type, Kind] = {
    bool: "boolean",
    int: "integer",
    Decimal: "money",
    float: "number",
    datetime: "datetime",
    time: "time",
    date: "date",
    str: "text",
}

_WITHOUT_PARTS = {str, int, float, bool, Decimal, NoneType}

T = TypeVar("T")

_ABSURD = f"must be a finite number between 1e-{NUMBER_DIGITS} and 1e{NUMBER_DIGITS} in size, or 0"


@dataclass(frozen=True, eq=False)
class Slot:
    """Says, inside `Annotated`, how a parameter is asked for and recognised.

    A `secret` reaches the tool, and is masked everywhere else.
    `choices` maps each allowed value to its label, or is a function that returns such a mapping.
    `why` answers "why do you need that?". `kind` overrides what the type and name suggest.
    `parse` is the host's own reader: given a message, it returns the value or `None`.
    `describe` gives the words that stand for a value, and `currency` makes it a sum of money.
    """

    ask: Text | None = None
    pattern: str | None = None
    choices: Choices | Callable[..., Any] | None = None
    label: Text | None = None
    why: Text | None = None
    secret: bool = field(default=False, kw_only=True)
    kind: Kind | None = None
    parse: Callable[..., Any] | None = None
    describe: Callable[..., Any] | None = None
    currency: str | None = None


@dataclass(frozen=True)
class Parameter:
    """One argument of a tool. For a list, `kind` and `options` describe its items."""

    name: str
    annotation: Any
    adapter: TypeAdapter[Any]
    slot: Slot
    kind: Kind
    many: bool
    required: bool
    options: tuple[Json, ...]

    @classmethod
    def of(cls, name: str, annotation: Any, *, required: bool = True) -> "Parameter":
        item, many, notes = unwrap(annotation)
        slot = next((note for note in notes if isinstance(note, Slot)), Slot())
        if slot.pattern is not None:
            annotation = Annotated[annotation, AfterValidator(_matching(re.compile(slot.pattern)))]
        options = _options(item)
        kind = slot.kind or ("enum" if options else _kind(name, item, slot))
        adapter: TypeAdapter[Any] = TypeAdapter(annotation)
        return cls(name, annotation, adapter, slot, kind, many, required, options)

    @property
    def is_id(self) -> bool:
        """Whether the value names a record, so that a model may not make it up."""
        return self.kind == "id" or is_named_as_id(self.name)

    @property
    def names_a_record(self) -> bool:
        """Whether it says what a request is about, unlike a sum, a time or a pick among offers."""
        return is_named_as_id(self.name) or (self.kind == "id" and self.slot.pattern is not None)

    @property
    def fixed_choices(self) -> list[str]:
        """Choices that are the same for every customer, and so are no secret and no invention."""
        choices = self.slot.choices
        fixed = () if choices is None or callable(choices) else choices
        return [str(getattr(value, "value", value)) for value in fixed]

    @property
    def label(self) -> Text:
        """The name by which the customer knows the slot."""
        return self.slot.label or self.name.replace("_", " ").strip()

    def title(self, language: str) -> str:
        """That name in a language that the host may have given it in."""
        return pick(self.label, language)

    def typed(self, value: Any) -> Any:
        """The value as the function takes it. Raises `ValidationError`."""
        return validated(self.adapter.validate_python, value)

    def plain(self, value: Any) -> Json:
        """The value as it is stored. Raises `ValidationError` if the parameter refuses it."""
        return self.adapter.dump_python(self.typed(value), mode="json")


def unwrap(annotation: Any) -> tuple[Any, bool, list[Any]]:
    """Strip `Annotated`, `| None` and `list[...]`: the item type, whether many, the notes."""
    # An alias made by a `type` statement keeps its type in `__value__`.
    annotation = getattr(annotation, "__value__", annotation)
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        item, many, notes = unwrap(args[0])
        own = [note for given in args[1:] for note in _notes_in(given)]
        return item, many, [*reversed(own), *notes]
    if origin in (Union, UnionType) and len(rest := [a for a in args if a is not NoneType]) == 1:
        return unwrap(rest[0])
    if args and (origin in (list, set, frozenset, Sequence) or args[-1] is Ellipsis):
        item, nested, notes = unwrap(args[0])
        return (object if nested else item), True, notes
    return annotation, False, []


def _notes_in(note: Any) -> list[Any]:
    return note.metadata if isinstance(note, FieldInfo) else [note]


def _options(item: Any) -> tuple[Json, ...]:
    if get_origin(item) is Literal:
        return tuple(arg.value if isinstance(arg, Enum) else arg for arg in get_args(item))
    if isinstance(item, type) and issubclass(item, Enum):
        return tuple(member.value for member in item)
    return ()


def _kind(name: str, item: Any, slot: Slot) -> Kind:
    if item == tuple[date, date]:
        return "period"
    words = {*name.lower().split("_"), getattr(item, "__name__", "")}
    if "EmailStr" in words:
        return "email"
    if "PhoneNumber" in words:
        return "phone"
    if words & {"PastDate", "FutureDate"}:
        return "date"
    if words & {"PastDatetime", "FutureDatetime", "AwareDatetime", "NaiveDatetime"}:
        return "datetime"
    bases = getattr(item, "__mro__", ())
    kind: Kind = next((_KINDS[base] for base in bases if base in _KINDS), "object")
    if "UUID" in words or (kind in ("text", "integer") and (slot.pattern or is_named_as_id(name))):
        return "id"
    if kind == "text" and slot.choices is not None:
        return "id"
    if kind == "text" and name.lower().endswith(("email", "email_address")):
        return "email"
    if kind == "text" and name.lower().endswith(("phone", "phone_number", "mobile")):
        return "phone"
    return kind


def is_named_as_id(name: str) -> bool:
    """Whether the name is like `order_id`, `orderId` or `order_number`."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return name.rpartition("_")[2] in ("id", "ids") or name.endswith("order_number")


def _matching(pattern: re.Pattern[str]) -> Callable[[Any], Any]:
    def validate(value: Any) -> Any:
        for item in value if isinstance(value, list | tuple | set | frozenset) else [value]:
            if item is not None and not pattern.fullmatch(str(item)):
                raise ValueError(f"must match the pattern {pattern.pattern}")
        return value

    return validate


def validated(validate: Callable[[Any], T], given: Any) -> T:
    """Return `validate(given)`. Raises `ValidationError` for an absurd number at any depth.

    Numbers are checked first, since converting one can take minutes. They are checked again
    afterwards, since only a type can say whether the text "1e999" is a number or an id.
    """
    _check_numbers(given)
    try:
        value = validate(given)
    except ArithmeticError as error:  # A bound such as `multiple_of` has overflowed.
        raise _absurd_number(()) from error
    _check_numbers(value)
    return value


def _check_numbers(value: Any) -> None:
    # This is a loop, since a value may be nested past the recursion limit or hold itself.
    if type(value) is str:
        return
    waiting: list[tuple[tuple[str, ...], Any]] = [((), value)]
    seen = set()
    for place, item in waiting:
        if is_absurd(item):
            raise _absurd_number(place)
        if type(item) not in _WITHOUT_PARTS and id(item) not in seen:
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


def _absurd_number(place: tuple[str, ...]) -> ValidationError:
    fault = PydanticCustomError("absurd_number", _ABSURD)
    return ValidationError.from_exception_data(
        "arguments", [{"type": fault, "loc": place, "input": None}]
    )
