"""The veto on a reply that is no plain yes, which no model can overrule.

Code stops what it is sure of: a reply with no sign of agreement, and a yes that its own sentence
takes back. Other sentences may be about anything, so all but an outright no are left to models.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from surefoot.text.consent.reply import AGREEMENT, VETOES, Clause, ParsedReply
from surefoot.text.consent.restatement import CANCEL, CURRENCY, named
from surefoot.text.phrases import Span, has
from surefoot.text.writing import MARKS, QUERY, STOP, is_number

KINDS = ("proviso", "timing", "report", "limit", "innocent")

# A clause of so few words is a value and little else: "half of it", "do it tomorrow".
_FRAGMENT = 4


def starts_by_agreeing(reply: ParsedReply) -> bool:
    """Whether the reply opens with agreement, or a later sentence does with an outright yes."""
    said = ([s for s in clause if not s.any_of("courtesy")] for clause in reply.clauses())
    first, *later = list(filter(None, said)) or [[]]
    if has(first[:1], *AGREEMENT):
        return has(first[:1], "yes", "assent") or _only_agrees(first)
    opens = (clause for clause in later if reply.message.words[clause[0].start - 1] == STOP)
    return any(clause[0].any_of("yes") and not reply.questioned(clause) for clause in opens)


@dataclass(frozen=True)
class Veto:
    reply: ParsedReply
    found: Sequence[Span]
    """The phrases of every kind, sought at every word."""

    def stands(self) -> bool:
        sentences = list(self._sentences())
        own = next((s for s in sentences if any(map(self._agrees, s))), None)
        if own is None:
            return not self._may_agree()
        others = (sentence for sentence in sentences if sentence is not own)
        return self._takes_back(own) or any(map(self._retracts, others))

    def _may_agree(self) -> bool:
        """Whether a reply with no outright yes approves or names the write, and raises no doubt."""
        reply, clauses = self.reply, list(self.reply.clauses())
        doubts = (*VETOES, "bargain", "proviso", "timing")
        if has(self.found, *doubts) or any(map(self._has_new_number, clauses)):
            return False
        return any(
            has(c, *reply.proposal.action)
            or has([c[0], c[-1]], "praise")
            or (reply.remarks.mention("approving", c[0].start, c[-1].end) and not has(c, "wish"))
            for c in clauses
            if not (reply.questioned(c) or reply.asks(c))
        )

    def _sentences(self) -> Iterator[list[Clause]]:
        sentence: list[Clause] = []
        for clause in self.reply.clauses():
            sentence.append(clause)
            end = clause[-1].end
            if self.reply.message.words[end : end + 1] in ([STOP], [QUERY]):
                yield sentence
                sentence = []
        if sentence:
            yield sentence

    def _agrees(self, clause: Clause) -> bool:
        said = [span for span in clause if not span.any_of("courtesy", "and")]
        if self.reply.questioned(clause):
            # "Yes when does it ship?" agrees before it asks.
            return len(said) > 1 and said[0].any_of("yes") and has(said, "ask", "polar", "fetch")
        return has(said, "yes", "assent") or _only_agrees(said)

    def _takes_back(self, sentence: list[Clause]) -> bool:
        """Whether the sentence of the yes refuses, sets a condition or names another value."""
        write, found = self.reply.proposal, self._within(sentence)
        currencies = named([span for clause in sentence for span in clause], CURRENCY)
        if write.currencies and currencies - write.currencies:
            return True
        reported = next((s.start for s in found if s.any_of("report", "ask")), None)
        agreeing = next(filter(self._agrees, sentence))
        yes = next(span.start for span in agreeing if span.any_of(*AGREEMENT))

        def is_outweighed(span: Span) -> bool:
            """A remark that leads up to a yes, as in "not ideal, but go ahead", is no refusal."""
            if span.any_of("doubt"):
                return span.end == yes and agreeing is not sentence[0]
            is_bare_no = span.any_of("no") and span.end == span.start + 1
            is_binding = is_bare_no or span.any_of("change", "timing", "proviso")
            return span.end <= agreeing[0].start and not is_binding

        return any(map(self._has_new_number, sentence)) or any(
            self._objects(span, clause, reported) and not is_outweighed(span)
            for clause in sentence
            for span in self._within([clause])
        )

    def _objects(self, span: Span, clause: Clause, reported: int | None) -> bool:
        reply = self.reply
        if span.any_of("innocent") or reply.names_the_write(span) or self._is_quoted(span):
            return False
        if span.any_of("timing"):
            # In "tell me once it's done", only the telling waits.
            return reported is None or span.start < reported
        if span.any_of("no", "negation", "limit"):
            # Deep in a clause, such a word describes something: "the lamp with no dimmer".
            return self._leads(span, clause) or any(
                s.start >= span.end and s.any_of("yes", "assent") and not span.any_of("limit")
                for s in clause
            )
        if span.any_of(CANCEL):
            return CANCEL not in reply.proposal.mentioned and has(clause, "it")
        if span.any_of("bargain"):
            is_shown = reply.proposal.holds(reply.message.words[span.start : span.end])
            is_the_write = len(clause) == 2 and has(clause[:1], *reply.proposal.action)
            return len(clause) <= _FRAGMENT and not (is_shown or is_the_write)
        return span.any_of("doubt", "change", "proviso")

    def _retracts(self, sentence: list[Clause]) -> bool:
        """Whether another sentence is an outright no, or a change to another number."""
        write = self.reply.proposal
        refusing = ("no", "musing", "courtesy", "and", "it", "glue", *write.action, *write.things)
        first = [span for span in sentence[0] if not span.any_of("courtesy", "and")]
        said = [span for clause in sentence for span in clause]
        is_bare = all(span.any_of(*refusing) for span in said) and has(said, "no", "musing")
        is_no = len(first) == 1 and has(first, "no")
        changes = has(self._within(sentence), "change") and any(map(self._has_new_number, sentence))
        return is_bare or is_no or changes

    def _within(self, clauses: list[Clause]) -> list[Span]:
        start, end = clauses[0][0].start, clauses[-1][-1].end
        return [span for span in self.found if span.start < end and span.end > start]

    def _leads(self, span: Span, clause: Clause) -> bool:
        before = (s for s in clause if s.end <= span.start)
        return all(s.any_of(*AGREEMENT, "courtesy", "and", "musing") for s in before)

    def _is_quoted(self, span: Span) -> bool:
        """Whether it stands with the next two words on the screen too: "no longer needed"."""
        words = self.reply.message.words[span.start : span.end + 2]
        return len(words) > 2 and MARKS.isdisjoint(words) and self.reply.proposal.holds(words)

    def _has_new_number(self, clause: Clause) -> bool:
        words = self.reply.message.words[clause[0].start : clause[-1].end]
        return any(is_number(word) and not self.reply.proposal.holds([word]) for word in words)


def _only_agrees(clause: Clause) -> bool:
    # Beside other words, praise need not agree: "correct the address", "good morning".
    return bool(clause) and all(span.any_of(*AGREEMENT) for span in clause)
