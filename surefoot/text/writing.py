"""How a language is written: cutting a message into words, and telling languages apart."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from babel import Locale
from pydantic import field_validator

from surefoot.jsonable import leaves
from surefoot.text.folding import caseless_with_origins
from surefoot.text.language import Language, Table
from surefoot.text.locales import locale_for
from surefoot.text.punctuation import PUNCTUATION

PAUSE, STOP, QUERY = ",", ".", "?"
MARKS = frozenset([PAUSE, STOP, QUERY])

UNSPACED: str = PUNCTUATION.unspaced_scripts
"""The scripts in which each character stands as a word."""
LETTER = rf"[^\W\d_{UNSPACED}]"
"""A letter of a script that puts spaces between its words."""
_WORD = re.compile(
    r"[:;]-?\)|"
    r"(?:(?<![a-z\d])[-.])?\d+(?:[.,:/]\d+)*|"
    rf"{LETTER}+(?:[{PUNCTUATION.apostrophes}]{LETTER}+)*|[^\s_#-]|\n|(?<= )-"
)
_MARK = (
    dict.fromkeys(PUNCTUATION.pauses, PAUSE)
    | dict.fromkeys(PUNCTUATION.full_stops + "\n", STOP)
    | dict.fromkeys(PUNCTUATION.queries, QUERY)
)
_APOSTROPHES = str.maketrans("", "", PUNCTUATION.apostrophes)
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_ZERO_CENTS = re.compile(r"\.00?$|(?<=\.\d)0$")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|<[^<>]*>")
_CODE = re.compile(r"[a-z\d@#_./:+-]+")

# Sentences have at least this share of common words, and addresses have less.
_COMMON_SHARE = 0.15
# A text is foreign when the packs know less than this share of it.
_KNOWN_SHARE = 0.4
# Other languages share a few of a pack's common words, but not this many.
_PLAINLY_COMMON_SHARE = 1 / 3
_PLAINLY_COMMON_WORDS = 3
_SHORT_WORD = 3
_END_CHARS = 750


class Writing(Table):
    """A pack's `writing.toml`."""

    script: list[str] = []
    """How the Unicode names of its letters begin, such as "LATIN" or "CJK"."""
    common: str = ""
    """Its frequent words, parted by spaces. By default, those of the pack's other files."""
    universal: str = ""
    """Its words that speakers of any language use, such as "ok"."""
    names: dict[str, str] = {}
    """Its everyday names for languages, by their codes, besides those that Babel has."""
    variants: str = ""
    """Pairs of characters, parted by spaces: the first is read as the second."""

    @field_validator("variants")
    @classmethod
    def _in_pairs(cls, variants: str) -> str:
        if odd := [pair for pair in variants.split() if len(pair) != 2]:
            raise ValueError(f"{odd[0]!r} is not a pair of characters")
        return variants


@dataclass(frozen=True)
class SplitText:
    """A text as plain lower-case words, numbers and the three `MARKS`."""

    text: str
    words: list[str]
    offsets: list[int]

    def since(self, word: int) -> str:
        """The text as it was typed, from this word on."""
        return self.text[self.offsets[word] :].strip() if word < len(self.words) else ""


@dataclass(frozen=True)
class _Vocabulary:
    scripts: frozenset[str]
    common: frozenset[str]
    universal: frozenset[str]


def split_words(text: str, languages: Sequence[Language]) -> SplitText:
    """Cut a text into folded words and marks, each with its place in the text."""
    text = unicodedata.normalize("NFC", text)
    folded, origin = caseless_with_origins(text)
    for language in languages:
        variants = variants_of(language)  # Reading them also checks the pack's file.
        folded = folded if text.isascii() else folded.translate(variants)
    words: list[str] = []
    offsets = []
    for match in _WORD.finditer(folded):
        word = _MARK.get(match[0]) or _spelling(match[0])
        if word in MARKS and words and words[-1] in MARKS:
            # A run of marks is one mark, and a question mark anywhere in it counts.
            words[-1] = QUERY if word == QUERY else words[-1]
        else:
            words.append(word)
            offsets.append(origin[match.start()])
    return SplitText(text, words, offsets)


def both_ends(text: str) -> str:
    """A long message without its middle, to bound the work: people ask at the start or the end."""
    if len(text) <= 2 * _END_CHARS:
        return text
    return f"{text[:_END_CHARS]} * {text[-_END_CHARS:]}"


def is_number(word: str) -> bool:
    return word[-1].isdigit()


def common_words(language: Language) -> frozenset[str]:
    return _vocabulary(language).common


def detect_language(
    text: str, languages: Sequence[Language], *, is_first: bool = False
) -> Language:
    """The language of the sentence around any names, ids and addresses; else the first one."""
    plain, _ = caseless_with_origins(both_ends(text))
    prose, words = _without_codes(plain), prose_words(text, languages)
    best = max(languages, key=lambda language: _evidence(words, _vocabulary(language)))
    if _evidence(words, _vocabulary(best)) or (prose != plain and not is_first):
        return best
    # A first message, or one with no digit, is hardly an address, so its script tells.
    # Any language borrows Latin names.
    scripts = {_script(word) for word in words}
    if "LATIN" not in scripts and scripts.isdisjoint(_vocabulary(best).scripts):
        return next((x for x in languages if scripts & _vocabulary(x).scripts), best)
    return best


def prose_words(text: str, languages: Sequence[Language]) -> list[str]:
    """The words that tell a text's language: no number, id, address or "ok"."""
    prose = _without_codes(caseless_with_origins(both_ends(text))[0])
    universal = {word for language in languages for word in _vocabulary(language).universal}
    return [w for w in split_words(prose, languages).words if w.isalpha() and w not in universal]


