"""What the packs' `intents.toml` say about words, and the plain form in which text is compared."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from surefoot.text.folding import caseless
from surefoot.text.language import Language, Table
from surefoot.text.writing import variants_of

# Digits and the alphabets from Latin to Arabic, which put spaces between words.
_LETTER = "[0-9a-z\u00c0-\u06ff]"
_TOKEN = re.compile(rf"{_LETTER}+(?:(?:[-@]|(?<=\d)[.,/:](?=\d)){_LETTER}+)*")
_ID = re.compile(r"(?<![a-z\d])([a-z]{1,8}[-_]?|#)\d{3,}|(?<![\d.,])\d{7,}")
_DIGIT = re.compile(r"\d")
_NUMBER = "123"
# An encoder makes nothing of "where is PO1001", and to customers most ids stand for an order.
_REFERENCE = "order"


class Intent(NamedTuple):
    """A request that can be read locally."""

    name: str
    examples: tuple[str, ...]
    not_examples: tuple[str, ...]
    is_write: bool


class _IntentsFile(Table):
    conjunctions: list[str] = []
    asks: list[str] = []
    questions: list[str] = []
    tells: list[str] = []
    conditions: list[str] = []
    corrections: list[str] = []
    prohibitions: list[str] = []
    negations: list[str] = []
    false_negations: list[str] = []
    fillers: list[str] = []
    opposites: list[re.Pattern[str]] = []
    asides: list[re.Pattern[str]] = []
    irregular: dict[str, str] = {}
    background: list[str] = []
    glossary: dict[str, str] = {}


class Vocabulary:
    """The packs of one agent, merged: a message may mix its languages."""

    def __init__(self, languages: Sequence[Language], *, glossed: bool) -> None:
        packs = [language.section("intents", _IntentsFile) for language in languages]
        self.background = [phrase for pack in packs for phrase in pack.background]
        joints = _any_of(word for pack in packs for word in pack.conjunctions)
        self.conjunction = re.compile(joints.pattern, re.IGNORECASE)
        self.ask = _any_of(word for pack in packs for word in pack.asks)
        self.question = _any_of(word for pack in packs for word in pack.questions)
        self.tell = _any_of(word for pack in packs for word in pack.tells)
        self.condition = _any_of(word for pack in packs for word in pack.conditions)
        self.correction = _any_of(word for pack in packs for word in pack.corrections)
        self.opposites = [form.pattern for pack in packs for form in pack.opposites]
        self.asides = [form.pattern for pack in packs for form in pack.asides]
        self.irregular = {past: verb for pack in packs for past, verb in pack.irregular.items()}
        small = (pack.tells + pack.fillers + pack.questions + pack.asks for pack in packs)
        self.small_words = {word for phrases in small for word in " ".join(phrases).split()}
        self._filler = _any_of(word for pack in packs for word in pack.fillers)
        self._harmless = {word for pack in packs for word in pack.false_negations}
        self._negation = _any_of([*self._harmless, *(w for pack in packs for w in pack.negations)])
        self._prohibition = _any_of(
            [*self._harmless, *(word for pack in packs for word in pack.prohibitions)]
        )
        self._variants = {k: v for each in languages for k, v in variants_of(each).items()}
        self._glossed = glossed
        self._glossary = {
            word: english
            for pack in packs
            for english, words in pack.glossary.items()
            for word in words.split()
        }
        self._entry = _any_of(self._glossary)

    def plain(self, text: str) -> str:
        """Folded, with every id and every number made the same."""
        folded = fold(text).translate(self._variants).replace("#", " ")
        return " ".join(_TOKEN.sub(_mask, folded).split())

    def gloss(self, plain: str) -> str:
        """Word for word in English, for an encoder that knows no other language."""
        if not self._glossed:
            return plain
        return " ".join(self._entry.sub(lambda m: f" {self._glossary[m[0]]} ", plain).split())

    def with_gloss(self, plain: str) -> str:
        """The text and its gloss, so that synonyms share n-grams."""
        return " ".join([plain, *(self._glossary[word] for word in self._entry.findall(plain))])

    def has_words(self, text: str) -> bool:
        """Whether it says more than a value: "it's PO1001" doesn't."""
        folded = fold(text)
        rest = _TOKEN.sub(lambda token: " " if _DIGIT.search(token[0]) else token[0], folded)
        if _DIGIT.search(folded):
            rest = self._filler.sub("", rest)
        return any(letter.isalpha() for letter in rest)

    def negated(self, clause: str) -> str:
        """What the clause says not to do: "cancel it" for "please don't cancel it"."""
        folded = fold(clause).translate(self._variants).strip()
        if joint := self.conjunction.match(folded):
            folded = folded[joint.end() :].lstrip()
        found = [*self._negation.finditer(folded), self._prohibition.match(folded)]
        return next((folded[m.end() :] for m in found if m and m[0] not in self._harmless), "")


def fold(text: str) -> str:
    """The caseless text, made safe for the tokenizer."""
    # A lone surrogate, which JSON can carry, would stop the tokenizer.
    whole = text.encode(errors="replace").decode()
    return caseless(whole).replace("’", "'")


def ids_in(text: str) -> dict[str, str]:
    """Each thing that looks like an id, with its kind: `{"po1001": "po"}`."""
    return {found[0]: found[1] or "" for found in _ID.finditer(fold(text))}


def after_id(text: str) -> str:
    """What follows the id that the text opens with, or else all of it."""
    folded = fold(text).lstrip()
    opening = _ID.match(folded)
    return folded[opening.end() :] if opening else text


def _mask(token: re.Match[str]) -> str:
    if not _DIGIT.search(token[0]):
        return token[0]
    return f" {_REFERENCE if _ID.match(token[0]) else _NUMBER} "


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    """The longest of these words, standing whole where its script has spaces."""
    ordered = sorted(set(words) - {""}, key=lambda word: (-len(word), word))
    spaced = [re.escape(word) for word in ordered if re.match(_LETTER, word)]
    others = [re.escape(word) for word in ordered if not re.match(_LETTER, word)]
    whole = rf"(?<!{_LETTER})(?:{'|'.join(spaced) or '(?!)'})(?!{_LETTER})"
    return re.compile("|".join([whole, *others]))
