"""Reading talk about the conversation itself, and the cues in any other message."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import chain
from typing import Literal, get_args

from surefoot.errors import DefinitionError
from surefoot.state import Act
from surefoot.text.language import Language, Table
from surefoot.text.phrases import Phrases, Span, compile_phrases, find_all, has, matches_at, segment
from surefoot.text.writing import MARKS, PAUSE, QUERY, STOP, both_ends, split_words

# Of several acts in one message, the first of these wins: "no thanks, forget it" cancels.
_PRECEDENCE: tuple[Act, ...] = (
    "person", "restart", "cancel", "why", "repeat", "help", "goodbye", "thanks", "greet",
)  # fmt: skip

_Table = Literal["acts", "remarks", "person", "cues"]
# The tables that are read with the pack's filler, and the acts that count as filler in each.
_ACTS_AS_FILLER: dict[_Table, list[Act]] = {
    "acts": [],
    "remarks": ["greet", "cancel"],
    "cues": ["greet"],
}
_Person = Literal["summons", "negation", "condition", "mention"]
_Cue = Literal[
    "question", "question_at_start", "question_at_end", "request", "request_at_start",
    "refers_back", "points", "adds", "replaces", "widens", "faults", "shrugs", "neutral",
]  # fmt: skip


@dataclass(frozen=True)
class Cues:
    question: bool = False
    """Shaped like a question."""
    request: bool = False
    """Shaped like a request to the agent, as opposed to a bare answer."""
    refers_back: bool = False
    """Such as "that order" or "the same one"."""
    points: bool = False
    """Such as "this invoice", which is the one in view."""
    adds: bool = False
    """Such as "also" or "another"."""
    replaces: bool = False
    """Such as "instead" or "actually"."""
    widens: bool = False
    """About something other than the thing in hand, such as "my other orders"."""
    faults: bool = False
    """Such as "wrong" or "a typo"."""
    shrugs: bool = False
    """No answer at all, such as "I don't know"."""


class _TalkFile(Table):
    words: dict[str, str] = {}
    acts: dict[Act, list[str]] = {}
    remarks: dict[str, list[str]] = {}
    filler: list[str] = []
    person: dict[_Person, list[str]] = {}
    cues: dict[_Cue, list[str]] = {}


def read_act(text: str, languages: Sequence[Language]) -> Act | None:
    """The act that the whole message is. Only a wish for a person may be part of a longer one."""
    words = split_words(both_ends(text), languages).words
    around = find_all([*words, STOP], _books(languages, "person"))
    if _wants_person(words, around):
        return "person"
    spans = _said(words, _books(languages, "acts"))
    if has(spans, "person") and has(around, "negation"):
        return None
    if not all(span.any_of("filler", *_PRECEDENCE) for span in spans):
        return None
    return next((act for act in _PRECEDENCE if any(act in span.kinds for span in spans)), None)


def read_remark(text: str, languages: Sequence[Language], remarks: Sequence[str]) -> str | None:
    """The first of these remarks that the whole message is.

    A remark is like an act, but means something only at some points, as "any news?" does.
    """
    words = split_words(both_ends(text), languages).words
    spans = _said(words, _books(languages, "remarks"))
    if not all(span.any_of("filler", *remarks) for span in spans):
        return None
    return next((remark for remark in remarks if has(spans, remark)), None)


def read_cues(text: str, languages: Sequence[Language]) -> Cues:
    """What a message's wording signals, whatever it is about."""
    words = split_words(both_ends(text), languages).words
    books = _books(languages, "cues")
    found = _cues_in(words, books)
    said = _said(words, books)
    blank = all(span.any_of("shrugs", "filler") for span in said)
    cues = {cue.name: cue.name in found for cue in fields(Cues)}
    cues["question"] |= QUERY in words
    cues["shrugs"] = blank and (not said or has(said, "shrugs"))
    return Cues(**cues)


def check_pack(language: Language, remarks: Collection[str]) -> None:
    """Raise `DefinitionError` if the pack's `talk.toml` or `writing.toml` is wrong."""
    if unknown := language.section("talk", _TalkFile).remarks.keys() - set(remarks):
        raise DefinitionError(
            f"talk.toml of language {language.code!r} has the remark {min(unknown)!r}, "
            f"which has no row in the dialogue's table. The remarks are: {', '.join(remarks)}"
        )
    for table in get_args(_Table):
        _phrases(language, table)


def _books(languages: Sequence[Language], table: _Table) -> list[Phrases]:
    return [_phrases(language, table) for language in languages]


@cache
def _phrases(language: Language, table: _Table) -> Phrases:
    pack = language.section("talk", _TalkFile)
    kinds = dict(getattr(pack, table))
    if table in _ACTS_AS_FILLER:
        acts = (pack.acts.get(act, []) for act in _ACTS_AS_FILLER[table])
        kinds["filler"] = [*chain(pack.filler, *acts)]
    return compile_phrases(language, "talk", kinds, pack.words)


def _said(words: list[str], books: Sequence[Phrases]) -> list[Span]:
    return [span for span in segment(words, books) if span.kinds or words[span.start] not in MARKS]


def _wants_person(words: list[str], spans: list[Span]) -> bool:
    """A negation holds to the end of its clause, and a condition for its whole sentence."""
    starting = {span.start: span for span in spans}
    wish = negated = conditional = False
    for index, word in enumerate([*words, STOP]):
        if word in MARKS:
            negated = False
            if word != PAUSE:
                if wish and not conditional:
                    return True
                wish = conditional = False
        if span := starting.get(index):
            wish |= span.any_of("summons") and not negated
            negated |= span.any_of("negation")
            conditional |= span.any_of("condition")
    return False


def _cues_in(words: list[str], books: Sequence[Phrases]) -> set[str]:
    """The kinds of cue present, where those tied to a clause's start or end stand there."""
    found: set[str] = set()
    edges = {index for index, word in enumerate([*words, STOP]) if word in MARKS}
    starts = {0} | {edge + 1 for edge in edges}
    hidden_until = 0
    for start in range(len(words)):
        spans = matches_at(words, start, books)
        hidden_until = max([hidden_until, *(s.end for s in spans if s.any_of("neutral"))])
        for span in spans:
            if start in starts and span.any_of("filler"):
                starts.add(span.end)
            if span.end > hidden_until:
                placed = {"": True, "start": start in starts, "end": span.end in edges}
                parts = (kind.partition("_at_") for kind in span.kinds)
                found.update(cue for cue, _, place in parts if placed[place])
    return found
