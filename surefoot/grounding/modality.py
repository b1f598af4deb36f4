"""Whether a word in a sentence is asserted, or only promised, asked, denied or supposed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has

# "Bare" has no auxiliary. "Loose" has none either, but follows a "will" or a "can".
Mood: TypeAlias = Literal["stated", "promised", "open", "bare", "loose"]

AUXILIARIES = frozenset({"perfect", "is", "did", "will", "may"})
_SUPPOSING = frozenset({"if", "none", "reported", "example"})
_NEGATION_REACH = 4
_FAR = -_NEGATION_REACH - 1


@dataclass(slots=True)
class PlacedToken:
    """A token, with what the words before it make of it."""

    token: Token
    clause: list[Token]
    clause_number: int
    at: int
    auxiliary: Token | None
    mine: bool
    """Whether the agent speaks of its own deed."""

    def beside(self, step: int) -> Token | None:
        return self.clause[self.at + step] if 0 <= self.at + step < len(self.clause) else None

    def next_to(self, step: int, *roles: str) -> bool:
        token = self.beside(step)
        return token is not None and token.has(*roles)

    @property
    def governor(self) -> Token | None:
        """The word before this one, past any adverbs: "been" in "has been fully paid"."""
        before = self.before(5)
        if before and before[-1].text == "-" and before[-1].end == self.token.start:
            # Skip the first half of a compound, as in "has been power-cycled".
            before = before[:-2]
        return next((token for token in reversed(before) if not token.has("adverb")), None)

    def before(self, count: int) -> list[Token]:
        return self.clause[max(self.at - count, 0) : self.at]

    def around(self, before: int, after: int) -> list[Token]:
        return self.clause[max(self.at - before, 0) : self.at + after + 1]

    def under(self, *roles: str) -> bool:
        return self.auxiliary is not None and self.auxiliary.has(*roles)


def places(sentence: Sentence) -> Iterator[PlacedToken]:
    """Each token that the lexicon knows and that the sentence asserts, in one pass."""
    so_far, question = _SoFar(), _question_from(sentence)
    for number, clause in enumerate(sentence.clauses):
        so_far.open_clause(clause, is_first=not number)
        is_open = number >= question or has(clause[-2:], "if_after")
        for at, token in enumerate(clause):
            if token.roles:
                so_far.read(clause, at)
                if not is_open and so_far.mood() in ("stated", "bare"):
                    yield PlacedToken(token, clause, number, at, so_far.auxiliary, so_far.mine)


@dataclass(slots=True)
class _SoFar:
    """What the words of a sentence up to here make of the next one."""

    auxiliary: Token | None = None
    inherited: Mood = "bare"
    """The mood where there is no auxiliary."""
    mine: bool = False
    denied: bool = False
    supposed: bool = False
    conditional: bool = False
    verbless: bool = False
    """The condition has had no verb yet."""
    aside: bool = False
    negation_at: int = _FAR
    hedge_at: int = 0

    def mood(self) -> Mood:
        if self.supposed or self.denied:
            return "open"
        return _mood(self.auxiliary) if self.auxiliary else self.inherited

    def open_clause(self, clause: list[Token], *, is_first: bool) -> None:
        joined = "and" in clause[0].roles
        # "Will be cancelled and refunded": a bare verb carries on the clause before it.
        carries_on = joined and _is_verb(clause[1]) if len(clause) > 1 else not is_first
        if not carries_on:
            # "If it is late and the box is torn": a condition runs on, but not into a report.
            runs_on = self.verbless or (self.conditional and not has(clause, "me", "perfect"))
            self.supposed = self.supposed and joined and runs_on
            if joined and self.auxiliary and "may" in self.auxiliary.roles:
                self.inherited = "open"
            elif self.inherited == "open" and not joined:
                self.inherited = "loose"
            self.auxiliary, self.denied, self.mine = None, False, False
        self.negation_at = 0 if self.denied else _FAR
        self.hedge_at, self.aside = 0, False

    def read(self, clause: list[Token], at: int) -> None:
        token, roles = clause[at], clause[at].roles
        if not roles.isdisjoint(AUXILIARIES):
            self._read_auxiliary(clause, at)
        if "me" in roles and at - self.hedge_at > 2 and "may" not in roles:
            # "After your call we refunded it": a new subject starts afresh.
            self.supposed = False
            if self.auxiliary and "may" in self.auxiliary.roles:
                self.auxiliary = None
        # In "I was able to confirm it", "confirm" is the deed and sets no condition.
        supposes = token.has(*_SUPPOSING) and not (at and clause[at - 1].has("did"))
        if supposes or "may" in roles:
            self.hedge_at = at
            self.aside = "reported" in roles and has(clause[: min(at, 8)], "do", "definite")
        if "harmless" in roles and not (self.auxiliary and "may" in self.auxiliary.roles):
            self.auxiliary = None
        if "not" in roles:
            self.negation_at = at
        if supposes:
            self.supposed = True
            self.conditional = self.verbless = "if" in roles
        elif token is self.auxiliary or token.has("done", "do"):
            self.verbless = False
        if "me" in roles:
            self.mine, self.inherited = True, self.inherited if self.auxiliary else "bare"
        self.denied = at - self.negation_at <= _NEGATION_REACH

    def _read_auxiliary(self, clause: list[Token], at: int) -> None:
        self.auxiliary = clause[at]
        self.inherited = "bare" if _mood(self.auxiliary) == "stated" else "loose"
        if not has(clause[max(at - 2, 0) : at], "me", *AUXILIARIES):
            self.mine = False  # "I see that it was cancelled" has a new subject.
        # "The lamp that did not work has been refunded": a new verb ends a negation.
        if at - self.negation_at > 1 and self.inherited == "bare":
            self.negation_at = _FAR
        # "The refund you asked for was sent": the aside has ended.
        self.supposed = self.supposed and not self.aside


def _is_verb(token: Token) -> bool:
    return bool(token.action) or token.has("finished", "past", "adverb")


def _mood(auxiliary: Token) -> Mood:
    if "may" in auxiliary.roles:
        return "open"
    return "promised" if "will" in auxiliary.roles else "stated"


def _question_from(sentence: Sentence) -> int:
    """The first clause of the question: "It is refunded, anything else?" states, then asks."""
    if not sentence.asks:  # People leave the question mark out.
        return 0 if has(sentence.tokens[:1], "ask") else len(sentence.clauses)
    for number, clause in enumerate(sentence.clauses):
        inverted = not number and not clause[0].roles.isdisjoint(AUXILIARIES - {"did"})
        if inverted or has(clause, "ask", "offer"):
            return number
    return len(sentence.clauses) - 1
