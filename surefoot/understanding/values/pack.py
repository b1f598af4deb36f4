"""The shape of a pack's `values.toml`. The English pack explains each entry."""

import re
from decimal import Decimal
from functools import cache, cached_property, reduce
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from surefoot.understanding.language import Language, Table
from surefoot.understanding.values.wordlists import EDGE, Glossary, Wordlist

Unit: TypeAlias = Literal["day", "week", "month", "year"]
Speller: TypeAlias = Literal["de", "en", "es", "fr", "it", "nl", "pt", "zh"]

_NONE = Wordlist()
_PLACEHOLDER = re.compile(r"(?<!\?P)<(\w+)>")


class Talk(Table):
    yes: Wordlist = _NONE
    no: Wordlist = _NONE
    corrections: Wordlist = _NONE
    negations: Wordlist = _NONE
    refusals: Wordlist = _NONE
    conjunctions: Wordlist = _NONE
    additions: Wordlist = _NONE
    links: Wordlist = _NONE
    filler: Wordlist = _NONE


class Ids(Table):
    before: Wordlist = _NONE
    after: Wordlist = _NONE


class Numbers(Table):
    decimal_mark: Literal[".", ","] = "."
    spelled_in: list[Speller] = []
    spelled: Wordlist = _NONE
    small: Glossary[int] = Glossary[int]()
    multipliers: Glossary[int] = Glossary[int]()
    minus: Wordlist = _NONE
    currencies: Wordlist = _NONE
    fractions: Glossary[Decimal] = Glossary[Decimal]()
    counters: Wordlist = _NONE
    measures: Wordlist = _NONE
    before_amount: Wordlist = _NONE
    after_amount: Wordlist = _NONE
    before_price: Wordlist = _NONE
    never: Wordlist = _NONE


class Dates(Table):
    week_starts: Annotated[int, Field(ge=1, le=7)] = 1
    formats: list[str] = []
    months: Glossary[Annotated[int, Field(ge=1, le=12)]] = Glossary()
    weekdays: Glossary[Annotated[int, Field(ge=1, le=7)]] = Glossary()
    days: Glossary[int] = Glossary[int]()
    units: Glossary[Unit] = Glossary[Unit]()
    shifts: Glossary[int] = Glossary[int]()
    since: Wordlist = _NONE
    until: Wordlist = _NONE


class Contacts(Table):
    regions: list[Annotated[str, Field(pattern="^[A-Z]{2}$")]] = []


class Choices(Table):
    positions: Wordlist = _NONE
    ordinals: Glossary[int] = Glossary[int]()
    newest: Wordlist = _NONE
    oldest: Wordlist = _NONE
    other: Wordlist = _NONE
    every: Wordlist = _NONE
    ignored: Wordlist = _NONE
    endings: list[str] = []
    states: dict[str, Wordlist] = {}
    before_state: Wordlist = _NONE
    after_state: Wordlist = _NONE
    before_date: Wordlist = _NONE
    after_date: Wordlist = _NONE
    descriptions: Wordlist = _NONE


class Topic(Table):
    leads: Wordlist = _NONE
    shape: Wordlist = _NONE
    weak_leads: Wordlist = _NONE
    certain: Wordlist = _NONE


class FreeText(Table):
    openers: Wordlist = _NONE
    assigns: Wordlist = _NONE
    tails: Wordlist = _NONE
    not_values: Wordlist = _NONE
    disowned: Wordlist = _NONE
    topics: dict[str, Topic] = {}


class PackFile(Table):
    talk: Talk = Talk()
    cues: dict[str, list[str]] = {}
    ids: Ids = Ids()
    numbers: Numbers = Numbers()
    dates: Dates = Dates()
    contacts: Contacts = Contacts()
    choices: Choices = Choices()
    text: FreeText = FreeText()


class Pack(PackFile):
    """All the packs as one. Its `dates.formats` have their placeholders filled."""

    def __hash__(self) -> int:
        return id(self)  # packs are loaded once, and are keys of caches

    @cached_property
    def date_formats(self) -> list[re.Pattern[str]]:
        return [re.compile(f"(?:{form})(?![0-9]){EDGE}") for form in self.dates.formats]


@cache
def merged(languages: tuple[Language, ...]) -> Pack:
    """People mix languages, so all are read at once. The first wins where they differ."""
    tables = []
    for language in languages:
        file = language.section("values", PackFile)
        table = file.model_dump(exclude_unset=True)
        table.setdefault("dates", {})["formats"] = _filled_formats(file)
        tables.append(table)
    return Pack.model_validate(reduce(_merge, tables, {}))


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the language's `values.toml` is wrong."""
    file = language.section("values", PackFile)
    try:
        formats = [re.compile(f"(?:{form})") for form in _filled_formats(file)]
    except KeyError as error:
        raise language.mistake("values", f"dates.formats: no placeholder {error}") from error
    except re.error as error:
        raise language.mistake("values", f"dates.formats: {error}") from error
    for number, form in enumerate(formats, 1):
        parts = set(form.groupindex)
        if not parts or (parts & {"ago", "ahead", "past"} and "unit" not in parts):
            fault = f"dates.formats: entry {number} has too few placeholders for a date"
            raise language.mistake("values", fault)


def _filled_formats(file: PackFile) -> list[str]:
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
    return [
        _PLACEHOLDER.sub(lambda name: f"(?P<{name[1]}>{parts[name[1]]})", form)
        for form in dates.formats
    ]


def _merge(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        shared = {key: _merge(first[key], second[key]) for key in first if key in second}
        return first | second | shared
    return first + second if isinstance(first, list) else first
