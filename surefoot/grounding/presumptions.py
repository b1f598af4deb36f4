"""Replies that take a write for granted: "you have a table at six", with no table anywhere.

They have no verb of action, so they are known by their noun. It is one that a write is described
by, in a session that has written nothing and read nothing about it.
"""

from collections.abc import Iterator

from surefoot.grounding.contents import terms
from surefoot.grounding.evidence import Claim
from surefoot.grounding.known import Known
from surefoot.grounding.modality import AUXILIARIES, is_offer
from surefoot.grounding.scope import is_noun
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has
from surefoot.jsonable import clip

_UNASSERTED = (
    "not", "none", "may", "if", "if_after", "ask", "regret", "general", "reported", "example",
    "every",
)  # fmt: skip
_REACH = 12


def check_presumptions(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each sentence that takes for granted a write which never was."""
    has_written = any(fact.write for fact in known.evidence.facts)
    if has_written or known.evidence.confirming or is_offer(sentences):
        return
    written = set().union(*(write.wording for write in known.writes.values()))
    for sentence in sentences:
        if sentence.asks or sentence.depth or sentence.has(*_UNASSERTED):
            continue
        for noun in (noun for clause in sentence.clauses for noun in _presumed(clause[:_REACH])):
            names = terms([noun], noun.text, known.lexicon) & written
            if names and not _is_known(names, known):
                why = f"no receipt or record shows {sentence.words(noun)!r}"
                text = clip(sentence.text, 300)
                yield Claim(kind="action", text=text, verdict="unsupported", evidence=None, why=why)
                break


def _presumed(clause: list[Token]) -> Iterator[Token]:
    """The nouns that a clause gives as the customer's own, or as about to come."""
    if has(clause, "harmless") or not has(clause, "past", *AUXILIARIES):
        return
    is_coming = has(clause, "will", "coming") and not has(clause, "me")
    for at, token in enumerate(clause):
        before, after = clause[max(at - 3, 0) : at], clause[at + 1 : at + 2]
        # In "your booking number", the noun only says which number.
        if not is_noun(token) or has(after, "label") or any(t.thing for t in after):
            continue
        is_subject = has(after, "past", *AUXILIARIES)
        is_had = has(clause[:at], "perfect", "is") and not has(clause[:at], "past")
        is_owned = has(before, "you") and (is_subject or is_had)
        if is_owned or (is_subject and (is_coming or token.has("do"))):
            yield token


def _is_known(names: set[str], known: Known) -> bool:
    # A result in another script can't be searched for the noun, and is given the benefit.
    if known.sources and not any(name.isascii() for name in names):
        return True
    return any(names & (source.labels | source.values) for source in known.sources)
