"""The shape of a pack's `values.toml`. The English pack explains each entry."""

import re
from decimal import Decimal
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from surefoot.local.values.wordlists import Glossary, Wordlist
from surefoot.text.language import Table

Unit: TypeAlias = Literal["day", "week", "fortnight", "month", "year"]
Speller: TypeAlias = Literal["de", "en", "es", "fr", "it", "nl", "pt", "zh"]

_NONE = Wordlist()


class Talk(Table):
    yes: Wordlist = _NONE
    no: Wordlist = _NONE
    corrections: Wordlist = _NONE
    mends: Wordlist = _NONE
    negations: Wordlist = _NONE
    refusals: Wordlist = _NONE
    conjunctions: Wordlist = _NONE
    additions: Wordlist = _NONE
    links: Wordlist = _NONE
    filler: Wordlist = _NONE
    denials: Wordlist = _NONE
    breaks: Wordlist = _NONE
    formers: Wordlist = _NONE
    queries: Wordlist = _NONE
    idioms: Wordlist = _NONE
    qualifiers: Wordlist = _NONE
    before_change: Wordlist = _NONE
    after_change: Wordlist = _NONE
    adds: Wordlist = _NONE
    removes: Wordlist = _NONE
    swaps: Wordlist = _NONE
    becomes: Wordlist = _NONE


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
    currency_codes: Glossary[str] = Glossary[str]()
    fractions: Glossary[Decimal] = Glossary[Decimal]()
    counters: Wordlist = _NONE
    measures: Wordlist = _NONE
    before_amount: Wordlist = _NONE
    after_amount: Wordlist = _NONE
    before_price: Wordlist = _NONE
    never: Wordlist = _NONE
    words: Wordlist = _NONE


class Dates(Table):
    week_starts: Annotated[int, Field(ge=1, le=7)] = 1
    formats: list[str] = []
    loose_formats: list[str] = []
    offsets: list[str] = []
    stays: list[str] = []
    ordinals: Glossary[int] = Glossary[int]()
    one: Wordlist = _NONE
    words: Wordlist = _NONE
    before: Wordlist = _NONE
    months: Glossary[Annotated[int, Field(ge=1, le=12)]] = Glossary()
    weekdays: Glossary[Annotated[int, Field(ge=1, le=7)]] = Glossary()
    days: Glossary[int] = Glossary[int]()
    units: Glossary[Unit] = Glossary[Unit]()
    shifts: Glossary[int] = Glossary[int]()
    since: Wordlist = _NONE
    until: Wordlist = _NONE


class Times(Table):
    formats: list[str] = []
    loose_formats: list[str] = []
    before: Wordlist = _NONE
    halves: Glossary[Literal[0, 12]] = Glossary()
    parts: Glossary[tuple[int, int]] = Glossary()
    named: Glossary[Annotated[int, Field(ge=0, le=23)]] = Glossary()
    minutes: Glossary[Annotated[int, Field(ge=0, le=59)]] = Glossary()
    spans: Glossary[int] = Glossary[int]()


class Names(Table):
    own: Wordlist = _NONE
    others: Wordlist = _NONE
    weak_own: Wordlist = _NONE
    weak_others: Wordlist = _NONE
    payee: Wordlist = _NONE
    relations: Wordlist = _NONE
    particles: Wordlist = _NONE
    homonyms: Wordlist = _NONE
    shapes: Wordlist = _NONE
    after: Wordlist = _NONE


class Contacts(Table):
    regions: list[Annotated[str, Field(pattern="^[A-Z]{2}$")]] = []


class ChoiceWords(Table):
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
    parts: Wordlist = _NONE


class FreeText(Table):
    openers: Wordlist = _NONE
    assigns: Wordlist = _NONE
    tails: Wordlist = _NONE
    not_values: Wordlist = _NONE
    disowned: Wordlist = _NONE
    speech: Wordlist = _NONE
    replacements: list[re.Pattern[str]] = []
    topics: dict[str, Topic] = {}


class PackFile(Table):
    talk: Talk = Talk()
    cues: dict[str, list[str]] = {}
    ids: Ids = Ids()
    numbers: Numbers = Numbers()
    dates: Dates = Dates()
    times: Times = Times()
    names: Names = Names()
    contacts: Contacts = Contacts()
    choices: ChoiceWords = ChoiceWords()
    text: FreeText = FreeText()
