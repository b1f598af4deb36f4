"""Reading a typed reply to a confirmation.

A yes is proved, never guessed: every word must be agreement, courtesy, this very write said
again, or part of a separate question or request. A word that no pack knows spoils the proof.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, field_validator

from surefoot.jsonable import Json
from surefoot.understanding.language import Language
from surefoot.understanding.phrases import Phrases, Span, compile_phrases, find_all, segment
from surefoot.understanding.restatement import ACTION, CURRENCY, THING, Proposal, describe, named
from surefoot.understanding.writing import MARKS, QUERY, Message, is_number, split_words

# fmt: off
Kind = Literal[
    "yes", "assent", "praise", "courtesy", "glue", "it", "and", "also", "money",
    "no", "negation", "doubt", "change", "pointer", "bargain",
    "ask", "wh", "polar", "particle", "detail",
]
# fmt: on

_AGREEMENT = ("yes", "assent", "praise")
_VETOES = ("no", "negation", "doubt", "change")
_CANCEL = ACTION + "cancel"
# Nobody needs more characters to agree, and the cap bounds the work.
_LONGEST = 1000

Clause = list[Span]


@dataclass(frozen=True)
class Consent:
    verdict: Literal["yes", "no", "change", "other"]
    rest: str = ""
    """After a yes, the further question or request. After a no, what else was said."""


class _Pack(BaseModel):
    model_config = ConfigDict(extra="forbid")

    words: dict[str, str] = {}
    phrases: dict[Kind, list[str]]
    actions: dict[str, str] = {}
    things: dict[str, str] = {}
    currencies: dict[str, str] = {}

    @field_validator("phrases")
    @classmethod
    def _can_agree_and_refuse(cls, phrases: dict[Kind, list[str]]) -> dict[Kind, list[str]]:
        needed = [kind for kind in get_args(Kind) if kind == "yes" or kind in _VETOES]
        if missing := [kind for kind in needed if not phrases.get(kind)]:
            raise ValueError(f"needs at least one phrase for: {', '.join(missing)}")
        return phrases


def read_consent(
    text: str,
    languages: Sequence[Language],
    *,
    question: str = "",
    args: Mapping[str, Json] = {},
    tool: str = "",
) -> Consent:
    """Judge `text` as the answer to `question`, which asks to call `tool` with `args`."""
    if len(text) > _LONGEST:
        return Consent("other")
    books = [_phrases(language) for language in languages]
    message = split_words(text, languages)
    proposal = describe(question, args, tool, languages, books)
    reply = _Reply(
        message,
        proposal,
        spans=segment(message.words, [*books, proposal.phrases]),
        vetoes=[span for span in find_all(message.words, books) if span.any_of(*_VETOES)],
    )
    return reply.as_yes() or reply.as_refusal()


def check_pack(language: Language) -> None:
    """Raise `DefinitionError` if the pack's `consent.toml` or `writing.toml` is wrong."""
    _phrases(language)


@cache
def _phrases(language: Language) -> Phrases:
    pack = language.section("consent", _Pack)
    kinds = {str(kind): patterns for kind, patterns in pack.phrases.items()}
    families = {ACTION: pack.actions, THING: pack.things, CURRENCY: pack.currencies}
    for family, table in families.items():
        kinds |= {family + name: [pattern] for name, pattern in table.items()}
    return compile_phrases(language, "consent", kinds, pack.words)


def _has(spans: Sequence[Span], *kinds: str) -> bool:
    return any(span.any_of(*kinds) for span in spans)


