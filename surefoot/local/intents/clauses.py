"""Cutting a message into clauses, and gathering them into requests."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from surefoot.local.intents.vocabulary import Vocabulary, after_id, fold, ids_in

Judge: TypeAlias = Callable[[str], str | None]
"""Gives the intent that a text clearly has, if any."""

_PAUSE = re.compile(r"[;!?\n。；！？]+|\.+\s|(?<!\d)[,，、]|[,，、](?!\d)")


@dataclass(frozen=True)
class Clause:
    text: str
    joined: bool
    """It opens with a word such as "and"."""
    asks: bool
    wonders: bool
    """It is a question, which leans on its circumstances: "why is that?"."""
    tells: bool
    """It gives circumstances, as in "it came broken" or "if I cancel"."""


@dataclass(frozen=True)
class Segment:
    """The part of a message that makes one request."""

    text: str
    gist: str
    """The words that show its intent. For "... and 20 on PO1002" they are the earlier request's."""


def cut(text: str, vocabulary: Vocabulary) -> list[Clause]:
    """Clauses that add up to the text exactly."""
    joints = {found.start() for found in vocabulary.conjunction.finditer(text)}
    edges = [0]
    for edge in sorted(joints | {found.end() for found in _PAUSE.finditer(text)}):
        if all(_has_content(side, vocabulary) for side in (text[edges[-1] : edge], text[edge:])):
            edges.append(edge)
    return [_clause(text[start:end], vocabulary) for start, end in pairwise([*edges, len(text)])]


def requests(clauses: Sequence[Clause], vocabulary: Vocabulary, judge: Judge) -> list[Segment]:
    """At least one request. Their texts add up to the message."""
    whole = "".join(clause.text for clause in clauses)
    if len(clauses) == 1:
        return [Segment(whole, whole)]
    heads = [i for i in range(len(clauses)) if _may_lead(clauses, i, judge)]
    edges = [0, *(_boundary(clauses, *pair) for pair in pairwise(heads)), len(clauses)]
    found: list[Segment] = []
    opening = ""
    for head, (start, end) in zip(heads, pairwise(edges), strict=False):
        text = "".join(clause.text for clause in clauses[start:end])
        gist = _gist(clauses[head], text, judge)
        if not found:
            opening += text
            found = [Segment(opening, gist)] if judge(gist) else []
        elif _is_echo(clauses, head):
            found.append(Segment(text, found[-1].gist))
        elif _is_another(Segment(text, gist), found[-1], vocabulary, judge):
            found.append(Segment(text, gist))
        else:
            found[-1] = Segment(found[-1].text + text, found[-1].gist)
    if len(found) == 1 and len(heads) > 1 and judge(whole):
        return [Segment(whole, whole)]
    return found or [Segment(whole, whole)]


def parts(clauses: Sequence[Clause]) -> list[tuple[Clause, bool]]:
    """The clauses that could be requests, each with whether an "and" sets it apart."""
    leading = [clause for at, clause in enumerate(clauses) if not _is_circumstance(clauses, at)]
    joined = [clause.joined for clause in leading[1:]]
    apart = [any(joined[max(at - 1, 0) : at + 1]) for at in range(len(leading))]
    return list(zip(leading, apart, strict=True)) if joined else []


def _is_circumstance(clauses: Sequence[Clause], at: int) -> bool:
    """In "it came late and badly damaged", the second clause runs on from the first."""
    clause = clauses[at]
    runs_on = at > 0 and not (clause.asks or _PAUSE.search(clauses[at - 1].text))
    return clause.tells or (runs_on and _is_circumstance(clauses, at - 1))


def _gist(head: Clause, text: str, judge: Judge) -> str:
    """In "it's late, cancel it", what is asked outweighs the circumstances."""
    if head.wonders and judge(text):
        return text
    return head.text if judge(head.text) else text


def _is_another(request: Segment, earlier: Segment, vocabulary: Vocabulary, judge: Judge) -> bool:
    intent = judge(request.gist)
    if intent != judge(earlier.gist):
        return intent is not None
    corrected = vocabulary.correction.search(fold(earlier.text + request.text))
    return _names_another(request.text, earlier.text) and not corrected


def _clause(text: str, vocabulary: Vocabulary) -> Clause:
    folded = fold(text).strip()
    supposes = bool(vocabulary.condition.search(folded))
    wonders = bool(vocabulary.question.search(folded))
    opens_with_if = bool(vocabulary.condition.match(folded))
    asks = (wonders or bool(vocabulary.ask.search(folded))) and not opens_with_if
    tells = not asks and (supposes or bool(vocabulary.tell.search(folded)))
    return Clause(text, bool(vocabulary.conjunction.match(folded)), asks, wonders, tells)


def _has_content(text: str, vocabulary: Vocabulary) -> bool:
    return any(letter.isalnum() for letter in vocabulary.conjunction.sub("", text[:80]))


def _may_lead(clauses: Sequence[Clause], at: int, judge: Judge) -> bool:
    clause = clauses[at]
    if clause.asks or _is_echo(clauses, at):
        return True
    others = "".join(other.text for other in clauses if other is not clause)
    if clause.tells and not _names_another(clause.text, others):
        return False
    # An id alone looks like a lookup, so "A1001 leaks" is no request, and "A1001 status" is one.
    return bool(judge(clause.text) and judge(after_id(clause.text)))


def _boundary(clauses: Sequence[Clause], head: int, next_head: int) -> int:
    """Values follow their request ("..., Springfield"); circumstances come before theirs."""
    between = range(head + 1, next_head + 1)
    joined = [i for i in between if clauses[i].joined]
    return joined[-1] if joined else next((i for i in between if clauses[i].tells), next_head)


def _is_echo(clauses: Sequence[Clause], at: int) -> bool:
    """Whether it only gives new values for the clause before: "... and 20 on PO1002"."""
    if at == 0 or not _names_another(clauses[at].text, clauses[at - 1].text):
        return False
    earlier = "".join(clause.text for clause in clauses[:at])
    return len(_words(clauses[at].text) - _words(earlier)) <= clauses[at].joined


def _names_another(text: str, earlier: str) -> bool:
    """Whether it has a new id, of a kind that the earlier text has too."""
    known = ids_in(earlier)
    return any(
        found not in known and kind in known.values() for found, kind in ids_in(text).items()
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+|[^\W\d]", fold(text)))
