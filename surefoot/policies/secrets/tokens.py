"""A message cut into tokens, any of which may be a secret or a part of one."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic import ValidationError

from surefoot.policies.secrets import HIDDEN, SECRET
from surefoot.policies.secrets.pack import any_of, listed, usual_names, vocabulary, with_digits
from surefoot.text.consent import read_consent
from surefoot.text.folding import fold, narrow
from surefoot.text.language import Language
from surefoot.text.punctuation import PUNCTUATION
from surefoot.text.writing import UNSPACED, split_words
from surefoot.tools.slots import Parameter

# Full-width punctuation parts words as a space does.
_CHUNK = re.compile(rf"[{UNSPACED}]+|[^\s{UNSPACED}{PUNCTUATION.wide_marks}]+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_PIECE = re.compile(r"\w+(?:[-./]\w+|(?<=\d)[,:]\d+)*")
_DIGIT = re.compile(r"(?![0-9])\d")
"""A digit of another script, such as Arabic."""
# Korean and Arabic write a particle on to a number.
_JOINED_NUMBER = re.compile(r"(?<=[^\x00-\x7f])\d+(?![!-~]*\w)|(?<![!-~])\d+(?=[^\x00-\x7f])", re.A)
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_NUMBER = re.compile(r"\d+(?:[-./,:]+\d+)*")
_SUM_OR_TIME = re.compile(r"\d+[.,:]\d+")
_MARK = re.compile("FULL STOP|COMMA$|COLON|QUESTION|QUOTATION|APOSTROPHE|PARENTHESIS|ELLIPSIS")
_CONTACT = re.compile(r"[^@]+@[^@]+\.[a-z]{2,}|\w+://.+", re.IGNORECASE)
_LONGEST_GROUP = 4


@dataclass(frozen=True)
class Stretch:
    """A stretch of a message. Its `core` has no symbols at its ends."""

    start: int
    end: int
    text: str
    is_known: bool = False
    """It is a word of a pack or of the host's, or else it holds nothing to hide."""

    @property
    def core(self) -> str:
        return found[0] if (found := _CORE.search(self.text)) else ""

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.core))

    @property
    def is_odd(self) -> bool:
        """Whether it has digits, symbols or capitals where no word has."""
        core, parts = self.core, re.split("['-]", self.core)
        is_cased = core.isupper() or all(part[1:] == part[1:].lower() for part in parts)
        return not (self.is_known or (_WORD.fullmatch(core) and is_cased))

    def overlaps(self, other: "Stretch") -> bool:
        return self.start < other.end and other.start < self.end

    def trimmed(self) -> "Stretch":
        """The token cut down to its core."""
        start = self.start + self.text.index(self.core)
        return Stretch(start, start + len(self.core), self.core, self.is_known)