@dataclass(frozen=True)
class _Reply:
    message: Message
    proposal: Proposal
    spans: list[Span]
    vetoes: list[Span]

    def as_yes(self) -> Consent | None:
        if self.vetoes:
            return None
        agreed: Clause = []
        further: list[Clause] = []
        for clause in self._clauses():
            head, tail = self._split(clause)
            # "Also cancel PO1002, go ahead" may be agreeing to the new request alone.
            agreed += [] if further else head
            further += [tail] if tail else []
        if not self._grants(agreed) or not all(map(self._is_separate, further)):
            return None
        if not further:
            return Consent("yes")
        said = [span for clause in further for span in clause]
        first = next((span for span in said if not span.any_of("and")), None)
        return Consent("yes", self.message.since(first.start) if first else "")

    def as_refusal(self) -> Consent:
        said = [span for clause in self._clauses() for span in clause if span.kinds != {"courtesy"}]
        after = next((i for i, span in enumerate(said) if not self._declines(span)), len(said))
        refusal, rest = said[:after], said[after:]
        declined = _has(refusal, "no") or (
            # A bare "cancel" backs out, unless cancelling is the very thing on offer.
            _has(refusal, _CANCEL) and _CANCEL not in self.proposal.action and not rest
        )
        if declined and not self._questioned(refusal[: 1 if rest else None]):
            if not rest:
                return Consent("no")
            if self._asks(rest) or not (self._differs(rest) or rest[0].any_of("pointer")):
                return Consent("no", self.message.since(rest[0].start))
            return Consent("change")
        return Consent("change" if self._differs(said) and not self._asks(said) else "other")

    def _clauses(self) -> Iterator[Clause]:
        clause: Clause = []
        for span in self.spans:
            if self.message.words[span.start] not in MARKS:
                clause.append(span)
            elif clause:
                yield clause
                clause = []
        if clause:
            yield clause

    def _split(self, clause: Clause) -> tuple[Clause, Clause]:
        """A clause as its agreeing start and whatever runs on from it."""
        if self._restates(clause) and not self._questioned(clause):
            return clause, []
        for cut in range(len(clause) - 1, 0, -1):
            # "Confirm when it ships" is one thought; "yes when does it ship" is two.
            apart = clause[cut - 1].any_of("yes", "courtesy") or clause[cut].any_of("and", "also")
            if apart and self._restates(clause[:cut]):
                return clause[:cut], clause[cut:]
        return [], clause

    def _grants(self, agreed: Clause) -> bool:
        if _has(agreed, *_AGREEMENT):
            return True
        # "Refund it" agrees. "Cancel it" may mean the order, or this very question.
        action = self.proposal.action
        bare = _has(agreed, "it") and not _has(agreed, "value")
        return bare and _has(agreed, *action) and _CANCEL not in action

    def _restates(self, clause: Clause) -> bool:
        """Whether the clause holds only agreement, courtesy and this write in other words."""
        write = self.proposal
        allowed = {*_AGREEMENT, "courtesy", "glue", "it", "and", "value", "own", *write.action}
        if _has(clause, "value"):
            allowed |= write.currencies or {"money"}
        if _has(clause, "value", *write.action):
            # "Cancel the order" is more than `cancel_item` does, though it takes an order.
            on_target = not write.target or _has(clause, "value", *write.target)
            allowed |= write.things if on_target else set()
        for span, following in pairwise([*clause, None]):
            echo = not span.kinds and self.message.words[span.start] in write.shown
            if not span.any_of(*allowed) and not (echo and following and following.any_of("it")):
                return False
        # Beside other words, "correct" and "right" need not agree: "correct it".
        return all(
            pair[1 - side].any_of(*_AGREEMENT, "courtesy", "and")
            for pair in pairwise(clause)
            for side in (0, 1)
            if pair[side].any_of("praise")
        )

    def _is_separate(self, clause: Clause) -> bool:
        if _has(clause, "bargain") or (self._numbers(clause) and not self._ids(clause)):
            return False
        return self._asks(clause) or self._adds(clause)

    def _asks(self, clause: Clause) -> bool:
        """Whether the clause asks for information, and proposes nothing."""
        body = [span for span in clause if not span.any_of("and", "also", "courtesy")]
        if not body or _has(body, "bargain", "change", "assent"):
            return False
        if len(self._numbers(body)) > len(self._ids(body)):
            return False
        questioned = self._questioned(clause)
        if self._ids(body) and not _has(clause, "and", "also", "wh"):
            # "Is it PO1002?" doubts this write; "when does PO1002 ship?" does not.
            return body[0].any_of("ask")
        if body[0].any_of("ask") or _has(body, "wh"):
            return len(body) > 1 or questioned or body[0].end - body[0].start > 1
        if body[0].any_of("polar"):
            return True
        listed = all(span.any_of("detail", "glue") for span in body) and _has(body, "detail")
        return listed and (questioned or clause[0].any_of("and"))

    def _adds(self, clause: Clause) -> bool:
        """Whether the clause is a request of its own, which leaves this write as it is."""
        actions = named(clause, ACTION)
        if _has(clause, "it"):
            return False
        if self._ids(clause):
            return _has(clause, "also") or (bool(actions) and clause[0].any_of("and"))
        things = named(clause, THING)
        known = {"and", "also", "courtesy", "glue", "value", *actions, *things}
        return (
            _has(clause, "also")
            and bool(actions and things)
            and actions.isdisjoint(self.proposal.action)
            and things.isdisjoint(self.proposal.things)
            and all(span.any_of(*known) for span in clause)
        )

    def _declines(self, span: Span) -> bool:
        return span.any_of("no", "glue", "it", "value", _CANCEL, *self.proposal.action) and (
            not span.any_of("pointer") or self._restates(self.spans[self.spans.index(span) :])
        )

    def _differs(self, spans: Clause) -> bool:
        return _has(spans, "change") or bool(self._numbers(spans))

    def _questioned(self, clause: Clause) -> bool:
        end = clause[-1].end
        return clause[-1].any_of("particle") or self.message.words[end : end + 1] == [QUERY]

    def _numbers(self, spans: Clause) -> list[Span]:
        """The numbers that are not among the write's values."""
        return [s for s in spans if not s.kinds and is_number(self.message.words[s.start])]

    def _ids(self, spans: Clause) -> list[Span]:
        """Those of them that end an id, such as PO1002."""
        words, text, offsets = self.message.words, self.message.text, self.message.offsets
        return [
            span
            for before, span in pairwise(spans)
            if self._numbers([span])
            and not before.kinds
            and words[before.start].isascii()
            and words[before.start].isalpha()
            and len(words[span.start]) > 2
            and " " not in text[offsets[before.start] : offsets[span.start]]
        ]
