"""The shape of a pack's `claims.toml`, and the lexicon that all the packs make together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from surefoot.text.phrases import literal, merge

# Scripts written without spaces are read one character at a time.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
LETTER = rf"[^\W{UNSPACED}]"
WORD = rf"{LETTER}+(?:'{LETTER}+)?|\S"

Role: TypeAlias = Literal[
    "finished", "moved", "coming", "request", "like", "sample", "range", "pronoun", "either_way",
    "balance", "name", "minor", "difference", "all_done", "underway", "did", "did_after",
    "harmless", "me", "fresh", "perfect", "is", "will", "may", "not", "none", "if", "if_after",
    "general", "reported", "ask", "offer", "example", "and", "but", "determiner", "describes",
    "ignored", "currency", "money", "price", "held", "unit", "label", "about", "ending", "status",
    "kind", "unsettled", "source", "document", "every",
]  # fmt: skip


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ActionWords(_Strict):
    do: list[str] = []
    """Its verbs and nouns: "cancel", "cancellation"."""
    done: list[str] = []
    """The forms that say by themselves that it happened: "cancelled"."""
    tools: list[str] = []
    """Further words that mark a tool as doing it, and mean nothing in a reply."""
    follows: list[str] = []
    """The actions whose receipt is ground to promise this one."""
    pays: bool = False
    """Whether it moves money, so that a figure beside it must be the receipt's."""
    collects: bool = False
    """Whether that money comes from the customer."""


class ClaimWords(_Strict):
    """Plain phrases, never patterns. The longest phrase at each place in a reply wins."""

    roles: dict[Role, list[str]] = {}
    actions: Annotated[dict[str, ActionWords], Field(min_length=1)]
    """Required: with none, the pack would let every false claim through."""
    things: dict[str, list[str]] = {}
    states: dict[str, list[str]] = {}
    implies: dict[str, list[str]] = {}
    numerals: dict[str, int] = {}

    def __hash__(self) -> int:
        return id(self)


@dataclass
class Meaning:
    roles: set[str] = field(default_factory=set)
    action: str = ""
    thing: str = ""
    state: str = ""


class Lexicon:
    """What each phrase means in a reply, by all the packs of one agent."""

    def __init__(self, packs: tuple[ClaimWords, ...]) -> None:
        self.meanings: dict[str, Meaning] = {}
        self.follows: dict[str, set[str]] = {}
        self.implies: dict[str, set[str]] = {}
        self.paying: set[str] = set()
        self.collecting: set[str] = set()
        self.numerals: dict[str, int] = {}
        for pack in packs:
            self._add(pack)
        self.books = [merge(literal(phrase.split(), "known") for phrase in self.meanings)]
        signs = [p.replace(" ", "") for p, m in self.meanings.items() if "currency" in m.roles]
        codes = "|".join(sign for sign in signs if sign.isalpha() and sign.isascii()) or "(?!)"
        self.currency = re.compile("|".join(map(re.escape, signs)) or "(?!)")
        self.glued_currency = re.compile(rf"(?<![a-z_])({codes})(?=\d)|(?<=\d)({codes})\b", re.I)
        self.currency_code = re.compile(codes)

    def _add(self, pack: ClaimWords) -> None:
        for role, phrases in pack.roles.items():
            for meaning in self._meanings(phrases):
                meaning.roles.add(role)
        for name, action in pack.actions.items():
            for form, phrases in ("do", action.do), ("done", action.done), ("tool", action.tools):
                for meaning in self._meanings(phrases):
                    meaning.roles.add(form)
                    meaning.action = name
            self.follows.setdefault(name, set()).update(action.follows)
            if action.pays:
                self.paying.add(name)
            if action.collects:
                self.collecting.add(name)
        for name, phrases in pack.things.items():
            for meaning in self._meanings(phrases):
                meaning.thing = name
        for name, phrases in pack.states.items():
            for meaning in self._meanings(phrases):
                meaning.state = name
        for name, states in pack.implies.items():
            self.implies.setdefault(name, set()).update(states)
        self.numerals |= pack.numerals

    def _meanings(self, phrases: list[str]) -> Iterator[Meaning]:
        for phrase in phrases:
            words = re.findall(WORD, phrase.lower())
            yield self.meanings.setdefault(" ".join(words), Meaning())


@lru_cache(maxsize=16)
def lexicon_of(packs: tuple[ClaimWords, ...]) -> Lexicon:
    return Lexicon(packs)
