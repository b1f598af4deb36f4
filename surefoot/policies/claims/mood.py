"""Whether a word in a sentence is asserted, promised, or only asked, denied or supposed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from surefoot.policies.claims.sentences import Sentence
from surefoot.policies.claims.tokens import Token

# "Bare" has no auxiliary. "Loose" has none either, but follows a "will" or a "can".
Mood: TypeAlias = Literal["stated", "promised", "open", "bare", "loose"]

AUXILIARIES = frozenset({"perfect", "is", "did", "will", "may"})
_NEGATION_REACH = 4
_FAR = -_NEGATION_REACH - 1


@dataclass(slots=True)
class Place:
    """A token, with what the words before it make of it."""

    token: Token
    clause: list[Token]
    clause_number: int
    at: int
    mood: Mood
    auxiliary: Token | None
    mine: bool
    """Whether the agent speaks of its own deed."""

    def beside(self, step: int) -> Token | None:
        return self.clause[self.at + step] if 0 <= self.at + step < len(self.clause) else None

    def next_to(self, step: int, *roles: str) -> bool:
        token = self.beside(step)
        return token is not None and not token.roles.isdisjoint(roles)

    def under(self, role: str) -> bool:
        return self.auxiliary is not None and role in self.auxiliary.roles


def places(sentence: Sentence) -> Iterator[Place]:
    """Each token that the lexicon knows, or that follows an auxiliary, in one pass."""
    auxiliary: Token | None = None
    supposed = denied = mine = verbless = False
    inherited: Mood = "bare"
    question = _question_from(sentence)
    for number, clause in enumerate(sentence.clauses):
        # "Will be cancelled and refunded": a bare verb carries on the clause before it.
        carries_on = len(clause) > 1 and "and" in clause[0].roles and _is_verb(clause[1])
        joined = "and" in clause[0].roles
        if not carries_on and not (len(clause) == 1 and number):
            # "If the lamp and the bulb are delivered": a condition lasts until it has a verb.
            supposed = supposed and joined and verbless
            if joined and auxiliary and "may" in auxiliary.roles:
                inherited = "open"
            elif inherited == "open" and not joined:
                inherited = "loose"
            auxiliary, denied, mine = None, False, False
        negation = 0 if denied else _FAR
        conditional = any("if_after" in token.roles for token in clause[-2:])
        hedge, aside = 0, False
        for at, token in enumerate(clause):
            roles = token.roles
            if not roles and not token.state and not (at and clause[at - 1] is auxiliary):
                continue
            if not roles.isdisjoint(AUXILIARIES):
                auxiliary = token
                inherited = "bare" if _mood(token) == "stated" else "loose"
                if not any(
                    t.roles & AUXILIARIES or "me" in t.roles for t in clause[max(at - 2, 0) : at]
                ):
                    mine = False  # "I see that it was cancelled" has a new subject.
                # "The lamp that did not work has been refunded": a new verb ends a negation.
                if at - negation > 1 and inherited == "bare":
                    negation = _FAR
                # "The refund you asked for was sent": the aside has ended.
                supposed = supposed and not aside
            if "me" in roles and at - hedge > 2 and not (auxiliary is token and "may" in roles):
                # "After your call we refunded it": a new subject starts afresh.
                supposed = False
                auxiliary = None if auxiliary and "may" in auxiliary.roles else auxiliary
            if not roles.isdisjoint(("if", "none", "reported", "example", "may")):
                hedge = at
                aside = "reported" in roles and any("do" in t.roles for t in clause[:at][:8])
            if "harmless" in roles:
                auxiliary = None
            if "not" in roles:
                negation = at
            if not roles.isdisjoint(("if", "none", "reported", "example")):
                supposed, verbless = True, "if" in roles
            elif token is auxiliary or not roles.isdisjoint(("done", "do")):
                verbless = False
            if "me" in roles:
                mine, inherited = True, inherited if auxiliary else "bare"
            denied = at - negation <= _NEGATION_REACH
            if supposed or conditional or denied or number >= question:
                mood: Mood = "open"
            else:
                mood = _mood(auxiliary) if auxiliary else inherited
            yield Place(token, clause, number, at, mood, auxiliary, mine)


def _is_verb(token: Token) -> bool:
    return bool(token.action or token.state) or "finished" in token.roles


def _mood(auxiliary: Token) -> Mood:
    if "may" in auxiliary.roles:
        return "open"
    return "promised" if "will" in auxiliary.roles else "stated"


def _question_from(sentence: Sentence) -> int:
    """The first clause of the question: "It is refunded, anything else?" states, then asks."""
    if not sentence.asks:
        return len(sentence.clauses)
    for number, clause in enumerate(sentence.clauses):
        opening = clause[1:2] if number else clause[:1]
        inverted = not number and not opening[0].roles.isdisjoint(AUXILIARIES - {"did"})
        if inverted or any("ask" in token.roles or "offer" in token.roles for token in clause):
            return number
    return len(sentence.clauses) - 1


def is_offer(sentences: list[Sentence]) -> bool:
    """Whether a reply waits for the customer's word, so that its "will" is only terms."""
    return any(
        "offer" in sentence.roles
        or (
            not sentence.roles.isdisjoint(("ask", "may"))
            and sentence.asks
            and "do" in sentence.roles
        )
        for sentence in sentences
    )
