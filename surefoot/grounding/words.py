"""The shape of a pack's `claims.toml`, and the lexicon that all the packs make together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from surefoot.text.language import Table
from surefoot.text.phrases import literal, merge

# Scripts written without spaces are read one character at a time.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
LETTER = rf"[^\W{UNSPACED}]"
WORD = rf"{LETTER}+(?:'{LETTER}+)?|\S"
_STEMMED = re.compile(rf"([^\W\d_{UNSPACED}]{{2,}})|(?=([{UNSPACED}]{{2}}))")
_STEM_LENGTH = 6
# Whatever looks like an ending goes, so that "address" and "addresses" come out alike.
_MOST_ENDINGS = 5

Role: TypeAlias = Literal[
    "finished", "moved", "coming", "request", "like", "sample", "range", "pronoun", "either_way",
    "balance", "name", "minor", "difference", "all_done", "underway", "did", "did_after",
    "harmless", "me", "fresh", "perfect", "is", "will", "may", "not", "none", "if", "if_after",
    "general", "reported", "ask", "offer", "example", "and", "but", "determiner", "describes",
    "ignored", "currency", "money", "price", "held", "unit", "label", "about", "ending", "status",
    "kind", "unsettled", "source", "document", "every", "past", "adverb", "was", "you",
    "definite", "preposition", "vague", "regret", "search", "ongoing", "being", "now", "weak",
    "for_you", "closing", "anaphor", "fronting", "generic", "comparing", "net",
]  # fmt: skip


class ActionWords(Table):
    do: list[str] = []
    """Its verbs and nouns: "cancel", "cancellation". Their regular forms need no listing."""
    done: list[str] = []
    """Other forms that say by themselves that it happened: "called off"."""
    tools: list[str] = []
    """Further words that mark a tool as doing it, and mean nothing in a reply."""
    follows: list[str] = []
    """The actions whose receipt is ground to promise this one."""
    shown_by: list[str] = []
    """Other writes that do it, as an action or as an action and a thing: "change item"."""
    creates: bool = False
    """Whether it brings a record into being, so that the record shows it."""
    pays: bool = False
    """Whether it moves money, so that a figure beside it must be the receipt's."""
    collects: bool = False
    """Whether that money comes from the customer."""


class ClaimWords(Table):
    """Plain phrases, never patterns. The longest phrase at each place in a reply wins."""

    roles: dict[Role, list[str]] = {}
    endings: dict[Literal["past", "underway", "adverb", "other"], list[str]] = {}
    actions: Annotated[dict[str, ActionWords], Field(min_length=1)]
    """Required, so that an empty file is not taken for a pack that checks replies."""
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
        self._listed: dict[str, Meaning] = {}
        self.follows: dict[str, set[str]] = defaultdict(set)
        self.shown_by: dict[str, list[set[str]]] = defaultdict(list)
        self.implies: dict[str, set[str]] = defaultdict(set)
        self.numerals = {word: value for pack in packs for word, value in pack.numerals.items()}
        actions = [item for pack in packs for item in pack.actions.items()]
        self.paying = {name for name, action in actions if action.pays}
        self.collecting = {name for name, action in actions if action.collects}
        self.creating = {name for name, action in actions if action.creates}
        self._endings = {e: role for p in packs for role, ends in p.endings.items() for e in ends}
        endings = "|".join(map(re.escape, self._endings)) or "(?!)"
        self._inflected = re.compile(rf"(\w{{3,}}?)({endings})")
        for pack in packs:
            self._add(pack)
        words = {word: meaning for word, meaning in self._listed.items() if word.isalpha()}
        self._by_stem: dict[str, Meaning] = defaultdict(Meaning)
        for word, meaning in words.items():
            shared = self._by_stem[self.stem(word)]
            shared.roles |= meaning.roles & {"harmless"}
            shared.action = meaning.action if "do" in meaning.roles else shared.action
        self._listed |= {word: self._inflect(word, meaning) for word, meaning in words.items()}
        self.books = [merge(literal(phrase.split(), "known") for phrase in self._listed)]
        signs = [p.replace(" ", "") for p, m in self._listed.items() if "currency" in m.roles]
        codes = "|".join(sign for sign in signs if sign.isalpha() and sign.isascii()) or "(?!)"
        self.currency = re.compile("|".join(map(re.escape, signs)) or "(?!)")
        self.glued_currency = re.compile(rf"(?<![a-z_])({codes})(?=\d)|(?<=\d)({codes})\b", re.I)

    def meaning(self, phrase: str) -> Meaning:
        """What a phrase means. A word that no pack lists is known by its ending and its stem."""
        return self._listed.get(phrase) or self._inflect(phrase, Meaning())

    def stem(self, word: str) -> str:
        """What the forms of a word have in common: "reserv" for "reserved" and "reservation"."""
        stem = word
        for _ in range(_MOST_ENDINGS):
            stem = found[1] if (found := self._inflected.fullmatch(stem)) else stem
        return (stem[:-1] if stem[-1:] == stem[-2:-1] else stem)[:_STEM_LENGTH]

    def stems(self, text: str) -> set[str]:
        """The stem of each word. In a script without spaces, each pair of characters is one."""
        return {pair or self.stem(word) for word, pair in set(_STEMMED.findall(text.lower()))}

    def _inflect(self, word: str, listed: Meaning) -> Meaning:
        found = self._inflected.fullmatch(word)
        if not found or (form := self._endings[found[2]]) == "other":
            return listed
        roles, action = listed.roles | {form}, listed.action
        if form in ("past", "underway") and (base := self._by_stem.get(self.stem(word))):
            roles |= base.roles
            if base.action and not action:
                action = base.action
                roles.add("done" if form == "past" else "do")
        return Meaning(roles, action, listed.thing, listed.state)

    def _add(self, pack: ClaimWords) -> None:
        for role, phrases in pack.roles.items():
            for meaning in self._meanings(phrases):
                meaning.roles.add(role)
        for name, action in pack.actions.items():
            for form, phrases in ("do", action.do), ("done", action.done), ("tool", action.tools):
                for meaning in self._meanings(phrases):
                    meaning.roles.add(form)
                    meaning.action = name
            self.follows[name].update(action.follows)
            self.shown_by[name] += [set(write.split()) for write in action.shown_by]
        for name, phrases in pack.things.items():
            for meaning in self._meanings(phrases):
                meaning.thing = name
        for name, phrases in pack.states.items():
            for meaning in self._meanings(phrases):
                meaning.state = name
        for name, states in pack.implies.items():
            self.implies[name].update(states)

    def _meanings(self, phrases: list[str]) -> Iterator[Meaning]:
        for phrase in phrases:
            yield self._listed.setdefault(" ".join(re.findall(WORD, phrase.lower())), Meaning())


@lru_cache(maxsize=16)
def lexicon_of(packs: tuple[ClaimWords, ...]) -> Lexicon:
    return Lexicon(packs)
