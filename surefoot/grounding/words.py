"""The shape of a pack's `claims.toml`, and the lexicon that all the packs make together."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from surefoot.text.language import Language, Table, load_language
from surefoot.text.phrases import literal, merge

# Scripts written without spaces are read one character at a time.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
LETTER = rf"[^\W{UNSPACED}]"
WORD = rf"{LETTER}+(?:'{LETTER}+)?|\S"
_STEM_LENGTH = 6
# Whatever looks like an ending goes, so that "address" and "addresses" come out alike.
_MOST_ENDINGS = 5


class ActionWords(Table):
    model_config = ConfigDict(extra="ignore")

    do: list[str] = []
    """Its verbs and nouns: "cancel", "cancellation". Their regular forms need no listing."""
    done: list[str] = []
    """Other forms that say by themselves that it happened: "called off"."""
    tools: list[str] = []
    """Further words that mark a tool as doing it, and mean nothing in a reply."""
    shown_by: list[str] = []
    """Other actions whose receipt may be told as this one, as an exchange may as a refund."""
    pays: bool = False
    """Whether it moves money."""
    broad: bool = False
    """Whether its words are also said of the conversation: "I have updated the list"."""


class ClaimWords(Table):
    """Plain phrases, never patterns. The longest phrase at each place in a reply wins."""

    model_config = ConfigDict(extra="ignore")

    roles: dict[str, list[str]] = {}
    endings: dict[Literal["past", "underway", "adverb", "other"], list[str]] = {}
    actions: Annotated[dict[str, ActionWords], Field(min_length=1)]
    """Required, so that an empty file is not taken for a pack that checks replies."""
    things: dict[str, list[str]] = {}

    def __hash__(self) -> int:
        return id(self)


@dataclass
class Sense:
    roles: set[str] = field(default_factory=set)
    action: str = ""
    thing: str = ""


class Lexicon:
    """What each phrase means in a reply, by all the packs of one agent."""

    def __init__(self, packs: tuple[ClaimWords, ...]) -> None:
        self._listed: dict[str, Sense] = {}
        actions = [item for pack in packs for item in pack.actions.items()]
        self.shown_by: dict[str, set[str]] = {name: set() for name, _ in actions}
        self.paying = {name for name, action in actions if action.pays}
        self.broad = {name for name, action in actions if action.broad}
        self._endings = {e: role for p in packs for role, ends in p.endings.items() for e in ends}
        endings = "|".join(map(re.escape, self._endings)) or "(?!)"
        self._inflected = re.compile(rf"(\w{{3,}}?)({endings})")
        for pack in packs:
            self._add(pack)
        words = {word: meaning for word, meaning in self._listed.items() if word.isalpha()}
        self._by_stem: dict[str, Sense] = defaultdict(Sense)
        for word, meaning in words.items():
            shared = self._by_stem[self.stem(word)]
            shared.roles |= meaning.roles & {"harmless"}
            shared.action = meaning.action if "do" in meaning.roles else shared.action
        self._listed |= {word: self._inflect(word, meaning) for word, meaning in words.items()}
        self.books = [merge(literal(phrase.split(), "known") for phrase in self._listed)]
        self.scripts = {script(phrase[0]) for phrase in self._listed if phrase[:1].isalpha()}

    def meaning(self, phrase: str) -> Sense:
        """What a phrase means. A word that no pack lists is known by its ending and its stem."""
        return self._listed.get(phrase) or self._inflect(phrase, Sense())

    def stem(self, word: str) -> str:
        """What the forms of a word have in common: "reserv" for "reserved" and "reservation"."""
        stem = word
        for _ in range(_MOST_ENDINGS):
            stem = found[1] if (found := self._inflected.fullmatch(stem)) else stem
        return (stem[:-1] if stem[-1:] == stem[-2:-1] else stem)[:_STEM_LENGTH]

    def _inflect(self, word: str, listed: Sense) -> Sense:
        found = self._inflected.fullmatch(word)
        if not found or (form := self._endings[found[2]]) == "other":
            return listed
        roles, action = listed.roles | {form}, listed.action
        if form in ("past", "underway") and (base := self._by_stem.get(self.stem(word))):
            roles |= base.roles
            if base.action and not action:
                action = base.action
                roles.add("done" if form == "past" else "do")
        return Sense(roles, action, listed.thing)

    def _add(self, pack: ClaimWords) -> None:
        for role, phrases in pack.roles.items():
            for meaning in self._meanings(phrases):
                meaning.roles.add(role)
        for name, action in pack.actions.items():
            for form, phrases in ("do", action.do), ("done", action.done), ("tool", action.tools):
                for meaning in self._meanings(phrases):
                    meaning.roles.add(form)
                    meaning.action = name
            self.shown_by[name].update(action.shown_by)
        for name, phrases in pack.things.items():
            for meaning in self._meanings(phrases):
                meaning.thing = name

    def _meanings(self, phrases: list[str]) -> Iterator[Sense]:
        for phrase in phrases:
            yield self._listed.setdefault(" ".join(re.findall(WORD, phrase.lower())), Sense())


def script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def words_of(languages: Sequence[Language]) -> tuple[ClaimWords, ...]:
    """The words for a reply in the first of these languages. With no `claims.toml`, it has none."""
    if not languages[0].has("claims"):
        return ()
    # The English pack always counts: it relates the actions, and tools are named in English.
    packs = dict.fromkeys([*languages, load_language("en")])
    return tuple(pack.section("claims", ClaimWords) for pack in packs if pack.has("claims"))


@lru_cache(maxsize=16)
def lexicon_of(packs: tuple[ClaimWords, ...]) -> Lexicon:
    return Lexicon(packs)
