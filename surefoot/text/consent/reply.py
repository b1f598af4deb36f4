"""The clauses of a reply to a confirmation, and what each of them does."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import TypeAlias

from surefoot.text.consent.remarks import Remarks
from surefoot.text.consent.restatement import ACTION, CANCEL, THING, Offer, named
from surefoot.text.phrases import Span, has
from surefoot.text.writing import MARKS, QUERY, SplitText, is_number

Clause: TypeAlias = list[Span]

AGREEMENT = ("yes", "assent", "praise")
VETOES = ("no", "negation", "doubt", "change")

# "Give me the", then up to three words that lead to the detail wanted.
_NOUN_PHRASE = 5
_TOPIC = 3
# The most that an ending adds to a verb, and the least that it is added to: "stop", "stopping".
_ENDING = 4
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class ParsedReply:
    message: SplitText
    proposal: Offer
    spans: list[Span]
    haggled: Set[int]
    """The words that hint at other terms, such as "half" or "tomorrow"."""
    remarks: Remarks

    def clauses(self) -> Iterator[Clause]:
        clause: Clause = []
        for span in self.spans:
            if span.kinds or self.message.words[span.start] not in MARKS:
                clause.append(span)
            elif not all(part.any_of("and", "also") for part in clause):
                yield clause
                clause = []
        if clause:
            yield clause

    def split(self, clause: Clause) -> tuple[Clause, Clause]:
        """A clause as its agreeing start, and whatever runs on from it."""
        if (self.restates(clause) or self._applauds(clause)) and not self.questioned(clause):
            return clause, []
        known = len(list(takewhile(lambda span: span.kinds, clause[:-1])))
        for cut in range(known, 0, -1):
            # "Confirm when it ships" is one thought; "yes when does it ship" is two.
            apart = clause[cut - 1].any_of("yes", "courtesy") or clause[cut].any_of("and", "also")
            if apart and self.restates(clause[:cut]):
                return clause[:cut], clause[cut:]
        return [], clause

    def restates(self, clause: Clause) -> bool:
        """Whether the clause holds only agreement, courtesy and this write in other words."""
        values = [tuple(self.message.words[s.start : s.end]) for s in clause if s.any_of("value")]
        if _unfinished(clause) or len(set(values)) < len(values):
            return False
        verbs = [span for at, span in enumerate(clause) if self._echoes(span, clause[at + 1 :])]
        allowed = self._repeatable(clause)
        if (verbs or has(clause, "verb", *self.proposal.action)) and not self.proposal.target:
            allowed.add("subject")
        if not all(span.any_of(*allowed) or span in verbs for span in clause):
            return False
        # Beside other words, "correct" and "right" need not agree: "correct it".
        return all(
            neighbour.any_of(*AGREEMENT, "courtesy", "and")
            for pair in pairwise(clause)
            for span, neighbour in (pair, pair[::-1])
            if span.any_of("praise") and not span.any_of("yes")
        )

    def asks(self, clause: Clause) -> bool:
        """Whether the clause asks for information, and proposes nothing."""
        body = _body(clause)
        if not body or has(body, "change", "assent") or self._names_terms(clause):
            return False
        for cut, (joint, verb) in enumerate(pairwise(clause[1:]), start=1):
            if joint.any_of("and") and (verb.any_of("fetch") or named([verb], ACTION)):
                return self.asks(clause[:cut]) and self.asks(clause[cut:])
        opener, questioned = body[0], self.questioned(clause)
        if opener.any_of("ask") or has(body, "wh"):
            # A lone "what?" is bafflement, and a lone "let me know" asks nothing.
            whole = questioned or opener.any_of("wh")
            return len(body) > 1 or (whole and opener.end - opener.start > 1)
        if self._ids(body) and not has(clause, "and", "also"):
            # "Is it PO1002?" doubts this write.
            return False
        if opener.any_of("polar"):
            # "Is store credit ok?" offers other terms.
            return len(body) > 1 and not has(body, *AGREEMENT)
        if questioned and has(body, "polar_if_asked"):
            topic = any(not span.kinds or span.any_of("detail", "subject") for span in body)
            return topic and not has(body, *self.proposal.action)
        if opener.any_of("fetch") or (questioned and clause[0].any_of("and")):
            return self._names_detail(body[:_NOUN_PHRASE])
        listed = all(span.any_of("detail", "glue") for span in body)
        return listed and self._names_detail(body) and (questioned or clause[0].any_of("and"))

    def asks_on(self, clause: Clause) -> bool:
        """Whether a few words only carry on the question before: "Is it heavy? Fragile?"."""
        body = _body(clause)
        is_topic = all(not span.kinds or span.kinds == {"detail"} for span in body)
        is_short = 0 < len(body) <= _TOPIC
        return is_topic and is_short and self.questioned(clause) and not self._names_terms(clause)

    def adds(self, clause: Clause) -> bool:
        """Whether the clause is a request of its own, which leaves this write as it is."""
        if has(clause, "it") or self._names_terms(clause):
            return False
        actions, things = named(clause, ACTION), named(clause, THING)
        known = {"and", "also", "courtesy", "glue", "wish", "value", *actions, *things}
        if ids := self._ids(clause):
            in_ids = {start for span in ids for start in (span.start - 1, span.start)}
            plain = all(span.any_of(*known) or span.start in in_ids for span in clause)
            return plain and (has(clause, "also") or (bool(actions) and clause[0].any_of("and")))
        return (
            has(clause, "also")
            and bool(actions and things)
            and actions.isdisjoint(self.proposal.action)
            and things.isdisjoint(self.proposal.things)
            and all(span.any_of(*known) for span in clause)
        )

    def turns_aside(self, veto: Span) -> bool:
        """Whether this is a "but" that only leads from a firm yes to a harmless question."""
        if not veto.any_of("but") or self.remarks.mention("stake", veto.end):
            return False
        before = [s for s in self.spans if s.end <= veto.start and s.any_of(*AGREEMENT)]
        after = [s for s in self.spans if s.start >= veto.end and s.kinds]
        # "Yes, but" is how an objection starts; "yes, that's right, but" has already agreed.
        settled = sum(span.end - span.start for span in before) > 1
        aside = bool(after) and after[0].any_of("ask", "fetch", "also")
        return settled and aside and not named(after, ACTION) and not has(after, *AGREEMENT)

    def names_the_write(self, veto: Span) -> bool:
        """Whether this is the tool's own verb, as in "yes, pause it" for `pause_plan`."""
        is_verb = self.message.words[veto.start : veto.end] == [self.proposal.verb]
        agreed = has((span for span in self.spans if span.end <= veto.start), *AGREEMENT)
        after = [span for span in self.spans if span.start == veto.end]
        return is_verb and agreed and has(after, "it", "glue")

    def haggles(self, spans: Clause) -> bool:
        return any(not self.haggled.isdisjoint(range(span.start, span.end)) for span in spans)

    def questioned(self, clause: Clause) -> bool:
        end = clause[-1].end
        return clause[-1].any_of("particle") or self.message.words[end : end + 1] == [QUERY]

    def numbers(self, spans: Clause) -> list[Span]:
        """The numbers that are not among the write's values."""
        return [s for s in spans if not s.kinds and is_number(self.message.words[s.start])]

    def _applauds(self, clause: Clause) -> bool:
        # Asked whether to cancel, "yes, the room is fine" may be a reason to keep it.
        if CANCEL in self.proposal.action or _unfinished(clause):
            return False
        said = [span for span in clause if not span.any_of(*AGREEMENT, "courtesy", "and")]
        if has([*said[:1], *(s for s in said if s.end - s.start > 1)], "polar", "ask"):
            return False
        return self.remarks.mention("firm", 0, clause[-1].end) and self.remarks.approve(
            clause, self.proposal.value_words
        )

    def _repeatable(self, clause: Clause) -> set[str]:
        """The kinds of phrase that leave the write as it is, in this clause."""
        write = self.proposal
        acts = has(clause, *write.action)
        allowed = {*AGREEMENT, "courtesy", "glue", "it", "and", "own", "verb", *write.action}
        # "Go ahead with PO1001" may be the opposite of cancelling it.
        if has(clause, "value") and (acts or CANCEL not in write.action):
            allowed |= {"value", *(write.currencies or ["money"])}
        # "I want it" may mean the goods.
        if acts or not write.action or has(clause, "assent"):
            allowed.add("wish")
        # "Cancel the order" is more than `cancel_item` does, though that takes an order.
        if (acts or "value" in allowed) and (not write.target or has(clause, *write.target)):
            allowed |= write.things
        return allowed

    def _ids(self, spans: Clause) -> list[Span]:
        """Those of the numbers that end an id, such as PO1002."""
        return [span for before, span in pairwise(spans) if self._make_an_id(before, span)]

    def _make_an_id(self, letters: Span, digits: Span) -> bool:
        words, offsets = self.message.words, self.message.offsets
        if letters.kinds or not self.numbers([digits]) or len(words[digits.start]) < 3:
            return False
        prefix = words[letters.start]
        spaced = " " in self.message.text[offsets[letters.start] : offsets[digits.start]]
        is_latin = prefix.isascii() and prefix.isalpha()
        return is_latin and (prefix in self.proposal.prefixes or not spaced)

    def _names_terms(self, clause: Clause) -> bool:
        harmless = [*self._ids(clause), *self._vintages(clause)]
        return self.haggles(clause) or any(span not in harmless for span in self.numbers(clause))

    def _vintages(self, clause: Clause) -> list[Span]:
        """The year of "was it made in 2019?", unless the write has a year for it to dispute."""
        if any(map(_YEAR.fullmatch, self.proposal.shown)):
            return []
        dated = (span for before, span in pairwise(clause) if before.any_of("vintage"))
        return [span for span in dated if _YEAR.fullmatch(self.message.words[span.start])]

    def _names_detail(self, spans: Clause) -> bool:
        # When an address is being changed, "give me the office address" is no mere question.
        wanted = takewhile(lambda span: not span.any_of("it") and not named([span], ACTION), spans)
        return any(s.any_of("detail") and not s.any_of(*self.proposal.target) for s in wanted)

    def _echoes(self, span: Span, after: Clause) -> bool:
        """Whether this is a verb of the question that no pack knows, with its object."""
        word = self.message.words[span.start]
        governs = has(after[:1], "it") or (has(after[:1], "glue") and has(after[1:2], "subject"))
        if span.kinds or not word.isalpha() or not governs:
            return False
        ending = _ENDING if len(word) >= _ENDING else 0
        return any(s.startswith(word) and len(s) - len(word) <= ending for s in self.proposal.shown)


def _body(clause: Clause) -> Clause:
    return [span for span in clause if not span.any_of("and", "also", "courtesy")]


def _unfinished(clause: Clause) -> bool:
    return clause[-1].any_of("and", "perform") or clause[-1].kinds >= {"glue", "pointer"}
