"""A tool's return type: results are validated, stored as JSON and parsed again for checks."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, is_typeddict

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from surefoot.jsonable import Json, clean
from surefoot.tools.verdicts import Accepted, Refuse, Review

# Without revalidation, a dataclass that holds the wrong types would pass.
_CONFIG = ConfigDict(arbitrary_types_allowed=True, revalidate_instances="always")
_FAILED_WRITE = ("error", "failed", "failure", "declined")


def reports_failure(result: Json, *, write: bool) -> bool:
    """Whether a result says that its call failed, as `{"success": false}` does."""
    if isinstance(result, str):
        return result.lstrip().lower().startswith(("error:", "error -", "traceback (most recent"))
    if not isinstance(result, dict):
        return write and result is False
    # A read may truthfully report that something else failed, such as a payment.
    bad_status = str(result.get("status")).lower() in (_FAILED_WRITE if write else ("error",))
    denied = any(result.get(flag) is False for flag in ("ok", "success"))
    return bad_status or denied or any(result.get(key) for key in ("error", "errors"))


_VERDICTS = (Accepted, Refuse, Review)


def to_json(value: Any) -> Json:
    """Any value as JSON that can be stored."""
    return clean(to_jsonable_python(clean(value), fallback=_attributes, bytes_mode="base64"))


def _attributes(value: Any) -> Any:
    """An object of no known shape, such as a database row, counts as its public attributes."""
    if hasattr(value, "keys"):
        return dict(value)
    public = {k: v for k, v in getattr(value, "__dict__", {}).items() if not k.startswith("_")}
    return public or str(value)


@dataclass(frozen=True)
class ResultType:
    declared: Any
    adapter: TypeAdapter[tuple[Any]]
    fields: Sequence[str]
    kinds: tuple[Any, ...]
    """Each type that the function may return, verdicts included."""

    @classmethod
    def of(cls, annotation: Any, fields: Sequence[str] = ()) -> "ResultType":
        is_union = get_origin(annotation) in (Union, UnionType)
        kinds = get_args(annotation) if is_union else (annotation,)
        if members := tuple(kind for kind in kinds if kind not in _VERDICTS):
            annotation = Union[members] if is_union else annotation  # noqa: UP007
        else:
            annotation = Any
        # Wrapped in a tuple, since a model or a dataclass can't be given a config directly.
        return cls(annotation, TypeAdapter(tuple[annotation], config=_CONFIG), fields, kinds)

    def store(self, result: Any) -> Json:
        """The declared fields, as JSON. Raises `ValidationError` if the type is broken."""
        if result is None:
            return None
        checked = self.adapter.validate_python((clean(result),), from_attributes=True)
        return to_json(self.adapter.dump_python(checked, by_alias=True, warnings=False)[0])

    def revive(self, stored: Json) -> Any:
        """A stored result as its declared type. One that no longer fits stays JSON."""
        with suppress(ValidationError):
            return self.adapter.validate_python((stored,))[0]
        return stored

    def trim(self, stored: Json) -> Json:
        """Only the `fields` that the tool names, for a model's eyes."""
        if self.fields and isinstance(stored, list):
            return [self.trim(item) for item in stored]
        if self.fields and isinstance(stored, dict):
            return {key: value for key, value in stored.items() if key in self.fields}
        return stored

    @property
    def is_collection(self) -> bool:
        """Whether `{}` means "none of them", as with `dict[str, Order]`, or a missing record."""
        origin, args = get_origin(self.declared), get_args(self.declared)
        return origin in (dict, Mapping) and bool(args) and args[-1] not in (Any, object, str)

    def lacks(self, name: str) -> bool:
        """Whether the type is known to have no such field."""
        kind = self.declared
        if kind is NoneType or kind is None:
            return True
        if not isinstance(kind, type) or hasattr(kind, name):
            return False
        if issubclass(kind, BaseModel):
            return name not in kind.model_fields
        if is_dataclass(kind):
            return name not in {field.name for field in fields(kind)}
        return is_typeddict(kind) and name not in kind.__annotations__
