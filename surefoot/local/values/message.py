"""A message while it is read: what is left of it, and what has been found in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from surefoot.jsonable import Json, clip
from surefoot.local.values.cues import cues_of
from surefoot.local.values.pack import Pack, merged
from surefoot.local.values.wordlists import Wordlist
from surefoot.state import Problem
from surefoot.text.folding import TAKEN
from surefoot.text.language import Language
from surefoot.text.locales import Conventions
from surefoot.tools.slots import Kind, Parameter

CLAUSE_END = re.compile(r"[,;!?\n，。]|\.(?: |$)")
NUMERIC: tuple[Kind, ...] = ("money", "integer", "number")
TEMPORAL: tuple[Kind, ...] = ("date", "period", "time", "datetime")
LONGEST_QUOTE = 200

_ALPHANUMERIC = re.compile(r"[^\W_]")
_PAUSE = re.compile("[,，。;!?]")
_NEAR = 80
_MOST_VALUES = 300
_MOST_NUMERALS = 600
_NUMERAL = re.compile("[0-9]+")


class TooManyValues(Exception):
    """The message is a dump of numbers. Reading on would be slow, and could only guess."""


@dataclass(frozen=True)
class Mention:
    """A stretch of text, and what it would mean to each slot that it could fill.

    A `sure` one says what it is ("$40", an id), unlike "40" or a token shaped like an id.
    """

    start: int
    end: int
    meanings: Mapping[str, Json | Problem]
    sure: bool = True
    is_timed: bool = False
    """It picks a choice by its day or its time."""


@dataclass
class Utterance:
    """`folded` and `rest` keep the positions of `text`. In `rest`, what is taken is blanked."""

    text: str
    parameters: Sequence[Parameter]
    languages: Sequence[Language]
    now: datetime
    conventions: Conventions
    asked: str | None
    choices: Mapping[str, Mapping[str, str]]
    shown: Sequence[str]
    filled: Mapping[str, Json]
    partial_datetimes: Mapping[str, str]
    examples: Sequence[str]
    pack: Pack = field(init=False)
    folded: str = field(init=False)
    rest: str = field(init=False)
    cues: Mapping[str, Wordlist] = field(init=False)
    mentions: list[Mention] = field(init=False, default_factory=list)
    _taken: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        self.pack = merged(tuple(self.languages))
        self.folded = self.rest = self.pack.fold(self.text)
        self.cues = cues_of(self.parameters, self.pack)
        if len(self.text) > _MOST_NUMERALS and len(_NUMERAL.findall(self.folded)) > _MOST_NUMERALS:
            raise TooManyValues

    @property
    def today(self) -> date:
        return self.now.date()

    def wanting(self, *kinds: Kind) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind in kinds]

    def asks_for(self, *kinds: Kind) -> bool:
        return any(parameter.name == self.asked for parameter in self.wanting(*kinds))

    def take(
        self, start: int, end: int, meanings: Mapping[str, Json] | None = None, **marks: bool
    ) -> None:
        """Keep later readers off this stretch, whether or not any slot wants it."""
        self._taken += 1
        if self._taken > _MOST_VALUES:
            raise TooManyValues
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]
        if meanings:
            self.mentions.append(Mention(start, end, meanings, **marks))

    def invalid(self, parameter: Parameter, start: int, end: int, reason: str) -> Problem:
        return Problem(parameter.name, "invalid", self.text[start:end], reason=reason)

    def quoted(self, start: int, end: int) -> str:
        return clip(self.text[start:end], LONGEST_QUOTE)

    def is_free(self, start: int, end: int) -> bool:
        return TAKEN not in self.rest[start:end]

    def is_all(self, start: int, end: int) -> bool:
        """Whether the stretch is the whole message, but for filler."""
        if len(self.text) - (end - start) > _NEAR:
            return False
        return self.is_filler(f"{self.folded[:start]} {self.folded[end:]}")

    def is_clause(self, start: int, end: int) -> bool:
        """Whether the stretch is all that is left of its clause, but for filler."""
        before = CLAUSE_END.split(self.rest[max(0, start - _NEAR) : start])[-1]
        after = CLAUSE_END.split(self.rest[end : end + _NEAR], maxsplit=1)[0]
        return self.is_filler(f"{before} {after}")

    def clause_around(self, start: int, end: int) -> tuple[int, int]:
        """Where the clause that holds this stretch begins and ends."""
        first, last = max(0, start - _NEAR), min(len(self.rest), end + _NEAR)
        window = self.rest[first:last]
        for joint in (*CLAUSE_END.finditer(window), *self.pack.talk.breaks.finditer(window)):
            left, right = (max(0, start - _NEAR) + at for at in joint.span())
            if right <= start:
                first = max(first, right)
            elif left >= end:
                last = min(last, left)
        return first, last

    def ends_at(self, position: int) -> bool:
        """Whether only filler comes between here and the next pause."""
        return self.is_filler(_PAUSE.split(self.rest[position : position + 20])[0])

    def answers(self, parameter: Parameter, start: int, end: int) -> bool:
        """Whether this slot was asked for, and the stretch stands as the answer."""
        return self.asked == parameter.name and self.is_clause(start, end)

    def is_filler(self, text: str) -> bool:
        talk = self.pack.talk
        for phrases in (talk.corrections, talk.filler, talk.conjunctions):
            if not _ALPHANUMERIC.search(text):
                return True
            text = phrases.remove(text)
        return not _ALPHANUMERIC.search(text)

    def is_joint(self, start: int, end: int, marks: str) -> bool:
        """Whether the stretch holds only words such as "and", and these marks."""
        return not self.pack.talk.additions.remove(self.folded[start:end]).strip(marks)

    def is_negated(self, start: int) -> bool:
        """As in "not PO1001": this is not the value."""
        return self.pack.talk.negations.ending_at(self.folded, start) is not None

    def is_former(self, start: int) -> bool:
        """As in "from Basic to Plus": if another value is named too, this is the old one."""
        formers = self.pack.talk.formers.finditer(
            self.folded[max(0, start - _NEAR) : start + _NEAR]
        )
        return any(0 <= min(start, _NEAR) - former.end() <= 1 for former in formers)

    def is_refused(self, start: int) -> bool:
        """As in "I don't want PO1001", which still says which order is meant."""
        talk = self.pack.talk
        match = talk.refusals.ending_at(self.folded, start)
        opens_correction = self.corrects and talk.corrections.starting_at(self.folded, 0)
        return bool(match and not (opens_correction and match.start() == 0))

    @cached_property
    def corrects(self) -> bool:
        return bool(self.filled) and self.pack.talk.corrections.search(self.folded) is not None

    @cached_property
    def is_mending(self) -> bool:
        """Whether it says that an earlier answer was a slip, as "I meant" does."""
        return bool(self.filled) and self.pack.talk.mends.search(self.folded) is not None

    def names_a_record(self, parameter: Parameter) -> bool:
        """Whether the slot says what a request is about, unlike one that picks among offers."""
        if parameter.kind != "id":
            return False
        if parameter.slot.pattern or parameter.slot.choices is None:
            return True
        return not parameter.fixed_choices and self.asked != parameter.name

    def is_cued(self, parameter: Parameter, start: int) -> bool:
        """Whether the slot is named just before this position, as in "the amount is"."""
        cues = self.cues[parameter.name]
        for _ in range(3):
            if cues.ending_at(self.folded, start):
                return True
            if not (link := self.pack.talk.links.ending_at(self.folded, start)):
                break
            start = link.start()
        return False
