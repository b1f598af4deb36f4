"""The packs' `values.toml` files, checked and merged into one."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple

from surefoot.text.language import Language
from surefoot.understanding.values.shape import PackFile
from surefoot.understanding.values.wordlists import EDGE

_PLACEHOLDER = re.compile(r"(?<!\?P)<(\w+)>")
_NEEDED_WORD = re.compile(r"<(month_name|weekday|named_day|unit)>(?![?*{])")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]])*\]")
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")


class _Format(NamedTuple):
    """An entry of `dates.formats`, with its placeholders filled."""

    source: str
    needs: str
    """A simpler pattern, which any text that holds such a date matches too."""


class Pack(PackFile):
    """All the packs as one."""

    formats: list[_Format]

    def __hash__(self) -> int:
        return id(self)  # packs are loaded once, and are keys of caches

    def date_formats(self, text: str) -> Iterator[re.Pattern[str]]:
        """Those that could match here. Most messages hold no month, weekday or unit."""
        met = {needs for needs, pattern in self._needs.items() if pattern.search(text)}
        return (pattern for pattern, needs in self._formats if needs in met)

    @cached_property
    def _needs(self) -> dict[str, re.Pattern[str]]:
        return {needs: re.compile(needs) for _, needs in self.formats}

    @cached_property
    def _formats(self) -> list[tuple[re.Pattern[str], str]]:
        return [(re.compile(f"{source}(?![0-9]){EDGE}"), needs) for source, needs in self.formats]


@cache
def merged(languages: tuple[Language, ...]) -> Pack:
    """People mix languages, so all are read at once. The first wins where they differ."""
    files = [language.section("values", PackFile) for language in languages]
    tables = [file.model_dump(exclude_unset=True) | {"formats": _filled(file)} for file in files]
    return Pack.model_validate(reduce(_merge, tables, {}))


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the language's `values.toml` is wrong."""
    file = language.section("values", PackFile)
    try:
        formats = [re.compile(form.source) for form in _filled(file)]
    except KeyError as error:
        raise language.mistake("values", f"dates.formats: no placeholder {error}") from error
    except re.error as error:
        raise language.mistake("values", f"dates.formats: {error}") from error
    for number, form in enumerate(formats, 1):
        parts = set(form.groupindex)
        if not parts or (parts & {"ago", "ahead", "past"} and "unit" not in parts):
            fault = f"dates.formats: entry {number} has too few placeholders for a date"
            raise language.mistake("values", fault)


def _filled(file: PackFile) -> list[_Format]:
    """`dates.formats`, with each `<placeholder>` as a named group of this pack's words."""
    dates = file.dates
    count = f"[0-9]{{1,3}}|{file.numbers.small.phrases.source}"
    parts = {
        "year": "(?:19|20)[0-9]{2}",
        "month_name": dates.months.phrases.source,
        "weekday": dates.weekdays.phrases.source,
        "named_day": dates.days.phrases.source,
        "unit": dates.units.phrases.source,
        **dict.fromkeys(("shift", "loose_shift", "year_shift"), dates.shifts.phrases.source),
        **dict.fromkeys(("day", "month", "ago", "ahead", "past"), count),
    }
    formats = []
    for form in dates.formats:
        source = _PLACEHOLDER.sub(lambda name: f"(?P<{name[1]}>{parts[name[1]]})", form)
        formats.append(_Format(f"(?:{source})", parts.get(_needed_word(form), "")))
    return formats


def _needed_word(form: str) -> str:
    """A placeholder for words that is in no group or choice, and so is part of every match."""
    outside, groups = _ESCAPE_OR_CLASS.sub(" ", form), 1
    while groups:
        outside, groups = _INNERMOST_GROUP.subn(" ", outside)
    needed = _NEEDED_WORD.search(outside)
    return needed[1] if needed and "|" not in outside else ""


def _merge(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        shared = {key: _merge(first[key], second[key]) for key in first if key in second}
        return first | second | shared
    return first + second if isinstance(first, list) else first