def _without_codes(plain: str) -> str:
    return _CODE.sub(lambda run: " " if re.search(r"[\d@_]|://", run[0]) else run[0], plain)


def is_outside_packs(text: str, languages: Sequence[Language], *, fewest: int = 1) -> bool:
    """Whether a text seems to be in no pack's language. In a pack's script, that takes a few words.

    It can't say which language that is, and may take a list of rare words for one.
    """
    words = prose_words(text, languages)
    vocabularies = [_vocabulary(language) for language in languages]
    scripts = {"LATIN"}.union(*(vocabulary.scripts for vocabulary in vocabularies))
    if sum(_script(word) not in scripts for word in words) > _COMMON_SHARE * len(words):
        return True
    common = sum(any(word in each.common for each in vocabularies) for word in words)
    if len(words) < fewest or common >= _PLAINLY_COMMON_SHARE * len(words):
        return False
    # Single characters are too many to list, so their script has to do.
    spelt = [word for word in words if not re.match(f"[{UNSPACED}]", word)]
    if 2 * len(spelt) <= len(words) or not is_foreign(" ".join(spelt), languages):
        return False
    long = [word for word in spelt if len(word) > _SHORT_WORD]
    listed = sum(any(word in _words_listed(each) for each in languages) for word in long)
    return not long or 2 * listed < len(long)


def is_plainly_in(text: str, language: Language, languages: Sequence[Language]) -> bool:
    """Whether a text is a sentence in a pack's language, which chance can't explain."""
    words = prose_words(text, languages)
    common = [word for word in words if word in common_words(language)]
    is_enough = sum(len(word.encode()) > 2 for word in set(common)) >= _PLAINLY_COMMON_WORDS
    is_mostly = len(common) >= _PLAINLY_COMMON_SHARE * len(words)
    return is_enough and is_mostly and not is_outside_packs(text, languages)


def languages_named(text: str, language: Language) -> set[str]:
    """The codes of the languages that a text names, in a pack's words."""
    names, pattern = _language_names(language)
    return {names[name] for name in pattern.findall(both_ends(text).casefold())}


@cache
def _language_names(language: Language) -> tuple[dict[str, str], re.Pattern[str]]:
    known = Locale.parse(locale_for(language.code, None)).languages.items()
    own = language.section("writing", Writing).names.items()
    names = {name.casefold(): code for code, name in (*known, *own) if len(code) == 2}
    return names, re.compile(rf"(?<!{LETTER})(?:{'|'.join(map(re.escape, names))})(?!{LETTER})")


def is_foreign(text: str, languages: Sequence[Language], *, question: str = "") -> bool:
    """Whether the packs know too few of the text's words for it to be in a language of theirs.

    Names that it repeats from a `question` in a pack's language count for neither side.
    """
    known = [_words_used(language) | common_words(language) for language in languages]
    words = [word for word in split_words(both_ends(text), languages).words if word.isalpha()]
    if question and not is_foreign(question, languages):
        names = set(split_words(question, languages).words).difference(*known)
        words = [word for word in words if word not in names]
    # Many languages share a word of one or two letters, so it counts for less.
    weights = {word: min(len(word), 3) for word in words}
    own = sum(weights[word] for word in words if any(word in pack for pack in known))
    return own < _KNOWN_SHARE * sum(weights[word] for word in words)


def _evidence(words: list[str], vocabulary: _Vocabulary) -> float:
    own = sum(_script(word) in vocabulary.scripts for word in words)
    common = sum(word in vocabulary.common for word in words)
    if not common or common < own * _COMMON_SHARE:
        return 0
    # A sentence opens in its own language more often than with a quoted name.
    return common + 1.5 * (words[0] in vocabulary.common)


@cache
def _vocabulary(language: Language) -> _Vocabulary:
    writing = language.section("writing", Writing)
    common = frozenset(split_words(writing.common, [language]).words) or _words_used(language)
    return _Vocabulary(
        frozenset(map(str.upper, writing.script) if writing.script else map(_script, common)),
        common,
        frozenset(split_words(writing.universal, [language]).words),
    )


@cache
def _words_used(language: Language) -> frozenset[str]:
    text = _PLACEHOLDER.sub(" ", everyday_text(language))
    return frozenset(word for word in split_words(text, [language]).words if word.isalpha())


@cache
def _words_listed(language: Language) -> frozenset[str]:
    """The words of all the files by which a pack reads."""
    tables = [language.table(name) for name in ("intents", "values", "claims")]
    listed = re.findall(rf"{LETTER}+", " ".join(map(str, leaves(tables))).lower())
    return _words_used(language) | common_words(language) | frozenset(listed)


def everyday_text(language: Language) -> str:
    """All that a pack says or listens for, run together, as a sample of its words."""
    tables = [language.table(name) for name in ("wording", "consent", "talk")]
    return " ".join(map(str, leaves(tables)))


@cache
def variants_of(language: Language) -> dict[int, str]:
    """A table for `str.translate`, from each variant character to the usual one."""
    pairs = language.section("writing", Writing).variants.split()
    return {ord(pair[0]): pair[1] for pair in pairs}


def _spelling(word: str) -> str:
    if is_number(word):
        return _ZERO_CENTS.sub("", word) or "0"
    if word[1:].endswith(")"):
        return "🙂"
    if not word.isalpha():
        return word.translate(_APOSTROPHES) or word
    return _STRETCHED.sub(lambda run: run[1], word)


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]