class Scan:
    """One message. `slots` are those that are no secret, and `words` are the host's own."""

    def __init__(
        self,
        text: str,
        languages: Sequence[Language],
        slots: Sequence[Parameter],
        words: Collection[str],
    ) -> None:
        self.text, self.languages, self.slots = text, languages, slots
        self._known = [words, *map(vocabulary, languages)]
        self._plain = _DIGIT.sub(lambda d: str(int(d[0])), with_digits(narrow(text), languages))
        self.folded = fold(self._plain)
        self._name = re.compile(any_of(usual_names(languages)))
        self.opener = re.compile(any_of(listed("openers", languages)))
        for label in re.finditer(f"{self._name.pattern}[:=]", self.folded):
            self._plain = f"{self._plain[: label.end() - 1]} {self._plain[label.end() :]}"
        self.tokens = list(self.between(0, len(text)))
        self.unknown = [token for token in self.tokens if not token.is_known]

    def between(self, start: int, end: int) -> Iterator[Stretch]:
        """The tokens of a part of the message, less the quotes and stops around them."""
        for chunk in _CHUNK.finditer(self._plain, start, end):
            first, last = chunk.span()
            # Brackets inside a password show that those at its ends belong to it too.
            kept = "()" if re.search(r"\w[()]\w", chunk[0]) else ""
            while first < last and _is_mark(self._plain[first], kept):
                first += 1
            while first < last and _is_mark(self._plain[last - 1], kept):
                last -= 1
            token = self._token(first, last)
            if token.core or (token.text.isascii() and len(set(token.text)) > _LONGEST_GROUP):
                yield token

    def fitting(self, secret: Parameter, *, is_asked: bool = False) -> dict[Stretch, str]:
        """The stretches that have a secret's form, each with the value that it spells."""
        found: dict[Stretch, str] = {}
        taken: set[int] = set()
        for token in self.stretches():
            is_free = taken.isdisjoint(place := range(token.start, token.end))
            may_join = is_asked or not _SUM_OR_TIME.fullmatch(token.core)
            if is_free and (value := spelt(secret, token.text, may_join=may_join)):
                found[token] = value
                taken.update(place)
        return found

    def stretches(self) -> Iterator[Stretch]:
        """All that might be one secret: groups such as "481 516", then tokens, then their parts."""
        yield from self._runs(lambda t: len(t.core) <= (1 if t.is_known else _LONGEST_GROUP))
        yield from self._runs(lambda t: t.is_number and not t.is_known)
        yield from self._runs(lambda t: not t.is_known and (t.is_odd or t.core.isupper()))
        for token in self.unknown:
            if not self.is_an_id(token):
                place = self._plain, token.start, token.end
                pieces = [*_PIECE.finditer(*place), *_JOINED_NUMBER.finditer(*place)]
                parts = [token.trimmed(), *(self._token(*piece.span()) for piece in pieces)]
                # Symbols at its ends may belong to a password, but not to a number.
                whole = [] if token.is_number else [token]
                yield from (part for part in (*whole, *parts) if part.text and not part.is_known)

    def phrases(self) -> Iterator[Stretch]:
        """All that might be a passphrase: the whole message, and each run of unknown words."""
        yield Stretch(0, len(self.text), self._plain)
        yield from self._runs(lambda token: not token.is_known)

    def is_alone(self, token: Stretch) -> bool:
        """Whether nothing else is said, but for a yes or an opener such as "it is"."""
        if not all(map(token.overlaps, self.unknown[:1] + self.unknown[-1:])):
            return False
        rest = self.opener.sub("", f"{self.folded[: token.start]} {self.folded[token.end :]}")
        return not _CORE.search(rest) or read_consent(rest, self.languages).verdict == "yes"

    def is_offered(self, token: Stretch) -> bool:
        """Whether it is the whole message, or the last unknown word and follows an opener."""
        if not all(map(token.overlaps, self.unknown[-1:])):
            return False
        ends = [match.end() for match in self.opener.finditer(self.folded, 0, token.start)]
        is_opened = ends and not _CORE.search(self.folded, ends[-1], token.start)
        return bool(is_opened) or self.is_alone(token)

    def is_contact(self, token: Stretch) -> bool:
        """Whether it is an e-mail address or a link."""
        return bool(_CONTACT.fullmatch(token.text))

    def is_an_id(self, token: Stretch) -> bool:
        """Whether it has the form of another slot, which a plain number never shows."""
        patterns = filter(None, (slot.slot.pattern for slot in self.slots))
        # A pattern that takes any run of characters tells nothing.
        return not token.is_number and any(
            re.fullmatch(pattern, token.core, re.IGNORECASE)
            and not re.fullmatch(pattern, token.core[::-1], re.IGNORECASE)
            for pattern in patterns
        )

    def masked(self, hidden: Iterable[Stretch], used: Collection[Stretch] = ()) -> str:
        """The message with these stretches masked. Only those that are `used` become `SECRET`."""
        pieces, reached = list[str](), 0
        for token in sorted([*used, *hidden], key=lambda token: token.start):
            if token.start > reached or not pieces:
                is_used = any(map(token.overlaps, used))
                pieces += [self.text[reached : token.start], SECRET if is_used else HIDDEN]
            reached = max(reached, token.end)
        return "".join([*pieces, self.text[reached:]])

    def _token(self, start: int, end: int) -> Stretch:
        token = Stretch(start, end, self._plain[start:end])
        is_known = token.text.startswith(HIDDEN) or self._is_ordinary(token)
        return Stretch(start, end, token.text, is_known)

    def _is_ordinary(self, token: Stretch) -> bool:
        if self._name.fullmatch(fold(token.core)):
            return True
        words = [] if token.is_odd else split_words(token.core, self.languages).words
        return bool(words) and all(any(word in known for known in self._known) for word in words)

    def _runs(self, is_part: Callable[[Stretch], bool]) -> Iterator[Stretch]:
        for are_parts, grouped in groupby(self.tokens, is_part):
            run = list(grouped)
            if are_parts and len(run) > 1:
                start, end = run[0].trimmed().start, run[-1].trimmed().end
                yield Stretch(start, end, self._plain[start:end])


def spelt(secret: Parameter, typed: str, *, may_join: bool = True) -> str | None:
    """The value that this spells, whatever its case and however its characters are grouped."""
    groups = re.split(r"[\s,./-]+", typed)
    spellings = [typed, *(gap.join(groups) for gap in ("", "-", " ") if may_join)]
    cased = (case(each) for each in spellings for case in (str, str.upper, str.lower))
    return next((value for value in cased if fits(secret, value)), None)


def fits(slot: Parameter, value: str) -> bool:
    """Whether a slot accepts this value as it is."""
    try:
        slot.adapter.validate_python(value)
    except ValidationError:
        return False
    return True


def has_a_form(secret: Parameter) -> bool:
    """Whether its pattern or its type tells it from other text."""
    return secret.slot.pattern is not None or secret.kind == "integer"


def _is_mark(char: str, but_for: str) -> bool:
    return char not in but_for and bool(_MARK.search(unicodedata.name(char, "")))
