"""The shape of a pack's `values.toml`. The English pack explains each entry."""

import re
from decimal import Decimal
from functools import cache, cached_property, reduce
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from surefoot.errors import DefinitionError
from surefoot.understanding.language import Language
from surefoot.understanding.values.phrases import EDGE, Glossary, Phrases

Unit: TypeAlias = Literal["day", "week", "month", "year"]
Speller: TypeAlias = Literal["de", "en", "es", "fr", "it", "nl", "pt", "zh"]

_NONE = Phrases()
_PLACEHOLDER = re.compile(r"(?<!\?P)<(\w+)>")


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Talk(_Section):
    yes: Phrases = _NONE
    no: Phrases = _NONE
    corrections: Phrases = _NONE
    negations: Phrases = _NONE
    refusals: Phrases = _NONE
    conjunctions: Phrases = _NONE
    additions: Phrases = _NONE
    links: Phrases = _NONE
    filler: Phrases = _NONE


class Ids(_Section):
    before: Phrases = _NONE
    after: Phrases = _NONE


class Numbers(_Section):
    decimal_mark: Literal[".", ","] = "."
    spelled_in: list[Speller] = []
    spelled: Phrases = _NONE
    small: Glossary[int] = Glossary[int]()
    multipliers: Glossary[int] = Glossary[int]()
    minus: Phrases = _NONE
    currencies: Phrases = _NONE
    fractions: Glossary[Decimal] = Glossary[Decimal]()
    counters: Phrases = _NONE
    measures: Phrases = _NONE
    before_amount: Phrases = _NONE
    after_amount: Phrases = _NONE
    before_price: Phrases = _NONE
    never: Phrases = _NONE


class Dates(_Section):
    week_starts: Annotated[int, Field(ge=1, le=7)] = 1
    formats: list[str] = []
    months: Glossary[Annotated[int, Field(ge=1, le=12)]] = Glossary()
    weekdays: Glossary[Annotated[int, Field(ge=1, le=7)]] = Glossary()
    days: Glossary[int] = Glossary[int]()
    units: Glossary[Unit] = Glossary[Unit]()
    shifts: Glossary[int] = Glossary[int]()
    since: Phrases = _NONE
    until: Phrases = _NONE


class Contacts(_Section):
    regions: list[Annotated[str, Field(pattern="^[A-Z]{2}$")]] = []


class Choices(_Section):
    positions: Phrases = _NONE
    ordinals: Glossary[int] = Glossary[int]()
    newest: Phrases = _NONE
    oldest: Phrases = _NONE
    other: Phrases = _NONE
    every: Phrases = _NONE
    ignored: Phrases = _NONE
    endings: list[str] = []
    states: dict[str, Phrases] = {}
    before_state: Phrases = _NONE
    after_state: Phrases = _NONE
    before_date: Phrases = _NONE
    after_date: Phrases = _NONE
    descriptions: Phrases = _NONE


class Topic(_Section):
    leads: Phrases = _NONE
    shape: Phrases = _NONE
    weak_leads: Phrases = _NONE
    certain: Phrases = _NONE


class FreeText(_Section):
    openers: Phrases = _NONE
    assigns: Phrases = _NONE
    tails: Phrases = _NONE
    not_values: Phrases = _NONE
    disowned: Phrases = _NONE
    topics: dict[str, Topic] = {}


class Pack(_Section):
    talk: Talk = Talk()
    cues: dict[str, list[str]] = {}
    ids: Ids = Ids()
    numbers: Numbers = Numbers()
    dates: Dates = Dates()
    contacts: Contacts = Contacts()
    choices: Choices = Choices()
    text: FreeText = FreeText()

    def __hash__(self) -> int:
        return id(self)  # packs are loaded once, and are keys of caches

    @cached_property
    def date_formats(self) -> list[re.Pattern[str]]:
        return [re.compile(f"(?:{form})(?![0-9]){EDGE}") for form in self.dates.formats]

    def filled_formats(self) -> list[str]:
        """`dates.formats`, with each `<placeholder>` as a named group of this pack's words."""
        dates = self.dates
        count = f"[0-9]{{1,3}}|{self.numbers.small.phrases.source}"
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


@cache
def merged(languages: tuple[Language, ...]) -> Pack:
    """All the packs as one, since people mix languages. The first wins where they differ."""
    tables = []
    for language in languages:
        pack = language.section("values", Pack)
        table = pack.model_dump(exclude_unset=True)
        table.setdefault("dates", {})["formats"] = pack.filled_formats()
        tables.append(table)
    return Pack.model_validate(reduce(_merge, tables, {}))


def _merge(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        shared = {key: _merge(first[key], second[key]) for key in first if key in second}
        return first | second | shared
    return first + second if isinstance(first, list) else first


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the language's `values.toml` is wrong."""
    wrong = f"{language.folder / 'values.toml'} is wrong: dates.formats"
    try:
        formats = [
            re.compile(f"(?:{f})") for f in language.section("values", Pack).filled_formats()
        ]
    except KeyError as error:
        raise DefinitionError(f"{wrong}: there is no placeholder {error}") from error
    except re.error as error:
        raise DefinitionError(f"{wrong}: {error}") from error
    for number, form in enumerate(formats, 1):
        parts = set(form.groupindex)
        if not parts or (parts & {"ago", "ahead", "past"} and "unit" not in parts):
            raise DefinitionError(f"{wrong}: entry {number} has too few placeholders for a date")
