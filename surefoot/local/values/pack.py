"""The packs' `values.toml` files, checked and merged into one."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from surefoot.local.values.shape import PackFile
from surefoot.local.values.wordlists import EDGE
from surefoot.text.folding import fold
from surefoot.text.language import Language
from surefoot.text.writing import variants_of

FormatList: TypeAlias = Literal[
    "dates.formats", "dates.loose_formats", "dates.offsets", "dates.stays", "times.formats",
    "times.loose_formats",
]  # fmt: skip

_PLACEHOLDER = re.compile(r"(?<!\?P)<(\w+)>")
_NEEDED_WORD = re.compile(r"<(month_name|weekday|named_day|unit|half|span)>(?![?*{])")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]])*\]")
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")
_STARTS_CLEANLY = re.compile(f"(?!(?<=[0-9])[0-9]){EDGE}")
# A format is compiled on first use, and kept: `re` forgets all but its latest patterns.
_compiled = cache(re.compile)


class _Format(NamedTuple):
    """An entry of a list of formats, with its placeholders filled."""

    source: str
    needs: str
    """A simpler pattern, which any text that this one matches must match too."""


class Pack(PackFile):
    """All the packs as one."""

    formats: dict[FormatList, list[_Format]]
    codes: list[str]
    variants: dict[int, str]
    """Characters that are read as others, as `後` is read as `后`."""

    def __hash__(self) -> int:
        return id(self)  # Packs are loaded once, and are keys of caches.

    def matches(self, formats: FormatList, text: str) -> Iterator[re.Match[str]]:
        """Every match of these formats. Most are never tried, for want of a month or a unit."""
        met: dict[str, bool] = {}
        for source, needs in self.formats[formats]:
            if needs not in met:
                met[needs] = bool(_compiled(needs).search(text))
            if met[needs]:
                yield from _compiled(f"{source}(?!(?<=[0-9])[0-9]){EDGE}").finditer(text)

    def fold(self, text: str) -> str:
        """The text as the packs spell it. Positions stay those of the original."""
        return fold(text) if text.isascii() else fold(text).translate(self.variants)

    def number(self, numeral: str) -> int:
        """The value of what a placeholder for a number has matched."""
        if numeral.isascii() and numeral.isdigit():
            return int(numeral)
        for glossary in (self.numbers.small, self.dates.ordinals, self.times.minutes):
            if numeral in glossary.root:
                return glossary[numeral]
        if numeral in self.dates.one.root:
            return 1
        # The numeral is read digit by digit, as in 二零二七.
        return int("".join(str(self.numbers.small[digit]) for digit in numeral))


def longest(matches: list[re.Match[str]]) -> Iterator[tuple[int, int, dict[str, str]]]:
    """The place and named parts of each match, in order. Of two that overlap, the longer holds."""
    reached = 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        start, end = match.span()
        if reached <= start < end and _STARTS_CLEANLY.match(match.string, start):
            reached = end
            yield start, end, {name: part for name, part in match.groupdict().items() if part}


@cache
def merged(languages: tuple[Language, ...]) -> Pack:
    """People mix languages, so all are read at once. The first wins where they differ."""
    tables = []
    for language in languages:
        file = language.section("values", PackFile)
        formats = {name: _filled(file, name) for name in get_args(FormatList)}
        own = {"formats": formats, "codes": [language.code], "variants": variants_of(language)}
        tables.append(file.model_dump(exclude_unset=True) | own)
    return Pack.model_validate(reduce(_merge, tables, {}))


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the language's `values.toml` is wrong."""
    file = language.section("values", PackFile)
    for name in get_args(FormatList):
        try:
            formats = [re.compile(form.source) for form in _filled(file, name)]
        except KeyError as error:
            raise language.mistake("values", f"{name}: no placeholder {error}") from error
        except re.error as error:
            raise language.mistake("values", f"{name}: {error}") from error
        for number, form in enumerate(formats, 1):
            if not _is_enough(name, set(form.groupindex)):
                fault = f"{name}: entry {number} has too few placeholders"
                raise language.mistake("values", fault)


def _is_enough(name: FormatList, parts: set[str]) -> bool:
    if name.startswith("times"):
        return bool(parts & {"hour", "named_time", "span"})
    if name == "dates.stays":
        return "ahead" in parts
    counts = bool(parts & {"ago", "ahead", "past"})
    return "unit" in parts if counts else bool(parts) and name != "dates.offsets"


def _filled(file: PackFile, name: FormatList) -> list[_Format]:
    """A list of formats, with each `<placeholder>` as a named group of this pack's words."""
    parts = _placeholders(file)
    formats = []
    for form in attrgetter(name)(file):
        source = _PLACEHOLDER.sub(lambda found: f"(?P<{found[1]}>{parts[found[1]]})", form)
        formats.append(_Format(f"(?:{source})", parts.get(_needed_word(form), "")))
    return formats


def _placeholders(file: PackFile) -> Mapping[str, str]:
    dates, times, small = file.dates, file.times, file.numbers.small
    number = f"[0-9]{{1,3}}|{small.phrases.source}"
    digits = "".join(word for word, value in small.root.items() if len(word) == 1 and value < 10)
    return {
        "year": "(?:19|20)[0-9]{2}" + (f"|[{re.escape(digits)}]{{4}}" if digits else ""),
        "short_year": "[0-9]{2}",
        "month_name": dates.months.phrases.source,
        "ordinal": dates.ordinals.phrases.source,
        "weekday": dates.weekdays.phrases.source,
        "named_day": dates.days.phrases.source,
        "unit": dates.units.phrases.source,
        **dict.fromkeys(("shift", "loose_shift", "year_shift"), dates.shifts.phrases.source),
        **dict.fromkeys(("day", "last_day", "month", "hour", "second"), number),
        **dict.fromkeys(("ago", "ahead", "past"), f"{number}|{dates.one.source}"),
        **dict.fromkeys(("minute", "minutes_to"), f"{times.minutes.phrases.source}|{number}"),
        "mm": "[0-5][0-9]",
        "half": times.halves.phrases.source,
        "named_time": times.named.phrases.source,
        "span": times.spans.phrases.source,
    }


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
