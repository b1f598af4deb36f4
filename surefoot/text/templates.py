"""Text for customers: one string, or one per language, with `{name}` fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from string import Formatter
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel

from surefoot.jsonable import is_absurd
from surefoot.text.locales import day_like, has_names, is_currency, money
from surefoot.text.punctuation import PUNCTUATION

Text: TypeAlias = str | Mapping[str, str]

_PART = re.compile(r"[^.\[\]]+")
_EMPTY = "\x00"
"""Marks an empty field while a template is filled. No stored value can hold it."""
_COMMAS, _CLOSING = PUNCTUATION.commas, PUNCTUATION.closing_marks
# An empty field that stands alone, with the separator before it, or after it if it comes first.
_GAP = re.compile(rf"^\x00[ {_COMMAS}]+|(?:[{_COMMAS}]?[ \n]?)\x00(?=[\s{_CLOSING}]|$)")


def pick(text: Text, language: str) -> str:
    """The text in this language (`zh-CN` will do for `zh`), else in English, else the first."""
    if isinstance(text, str):
        return text
    return version_in(text, language) or next(filter(None, map(text.get, ["en", *text])), "")


def version_in(text: Text, language: str) -> str | None:
    """The version that the host wrote for this language, if there is one."""
    if isinstance(text, str):
        return None
    regional = (own for code, own in text.items() if re.split("[-_]", code)[0] == language)
    return text.get(language) or next(filter(None, regional), None)


def versions(text: Text) -> list[str]:
    """The text in each of its languages."""
    return [text] if isinstance(text, str) else list(text.values())


def fields_of(template: str) -> Iterator[tuple[list[str], str | None, str | None]]:
    """Each field's path, format spec and conversion. Raises `ValueError` if one is malformed."""
    for _, field, spec, conversion in Formatter().parse(template):
        if field is not None:
            # Parsing alone lets an unknown conversion through.
            Formatter().convert_field("", conversion)
            yield _PART.findall(field) or [""], spec, conversion


def field_paths(template: str) -> list[list[str]]:
    """`"{result.id} {amount}"` gives `["result", "id"]` and `["amount"]`."""
    return [path for path, _, _ in fields_of(template)]


class Labelled(NamedTuple):
    """A value with the words that stand for it in a field that has no format spec or path."""

    value: Any
    label: str


def fill(
    template: str, values: Mapping[str, Any], locale: str = "en", *, is_translated: bool = False
) -> str:
    """Fill a template once: braces inside a value stay text, and an empty one leaves no gap.

    A translated one has its weekdays and months named in the locale's language.
    """
    filled = _Filler(locale, is_translated).vformat(template, (), values)
    return _GAP.sub("", filled).replace(_EMPTY, "")


def show(value: Any) -> str:
    """A value as a person would write it, with no brackets or quotes."""
    if isinstance(value, Labelled):
        return value.label
    if isinstance(value, Enum):
        return show(value.value)
    if isinstance(value, BaseModel):
        return show(dict(value))
    if is_dataclass(value):
        return show({field.name: getattr(value, field.name) for field in fields(value)})
    if isinstance(value, Mapping):
        given = {key: item for key, item in value.items() if item not in (None, "")}
        return ", ".join(f"{str(key).replace('_', ' ')}: {show(v)}" for key, v in given.items())
    if isinstance(value, list | tuple | set | frozenset):
        items = [show(item) for item in value]
        return ("; " if any(", " in item for item in items) else ", ").join(items)
    if isinstance(value, Decimal) and not is_absurd(value):
        return f"{value:f}"
    return "" if value is None else str(value)


def format_value(value: Any, spec: str, locale: str = "en") -> str:
    """A value under a format spec. A currency's code, as in `{quote:USD}`, is a spec too."""
    value = value.value if isinstance(value, Labelled) else value
    with suppress(ArithmeticError):
        if isinstance(value, str | Decimal) and is_absurd(Decimal(value)):
            return str(value)  # Written out, 1e999999 has a million digits.
    if is_currency(spec):
        return money(value, spec, locale)

    if isinstance(value, str):
        # An untyped result has been through JSON, where amounts and dates are strings.
        for revive in (str, Decimal, datetime.fromisoformat):
            with suppress(ValueError, ArithmeticError):
                return format(revive(value), spec)
    return format(value, spec)


class _Filler(Formatter):
    def __init__(self, locale: str, is_translated: bool) -> None:
        self._locale, self._is_translated = locale, is_translated

    def get_field(self, field_name: str, args: Any, kwargs: Mapping[str, Any]) -> tuple[Any, str]:
        # `result.id` and `result[id]` mean the same, for a dict and for an object.
        value: Any = kwargs
        for part in _PART.findall(field_name):
            value = value.value if isinstance(value, Labelled) else value
            if isinstance(value, Mapping):
                value = value[part]
            else:
                value = value[int(part)] if part.isdigit() else getattr(value, part)
        return value, field_name

    def format_field(self, value: Any, format_spec: str) -> str:
        if self._is_translated and has_names(format_spec):
            day = value.value if isinstance(value, Labelled) else value
            day = day if isinstance(day, date) else datetime.fromisoformat(day)
            return day_like(day, format_spec, self._locale)
        return (
            format_value(value, format_spec, self._locale) if format_spec else show(value) or _EMPTY
        )
